/* The worded cells of one page of the text format, and what it keeps of the pages before it. */
#ifndef NSIFT_WRITE_TEXT_CELLS_H
#define NSIFT_WRITE_TEXT_CELLS_H

#include "base/intern.h"
#include "table/table.h"

/* Where a cell's text is in Page.words, and how many columns it takes. Prose, and names that may be
 * shortened, have their length for that. */
typedef struct {
    size_t at;
    uint32_t length, width;
} Worded;

typedef struct {
    const Column *columns;
    size_t column_count;
    size_t width;        /* of the terminal; 0 for no limit */
    Buf *words;          /* with no control characters, except line breaks in prose */
    Buf *cells;          /* a Worded for each, row after row */
    Arena arena;         /* for the layout */
    bool *left_out;      /* set for each column that had values but did not fit */
    size_t *last_widths; /* the previous page's column widths, reused if this page fits */
    Intern *remembered;  /* for each column that may be shortened, names on earlier pages */
    Arena *lasting;      /* holds those */
    bool printed;
} Page;

static inline size_t page_cell_count(const Page *page) {
    return page->cells->length / sizeof(Worded);
}

#endif
