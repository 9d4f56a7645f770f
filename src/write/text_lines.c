#include "write/text_lines.h"

#include "base/plain.h"
#include "base/utf8.h"

enum { PROSE_INDENT = 4 };
_Static_assert(sizeof(TextBlock) == TEXT_BLOCK, "prose is searched a block at a time");

void line_end(Buf *out) {
    while (out->length && out->data[out->length - 1] == ' ') out->length--;
    buf_char(out, '\n');
}

void line_end_row(Buf *out) {
    line_end(out);
    if (out->length > 1 && out->data[out->length - 2] == '\n') out->length--;
}

static void put_measured(Buf *out, Str text, size_t padding, bool right) {
    char *at = buf_reserve(out, padding + text.length + GAP);
    memset(at, ' ', padding + text.length + GAP);
    if (text.length) memcpy(at + (right ? padding : 0), text.data, text.length);
    out->length += padding + text.length + GAP;
}

void line_put_padded(Buf *out, Str text, size_t width, bool right) {
    put_measured(out, text, width - MIN(width, utf8_width(text)), right);
}

void line_put_fitted(Buf *out, Str text, size_t width, bool right) {
    size_t own = utf8_width(text);
    if (own <= width) {
        put_measured(out, text, width - own, right);
        return;
    }
    Buf shortened = {0};
    utf8_fit(&shortened, text, width);
    line_put_padded(out, buf_view(&shortened), width, right);
    buf_free(&shortened);
}

void lines_wrap(Buf *out, Str text, size_t indent, size_t width) {
    size_t room = width ? MAX(width - MIN(indent, width), NARROWEST_WRAPPED) : SIZE_MAX;
    do {
        buf_str(out, utf8_take_line(&text, room));
        line_end(out);
        if (text.length) buf_spaces(out, indent);
    } while (text.length);
}

/* Copies the text's first line, and returns its length. */
static inline size_t copy_line(char *to, Str text) {
    size_t length = 0;
    for (size_t step = TEXT_BLOCK; step == TEXT_BLOCK && length < text.length; length += step) {
        TextBlock block = text_block(text.data + length);
        memcpy(to + length, &block, TEXT_BLOCK);
        step = first_set(block == '\n');
    }
    return MIN(length, text.length);
}

/* Lines that need neither wrapping nor trimming are only copied. lines_wrap takes over at any
 * other. */
void lines_put_prose(Buf *out, Str text, size_t width) {
    size_t room = width ? width - MIN(width, PROSE_INDENT) : SIZE_MAX;
    /* Each of those lines has at least one byte. */
    char *at =
        buf_reserve(out, (text.length / 2 + 1) * PROSE_INDENT + text.length + 1 + TEXT_BLOCK);
    while (text.length) {
        memset(at, ' ', PROSE_INDENT);
        at += PROSE_INDENT;
        size_t length = copy_line(at, text);
        if (!length || length >= room || text.data[length - 1] == ' ') break;
        at[length] = '\n';
        at += length + 1;
        text = str_tail(text, length + 1);
    }
    out->length = (size_t)(at - out->data);
    if (text.length) lines_wrap(out, text, PROSE_INDENT, width);
}
