/* Finds quickly how much of a text needs no escaping, and so can be copied straight to the output.
 */
#ifndef NSIFT_BASE_PLAIN_H
#define NSIFT_BASE_PLAIN_H

#include "base/mem.h"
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

/* The bytes that end a plain text: those below `least` other than `spared`, and three more. */
typedef struct {
    int8_t least, spared, a, b, c;
} Stops;

PROTO_INLINE size_t first_stop(TextBlock block, Stops stops) {
    return first_set(((block < stops.least) & (block != stops.spared)) | (block == stops.a) |
                     (block == stops.b) | (block == stops.c));
}

/* A text of less than a block is read as its two ends, which may overlap. */
PROTO_INLINE size_t short_length_before(Str text, size_t half, Stops stops) {
    typedef uint64_t Halves __attribute__((vector_size(sizeof(TextBlock))));
    uint64_t first = little_endian(text.data, half);
    uint64_t last = little_endian(text.data + text.length - half, half);
    Halves ends = half == sizeof first ? (Halves){first, last} : (Halves){first | last << 32};
    size_t place = first_stop((TextBlock)ends, stops);
    return place < half ? place : MIN(place, 2 * half) + text.length - 2 * half;
}

PROTO_INLINE size_t length_before(Str text, Stops stops) {
    enum { SIZE = sizeof(TextBlock) };
    size_t at = 0;
    if (text.length < SIZE / 4) {
        for (; at < text.length; at++) {
            int8_t c = (int8_t)text.data[at];
            if ((c < stops.least && c != stops.spared) || c == stops.a || c == stops.b ||
                c == stops.c)
                break;
        }
        return at;
    }
    if (text.length < SIZE / 2) return short_length_before(text, SIZE / 4, stops);
    if (text.length < SIZE) return short_length_before(text, SIZE / 2, stops);
    /* The last block overlaps the one before it. */
    for (size_t last = text.length - SIZE;; at = MIN(at + SIZE, last)) {
        size_t place = first_stop(text_block(text.data + at), stops);
        if (place < SIZE || at == last) return at + place;
    }
}

/* The length of the start of `text` that is printable ASCII other than `a` and `b`. */
static inline size_t plain_length(Str text, char a, char b) {
    return length_before(text, (Stops){' ', ' ', (int8_t)a, (int8_t)b, INT8_MAX});
}

/* The same for printable ASCII and line feeds. */
static inline size_t plain_lines_length(Str text) {
    return length_before(text, (Stops){' ', '\n', INT8_MAX, INT8_MAX, INT8_MAX});
}

/* The same for ASCII other than `a` and `b`. */
static inline size_t ascii_length(Str text, char a, char b) {
    return length_before(text, (Stops){0, 0, (int8_t)a, (int8_t)b, (int8_t)b});
}

#endif
