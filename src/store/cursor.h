/* Single events of the store by their places, and the links between them.
 *
 * A CUDA call and what it led to share a correlation ID within one process. A chunk's links are a
 * column, worked out when the first of them is asked for. */
#ifndef NSIFT_STORE_CURSOR_H
#define NSIFT_STORE_CURSOR_H

#include "store/store.h"

typedef struct {
    ChunkReader reader;
    const EventRef *links;
} OpenChunk;

/* For one thread. It holds each chunk that it has touched until cursor_close. */
typedef struct {
    const Trace *trace;
    const ChunkList *linked; /* from store_find_linked; NULL if no link will be asked for */
    Arena *arena;
    size_t memo_size; /* of Event.memo */
    OpenChunk **open; /* for each of the store's chunks */
    ChunkList held;
    Arena scratch;
} EventCursor;

/* The chunks among which links are looked for, each with its index. Like store_find, it is for the
 * job's own thread. NULL on failure. */
const ChunkList *store_find_linked(Trace *trace);

EventCursor cursor_open(const Trace *trace, const ChunkList *linked, Arena *arena,
                        size_t memo_size);
void cursor_close(EventCursor *cursor);

/* NULL, with the job failed, if the chunk cannot be read. */
OpenChunk *cursor_open_chunk(EventCursor *cursor, uint32_t chunk);
static inline OpenChunk *cursor_chunk(EventCursor *cursor, uint32_t chunk) {
    return cursor->open[chunk] ? cursor->open[chunk] : cursor_open_chunk(cursor, chunk);
}

/* As chunk_event. NULL for NO_EVENT, and on failure. */
static inline Event *cursor_event(EventCursor *cursor, EventRef place, Event *room) {
    const OpenChunk *open =
        place.chunk == NO_EVENT.chunk ? NULL : cursor_chunk(cursor, place.chunk);
    return open ? chunk_event(&open->reader, place.row, room) : NULL;
}

/* Makes the event's texts outlive the cursor. Those of a set are copied only once. */
static inline void cursor_keep_texts(const EventCursor *cursor, Event *event, Arena *arena) {
    size_t fields = EVENT_DETAILS + cursor->trace->kinds.items[event->kind].detail_count;
    for (size_t i = 0; event->lasting != UINT64_MAX && i < fields; i++)
        if (event->fields[i].kind == CELL_TEXT && !(event->lasting >> i & 1))
            event->fields[i] = cell_keep(arena, event->fields[i]);
    event->lasting = UINT64_MAX;
}

/* For a call, the earliest of its effects; for an effect, its call. Otherwise NO_EVENT. */
EventRef cursor_link(EventCursor *cursor, EventRef place);

/* A CUDA event record often has no time of its own, and then takes that of its call. */
static inline bool borrows_time(const FieldSet *set) {
    return set->kind == KIND_CUDA_EVENT && !set->has_start;
}

#endif
