#include "write/text_page.h"

#include "base/utf8.h"
#include "write/text_layout.h"
#include "write/text_lines.h"

enum {
    SIDEWAYS_KERNEL = 24, /* beside others */
    WIDEST_SIDEWAYS_VALUE = 32,
};

/* Prints the column labels. A label may take two lines; a one-line label sits on the lower one. */
static void print_labels(const Layout *layout) {
    const Page *page = layout->page;
    bool tall = false;
    for (size_t i = 0; i < page->column_count; i++)
        tall |= layout->widths[i] && str_contains(label_of(&page->columns[i]), "\n");
    for (int line = tall ? 0 : 1; line < 2; line++) {
        for (size_t i = 0; i < page->column_count; i++) {
            if (!layout->widths[i]) continue;
            Str label = label_of(&page->columns[i]);
            size_t split = str_find(label, "\n");
            Str upper = split < label.length ? str_head(label, split) : STR("");
            Str lower = split < label.length ? str_tail(label, split + 1) : label;
            line_put_padded(layout->out, line ? lower : upper, layout->widths[i],
                            page->columns[i].type != TYPE_TEXT);
        }
        line_end(layout->out);
    }
}

static bool starts_group(const Layout *layout, size_t row) {
    for (size_t i = 0; row && i < layout->page->column_count; i++)
        if (layout->page->columns[i].heading &&
            !str_equal(cell_at(layout, row, i), cell_at(layout, row - 1, i)))
            return true;
    return row == 0;
}

/* Builds the heading line of a row from its `heading` columns. Text appears alone, and a number
 * after its label. */
static void word_heading(const Layout *layout, size_t row, Buf *line) {
    line->length = 0;
    for (size_t i = 0; i < layout->page->column_count; i++) {
        const Column *column = &layout->page->columns[i];
        if (!column->heading || !cell_at(layout, row, i).length) continue;
        buf_separate(line, "  ");
        if (column->type != TYPE_TEXT && label_of(column).length)
            buf_printf(line, "%.*s ", STR_ARG(label_of(column)));
        buf_str(line, shown_at(layout, row, i));
    }
}

/* Returns how many columns of the headings may be shortened. */
static size_t fit_heading_names(const Layout *layout, size_t width) {
    size_t count = 0;
    for (size_t i = 0; i < layout->page->column_count; i++) {
        if (!layout->page->columns[i].heading || !may_shorten(&layout->page->columns[i])) continue;
        fit_names(layout, i, width);
        count++;
    }
    return count;
}

/* Gives the names in headings what the longest heading leaves of a line, so that a name reads the
 * same in each. */
static void fit_headings(const Layout *layout) {
    size_t count = fit_heading_names(layout, 1);
    if (!count) return;
    size_t width = layout->page->width;
    size_t longest = 0;
    Buf line = buf_in(&layout->page->arena);
    for (size_t row = 0; row < layout->rows; row++) {
        if (!starts_group(layout, row)) continue;
        word_heading(layout, row, &line);
        longest = MAX(longest, utf8_width(buf_view(&line)));
    }
    size_t room = MAX((width - MIN(width, longest)) / count, MAX(width / 2, NARROWEST_KERNEL));
    fit_heading_names(layout, width ? room : 2 * (size_t)WIDEST_KERNEL);
}

static void print_heading(const Layout *layout, size_t row) {
    Buf line = {0};
    word_heading(layout, row, &line);
    if (row) buf_char(layout->out, '\n');
    if (line.length) lines_wrap(layout->out, buf_view(&line), 0, layout->page->width);
    buf_free(&line);
}

/* A column of the grid. */
typedef struct {
    size_t index, width;
    bool right;
    const PageNames *names; /* if it may be shortened */
} GridColumn;

typedef struct {
    VEC(GridColumn) columns;
    VEC(size_t) prose;
    bool wraps; /* a column is SHOW_WRAPPED */
} Grid;

