/* CSV as in RFC 4180, with LF line ends. TSV is the same with tabs, as spreadsheets read it. */
#include "write/csv.h"

#include "base/plain.h"
#include "base/utf8.h"

/* Spreadsheets look past spaces, line feeds and other control characters for a formula's sign. */
static bool starts_formula(Str text) {
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c == '=' || c == '+' || c == '-' || c == '@' || c == '\t' || c == '\r') return true;
        if (c > ' ') break;
    }
    return false;
}

static void put_quoted(const Writer *writer, Buf *out, Str text, bool guard) {
    buf_text(out, guard ? "\"'" : "\"");
    while (text.length) {
        size_t plain = writer->output->terminal ? plain_length(text, '"', '"')
                                                : utf8_plain_length(text, '"', 0);
        buf_str(out, str_head(text, plain));
        text = str_tail(text, plain);
        if (!text.length) break;
        uint32_t character = utf8_take(&text);
        if (character == '"')
            buf_text(out, "\"\"");
        else if (!character || (writer->output->terminal && character != '\n'))
            utf8_put_visible(out, character);
        else
            utf8_put(out, character);
    }
    buf_char(out, '"');
}

static inline void put_text(const Writer *writer, Buf *out, Str text, char separator) {
    bool guard = !writer->verbatim && starts_formula(text);
    if (plain_length(text, separator, '"') < text.length) {
        put_quoted(writer, out, text, guard);
        return;
    }
    if (guard) buf_char(out, '\'');
    buf_str(out, text);
}

void csv_put_text(const Writer *writer, Buf *out, Str text, char separator) {
    put_text(writer, out, text, separator);
}

static char separator_of(const Writer *writer) {
    return writer->format == &format_tsv ? '\t' : ',';
}

static void begin(Writer *writer, Buf *out) {
    for (size_t i = 0; i < writer->width; i++) {
        if (i) buf_char(out, separator_of(writer));
        put_text(writer, out, str_of(writer->columns[i].name), separator_of(writer));
    }
    buf_char(out, '\n');
}

static void encode(const Writer *writer, const Batch *batch, Buf *out) {
    char separator = separator_of(writer);
    size_t width = batch->width;
    size_t row_room = width * (NUMBER_ROOM + 1);
    for (size_t row = 0; row < batch->rows; row++) {
        const Cell *cells = batch_row(batch, row);
        /* Readers skip a blank line, which would lose the row. */
        if (width == 1 && cells->kind == CELL_EMPTY) buf_text(out, "\"\"");
        char *at = buf_reserve(out, row_room);
        for (size_t i = 0; i < width; i++) {
            if (cells[i].kind == CELL_TEXT) {
                out->length = (size_t)(at - out->data);
                put_text(writer, out, cell_str(cells[i]), separator);
                at = buf_reserve(out, row_room);
            } else {
                at = cell_write_number(at, &cells[i]);
            }
            *at++ = separator;
        }
        at[-1] = '\n';
        out->length = (size_t)(at - out->data);
    }
}

const Format format_csv = {"csv", "csv", .begin = begin, .encode = encode, .untyped = true};
const Format format_tsv = {"tsv", "tsv tab", .begin = begin, .encode = encode, .untyped = true};
