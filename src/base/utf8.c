#include "base/utf8.h"

#include "base/plain.h"

typedef struct {
    uint32_t first, last;
} Range;

/* C0 and C1 controls, line separators, and the marks that reorder text. */
static const Range controls[] = {{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
static const Range combining[] = {{0x300, 0x36F}, {0x200B, 0x200F}, {0xFE00, 0xFE0F}};
static const Range wide[] = {{0x1100, 0x115F},  {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},
                             {0xF900, 0xFAFF},  {0xFF00, 0xFF60}, {0x1F300, 0x1FAFF},
                             {0x20000, 0x3FFFD}};

static bool within(const Range *ranges, size_t count, uint32_t character) {
    for (size_t i = 0; i < count && character >= ranges[i].first; i++)
        if (character <= ranges[i].last) return true;
    return false;
}

static inline uint32_t take(Str *text) {
    /* Most that comes here is not ASCII, and has two bytes. */
    uint8_t lead = (uint8_t)text->data[0];
    if (lead >= 0xC2 && lead < 0xE0 && text->length > 1 && (text->data[1] & 0xC0) == 0x80) {
        uint32_t pair = (lead & 0x1FU) << 6 | ((uint8_t)text->data[1] & 0x3FU);
        *text = str_tail(*text, 2);
        return pair;
    }
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text->data;
    uint32_t character = bytes[0];
    size_t length = character >= 0xF0 ? 4 : character >= 0xE0 ? 3 : character >= 0xC0 ? 2 : 1;
    bool valid = character < 0x80 || (length > 1 && character < 0xF8 && length <= text->length);
    if (valid && length > 1) {
        character &= 0xFFU >> (length + 1);
        for (size_t i = 1; i < length; i++) {
            valid &= (bytes[i] & 0xC0) == 0x80;
            character = character << 6 | (bytes[i] & 0x3FU);
        }
        valid &= character >= smallest[length] && character <= 0x10FFFF &&
                 (character < 0xD800 || character > 0xDFFF);
    }
    *text = str_tail(*text, valid ? length : 1);
    return valid ? character : UTF8_REPLACEMENT;
}

uint32_t utf8_take(Str *text) { return take(text); }

size_t utf8_plain_length(Str text, char a, char b) {
    size_t at = 0;
    for (;;) {
        at += ascii_length(str_tail(text, at), a, b);
        if (at == text.length || (uint8_t)text.data[at] < 0x80) return at;
        Str rest = str_tail(text, at);
        take(&rest);
        if (text.length - rest.length == at + 1) return at;
        at = text.length - rest.length;
    }
}

bool utf8_is_valid(Str text) {
    for (;;) {
        text = str_tail(text, utf8_plain_length(text, 0, 0));
        if (!text.length || *text.data) return !text.length;
        text = str_tail(text, 1);
    }
}

void utf8_put(Buf *out, uint32_t character) {
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned extra =
        (unsigned)((character >= 0x80) + (character >= 0x800) + (character >= 0x10000));
    char *at = buf_reserve(out, sizeof character);
    out->length += extra + 1;
    *at++ = (char)(lead[extra] | character >> (6 * extra));
    while (extra--) *at++ = (char)(0x80 | (character >> (6 * extra) & 0x3F));
}

bool utf8_is_control(uint32_t character) { return within(controls, COUNT_OF(controls), character); }

void utf8_put_visible(Buf *out, uint32_t character) {
    if (!utf8_is_control(character))
        utf8_put(out, character);
    else if (character == '\n')
        buf_text(out, "\\n");
    else if (character == '\t')
        buf_text(out, "\\t");
    else
        buf_printf(out, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
}

void utf8_visible(Buf *out, Str text) {
    while (text.length) {
        size_t plain = plain_length(text, 0, 0);
        buf_str(out, str_head(text, plain));
        text = str_tail(text, plain);
        if (text.length) utf8_put_visible(out, utf8_take(&text));
    }
}

bool utf8_lines_are_visible(Str text) {
    while ((text = str_tail(text, plain_lines_length(text))).length) {
        size_t before = text.length;
        if (utf8_is_control(take(&text)) || before - text.length == 1) return false;
    }
    return true;
}

static size_t width_of(uint32_t character) {
    if (within(combining, COUNT_OF(combining), character)) return 0;
    return within(wide, COUNT_OF(wide), character) ? 2 : 1;
}

size_t utf8_width(Str text) {
    size_t width = 0;
    while (text.length) {
        size_t ascii = ascii_length(text, 0, 0);
        text = str_tail(text, ascii);
        width += ascii + (text.length ? width_of(utf8_take(&text)) : 0);
    }
    return width;
}

Str utf8_head(Str text, size_t width) {
    if (text.length <= width) return text; /* no character is wider than it is long */
    size_t used = 0;
    for (Str rest = text; rest.length;) {
        size_t taken = text.length - rest.length;
        used += width_of(utf8_take(&rest));
        if (used > width) return str_head(text, taken);
    }
    return text;
}

void utf8_fit(Buf *out, Str text, size_t width) {
    bool fits = text.length <= width || utf8_width(text) <= width;
    buf_str(out, fits ? text : utf8_head(text, width ? width - 1 : 0));
    if (!fits) buf_text(out, "…");
}

Str utf8_take_line(Str *text, size_t width) {
    width = MAX(width, 2);
    const char *feed = text->length ? memchr(text->data, '\n', MIN(text->length, width)) : NULL;
    Str line = feed ? str_head(*text, (size_t)(feed - text->data)) : utf8_head(*text, width);
    if (!feed) line = str_head(line, str_find(line, "\n"));
    size_t end = line.length;
    if (end < text->length && text->data[end] != '\n') {
        while (end && text->data[end] != ' ') end--;
        if (end) line.length = end;
    }
    bool at_break = line.length < text->length &&
                    (text->data[line.length] == ' ' || text->data[line.length] == '\n');
    *text = str_tail(*text, line.length + at_break);
    return line;
}
