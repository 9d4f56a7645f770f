#include "table/types.h"

#include "base/intern.h"
#include "base/utf8.h"
#include <ctype.h>

ColumnType type_of_kinds(unsigned kinds) {
    if (kinds & 1U << CELL_TEXT) return TYPE_TEXT;
    if (kinds & 1U << CELL_FLOAT) return TYPE_NUMBER;
    if (kinds & 1U << CELL_UINT) return kinds & 1U << KINDS_NEGATIVE ? TYPE_NUMBER : TYPE_UINT;
    return kinds & 1U << CELL_INT ? TYPE_INT : TYPE_NUMBER;
}

static bool is_unsettled(const Column *column) {
    return column->type == TYPE_NUMBER && column->show == SHOW_EXACT && !column->unused;
}

bool table_has_unsettled_types(const Table *table) {
    for (size_t i = 0; i < table->columns.count; i++)
        if (is_unsettled(&table->columns.items[i]) && !table->columns.items[i].kinds) return true;
    return false;
}

static bool note_kinds(void *state, const Batch *batch, Str bytes) {
    (void)bytes;
    unsigned *kinds = state;
    for (size_t row = 0; row < batch->rows; row++) {
        const Cell *cells = batch_row(batch, row);
        for (size_t i = 0; i < batch->width; i++) kinds[i] |= kinds_of_cell(cells[i]);
    }
    return true;
}

/* A table that makes its own rows is spared the other columns. One that wraps another is not, since
 * it might have to sort again afterwards. */
static bool scan_unsettled(Table *table, unsigned *kinds) {
    bool *spared = arena_new(&table->job->arena, bool, table->columns.count);
    for (size_t i = 0; !table->pass_unused && i < table->columns.count; i++) {
        spared[i] = !table->columns.items[i].unused && !is_unsettled(&table->columns.items[i]);
        if (spared[i]) table_set_unused(table, i, true);
    }
    bool scanned = table_scan(table, (Visitor){.take = note_kinds, .state = kinds});
    for (size_t i = 0; i < table->columns.count; i++)
        if (spared[i]) table_set_unused(table, i, false);
    return scanned;
}

bool table_settle_types(Table *table) {
    Column *columns = table->columns.items;
    unsigned *kinds = arena_new(&table->job->arena, unsigned, table->columns.count);
    if (table_has_unsettled_types(table) && !scan_unsettled(table, kinds)) return false;
    for (size_t i = 0; i < table->columns.count; i++)
        if (is_unsettled(&columns[i])) columns[i].type = type_of_kinds(kinds[i] | columns[i].kinds);
    return true;
}

static Cell as_text(Cell cell, Buf *text) {
    Str rest = cell_str(cell);
    if (cell.kind == CELL_TEXT && utf8_is_valid(rest)) return cell;
    text->length = 0;
    if (cell.kind != CELL_TEXT) buf_cell(text, cell);
    while (rest.length) utf8_put(text, utf8_take(&rest));
    return cell_text(buf_view(text));
}

static const char *valid_copy(Arena *arena, const char *text) {
    Buf valid = buf_in(arena);
    return *text ? arena_copy(arena, cell_str(as_text(cell_cstr(text), &valid))).data : "";
}

Column *columns_as_utf8(Arena *arena, const Column *columns, size_t count) {
    Column *copies = arena_new(arena, Column, count);
    Intern folded = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = valid_copy(arena, columns[i].name);
        copies[i] = columns[i];
        copies[i].unit = valid_copy(arena, columns[i].unit ? columns[i].unit : "");
        for (size_t attempt = 0; folded.strings.count == i; attempt++) {
            copies[i].name = attempt ? arena_printf(arena, "%s_%zu", name, i + attempt) : name;
            char *lower = arena_printf(arena, "%s", copies[i].name);
            for (char *at = lower; *at; at++) *at = (char)tolower((unsigned char)*at);
            intern_add(&folded, arena, str_of(lower));
        }
    }
    return copies;
}

static Cell as_double(Job *job, const Column *column, Cell cell) {
    double value = cell_number(cell);
    bool exact = fabs(value) < 0x1p53 ||
                 (cell.kind == CELL_INT ? value < 0x1p63 && (int64_t)value == cell.integer
                                        : value < 0x1p64 && (uint64_t)value == cell.large);
    if (!exact)
        job_note(job,
                 "column %s holds doubles, so its whole numbers above 2^53 are rounded. CSV and "
                 "JSON keep every digit",
                 column->name);
    return cell_float(value);
}

Cell cell_converted(Job *job, const Column *column, Cell cell, Buf *text) {
    if (column->type == TYPE_TEXT) return as_text(cell, text);
    if (column->type == TYPE_NUMBER && cell.kind != CELL_TEXT) return as_double(job, column, cell);
    if (cell.kind == CELL_FLOAT && fabs(cell.real) < 0x1p63 && cell.real == floor(cell.real))
        cell = cell_int((int64_t)cell.real);
    bool is_unsigned = cell.kind == CELL_UINT || (cell.kind == CELL_INT && cell.integer >= 0);
    if (column->type == TYPE_UINT ? is_unsigned : column->type == TYPE_INT && cell.kind == CELL_INT)
        return cell;
    job_incomplete(
        job,
        "column %s has values that do not fit its type, and are left empty. CSV and JSON keep them",
        column->name);
    return (Cell){0};
}
