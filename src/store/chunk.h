/* A chunk: the events of one piece of a trace, as columns.
 *
 * Most events equal an earlier one but for their times and ID. So a chunk has a column for each of
 * those three, and a fourth that gives the event's set: all its other fields, kept once. Ten
 * thousand launches of one kernel are 20 bytes each, and one set.
 *
 * Readers append to a ChunkBuilder, and everything else gets events back from a ChunkReader. */
#ifndef NSIFT_STORE_CHUNK_H
#define NSIFT_STORE_CHUNK_H

#include "base/intern.h"
#include "store/clean.h"

/* In the column of starts, an event that has none. So it comes last in time. */
#define NO_START INT64_MAX

/* The two sides that a correlation ID ties together: a CUDA call, and what it led to. */
typedef enum { LINK_CALL, LINK_EFFECT, LINK_NONE } LinkSide;

typedef struct {
    int64_t process; /* thread_process of its events */
    uint32_t at;     /* where its fields are packed, in EventChunk.bytes */
    uint32_t kind;
    bool has_start, has_duration, has_serial; /* in the columns; any other value is in the set */
    bool is_shared;                           /* by several events */
    bool never_ends;                          /* it has no end, or one that is in the set */
    uint8_t side, seeks; /* LinkSides: the one it is on, and the one it wants */
} FieldSet;

/* An event's place in the store. */
typedef struct {
    uint32_t chunk, row;
} EventRef;
#define NO_EVENT ((EventRef){UINT32_MAX, 0})

/* One block of memory, to be freed with mem_free. Times are as the file has them. */
typedef struct {
    size_t size, count, set_count;
    const int64_t *starts;
    const uint32_t *durations, *serials, *sets;
    const uint32_t *stack_ends; /* in `stacks`; NULL unless stacks were asked for */
    const FieldSet *set_list;
    const char *bytes, *stacks;
} EventChunk;

enum { ZONE_EVENTS = 64 };

/* What ZONE_EVENTS neighbouring events keep within, by which a question may skip them. */
typedef struct {
    int64_t first_start, last_start, last_end, longest;
    int64_t some_start;          /* of one of its events, to estimate how many start when */
    int64_t least_key, most_key; /* link_key, of the events that have a side */
    KindSet kinds;               /* see zone_kind */
} Zone;

/* A trace's own kinds share the last bit. */
static inline KindSet zone_kind(size_t kind) { return KIND_BIT(kind < KNOWN_KINDS ? kind : 63); }

/* A process's ID has 40 bits, so two processes may share keys. */
static inline int64_t link_key(int64_t process, uint32_t correlation) {
    uint64_t id = (uint64_t)process;
    return (int64_t)((id ^ id >> 32 << 24) << 32 | correlation);
}

/* What outlasts a chunk that is dropped. One block of memory too. */
typedef struct {
    size_t count;                     /* of events, */
    uint32_t counts[KNOWN_KINDS + 1]; /* and of each kind; a trace's own kinds share the last */
    Zone whole;
    Flaws flaws;
    Zone zones[];
} ChunkIndex;

typedef struct {
    int64_t start;
    uint32_t duration, serial, set;
} BuiltEvent;

typedef struct {
    Arena *arena; /* for all that is built, and for the reader's own needs */
    const EventKind *kinds;
    bool with_stacks;
    Cleaner cleaner;
    VEC(BuiltEvent) events;
    VEC(FieldSet) sets;
    Intern packed_sets;
    Buf packing, stacks;
    VEC(uint32_t) stack_ends;
} ChunkBuilder;

ChunkBuilder chunk_start(Arena *arena, const EventKind *kinds, bool with_stacks);

/* Cleans the event, which changes it, and appends it. */
void chunk_append(ChunkBuilder *builder, Event *event);

/* For a reader that can tell without decoding that an event has the set of an earlier one, and that
 * its duration and serial number, if it has them, fit their columns. */
static inline void chunk_repeat(ChunkBuilder *builder, BuiltEvent event) {
    builder->sets.items[event.set].is_shared = true;
    vec_push(builder->arena, &builder->events, event);
}

/* Take the index first: it belongs to the guard's pool until it is disowned, and the chunk never
 * does. */
EventChunk *chunk_finish(const ChunkBuilder *builder);
ChunkIndex *chunk_index(const ChunkBuilder *builder);
/* Mends the pointers in a copy of a chunk's block. The chunk must have no stacks. */
void chunk_moved(EventChunk *chunk);

/* Turns a chunk's rows into events, for one thread. Each set is unpacked once. */
typedef struct {
    const EventChunk *chunk;
    const EventKind *kinds;
    int64_t shift; /* added to every time */
    Arena *arena;
    size_t memo_size; /* of Event.memo */
    Event **events;   /* for each shared set, once it has been met */
} ChunkReader;

ChunkReader chunk_reader(const EventChunk *chunk, const EventKind *kinds, int64_t shift,
                         Arena *arena, size_t memo_size);

/* The row's event in `room`, with no memo. Its text lasts as long as the chunk. */
Event *chunk_unpack(const ChunkReader *reader, size_t row, Event *room);
/* Meets a shared set for the first time. */
Event *chunk_unpack_shared(const ChunkReader *reader, size_t row);

/* Member by member, since copying a whole cell that was only just built stalls the processor. */
static inline void chunk_set_cell(Cell *cell, int64_t value, bool is_present) {
    cell->integer = is_present ? value : 0;
    cell->length = 0;
    cell->kind = is_present ? CELL_INT : CELL_EMPTY;
}

static inline void chunk_set_columns(const ChunkReader *reader, size_t row, Event *event) {
    const EventChunk *chunk = reader->chunk;
    const FieldSet *set = &chunk->set_list[event->set];
    int64_t start = time_add(chunk->starts[row], reader->shift);
    uint32_t serial = chunk->serials[row];
    size_t field = serial_field(set->kind);
    chunk_set_cell(&event->fields[EVENT_START], start, set->has_start);
    if (set->has_duration)
        chunk_set_cell(&event->fields[EVENT_END], time_add(start, chunk->durations[row]), true);
    if (set->has_serial)
        chunk_set_cell(&event->fields[field], serial, serial || field != EVENT_CORRELATION);
    if (!chunk->stack_ends) return;
    size_t from = row ? chunk->stack_ends[row - 1] : 0;
    event->stack.stored = (Str){chunk->stacks + from, chunk->stack_ends[row] - from};
}

/* The row's event. It is in `room` if no other has its set. Otherwise it is the one that stands for
 * all of them, and keeps the row's times until the next of them is asked for. */
static inline Event *chunk_event(const ChunkReader *reader, size_t row, Event *room) {
    uint32_t set = reader->chunk->sets[row];
    Event *event = reader->events[set];
    if (!event)
        return reader->chunk->set_list[set].is_shared ? chunk_unpack_shared(reader, row)
                                                      : chunk_unpack(reader, row, room);
    event->is_repeat = true;
    chunk_set_columns(reader, row, event);
    return event;
}

#endif