static Grid grid_of(const Layout *layout) {
    Page *page = layout->page;
    Grid grid = {0};
    for (size_t i = 0; i < page->column_count; i++) {
        const Column *column = &page->columns[i];
        if (column->show == SHOW_PROSE) vec_push(&page->arena, &grid.prose, i);
        if (!layout->widths[i]) continue;
        grid.wraps |= column->show == SHOW_WRAPPED;
        vec_push(&page->arena, &grid.columns,
                 (GridColumn){i, layout->widths[i], column->type != TYPE_TEXT,
                              may_shorten(column) ? &layout->names[i] : NULL});
    }
    return grid;
}

/* Prints a row in which every cell fits its column, as nearly all do. False for any other. */
static bool print_fitting_row(const Layout *layout, const Grid *grid, size_t row) {
    Buf *out = layout->out;
    size_t start = out->length;
    size_t blanks = 0; /* that are owed before the next text */
    for (const GridColumn *column = grid->columns.items; column < vec_end(&grid->columns);
         column++) {
        size_t own = worded_at(layout, row, column->index).width;
        Str text = cell_at(layout, row, column->index);
        if (column->names) {
            text = name_shown(column->names, row);
            own = name_shown_width(column->names, row);
        }
        if (own > column->width) {
            out->length = start;
            return false;
        }
        size_t padding = column->width - own;
        if (text.length) {
            size_t before = blanks + (column->right ? padding : 0);
            char *at = buf_reserve(out, before + text.length + TEXT_BLOCK);
            out->length += before + text.length;
            at = write_spaces(at, before);
            if (column->names)
                memcpy(at, text.data, text.length);
            else
                write_words(at, text);
            blanks = column->right ? 0 : padding;
        } else {
            blanks += padding;
        }
        blanks += GAP;
    }
    return true;
}

static void print_crowded_row(const Layout *layout, const Grid *grid, size_t row) {
    const Page *page = layout->page;
    size_t used = 0;
    for (const GridColumn *column = grid->columns.items; column < vec_end(&grid->columns);
         column++) {
        ColumnShow show = page->columns[column->index].show;
        Str text = shown_at(layout, row, column->index);
        if (show == SHOW_WRAPPED) {
            lines_wrap(layout->out, text, used, page->width);
            return;
        }
        if (show == SHOW_NAME && utf8_width(text) > column->width) {
            lines_wrap(layout->out, text, used, page->width);
            buf_spaces(layout->out, used);
            text = STR("");
        }
        line_put_fitted(layout->out, text, column->width, column->right);
        used += column->width + GAP;
    }
    if (used) line_end_row(layout->out);
}

static void print_row(const Layout *layout, const Grid *grid, size_t row) {
    if (!grid->wraps && grid->columns.count && print_fitting_row(layout, grid, row))
        line_end_row(layout->out);
    else
        print_crowded_row(layout, grid, row);
    for (size_t i = 0; i < grid->prose.count; i++)
        lines_put_prose(layout->out, cell_at(layout, row, grid->prose.items[i]),
                        layout->page->width);
}

/* Widens the columns to those of the previous page. Returns whether the widths are now the same, so
 * that this page can continue that one. */
static bool continues_last_page(Layout *layout) {
    const Page *page = layout->page;
    for (size_t i = 0; i < page->column_count; i++) {
        bool shrinks = page->last_widths[i] && may_shorten(&page->columns[i]) &&
                       page->last_widths[i] >= NARROWEST_KERNEL;
        if (page->columns[i].heading || (layout->widths[i] > page->last_widths[i] && !shrinks))
            return false;
    }
    memcpy(layout->widths, page->last_widths, page->column_count * sizeof(size_t));
    return page->printed;
}

static void print_upright(const Layout *layout, bool continued) {
    fit_headings(layout);
    for (size_t i = 0; i < layout->page->column_count; i++)
        if (layout->widths[i] && may_shorten(&layout->page->columns[i]))
            fit_names(layout, i, layout->widths[i]);
    Grid grid = grid_of(layout);
    for (size_t row = 0; row < layout->rows; row++) {
        if (!continued && starts_group(layout, row)) {
            print_heading(layout, row);
            if (layout->titled) print_labels(layout);
        }
        print_row(layout, &grid, row);
    }
}

