/* The text format, for people. This file formats the cells, and text_page.c lays them out. Rows are
 * printed a page at a time, so that a table of any length starts at once and takes little memory.
 */
#include "base/human.h"
#include "base/utf8.h"
#include "write/format.h"
#include "write/text_lines.h"
#include "write/text_names.h"
#include "write/text_page.h"

enum { ROWS_PER_PAGE = 2000, CELLS_PER_PAGE = 200000, USUAL_DIGITS = 4 };

typedef struct {
    Page page;
    size_t unit_column; /* or NOT_FOUND */
    Intern footnotes;
    Cell *numbers;  /* for each column, its latest number on this page, */
    Worded *worded; /* and that number's text */
} Text;

static void free_page(void *page) { arena_free(&((Page *)page)->arena); }

static void begin(Writer *writer, Buf *out) {
    (void)out;
    Arena *arena = &writer->job->arena;
    Text *text = writer->state = arena_new(arena, Text, 1);
    Column *columns = arena_new(arena, Column, writer->width);
    bool has_measure = false;
    text->numbers = arena_new(arena, Cell, writer->width);
    text->worded = arena_new(arena, Worded, writer->width);
    text->unit_column = NOT_FOUND;
    for (size_t i = 0; i < writer->width; i++) {
        columns[i] = writer->columns[i];
        Buf name = buf_in(arena);
        utf8_visible(&name, str_of(columns[i].name));
        columns[i].name = buf_cstr(&name);
        if (columns[i].show == SHOW_UNIT) text->unit_column = i;
        has_measure |= columns[i].show == SHOW_MEASURE;
    }
    /* Values are scaled and name their own unit, which the base unit beside them would contradict.
     */
    if (!has_measure) text->unit_column = NOT_FOUND;
    if (text->unit_column != NOT_FOUND) columns[text->unit_column].spare = 1;
    text->page = (Page){columns,
                        writer->width,
                        output_width(writer->output),
                        buf_owned_by(arena),
                        buf_owned_by(arena),
                        .left_out = arena_new(arena, bool, writer->width),
                        .last_widths = arena_new(arena, size_t, writer->width),
                        .remembered = arena_new(arena, Intern, writer->width),
                        .lasting = arena};
    arena_defer(arena, free_page, &text->page);
}

static void word_time(Buf *out, int64_t nanoseconds) {
    const uint64_t second = 1000000000;
    uint64_t size = nanoseconds < 0 ? 0 - (uint64_t)nanoseconds : (uint64_t)nanoseconds;
    if (nanoseconds < 0) buf_char(out, '-');
    char *point = number_write_uint(buf_reserve(out, 2 * (size_t)NUMBER_ROOM), size / second);
    out->length = (size_t)(number_write_uint(point, second + size % second) - out->data);
    *point = '.'; /* in place of the 1 that kept the fraction's leading zeros */
    buf_text(out, " s");
}

static void word_number(Buf *out, const Column *column, Cell cell, Str row_unit, int digits) {
    double value = cell_number(cell);
    if (column->show == SHOW_TIME && cell.kind == CELL_INT)
        word_time(out, cell.integer);
    else if (column->show == SHOW_EXACT || fabs(value) >= 1e18)
        buf_cell(out, cell);
    else if (column->show == SHOW_PREFIXED)
        human_prefixed(out, value, digits, "");
    else
        human_rounded(out, value, digits,
                      column->show == SHOW_MEASURE ? row_unit : str_of(column->unit));
}

static void word_lines(Buf *out, Str lines) {
    if (lines.data[0] != '\n' && lines.data[lines.length - 1] != '\n' &&
        utf8_lines_are_visible(lines)) {
        buf_str(out, lines);
        return;
    }
    size_t start = out->length;
    Str line;
    while (str_split(&lines, '\n', &line)) {
        line.length -= line.length && line.data[line.length - 1] == '\r';
        if (out->length > start) buf_char(out, '\n');
        utf8_visible(out, line);
    }
}

static int by_number(const void *a, const void *b) {
    return ORDER(*(const size_t *)a, *(const size_t *)b);
}

/* A cell may hold several notes, separated by " | ". */
static void word_footnotes(Writer *writer, Buf *out, Str notes) {
    Text *text = writer->state;
    VEC(size_t) numbers = {0};
    while (notes.length) {
        Str note = str_head(notes, str_find(notes, " | "));
        notes = str_tail(notes, note.length + strlen(" | "));
        vec_push(&text->page.arena, &numbers,
                 intern_add(&text->footnotes, &writer->job->arena, note));
    }
    vec_sort(&numbers, by_number);
    for (size_t i = 0; i < numbers.count; i++)
        buf_printf(out, "%s%zu", i ? "," : "", numbers.items[i] + 1);
}

