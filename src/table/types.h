/* Gives each column a single type, for the outputs that need one: Parquet, Arrow and SQLite. */
#ifndef NSIFT_TABLE_TYPES_H
#define NSIFT_TABLE_TYPES_H

#include "table/table.h"

/* A set of kinds has a bit for each CellKind, and this one for a negative integer. */
enum { KINDS_NEGATIVE = CELL_TEXT + 1 };

static inline unsigned kinds_of_cell(Cell cell) {
    return 1U << cell.kind | (unsigned)(cell.kind == CELL_INT && cell.integer < 0)
                                 << KINDS_NEGATIVE;
}

/* The column type that can hold every kind of cell in the set. */
ColumnType type_of_kinds(unsigned kinds);

/* Gives each column of exact numbers (SHOW_EXACT and TYPE_NUMBER) the type that fits its values,
 * since it may hold 64-bit IDs that a double would round. The table is read only if it has such a
 * column whose `kinds` are not known. */
bool table_settle_types(Table *table);
bool table_has_unsettled_types(const Table *table);

/* Returns a copy of the columns in which names and units are valid UTF-8, and no two names differ
 * only in letter case. */
Column *columns_as_utf8(Arena *arena, const Column *columns, size_t count);

Cell cell_converted(Job *job, const Column *column, Cell cell, Buf *text);

/* The cell as its column's type: a double in TYPE_NUMBER, and valid UTF-8 in TYPE_TEXT, which may
 * be put in `text`. The job is told of any value that this changes. */
static inline Cell cell_typed(Job *job, const Column *column, Cell cell, Buf *text) {
    bool fits = cell.kind == CELL_INT     ? column->type == TYPE_INT
                : cell.kind == CELL_FLOAT ? column->type == TYPE_NUMBER
                                          : cell.kind == CELL_EMPTY;
    return fits ? cell : cell_converted(job, column, cell, text);
}

#endif
