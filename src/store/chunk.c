/* A set is packed as its kind, a byte of flags, and then for each field that is not empty its
 * number, a Packing and its value. SET_END ends it. */
#include "store/chunk.h"

#include "base/varint.h"

typedef enum { PACKED_INT, PACKED_UINT, PACKED_FLOAT, PACKED_TEXT, PACKED_ADDRESS } Packing;
enum { SET_END = UINT8_MAX, FIELD_ROOM = 2 + 2 * VARINT_ROOM };

ChunkBuilder chunk_start(Arena *arena, const EventKind *kinds, bool with_stacks) {
    return (ChunkBuilder){arena,
                          kinds,
                          with_stacks,
                          cleaner_start(arena),
                          .packing = buf_in(arena),
                          .stacks = buf_in(arena)};
}

/* Text that lasts as long as the trace is kept by its address. */
static void pack_field(Buf *out, size_t field, Cell cell, bool lasting) {
    bool spelled = cell.kind == CELL_TEXT && !lasting;
    char *at = buf_reserve(out, FIELD_ROOM + (spelled ? cell.length : 0));
    *at++ = (char)field;
    if (cell.kind == CELL_INT) {
        *at++ = PACKED_INT;
        at = varint_put_signed(at, cell.large);
    } else if (spelled) {
        *at++ = PACKED_TEXT;
        at = (char *)memcpy(varint_put(at, cell.length), cell.text, cell.length) + cell.length;
        *at++ = '\0';
    } else {
        *at++ = (char)(cell.kind == CELL_TEXT   ? PACKED_ADDRESS
                       : cell.kind == CELL_UINT ? PACKED_UINT
                                                : PACKED_FLOAT);
        at = (char *)memcpy(at, &cell.large, sizeof cell.large) + sizeof cell.large;
        if (cell.kind == CELL_TEXT) at = varint_put(at, cell.length);
    }
    out->length = (size_t)(at - out->data);
}

static void unpack_fields(const char *at, Event *event) {
    varint_take(&at);
    for (at++; (uint8_t)*at != SET_END;) {
        size_t field = (uint8_t)*at++;
        Packing packing = (Packing)*at++;
        Cell *cell = &event->fields[field];
        if (packing == PACKED_INT) {
            *cell = cell_int((int64_t)varint_take_signed(&at));
        } else if (packing == PACKED_TEXT) {
            size_t length = varint_take(&at);
            *cell = cell_text((Str){at, length});
            at += length + 1;
        } else {
            memcpy(&cell->large, at, sizeof cell->large);
            at += sizeof cell->large;
            cell->kind = packing == PACKED_ADDRESS ? CELL_TEXT
                         : packing == PACKED_UINT  ? CELL_UINT
                                                   : CELL_FLOAT;
            if (packing == PACKED_ADDRESS) cell->length = (uint32_t)varint_take(&at);
            event->lasting |= (uint64_t)(packing == PACKED_ADDRESS) << field;
        }
    }
}

/* What has a thread of its own was launched by no call, and only a stream's wait is the effect of
 * one: other waits are the call itself, seen again. */
static void find_sides(const Event *event, FieldSet *set) {
    bool is_call = event->kind == KIND_CUDA_API;
    bool is_effect = kinds_hold(KINDS_OF_EFFECTS, event->kind);
    bool is_other_wait =
        event->kind == KIND_SYNC && event_int(event, SYNC_TYPE) != SYNC_STREAM_WAIT;
    set->side = set->seeks = LINK_NONE;
    if (!set->has_serial || !(is_call || is_effect)) return;
    if (!is_other_wait) set->side = is_call ? LINK_CALL : LINK_EFFECT;
    if (is_call || !thread_tid(event_int(event, EVENT_THREAD)))
        set->seeks = is_call ? LINK_EFFECT : LINK_CALL;
}

