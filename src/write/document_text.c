/* A Document as plain text, wrapped to the terminal's width. */
#include "base/shorten.h"
#include "base/utf8.h"
#include "write/document_style.h"
#include "write/text_lines.h"

enum { MARGIN = 2, LABEL_WIDTH = 12, ITEM_INDENT = 5, NARROWEST_NAME = 16 };

static Str visible(const Document *document, Str text) {
    Buf safe = buf_in(document->arena);
    utf8_visible(&safe, text);
    return buf_view(&safe);
}

static void put_padded(Buf *out, Str text, size_t width, bool right) {
    size_t padding = width - MIN(width, utf8_width(text));
    buf_repeat(out, " ", right ? padding : 0);
    buf_str(out, text);
    buf_repeat(out, " ", right ? 0 : padding);
}

static void heading(Document *document, int level, Str text, bool code) {
    (void)code;
    Buf *out = &document->out;
    document_begin_block(document, false);
    lines_wrap(out, visible(document, text), 0, document->width);
    if (level <= 2) {
        buf_repeat(out, level == 1 ? "═" : "─",
                   MIN(utf8_width(visible(document, text)), document->width));
        buf_char(out, '\n');
    }
    document->in_list = true; /* so that what follows stands directly below */
}

static void sentence(Document *document, Str text, bool strong) {
    (void)strong;
    document_begin_block(document, true);
    document->in_list = false;
    lines_wrap(&document->out, visible(document, text), 0, document->width);
}

static void field(Document *document, const char *label, Str text, Str code) {
    Buf *out = &document->out;
    document_begin_block(document, true);
    size_t indent = MARGIN + LABEL_WIDTH;
    buf_repeat(out, " ", MARGIN);
    put_padded(out, str_of(label), LABEL_WIDTH, false);
    text = visible(document, text);
    size_t used = indent + utf8_width(text) + GAP;
    if (!code.length || used + NARROWEST_NAME > document->width) {
        lines_wrap(out, text, indent, document->width);
        if (!code.length) return;
        used = indent + GAP;
        buf_repeat(out, " ", used);
    } else {
        put_padded(out, text, used - indent, false);
    }
    utf8_fit(out, visible(document, code), document->width - MIN(used, document->width - 1));
    buf_char(out, '\n');
}

static void item(Document *document, const DocumentItem *own) {
    Buf *out = &document->out;
    if (own->number == 1) document_begin_block(document, false);
    document->in_list = false;
    buf_printf(out, "%*zu. ", ITEM_INDENT - 2, own->number);
    Buf line = buf_in(document->arena);
    utf8_visible(&line, own->title);
    if (own->figure.length) buf_text(&line, ": ");
    utf8_visible(&line, own->figure);
    lines_wrap(out, buf_view(&line), ITEM_INDENT, document->width);
    for (Str body = own->body, paragraph; str_split(&body, '\n', &paragraph);) {
        buf_repeat(out, " ", ITEM_INDENT);
        lines_wrap(out, visible(document, paragraph), ITEM_INDENT, document->width);
    }
    /* A command is never wrapped, so that it can be copied. */
    if (own->command.length)
        buf_printf(out, "%*s$ %.*s\n", ITEM_INDENT, "", STR_ARG(visible(document, own->command)));
}

static void bullet(Document *document, Str text, Str command) {
    Buf *out = &document->out;
    document_begin_block(document, true);
    size_t indent = MARGIN + strlen("- ");
    text = visible(document, text);
    buf_repeat(out, " ", MARGIN);
    buf_text(out, "- ");
    lines_wrap(out, text, indent, document->width);
    if (!command.length) return;
    if (indent + utf8_width(text) + 1 + utf8_width(command) <= document->width) {
        out->data[out->length - 1] = ' ';
        indent = 0;
    }
    buf_repeat(out, " ", indent);
    utf8_visible(out, command);
    buf_char(out, '\n');
}

static void shorten_column(const Document *document, const Grid *grid, size_t column) {
    size_t others = MARGIN;
    for (size_t i = 0; i < grid->columns; i++)
        if (i != column && grid->widths[i]) others += grid->widths[i] + GAP;
    size_t room = MAX(document->width - MIN(others, document->width), NARROWEST_NAME);
    if (grid->widths[column] <= room) return;
    Str *names = arena_new(document->arena, Str, grid->rows);
    for (size_t row = 1; row < grid->rows; row++) names[row] = *grid_at(grid, row, column);
    names = shorten_kernels(document->arena, names + 1, grid->rows - 1, room);
    for (size_t row = 1; row < grid->rows; row++) *grid_at(grid, row, column) = names[row - 1];
    grid->widths[column] = room;
}

static void table(Document *document, const Grid *grid) {
    Buf *out = &document->out;
    document_begin_block(document, true);
    document->in_list = false;
    size_t width = 0;
    for (size_t i = 0; i < grid->columns; i++) width += grid->widths[i] ? grid->widths[i] + GAP : 0;
    for (size_t i = 0; i < grid->columns && width > document->width; i++) {
        if (grid->aligns[i] != 'R' || !grid->widths[i]) continue;
        width -= grid->widths[i] + GAP;
        grid->widths[i] = 0;
    }
    for (size_t i = 0; i < grid->columns; i++)
        if (grid->aligns[i] == 'k') shorten_column(document, grid, i);
    for (size_t row = 0; row < grid->rows; row++) {
        for (size_t i = 0; i < grid->columns; i++) {
            if (!grid->widths[i]) continue;
            buf_repeat(out, " ", GAP);
            put_padded(out, *grid_at(grid, row, i), grid->widths[i], grid_is_right(grid, i));
        }
        while (out->length && out->data[out->length - 1] == ' ') out->length--;
        buf_char(out, '\n');
    }
}

const DocumentStyle text_style = {true, heading, sentence, field, NULL, item, bullet, table};
