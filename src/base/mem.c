#include "base/mem.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "os/machine.h"

enum { LARGE_BLOCK = 4 << 20 };

/* Where a block lies. IN_SHARED_ROOM is the heap too, but counts towards mem_spill_beyond's room.
 */
typedef enum { IN_HEAP, IN_SHARED_ROOM, IN_FILE } Home;

/* What precedes each allocation. */
struct MemBlock {
    _Alignas(max_align_t) Pool *pool;
    MemBlock *previous, *next;
    size_t size : 62;
    Home home : 2;
};

static void (*on_exhaustion)(void);

void mem_on_exhaustion(void (*handler)(void)) { on_exhaustion = handler; }

_Noreturn void mem_exhausted(void) {
    guard_leave(STOP_NO_MEMORY);
    if (on_exhaustion) on_exhaustion();
    abort();
}

static void join_pool(MemBlock *block, Pool *pool) {
    block->pool = pool;
    if (!pool) return;
    os_lock(&pool->lock);
    block->previous = NULL;
    block->next = pool->blocks;
    if (block->next) block->next->previous = block;
    pool->blocks = block;
    os_unlock(&pool->lock);
}

/* Returns the pool that it was in. */
static Pool *leave_pool(MemBlock *block) {
    Pool *pool = block->pool;
    if (!pool) return NULL;
    os_lock(&pool->lock);
    *(block->previous ? &block->previous->next : &pool->blocks) = block->next;
    if (block->next) block->next->previous = block->previous;
    os_unlock(&pool->lock);
    block->pool = NULL;
    return pool;
}

/* See mem_spill_beyond. */
static size_t shared_room, least_shared = SIZE_MAX;
static atomic_size_t shared_bytes;

void mem_spill_beyond(size_t room, size_t least) {
    shared_room = room;
    least_shared = least;
}

static size_t shared_size(const MemBlock *block) {
    return block && block->home == IN_SHARED_ROOM ? block->size : 0;
}

static void release(MemBlock *block) {
    if (shared_size(block)) shared_bytes -= shared_size(block);
    (block->home == IN_FILE ? os_spill_free : free)(block);
}

/* NULL, with the block as it was, if there is no room in that home. */
static MemBlock *resize_in(Home home, MemBlock *block, size_t bytes) {
    bool moves = block && (block->home == IN_FILE) != (home == IN_FILE);
    size_t was_shared = moves ? 0 : shared_size(block);
    MemBlock *resized =
        (home == IN_FILE ? os_spill_resize : realloc)(moves ? NULL : block, sizeof *block + bytes);
    if (!resized) return NULL;
    if (moves) {
        memcpy(resized + 1, block + 1, MIN(bytes, (size_t)block->size));
        release(block);
    }
    *resized = (MemBlock){.size = bytes & SIZE_MAX / 4, home & 3};
    if (shared_size(resized) != was_shared) shared_bytes += shared_size(resized) - was_shared;
    if (home != IN_FILE && bytes >= LARGE_BLOCK) os_prefer_large_pages(resized);
    return resized;
}

void *mem_resize(void *memory, size_t count, size_t size) {
    size_t bytes = mem_product(count, size);
    MemBlock *block = memory ? (MemBlock *)memory - 1 : NULL;
    Pool *pool = block ? leave_pool(block) : guard_pool();
    bool is_shared = bytes >= least_shared;
    MemBlock *resized = is_shared && shared_bytes - shared_size(block) + bytes > shared_room
                            ? resize_in(IN_FILE, block, bytes)
                            : NULL;
    if (!resized) resized = resize_in(is_shared ? IN_SHARED_ROOM : IN_HEAP, block, bytes);
    if (!resized) {
        if (block) join_pool(block, pool);
        mem_exhausted();
    }
    join_pool(resized, pool);
    return resized + 1;
}

void mem_disown(void *memory) {
    if (memory) leave_pool((MemBlock *)memory - 1);
}

void mem_free(void *memory) {
    mem_disown(memory);
    if (memory) release((MemBlock *)memory - 1);
}

void pool_start(Pool *pool) {
    *pool = (Pool){0};
    os_lock_start(&pool->lock);
}

size_t pool_bytes(Pool *pool) {
    size_t bytes = 0;
    os_lock(&pool->lock);
    for (const MemBlock *block = pool->blocks; block; block = block->next) bytes += block->size;
    os_unlock(&pool->lock);
    return bytes;
}

void pool_end(Pool *pool) {
    for (MemBlock *block = pool->blocks, *next = NULL; block; block = next) {
        next = block->next;
        release(block);
    }
    os_lock_end(&pool->lock);
}