void chunk_append(ChunkBuilder *builder, Event *event) {
    event_clean(&builder->cleaner, event);
    size_t serial_at = serial_field(event->kind);
    Cell serial = event->fields[serial_at];
    int64_t start = event_int(event, EVENT_START);
    int64_t end = event_int(event, EVENT_END);
    uint64_t duration = (uint64_t)end - (uint64_t)start;
    FieldSet set = {thread_process(event_int(event, EVENT_THREAD)), .kind = (uint32_t)event->kind,
                    .has_start = event_has(event, EVENT_START)};
    set.has_duration =
        set.has_start && event_has(event, EVENT_END) && start <= end && duration <= UINT32_MAX;
    set.has_serial = serial.kind ? serial.kind == CELL_INT && serial.large <= UINT32_MAX
                                 : serial_at == EVENT_CORRELATION;
    set.never_ends = !set.has_duration && (event_has(event, EVENT_END) || event->kind == KIND_NVTX);

    Buf *out = &builder->packing;
    out->length = 0;
    char *at = varint_put(buf_reserve(out, VARINT_ROOM + 1), event->kind);
    *at++ = (char)(set.has_start | set.has_duration << 1 | set.has_serial << 2);
    out->length = (size_t)(at - out->data);
    size_t fields = EVENT_DETAILS + builder->kinds[event->kind].detail_count;
    for (size_t field = set.has_duration ? EVENT_NAME : EVENT_END; field < fields; field++)
        if (event->fields[field].kind && (field != serial_at || !set.has_serial))
            pack_field(out, field, event->fields[field], event->lasting >> field & 1);
    buf_char(out, (char)SET_END);

    size_t number = intern_add(&builder->packed_sets, builder->arena, buf_view(out));
    if (number < builder->sets.count) {
        builder->sets.items[number].is_shared = true;
    } else {
        find_sides(event, &set);
        vec_push(builder->arena, &builder->sets, set);
    }
    vec_push(builder->arena, &builder->events,
             (BuiltEvent){set.has_start ? start : NO_START,
                          set.has_duration ? (uint32_t)duration : 0,
                          set.has_serial ? (uint32_t)serial.large : 0, (uint32_t)number});
    if (!builder->with_stacks) return;
    buf_str(&builder->stacks, event->stack.stored);
    vec_push(builder->arena, &builder->stack_ends, (uint32_t)builder->stacks.length);
}

static void *take_room(char **at, size_t size) {
    *at += size;
    return *at - size;
}

EventChunk *chunk_finish(const ChunkBuilder *builder) {
    size_t count = builder->events.count;
    size_t column = count * sizeof(uint32_t);
    const StrList *packed = &builder->packed_sets.strings;
    size_t size = sizeof(EventChunk) + count * sizeof(int64_t) +
                  (3 + builder->with_stacks) * column + packed->count * sizeof(FieldSet) +
                  builder->stacks.length;
    for (size_t i = 0; i < packed->count; i++) size += packed->items[i].length;
    if (size > UINT32_MAX) mem_exhausted();
    char *at = mem_resize(NULL, size, 1);
    mem_disown(at);
    EventChunk *chunk = take_room(&at, sizeof *chunk);
    int64_t *starts = take_room(&at, count * sizeof *starts);
    FieldSet *set_list = take_room(&at, packed->count * sizeof *set_list);
    uint32_t *durations = take_room(&at, column);
    uint32_t *serials = take_room(&at, column);
    uint32_t *sets = take_room(&at, column);
    *chunk = (EventChunk){size,      count,   packed->count, starts,
                          durations, serials, sets,          .set_list = set_list};
    for (size_t i = 0; i < count; i++) {
        const BuiltEvent *event = &builder->events.items[i];
        starts[i] = event->start;
        durations[i] = event->duration;
        serials[i] = event->serial;
        sets[i] = event->set;
    }
    if (builder->with_stacks && count) {
        Str stacks = buf_view(&builder->stacks);
        chunk->stack_ends = memcpy(take_room(&at, column), builder->stack_ends.items, column);
        chunk->stacks =
            memcpy(take_room(&at, stacks.length), stacks.length ? stacks.data : "", stacks.length);
    }
    chunk->bytes = at;
    for (size_t i = 0; i < packed->count; i++) {
        set_list[i] = builder->sets.items[i];
        set_list[i].at = (uint32_t)(at - chunk->bytes);
        memcpy(take_room(&at, packed->items[i].length), packed->items[i].data,
               packed->items[i].length);
    }
    return chunk;
}

