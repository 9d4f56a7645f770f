#include "base/mem.h"

#include <stdint.h>
#include <stdlib.h>

__attribute__((weak)) _Noreturn void mem_exhausted(void) { abort(); }

size_t mem_product(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) mem_exhausted();
    return bytes;
}

void *mem_resize(void *memory, size_t count, size_t size) {
    size_t bytes = mem_product(count, size);
    void *resized = realloc(memory, bytes ? bytes : 1);
    if (!resized) mem_exhausted();
    return resized;
}
