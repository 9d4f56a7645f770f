#include "write/parquet_hybrid.h"

#include "write/thrift.h"

enum { GROUP = 8, STRIDE = 256 };

static bool starts_run(const uint32_t *values, size_t count) {
    return count >= GROUP && values[0] == values[GROUP - 1] &&
           memcmp(values, values + 1, (GROUP - 1) * sizeof *values) == 0;
}

static size_t run_length(const uint32_t *values, size_t count) {
    size_t length = 1;
    while (length + STRIDE <= count &&
           memcmp(values + length - 1, values + length, STRIDE * sizeof *values) == 0)
        length += STRIDE;
    while (length < count && values[length] == values[0]) length++;
    return length;
}

static void put_packed(Buf *out, const uint32_t *values, size_t count, unsigned width) {
    size_t groups = (count + GROUP - 1) / GROUP;
    put_varint(out, groups << 1 | 1);
    uint64_t bits = 0;
    unsigned filled = 0;
    char *at = memset(buf_reserve(out, groups * width + sizeof bits), 0, groups * width);
    out->length += groups * width;
    for (size_t i = 0; i < count; i++) {
        bits |= (uint64_t)values[i] << filled;
        filled += width;
        memcpy(at, &bits, sizeof bits);
        at += filled / 8;
        bits >>= filled / 8 * 8;
        filled %= 8;
    }
}

void hybrid_put_run(Buf *out, uint32_t value, size_t count, unsigned width) {
    put_varint(out, count << 1);
    buf_bytes(out, &value, (width + 7) / 8);
}

void hybrid_put(Buf *out, const uint32_t *values, size_t count, unsigned width) {
    for (size_t at = 0; at < count;) {
        size_t start = at;
        while (at < count && !starts_run(values + at, count - at)) at += GROUP;
        if (at > start) put_packed(out, values + start, MIN(at, count) - start, width);
        if (at >= count) return;
        size_t length = run_length(values + at, count - at);
        hybrid_put_run(out, values[at], length, width);
        at += length;
    }
}
