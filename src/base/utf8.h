/* UTF-8 decoding, escaping and measuring. Names come from files and may hold any bytes, so these
 * functions accept invalid UTF-8. */
#ifndef NSIFT_BASE_UTF8_H
#define NSIFT_BASE_UTF8_H

#include <stdint.h>

#include "base/buf.h"

enum { UTF8_REPLACEMENT = 0xFFFD };

/* Takes one character off a text that is not empty. A stray byte gives UTF8_REPLACEMENT. */
uint32_t utf8_take(Str *text);
bool utf8_is_valid(Str text);
/* The length of the start of `text` that is valid, and has neither of two ASCII characters. */
size_t utf8_plain_length(Str text, char a, char b);
void utf8_put(Buf *out, uint32_t character);

/* Whether a terminal would act on the character instead of showing it. */
bool utf8_is_control(uint32_t character);
/* Appends the character, or for a control character its escape, such as \x1b or \n. */
void utf8_put_visible(Buf *out, uint32_t character);
void utf8_visible(Buf *out, Str text);
/* Whether utf8_visible would leave each of the text's lines as it is. */
bool utf8_lines_are_visible(Str text);

/* The number of terminal columns that `text` takes. */
size_t utf8_width(Str text);
/* The longest start of `text` that takes at most `width` columns. */
Str utf8_head(Str text, size_t width);
/* Appends `text`, ending it in an ellipsis if it is wider than `width`. */
void utf8_fit(Buf *out, Str text, size_t width);
/* Takes the next line of at most `width` columns off `text`, breaking at a space if it can. */
Str utf8_take_line(Str *text, size_t width);

#endif
