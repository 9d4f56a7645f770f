/* Memory, and other resources, that are released together. A zeroed Arena is ready for use. */
#ifndef NSIFT_BASE_ARENA_H
#define NSIFT_BASE_ARENA_H

#include "base/mem.h"
#include "base/str.h"

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct {
    ArenaBlock *blocks;     /* newest first */
    char *next, *end;       /* the free part of the newest block */
    ArenaCleanup *cleanups; /* newest first */
} Arena;

/* Uninitialised bytes, aligned for any of our types. */
__attribute__((returns_nonnull)) void *arena_bytes(Arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_zeroed(Arena *arena, size_t count, size_t size);
#define arena_new(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))

/* Gives back what follows `end` of the bytes that the arena gave last. */
void arena_trim(Arena *arena, const char *end);

/* Both return a string in the arena. It ends in a NUL, which a Str's length does not count. */
Str arena_copy(Arena *arena, Str text);
PRINTF_LIKE(2) char *arena_printf(Arena *arena, const char *format, ...);

/* Runs `cleanup(resource)` when the arena is reset or freed, newest first, or at once if
 * there is no memory to remember it. */
void arena_defer(Arena *arena, void (*cleanup)(void *), void *resource);

/* Lets the memory that it has so far outlive the guard's pool. */
void arena_disown(const Arena *arena);

/* Releases everything in the arena, but keeps its memory for the next use. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* A growing array in an arena. Pushing may move the items. */
#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

__attribute__((returns_nonnull)) void *arena_grow(Arena *arena, void *items, size_t *capacity,
                                                  size_t size);

/* Appends an item, given as a value or a compound literal. `vec` is evaluated more than once. */
#define vec_push(arena, vec, ...)                                                                  \
    do {                                                                                           \
        if (!(vec)->items || (vec)->count == (vec)->capacity)                                      \
            (vec)->items =                                                                         \
                arena_grow(arena, (vec)->items, &(vec)->capacity, sizeof *(vec)->items);           \
        (vec)->items[(vec)->count] = (__VA_ARGS__);                                                \
        (vec)->count++;                                                                            \
    } while (0)

/* Where an array ends. An empty one may be NULL, to which C11 does not allow adding even 0. */
#define ARRAY_END(items, count) ((count) ? (items) + (count) : (items))
#define vec_end(vec) ARRAY_END((vec)->items, (vec)->count)

typedef VEC(Str) StrList;

/* As qsort, but equal items keep their order on every system. An empty array may be NULL. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define vec_sort(vec, compare) sort_items((vec)->items, (vec)->count, sizeof *(vec)->items, compare)
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
