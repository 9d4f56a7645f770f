/* Heap allocation that either succeeds or does not return.
 *
 * Sizes that come from a file are checked against limits.h first, so running out here means that
 * the machine is out of memory, not that the input is bad. */
#ifndef NSIFT_BASE_MEM_H
#define NSIFT_BASE_MEM_H

#include <stddef.h>
#include <stdint.h>

#include "base/guard.h"
#include "os/traits.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* For hashing: the high bits of a product with this depend on all bits of the other factor. */
#define ODD_MULTIPLIER 0x9E3779B97F4A7C15U
/* What two threads write to must be this far apart. On one cache line, it can double their time. */
enum { THREAD_GAP = 128 };
#define PRINTF_LIKE(format_index)                                                                  \
    __attribute__((format(OS_PRINTF_STYLE, format_index, (format_index) + 1)))

/* Called when memory runs out. Under a guard it jumps there (guard.h). Otherwise it calls the
 * program's handler, which must not return, or aborts. */
_Noreturn void mem_exhausted(void);
void mem_on_exhaustion(void (*handler)(void));

static inline size_t mem_product(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) mem_exhausted();
    return bytes;
}

/* A new block belongs to the guard's pool, if there is one. Release it with mem_free, not free. */
__attribute__((returns_nonnull)) void *mem_resize(void *memory, size_t count, size_t size);
void mem_free(void *memory);

/* From now on, blocks of at least `least` bytes share `room` bytes of the heap, and further ones
 * lie in temporary files. For a program alone, before it starts threads. */
void mem_spill_beyond(size_t room, size_t least);

/* Lets a block outlive its pool. */
void mem_disown(void *memory);

void pool_start(Pool *pool);
size_t pool_bytes(Pool *pool);
/* Frees the blocks that a jump has left behind. */
void pool_end(Pool *pool);

#endif
