/* Numbers in seven bits a byte, for data that the program itself wrote. Input needs proto.h. */
#ifndef NSIFT_BASE_VARINT_H
#define NSIFT_BASE_VARINT_H

#include <stdint.h>

enum { VARINT_ROOM = 10 };

static inline unsigned varint_size(uint64_t value) {
    return (unsigned)(63 - __builtin_clzll(value | 1)) / 7 + 1;
}

static inline char *varint_put(char *at, uint64_t value) {
    for (; value > 0x7F; value >>= 7) *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

static inline uint64_t varint_take(const char **at) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = (uint8_t) * (*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
}

/* These two take few bytes for a small difference of either sign, which wraps around as unsigned.
 */
static inline char *varint_put_signed(char *at, uint64_t value) {
    return varint_put(at, value << 1 ^ (0 - (value >> 63)));
}

static inline uint64_t varint_take_signed(const char **at) {
    uint64_t folded = varint_take(at);
    return folded >> 1 ^ (0 - (folded & 1));
}

#endif
