/* The layout of the text format: a page of rows, already worded, fitted to a width. */
#ifndef NSIFT_WRITE_TEXT_PAGE_H
#define NSIFT_WRITE_TEXT_PAGE_H

#include "table/table.h"

typedef struct {
    const Column *columns;
    size_t column_count;
    size_t width;        /* of the terminal; 0 for no limit */
    StrList cells;       /* row after row, free of control characters but for prose's line breaks */
    Arena arena;         /* holds the cells */
    bool *left_out;      /* set for each column that had values but did not fit */
    size_t *last_widths; /* of the page before, which this one continues if it fits them */
    bool printed;
} Page;

void page_print(Page *page, Buf *out);

/* Continues a line that already holds `indent` columns, and wraps to the same indent. */
void page_wrap(Buf *out, Str text, size_t indent, size_t width);

#endif
