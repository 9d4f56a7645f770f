#include "write/text_layout.h"

#include "base/utf8.h"
#include "write/text_lines.h"

/* With no width limit, more columns are printed sideways. */
enum { MOST_UPRIGHT_COLUMNS = 40 };

static size_t label_width(const Column *column) {
    size_t width = 0;
    Str line;
    for (Str rest = label_of(column); str_split(&rest, '\n', &line);)
        width = MAX(width, utf8_width(line));
    return width;
}

static void collect_names(const Layout *layout, size_t column) {
    Page *page = layout->page;
    PageNames *names = &layout->names[column];
    names->are_paths = page->columns[column].show == SHOW_PATH;
    for (size_t row = 0; row < layout->rows; row++)
        names_add_row(names, &page->arena, cell_at(layout, row, column));
    names_remember(names, &page->arena, &page->remembered[column], page->lasting);
}

void layout_measure(Layout *layout) {
    Page *page = layout->page;
    for (size_t i = 0; i < page->column_count; i++) {
        const Column *column = &page->columns[i];
        size_t width = 0;
        if (may_shorten(column)) {
            collect_names(layout, i);
            width = fit_names(layout, i, WIDEST_KERNEL);
        }
        for (size_t row = 0, rows = may_shorten(column) ? 0 : layout->rows; row < rows; row++)
            width = MAX(width, worded_at(layout, row, i).width);
        layout->filled[i] = width > 0;
        bool apart = column->heading || column->show == SHOW_PROSE;
        if (apart || (!width && column->spare)) continue;
        layout->widths[i] = MAX(width, label_width(column));
        layout->titled |= label_width(column) > 0;
        if (may_shorten(column))
            width = MIN(names_essential_width(&layout->names[i], &page->arena),
                        MIN(width, page->width / 2));
        layout->wanted[i] = column->show == SHOW_WRAPPED ? 0 : width;
    }
}

static size_t excess_width(const Layout *layout) {
    size_t total = 0;
    for (size_t i = 0; i < layout->page->column_count; i++)
        if (layout->widths[i]) total += layout->widths[i] + (total ? GAP : 0);
    return total > layout->page->width ? total - layout->page->width : 0;
}

static size_t narrowest(const Layout *layout, size_t index) {
    const Column *column = &layout->page->columns[index];
    size_t width = layout->widths[index];
    if (may_shorten(column))
        return MIN(width, MAX(MIN(NARROWEST_KERNEL, layout->wanted[index]), label_width(column)));
    if (column->show == SHOW_NAME)
        return MIN(width, MAX(layout->page->width / 3, label_width(column)));
    return column->show == SHOW_WRAPPED ? MIN(width, NARROWEST_WRAPPED) : width;
}

/* The width that narrowing the columns can save. Only as a `last_resort` are names cut below what
 * they want, or given a line of their own. */
static size_t slack(const Layout *layout, bool last_resort) {
    size_t total = 0;
    for (size_t i = 0; i < layout->page->column_count; i++) {
        size_t least = MAX(narrowest(layout, i), last_resort ? 0 : layout->wanted[i]);
        total += layout->widths[i] - MIN(least, layout->widths[i]);
    }
    return total;
}

static bool is_crowded(const Layout *layout) { return excess_width(layout) > slack(layout, false); }

/* The column to leave out next, or NOT_FOUND. */
static size_t sparest_column(const Layout *layout) {
    const Column *columns = layout->page->columns;
    size_t best = NOT_FOUND;
    for (size_t i = 0; i < layout->page->column_count; i++)
        if (layout->widths[i] && columns[i].spare &&
            (best == NOT_FOUND || columns[i].spare >= columns[best].spare))
            best = i;
    return best;
}

/* Leaves out spare columns until the others have room. A wide one may free more than was needed, so
 * those that then fit come back. */
static void drop_spare_columns(Layout *layout) {
    typedef struct {
        size_t column, width;
    } Dropped;
    VEC(Dropped) dropped = {0};
    for (size_t i = 0; is_crowded(layout) && (i = sparest_column(layout)) != NOT_FOUND;) {
        vec_push(&layout->page->arena, &dropped, (Dropped){i, layout->widths[i]});
        layout->widths[i] = 0;
    }
    while (dropped.count) {
        Dropped last = dropped.items[--dropped.count];
        layout->widths[last.column] = last.width;
        if (is_crowded(layout)) layout->widths[last.column] = 0;
    }
}

/* A name that loses its parameters may leave much of its column blank. */
static void trim_names(Layout *layout) {
    for (size_t i = 0; i < layout->page->column_count; i++) {
        const Column *column = &layout->page->columns[i];
        if (layout->widths[i] && may_shorten(column))
            layout->widths[i] = MAX(fit_names(layout, i, layout->widths[i]), label_width(column));
    }
}

bool layout_fit_upright(Layout *layout) {
    const Page *page = layout->page;
    if (!page->width) return page->column_count <= MOST_UPRIGHT_COLUMNS;
    drop_spare_columns(layout);
    if (excess_width(layout) > slack(layout, true)) return false;
    /* The order in which columns are narrowed. Wrapping loses nothing, so it comes first. A gentle
     * turn leaves wrapped text half the page, and names the width that they want. */
    static const struct {
        ColumnShow show;
        bool gentle;
    } turns[] = {{SHOW_WRAPPED, true}, {SHOW_PATH, true}, {SHOW_KERNEL, true}, {SHOW_WRAPPED},
                 {SHOW_PATH},          {SHOW_KERNEL},     {SHOW_NAME}};
    for (size_t turn = 0; turn < COUNT_OF(turns); turn++) {
        for (size_t i = 0; i < page->column_count; i++) {
            if (page->columns[i].show != turns[turn].show) continue;
            size_t kept = turns[turn].show == SHOW_WRAPPED ? page->width / 2 : layout->wanted[i];
            size_t least =
                MAX(narrowest(layout, i), turns[turn].gentle ? MIN(layout->widths[i], kept) : 0);
            size_t excess = excess_width(layout);
            layout->widths[i] -= MIN(excess, layout->widths[i] - least);
        }
    }
    trim_names(layout);
    return true;
}
