#include "table/table.h"

#include <stdlib.h>

#include "base/parallel.h"

void *table_create(Job *job, size_t size, TableRead read, size_t parts) {
    Table *table = arena_zeroed(&job->arena, 1, size);
    *table = (Table){
        .job = job, .parts = parts, .row_limit = UINT64_MAX, .read = read, .demand = {UINT64_MAX}};
    return table;
}

void table_add_column(Table *table, Column column) {
    vec_push(&table->job->arena, &table->columns, column);
}

void table_add_columns(Table *table, const Column *columns, size_t count) {
    for (size_t i = 0; i < count; i++) table_add_column(table, columns[i]);
}

size_t table_find_column(const Table *table, Str name) {
    size_t found = NOT_FOUND;
    for (size_t i = 0; i < table->columns.count; i++) {
        Str own = str_of(table->columns.items[i].name);
        if (str_equal(own, name)) return i;
        if (found == NOT_FOUND && str_equal_nocase(own, name)) found = i;
    }
    return found;
}

void table_set_unused(Table *table, size_t column, bool unused) {
    table->prepared &= unused || !table->columns.items[column].unused;
    table->columns.items[column].unused = unused;
    if (table->pass_unused) table->pass_unused(table, column);
}

static bool is_limited(const Table *table) { return table->row_limit != UINT64_MAX; }

void table_demand(Table *table, Demand demand) {
    table->prepared &= demand.rows == table->demand.rows && demand.keys == table->demand.keys &&
                       demand.constraints == table->demand.constraints;
    table->demand = demand;
}

bool table_prepare(const Table *table) {
    if (!table->prepare || (table->prepared && table->row_limit <= table->prepared_rows))
        return true;
    Table *own = (Table *)table; /* no table is constant, and its readers see no change */
    own->prepared_rows = table->row_limit;
    own->prepared =
        !job_failed(table->job) &&
        table->prepare(own, is_limited(table) ? (Demand){table->row_limit} : table->demand);
    return own->prepared;
}

bool table_read(const Table *table, size_t part, Batch *batch) {
    batch->rows = 0;
    batch->width = table->columns.count;
    arena_reset(&batch->text);
    arena_reset(&batch->scratch);
    return table_prepare(table) && table->read(table, part, batch);
}

void batch_grow(Batch *batch, size_t cells) {
    batch->capacity = MAX(cells, batch->capacity * 2);
    batch->cells = mem_resize(batch->cells, batch->capacity, sizeof(Cell));
}

void batch_free(Batch *batch) {
    mem_free(batch->cells);
    arena_free(&batch->text);
    arena_free(&batch->scratch);
    *batch = (Batch){0};
}

void batch_rearrange(Batch *batch, const size_t *sources, size_t width) {
    size_t old_width = batch->width;
    size_t in_place = 0;
    while (in_place < width && sources[in_place] == in_place) in_place++;
    if (in_place == width && width == old_width) return;
    size_t needed = mem_product(batch->rows, width);
    if (needed > batch->capacity) batch_grow(batch, needed);
    Cell *old = arena_new(&batch->scratch, Cell, old_width);
    /* Rows are rebuilt in place. Widened rows move towards the end, so the last row goes first. */
    for (size_t step = 0; step < batch->rows; step++) {
        size_t row = width > old_width ? batch->rows - 1 - step : step;
        memcpy(old, batch->cells + row * old_width, old_width * sizeof(Cell));
        Cell *cells = batch->cells + row * width;
        for (size_t i = 0; i < width; i++)
            cells[i] = sources[i] == NOT_FOUND ? (Cell){0} : old[sources[i]];
    }
    batch->width = width;
}

typedef struct {
    Buf bytes;
    Batch batch;
} ScanWorker;

typedef struct {
    const Table *table;
    Visitor visitor;
    ScanWorker *workers;
    size_t first_part;  /* of the parallel run */
    uint64_t rows_left; /* only under a row limit, where one thread does all the work */
} Scan;

static bool read_part(void *shared, size_t worker, size_t part) {
    Scan *scan = shared;
    ScanWorker *own = &scan->workers[worker];
    guard_check();
    if (!table_read(scan->table, scan->first_part + part, &own->batch)) return false;
    if (is_limited(scan->table)) {
        own->batch.rows = (size_t)MIN(own->batch.rows, scan->rows_left);
        scan->rows_left -= own->batch.rows;
    }
    own->bytes.length = 0;
    if (scan->visitor.encode) scan->visitor.encode(scan->visitor.state, &own->batch, &own->bytes);
    return true;
}

static bool take_part(void *shared, size_t worker, size_t part) {
    (void)part;
    Scan *scan = shared;
    const ScanWorker *own = &scan->workers[worker];
    return !own->batch.rows ||
           scan->visitor.take(scan->visitor.state, &own->batch, buf_view(&own->bytes));
}

static bool scan_to_limit(Scan *scan) {
    for (size_t part = 0; part < scan->table->parts && scan->rows_left; part++)
        if (!read_part(scan, 0, part) || !take_part(scan, 0, part)) return false;
    return true;
}

/* A few threads make text as fast as it can be written, and more would only hold their parts in
 * memory while they wait. So the first part is read alone, to see how large they are. */
static bool scan_in_parallel(Scan *scan) {
    enum { FEWEST_THREADS = 3, ROOM = 48 << 20 };
    const Table *table = scan->table;
    size_t threads = table->job->threads;
    if (scan->visitor.makes_text && MIN(threads, table->parts) > FEWEST_THREADS) {
        if (!read_part(scan, 0, 0) || !take_part(scan, 0, 0)) return false;
        const ScanWorker *own = scan->workers;
        size_t size = own->batch.rows * own->batch.width * sizeof(Cell) + 2 * own->bytes.length;
        threads = MIN(threads, MAX(ROOM / (size + 1), (size_t)FEWEST_THREADS));
        scan->first_part = 1;
    }
    return parallel_run_on(threads, table->job, "reading rows", table->parts - scan->first_part,
                           read_part, take_part, scan);
}

bool table_scan(const Table *table, Visitor visitor) {
    if (!table_prepare(table)) return false;
    size_t threads = table->job->threads;
    Scan scan = {table, visitor, mem_resize(NULL, threads, sizeof(ScanWorker)),
                 .rows_left = table->row_limit};
    memset(scan.workers, 0, threads * sizeof(ScanWorker));
    bool finished = is_limited(table) ? scan_to_limit(&scan) : scan_in_parallel(&scan);
    for (size_t i = 0; i < threads; i++) {
        batch_free(&scan.workers[i].batch);
        buf_free(&scan.workers[i].bytes);
    }
    mem_free(scan.workers);
    return finished;
}