void chunk_moved(EventChunk *chunk) {
    chunk->starts = (const int64_t *)(chunk + 1);
    chunk->set_list = (const FieldSet *)(chunk->starts + chunk->count);
    chunk->durations = (const uint32_t *)(chunk->set_list + chunk->set_count);
    chunk->serials = chunk->durations + chunk->count;
    chunk->sets = chunk->serials + chunk->count;
    chunk->bytes = (const char *)(chunk->sets + chunk->count);
}

static const Zone empty_zone = {INT64_MAX, INT64_MIN, INT64_MIN, 0,
                                NO_START,  INT64_MAX, INT64_MIN, 0};

static void widen_zone(Zone *zone, const Zone *more) {
    zone->first_start = MIN(zone->first_start, more->first_start);
    zone->last_start = MAX(zone->last_start, more->last_start);
    zone->last_end = MAX(zone->last_end, more->last_end);
    zone->longest = MAX(zone->longest, more->longest);
    zone->least_key = MIN(zone->least_key, more->least_key);
    zone->most_key = MAX(zone->most_key, more->most_key);
    zone->kinds |= more->kinds;
}

static Zone zone_of(const ChunkBuilder *builder, size_t first, uint32_t *counts) {
    Zone zone = empty_zone;
    zone.some_start = builder->events.items[first].start;
    for (size_t i = first; i < MIN(first + ZONE_EVENTS, builder->events.count); i++) {
        const BuiltEvent *event = &builder->events.items[i];
        const FieldSet *set = &builder->sets.items[event->set];
        counts[MIN(set->kind, KNOWN_KINDS)]++;
        bool links = set->side != LINK_NONE && event->serial;
        int64_t key = link_key(set->process, event->serial);
        widen_zone(&zone,
                   &(Zone){event->start, event->start,
                           set->never_ends ? INT64_MAX : time_add(event->start, event->duration),
                           set->never_ends ? INT64_MAX : event->duration, 0,
                           links ? key : INT64_MAX, links ? key : INT64_MIN, zone_kind(set->kind)});
    }
    return zone;
}

ChunkIndex *chunk_index(const ChunkBuilder *builder) {
    size_t zones = (builder->events.count + ZONE_EVENTS - 1) / ZONE_EVENTS;
    const Flaws *flaws = &builder->cleaner.flaws;
    ChunkIndex *index =
        mem_resize(NULL, sizeof *index + zones * sizeof(Zone) + flaws->count * sizeof(Flaw), 1);
    *index = (ChunkIndex){builder->events.count,
                          .whole = empty_zone,
                          {(Flaw *)(void *)(index->zones + zones), flaws->count}};
    for (size_t i = 0; i < flaws->count; i++) index->flaws.items[i] = flaws->items[i];
    for (size_t i = 0; i < zones; i++) {
        index->zones[i] = zone_of(builder, i * ZONE_EVENTS, index->counts);
        widen_zone(&index->whole, &index->zones[i]);
    }
    return index;
}

ChunkReader chunk_reader(const EventChunk *chunk, const EventKind *kinds, int64_t shift,
                         Arena *arena, size_t memo_size) {
    return (ChunkReader){chunk, kinds,     shift,
                         arena, memo_size, arena_new(arena, Event *, chunk->set_count)};
}

Event *chunk_unpack(const ChunkReader *reader, size_t row, Event *room) {
    const EventChunk *chunk = reader->chunk;
    const FieldSet *set = &chunk->set_list[chunk->sets[row]];
    event_start(room, set->kind, reader->kinds[set->kind].detail_count);
    room->set = chunk->sets[row];
    room->stack.arena = reader->arena;
    unpack_fields(chunk->bytes + set->at, room);
    event_shift(room, reader->shift);
    chunk_set_columns(reader, row, room);
    return room;
}

Event *chunk_unpack_shared(const ChunkReader *reader, size_t row) {
    Event *event = chunk_unpack(reader, row, arena_bytes(reader->arena, sizeof *event));
    event->memo = arena_zeroed(reader->arena, 1, MAX(reader->memo_size, 1));
    return reader->events[event->set] = event;
}