static size_t sideways_width(const Layout *layout, size_t row) {
    size_t width = 1;
    for (size_t i = 0; i < layout->page->column_count; i++)
        width = MAX(width, utf8_width(shown_at(layout, row, i)));
    return MIN(width, WIDEST_SIDEWAYS_VALUE);
}

/* A name too long for its column takes a line of its own, since a shortened one cannot be typed. */
static void print_sideways_name(Buf *out, const Column *column, size_t name_width, size_t width) {
    Buf name = {0};
    utf8_visible(&name, str_of(column->name));
    bool fits = utf8_width(buf_view(&name)) <= name_width;
    if (!fits) lines_wrap(out, buf_view(&name), 0, width);
    line_put_padded(out, fits ? buf_view(&name) : STR(""), name_width, false);
    buf_free(&name);
}

/* Prints the page sideways: a line for each column, with as many rows side by side as fit. */
static void print_sideways(Layout *layout, Arena *arena) {
    const Page *page = layout->page;
    size_t width = page->width ? page->width : SIZE_MAX;
    size_t *row_widths = arena_new(arena, size_t, layout->rows);
    size_t name_width = 0;
    for (size_t i = 0; i < page->column_count; i++)
        if (may_shorten(&page->columns[i]))
            fit_names(layout, i, layout->rows > 1 ? SIDEWAYS_KERNEL : WIDEST_SIDEWAYS_VALUE);
    size_t widest_row = 0;
    for (size_t row = 0; row < layout->rows; row++) {
        row_widths[row] = sideways_width(layout, row);
        widest_row = MAX(widest_row, row_widths[row]);
    }
    for (size_t i = 0; i < page->column_count; i++)
        name_width = MAX(name_width, utf8_width(str_of(page->columns[i].name)));
    name_width = MIN(name_width, width - widest_row - GAP);

    for (size_t first = 0, end = 0; first < layout->rows; first = end) {
        size_t used = name_width;
        do used += GAP + row_widths[end++];
        while (end < layout->rows && used + GAP + row_widths[end] <= width);
        if (first) buf_char(layout->out, '\n');
        for (size_t i = 0; i < page->column_count; i++) {
            if (!layout->filled[i] && page->columns[i].spare) continue;
            print_sideways_name(layout->out, &page->columns[i], name_width, page->width);
            for (size_t row = first; row < end; row++) {
                Str text = shown_at(layout, row, i);
                line_put_fitted(layout->out, str_head(text, str_find(text, "\n")), row_widths[row],
                                true);
            }
            line_end(layout->out);
        }
    }
}

static void lay_out(Page *page, Buf *out) {
    Layout layout = {.page = page,
                     .rows = page_cell_count(page) / page->column_count,
                     .out = out,
                     .widths = arena_new(&page->arena, size_t, page->column_count),
                     .wanted = arena_new(&page->arena, size_t, page->column_count),
                     .names = arena_new(&page->arena, PageNames, page->column_count),
                     .filled = arena_new(&page->arena, bool, page->column_count)};
    layout_measure(&layout);
    bool upright = layout_fit_upright(&layout);
    bool continued = upright && continues_last_page(&layout);
    if (page->printed && !continued) buf_char(out, '\n');
    page->printed = true;
    for (size_t i = 0; i < page->column_count; i++)
        page->last_widths[i] = upright ? layout.widths[i] : 0;
    if (!upright) {
        print_sideways(&layout, &page->arena);
        return;
    }
    print_upright(&layout, continued);
    for (size_t i = 0; i < page->column_count; i++) {
        const Column *column = &page->columns[i];
        page->left_out[i] |=
            layout.filled[i] && !layout.widths[i] && !column->heading && column->show != SHOW_PROSE;
    }
}

void page_print(Page *page, Buf *out) {
    memset(buf_reserve(page->words, TEXT_BLOCK), 0, TEXT_BLOCK);
    lay_out(page, out);
    page->words->length = page->cells->length = 0;
    arena_reset(&page->arena);
}
