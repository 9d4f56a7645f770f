/* Numbers and kernel names as people like to read them: rounded, scaled and short. */
#ifndef NSIFT_BASE_HUMAN_H
#define NSIFT_BASE_HUMAN_H

#include <stdint.h>

#include "base/buf.h"

/* "1,234,567" */
void human_count(Buf *out, uint64_t value);
/* Rounded to `digits` significant digits, but never within the whole part: "0.04782", "12,346". */
void human_number(Buf *out, double value, int digits);
/* With a decimal prefix, and `unit`, which may be empty: "57.85 GB/s", "1.513 T". */
void human_prefixed(Buf *out, double value, int digits, const char *unit);
/* Scaled as suits a base unit such as "ns", "byte/s" or "hz": "19.01 ms", "1.395 GHz". */
void human_quantity(Buf *out, double value, Str unit);
const char *human_text(Arena *arena, double value, const char *unit);

/* A demangled name in at most `width` columns. It loses, as far as needed, its return type and
 * parameters, its namespaces and its end. */
void human_kernel(Buf *out, Str name, size_t width);

static inline const char *plural(uint64_t count, const char *one, const char *many) {
    return count == 1 ? one : many;
}

#endif
