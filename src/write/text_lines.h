/* The lines of the text format: cells in a grid, and text that wraps. */
#ifndef NSIFT_WRITE_TEXT_LINES_H
#define NSIFT_WRITE_TEXT_LINES_H

#include "base/buf.h"

enum { GAP = 2, NARROWEST_WRAPPED = 24, TEXT_BLOCK = 16 };

/* Ends a line, without its last spaces. */
void line_end(Buf *out);
/* The same, but leaves no blank line after a name that took a line of its own. */
void line_end_row(Buf *out);

/* Both append a cell of that width, and a GAP. The second cuts a text that is wider. */
void line_put_padded(Buf *out, Str text, size_t width, bool right);
void line_put_fitted(Buf *out, Str text, size_t width, bool right);

/* Continues a line that already holds `indent` columns, and wraps to the same indent. */
void lines_wrap(Buf *out, Str text, size_t indent, size_t width);

/* What follows works in whole blocks. It reads and writes up to TEXT_BLOCK bytes more than it is
 * asked to, which must be there. */

/* Indents and wraps the text, on lines of its own. */
void lines_put_prose(Buf *out, Str text, size_t width);

static inline char *write_spaces(char *at, size_t count) {
    size_t done = 0;
    do memset(at + done, ' ', TEXT_BLOCK);
    while ((done += TEXT_BLOCK) < count);
    return at + count;
}

static inline void write_words(char *at, Str text) {
    size_t done = 0;
    do memcpy(at + done, text.data + done, TEXT_BLOCK);
    while ((done += TEXT_BLOCK) < text.length);
}

#endif
