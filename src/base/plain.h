/* Finds quickly how much of a text needs no escaping, and so can be copied straight to the output.
 */
#ifndef NSIFT_BASE_PLAIN_H
#define NSIFT_BASE_PLAIN_H

#include "base/proto.h"

/* Sixteen bytes, which both x86-64 and aarch64 compare at once. As signed numbers, those that are
 * not ASCII lie below all others. */
typedef int8_t TextBlock __attribute__((vector_size(16)));

PROTO_INLINE TextBlock text_block(const char *at) {
    TextBlock block;
    memcpy(&block, at, sizeof block);
    return block;
}

/* The place of the first byte that a comparison has set, or the block's size. */
PROTO_INLINE size_t first_set(TextBlock marks) {
#ifdef __SSE2__
    typedef char Bytes __attribute__((vector_size(16)));
    return (size_t)__builtin_ctz((unsigned)__builtin_ia32_pmovmskb128((Bytes)marks) |
                                 1U << sizeof marks);
#else
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    return halves[0]   ? (size_t)__builtin_ctzll(halves[0]) / 8
           : halves[1] ? (size_t)__builtin_ctzll(halves[1]) / 8 + 8
                       : sizeof marks;
#endif
}

PROTO_INLINE bool stops_text(int8_t c, int8_t least, int8_t a, int8_t b, int8_t third) {
    return c < least || c == a || c == b || c == third;
}

/* The length of the start of `text` that has no byte below `least`, and none of the other three. */
PROTO_INLINE size_t length_before(Str text, int8_t least, int8_t a, int8_t b, int8_t third) {
    enum { SIZE = sizeof(TextBlock) };
    size_t at = 0;
    if (text.length < SIZE) {
        while (at < text.length && !stops_text((int8_t)text.data[at], least, a, b, third)) at++;
        return at;
    }
    /* The last block overlaps the one before it. */
    for (size_t last = text.length - SIZE;; at = MIN(at + SIZE, last)) {
        TextBlock block = text_block(text.data + at);
        size_t place = first_set((block < least) | (block == a) | (block == b) | (block == third));
        if (place < SIZE || at == last) return at + place;
    }
}

/* The length of the start of `text` that is printable ASCII other than `a` and `b`. */
static inline size_t plain_length(Str text, char a, char b) {
    return length_before(text, ' ', (int8_t)a, (int8_t)b, INT8_MAX);
}

/* The length of the start of `text` that is ASCII other than `a` and `b`. */
static inline size_t ascii_length(Str text, char a, char b) {
    return length_before(text, 0, (int8_t)a, (int8_t)b, (int8_t)b);
}

#endif
