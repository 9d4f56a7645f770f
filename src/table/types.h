/* For outputs in which a column has one type: Parquet, Arrow and SQLite. */
#ifndef NSIFT_TABLE_TYPES_H
#define NSIFT_TABLE_TYPES_H

#include "table/table.h"

/* The type that holds cells of those kinds, given as a bit for each CellKind. */
ColumnType type_of_kinds(unsigned kinds);

/* A column of exact numbers (SHOW_EXACT and TYPE_NUMBER) may hold 64-bit IDs, which a double would
 * round. This reads the table, if it has any, to give each the type that fits. */
bool table_settle_types(Table *table);

/* A copy whose names and units are valid UTF-8, and whose names differ in more than case. */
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
