#include "write/parquet_groups.h"

#include "base/parallel.h"
#include "write/thrift.h"

/* From the format's parquet.thrift. */
enum { GROUP_COLUMNS = 1, GROUP_BYTES, GROUP_ROWS };

enum { GROUP_MOST_ROWS = 1 << 17, GROUP_MOST_BYTES = 32 << 20 };
/* A branch's row group ends with one of the trunk's, once it has this part of those limits. */
enum { BRANCH_SHARE = 8, LEAST_STRETCH_ROWS = 512 };

/* NULL if the writer has no branch with that number. */
static Parquet *branch_of(const Writer *writer, size_t number) {
    return writer->branches[number].state;
}

static bool encode_column(void *shared, size_t worker, size_t column) {
    const Writer *writer = shared;
    Parquet *trunk = writer->state;
    PageEncoder *encoder = &trunk->encoders[worker];
    Pages *common = column < trunk->width ? &trunk->pages[column] : NULL;
    if (common) pages_of_trunk(common, &trunk->chunks[column], encoder, &trunk->stretches);
    for (size_t i = 0; i < writer->branch_count; i++) {
        Parquet *branch = branch_of(writer, i);
        if (!branch || !branch->ends || column >= branch->width) continue;
        bool same =
            common && branch->chunks[column].column->type == trunk->chunks[column].column->type;
        pages_of_branch(&branch->pages[column], &branch->chunks[column], encoder, &trunk->stretches,
                        same ? common : NULL, i);
    }
    return true;
}

static void put_group(Parquet *parquet, Buf *out) {
    Thrift group = {parquet->groups};
    uint64_t unpacked = 0;
    thrift_list(&group, GROUP_COLUMNS, THRIFT_STRUCT, parquet->width);
    for (size_t i = 0; i < parquet->width; i++) {
        const Pages *pages = &parquet->pages[i];
        pages_describe(pages, &parquet->chunks[i], parquet->offset, parquet->groups);
        buf_str(out, buf_view(&pages->bytes));
        parquet->offset += pages->bytes.length;
        unpacked += pages->unpacked_bytes;
        chunk_clear(&parquet->chunks[i]);
    }
    thrift_number(&group, GROUP_BYTES, THRIFT_I64, unpacked);
    thrift_number(&group, GROUP_ROWS, THRIFT_I64, parquet->rows);
    thrift_end(&group);
    parquet->group_count++;
    parquet->rows = 0;
}

static size_t group_size(const Parquet *parquet) {
    size_t bytes = 0;
    for (size_t i = 0; i < parquet->width; i++) bytes += chunk_size(&parquet->chunks[i]);
    return bytes;
}

static void end_stretch(Job *job, Parquet *trunk) {
    if (trunk->latest.rows >= LEAST_STRETCH_ROWS)
        vec_push(&job->arena, &trunk->stretches, trunk->latest);
    trunk->latest.rows = 0;
}

void parquet_end_group(Writer *writer, Buf *out) {
    Parquet *trunk = writer->state;
    if (!trunk->rows) return;
    end_stretch(writer->job, trunk);
    size_t widest = trunk->width;
    for (size_t i = 0; i < writer->branch_count; i++) {
        Parquet *branch = branch_of(writer, i);
        if (!branch) continue;
        branch->ends = branch->rows >= GROUP_MOST_ROWS / BRANCH_SHARE ||
                       group_size(branch) >= GROUP_MOST_BYTES / BRANCH_SHARE;
        widest = MAX(widest, branch->width);
        for (size_t k = 0; k < branch->width; k++) chunk_forget_other(&branch->chunks[k]);
    }
    parallel_run(writer->job, NULL, widest, encode_column, NULL, writer);
    for (size_t i = 0; i < writer->branch_count; i++) {
        if (!branch_of(writer, i) || !branch_of(writer, i)->ends) continue;
        size_t start = out->length;
        put_group(branch_of(writer, i), out);
        output_write(writer->job, writer->branches[i].output, str_tail(buf_view(out), start));
        out->length = start;
    }
    put_group(trunk, out);
    trunk->stretches.count = 0;
}

/* `same` is NULL, or a table that has just got the same rows in its first columns. */
static void add_rows(Job *job, Parquet *parquet, const Batch *batch, size_t first, size_t count,
                     const Parquet *same) {
    for (size_t i = 0; i < parquet->width; i++) {
        Chunk *chunk = &parquet->chunks[i];
        if (!first) chunk_next_batch(chunk);
        if (!same || i >= same->width || !chunk_add_same(chunk, &same->chunks[i], count))
            chunk_add(job, chunk, batch, i, first, count);
    }
    parquet->rows += count;
}

/* Gives the branches their share of the rows that the trunk has just got. */
static void add_to_branches(const Writer *writer, const Batch *batch, size_t first, size_t rows) {
    Parquet *trunk = writer->state;
    size_t counts[MOST_BRANCHES];
    memset(counts, 0, writer->branch_count * sizeof *counts);
    for (size_t done = 0, length = 0; done < rows; done += length) {
        size_t number = batch_branch_run(batch, first + done, first + rows, &length);
        if (trunk->latest.branch != number || trunk->latest.rows + length > PAGE_MOST_ROWS)
            end_stretch(writer->job, trunk);
        if (number >= writer->branch_count || !branch_of(writer, number)) continue;
        if (!trunk->latest.rows)
            trunk->latest = (Stretch){number, trunk->rows - rows + done,
                                      branch_of(writer, number)->rows + counts[number]};
        trunk->latest.rows += length;
        counts[number] += length;
    }
    for (size_t i = 0; i < writer->branch_count; i++) {
        Parquet *branch = branch_of(writer, i);
        if (!counts[i]) continue;
        add_rows(writer->job, branch, &batch->branches[i], branch->taken, counts[i],
                 counts[i] == rows ? trunk : NULL);
        branch->taken += counts[i];
    }
}

static bool is_full(const Writer *writer) {
    enum { ROWS_BETWEEN_SUMS = 8 * SLICE_ROWS };
    const Parquet *trunk = writer->state;
    if (trunk->rows % SLICE_ROWS) return false;
    size_t bytes = group_size(trunk);
    for (size_t i = 0; trunk->rows % ROWS_BETWEEN_SUMS == 0 && i < writer->branch_count; i++)
        if (branch_of(writer, i)) bytes = MAX(bytes, group_size(branch_of(writer, i)));
    return trunk->rows == GROUP_MOST_ROWS || bytes >= GROUP_MOST_BYTES;
}

void parquet_append(Writer *writer, const Batch *batch, Buf *out) {
    Parquet *trunk = writer->state;
    for (size_t i = 0; i < writer->branch_count; i++)
        if (branch_of(writer, i)) branch_of(writer, i)->taken = 0;
    for (size_t row = 0, rows = 0; row < batch->rows; row += rows) {
        rows = MIN(batch->rows - row, SLICE_ROWS - trunk->rows % SLICE_ROWS);
        add_rows(writer->job, trunk, batch, row, rows, NULL);
        if (writer->branch_count) add_to_branches(writer, batch, row, rows);
        if (is_full(writer)) parquet_end_group(writer, out);
    }
}