static Worded word_cell(Writer *writer, size_t index, Cell cell, Str unit) {
    const Text *text = writer->state;
    const Column *column = &text->page.columns[index];
    Buf *words = text->page.words;
    size_t at = words->length;
    bool unmeasured = false; /* its width is its length, or does not matter */
    if (cell.kind != CELL_TEXT) {
        word_number(words, column, cell, unit, MAX(writer->digits, USUAL_DIGITS));
        unmeasured =
            column->show == SHOW_EXACT || (column->show == SHOW_TIME && cell.kind == CELL_INT);
    } else if (column->show == SHOW_FOOTNOTE) {
        word_footnotes(writer, words, cell_str(cell));
    } else if (column->show == SHOW_PROSE || column->show == SHOW_WRAPPED) {
        word_lines(words, cell_str(cell));
        unmeasured = column->show == SHOW_PROSE;
    } else if (index != text->unit_column) {
        utf8_visible(words, cell_str(cell));
        unmeasured = may_shorten(column);
    }
    Str own = str_tail(buf_view(words), at);
    if (own.length > UINT32_MAX) mem_exhausted();
    return (Worded){at, (uint32_t)own.length,
                    (uint32_t)(unmeasured ? own.length : utf8_width(own))};
}

static void add_row(Writer *writer, const Cell *cells) {
    Text *text = writer->state;
    Page *page = &text->page;
    Buf unit = buf_in(&page->arena);
    if (text->unit_column != NOT_FOUND) utf8_visible(&unit, cell_str(cells[text->unit_column]));
    Worded *row = (Worded *)(void *)buf_reserve(page->cells, writer->width * sizeof *row);
    page->cells->length += writer->width * sizeof *row;
    for (size_t i = 0; i < writer->width; i++) {
        Cell cell = cells[i];
        if (!cell.kind) {
            row[i] = (Worded){0};
        } else if (cell.kind == CELL_TEXT || page->columns[i].show == SHOW_MEASURE) {
            row[i] = word_cell(writer, i, cell, buf_view(&unit));
        } else if (cell.kind == text->numbers[i].kind && cell.large == text->numbers[i].large) {
            row[i] = text->worded[i];
        } else {
            Worded worded = word_cell(writer, i, cell, STR(""));
            text->numbers[i] = cell;
            text->worded[i] = worded;
            row[i] = worded;
        }
    }
}

static void flush(Writer *writer, Buf *out) {
    Text *text = writer->state;
    if (!page_cell_count(&text->page)) return;
    page_print(&text->page, out);
    memset(text->numbers, 0, writer->width * sizeof *text->numbers);
}

static void append(Writer *writer, const Batch *batch, Buf *out) {
    const Page *page = &((Text *)writer->state)->page;
    for (size_t row = 0; row < batch->rows; row++) {
        add_row(writer, batch_row(batch, row));
        if (page_cell_count(page) >= MIN(ROWS_PER_PAGE * writer->width, CELLS_PER_PAGE))
            flush(writer, out);
    }
}

static void print_left_out(Writer *writer, Buf *out) {
    const Page *page = &((Text *)writer->state)->page;
    Buf names = buf_in(&writer->job->arena);
    for (size_t i = 0; i < writer->width; i++) {
        if (!page->left_out[i]) continue;
        buf_text(&names, names.length ? ", " : "Left out to fit: ");
        buf_text(&names, page->columns[i].name);
    }
    if (!names.length) return;
    buf_text(&names, ". Use --columns or -f csv.");
    buf_char(out, '\n');
    lines_wrap(out, buf_view(&names), 0, page->width);
}

static void end(Writer *writer, Buf *out) {
    const Text *text = writer->state;
    flush(writer, out);
    if (!text->page.printed) buf_text(out, "(no rows)\n");
    const StrList *footnotes = &text->footnotes.strings;
    if (footnotes->count) buf_char(out, '\n');
    for (size_t i = 0; i < footnotes->count; i++) {
        size_t start = out->length;
        buf_printf(out, "[%zu] ", i + 1);
        Buf note = buf_in(&writer->job->arena);
        utf8_visible(&note, footnotes->items[i]);
        lines_wrap(out, buf_view(&note), out->length - start, text->page.width);
    }
    print_left_out(writer, out);
}

const Format format_text = {"text",         "txt text", .begin = begin,    .append = append,
                            .flush = flush, .end = end, .for_people = true};
