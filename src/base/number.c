#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/shortest.h"

enum { LONGEST_NUMBER = 400 };

char *number_write_large(char *at, uint64_t value) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    size_t digits = 1;
    for (uint64_t power = 10; digits < 20 && value >= power; power *= 10) digits++;
    char *end = at + digits;
    char *next = end;
    for (; value >= 10; value /= 100) {
        next -= 2;
        memcpy(next, &pairs[value % 100 * 2], 2);
    }
    if (next > at) *at = (char)('0' + value);
    return end;
}

/* Runs the calling thread in the C locale, whatever a program that embeds us has set. */
static locale_t enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) mem_exhausted();
    return uselocale(plain);
}

static void leave_c_locale(locale_t previous) { freelocale(uselocale(previous)); }

#ifndef NSIFT_HAVE_TO_CHARS
char *shortest_double(char *at, char *end, double value) {
    locale_t previous = enter_c_locale();
    int length = 0;
    for (int digits = fpclassify(value) == FP_SUBNORMAL ? 1 : 15; digits <= 17; digits++) {
        length = snprintf(at, (size_t)(end - at), "%.*g", digits, value);
        if (strtod(at, NULL) == value) break;
    }
    leave_c_locale(previous);
    return at + length;
}
#endif

char *number_write_double(char *at, double value) {
    if (fabs(value) < 0x1p63 && (double)(int64_t)value == value)
        return number_write_int(at, (int64_t)value);
    return shortest_double(at, at + NUMBER_ROOM, value);
}

void buf_int(Buf *buf, int64_t value) {
    char *at = buf_reserve(buf, NUMBER_ROOM);
    buf->length += (size_t)(number_write_int(at, value) - at);
}

void buf_double(Buf *buf, double value) {
    char *at = buf_reserve(buf, NUMBER_ROOM);
    buf->length += (size_t)(number_write_double(at, value) - at);
}

static bool digit_at(Str text, size_t at) {
    return at < text.length && text.data[at] >= '0' && text.data[at] <= '9';
}

bool number_parse_uint(Str text, uint64_t *value) {
    *value = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (!digit_at(text, at) || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, (uint64_t)(text.data[at] - '0'), value))
            return false;
    }
    return text.length > 0;
}

bool number_parse_int(Str text, int64_t *value) {
    bool negative = str_strip_prefix(&text, "-");
    uint64_t magnitude = 0;
    if (!number_parse_uint(text, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

static size_t skip_one_of(Str text, size_t at, const char pair[2]) {
    return at + (at < text.length && (text.data[at] == pair[0] || text.data[at] == pair[1]));
}

static size_t skip_digits(Str text, size_t at) {
    while (digit_at(text, at)) at++;
    return at;
}

/* The length of the decimal number that starts `text`; strtod alone would also take hex and nan. */
static size_t number_length(Str text) {
    size_t start = skip_one_of(text, 0, "+-");
    size_t whole_end = skip_digits(text, start);
    size_t fraction = skip_one_of(text, whole_end, "..");
    size_t end = skip_digits(text, fraction);
    if (whole_end == start && end == fraction) return 0;
    size_t exponent = skip_one_of(text, end, "eE");
    size_t exponent_digits = skip_one_of(text, exponent, "+-");
    return exponent > end && digit_at(text, exponent_digits) ? skip_digits(text, exponent_digits)
                                                             : end;
}

bool number_take_double(Str *text, double *value) {
    char copy[LONGEST_NUMBER];
    size_t length = number_length(*text);
    if (!length || length >= sizeof copy) return false;
    memcpy(copy, text->data, length);
    copy[length] = '\0';
    locale_t previous = enter_c_locale();
    *value = strtod(copy, NULL);
    leave_c_locale(previous);
    *text = str_tail(*text, length);
    return isfinite(*value);
}

bool number_parse_double(Str text, double *value) {
    return number_take_double(&text, value) && !text.length;
}
