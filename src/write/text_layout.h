/* Chooses which columns of a text page are shown, and how wide each is. */
#ifndef NSIFT_WRITE_TEXT_LAYOUT_H
#define NSIFT_WRITE_TEXT_LAYOUT_H

#include "write/text_cells.h"
#include "write/text_names.h"

enum { WIDEST_KERNEL = 64, NARROWEST_KERNEL = 20 };

typedef struct {
    Page *page;
    size_t rows;
    size_t *widths;   /* of each column; 0 if it is not part of the grid */
    size_t *wanted;   /* of each column: the width that it keeps before a spare one is shown */
    PageNames *names; /* for each column that may be shortened */
    bool *filled;     /* for each column, whether any row has a value */
    bool titled;      /* whether the grid has a row of labels */
    Buf *out;
} Layout;

static inline Worded worded_at(const Layout *layout, size_t row, size_t column) {
    const Page *page = layout->page;
    return ((const Worded *)(const void *)page->cells->data)[row * page->column_count + column];
}

static inline Str cell_at(const Layout *layout, size_t row, size_t column) {
    Worded worded = worded_at(layout, row, column);
    return (Str){layout->page->words->data + worded.at, worded.length};
}

static inline Str label_of(const Column *column) {
    return str_of(column->label ? column->label : column->name);
}

static inline Str shown_at(const Layout *layout, size_t row, size_t column) {
    return may_shorten(&layout->page->columns[column]) ? name_shown(&layout->names[column], row)
                                                       : cell_at(layout, row, column);
}

static inline size_t fit_names(const Layout *layout, size_t column, size_t width) {
    return names_fit(&layout->names[column], &layout->page->arena, width);
}

/* Gives each column the width of its cells. */
void layout_measure(Layout *layout);
/* Drops spare columns and narrows the others until the grid fits. False if it cannot. */
bool layout_fit_upright(Layout *layout);

#endif
