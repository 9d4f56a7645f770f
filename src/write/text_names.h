/* The columns of a text page whose cells may be shortened: kernel names and paths. */
#ifndef NSIFT_WRITE_TEXT_NAMES_H
#define NSIFT_WRITE_TEXT_NAMES_H

#include "base/intern.h"
#include "table/table.h"

typedef struct {
    bool are_paths;
    Intern distinct;     /* this page's first, then those remembered from earlier pages */
    size_t own;          /* how many are this page's */
    VEC(size_t) numbers; /* for each row, its name among `distinct` */
    const Str *shown;
    size_t *widths; /* of this page's that are shown */
} PageNames;

static inline bool may_shorten(const Column *column) {
    return column->show == SHOW_KERNEL || column->show == SHOW_PATH;
}

void names_add_row(PageNames *names, Arena *arena, Str name);

/* After a page's rows: adds the names of earlier pages, and remembers this page's in `lasting`. */
void names_remember(PageNames *names, Arena *arena, Intern *remembered, Arena *lasting);

/* Sets `shown` to fit `width`, and returns the width that the page's widest name then has. */
size_t names_fit(PageNames *names, Arena *arena, size_t width);

/* The width that shows all that identifies each name. */
size_t names_essential_width(const PageNames *names, Arena *arena);

static inline Str name_shown(const PageNames *names, size_t row) {
    return names->shown[names->numbers.items[row]];
}

static inline size_t name_shown_width(const PageNames *names, size_t row) {
    return names->widths[names->numbers.items[row]];
}

#endif
