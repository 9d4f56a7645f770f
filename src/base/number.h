/* Numbers as text for programs: exact, and the same in every locale. */
#ifndef NSIFT_BASE_NUMBER_H
#define NSIFT_BASE_NUMBER_H

#include <stdint.h>

#include "base/buf.h"

#define PI 3.14159265358979323846

/* Each number_write_* function needs NUMBER_ROOM bytes at `at`, adds no NUL, and returns the end of
 * what it wrote. */
enum { NUMBER_ROOM = 32 };

/* For a value of at least 100. */
char *number_write_large(char *at, uint64_t value);

static inline char *number_write_uint(char *at, uint64_t value) {
    if (value >= 100) return number_write_large(at, value);
    unsigned tens = (unsigned)value / 10;
    *at = (char)('0' + tens);
    at += tens != 0;
    *at = (char)('0' + (value - (uint64_t)tens * 10));
    return at + 1;
}

static inline char *number_write_int(char *at, int64_t value) {
    if (value >= 0) return number_write_uint(at, (uint64_t)value);
    *at = '-';
    return number_write_uint(at + 1, 0 - (uint64_t)value);
}

/* Writes billionths as a decimal number, with no zeros at the end of its fraction: "0.0164". */
char *number_write_billionths(char *at, uint64_t value);

/* Writes the fewest digits that read back as `value`. Whole numbers are written in full up to 2^63.
 */
char *number_write_double(char *at, double value);

void buf_int(Buf *buf, int64_t value);
void buf_double(Buf *buf, double value);

/* The number_parse_* functions return false unless the whole text is a number. */
bool number_parse_uint(Str text, uint64_t *value);
bool number_parse_int(Str text, int64_t *value);
bool number_parse_double(Str text, double *value);

/* Takes a decimal number off the front of `text`, and leaves what follows, such as a unit. */
bool number_take_double(Str *text, double *value);

#endif
