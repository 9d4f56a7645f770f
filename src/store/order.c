#include "store/order.h"

#include "base/shortcuts.h"

/* A part is made from about PART_EVENTS, or from more if few of them are wanted: writers encode
 * only large parts on several threads. */
enum { PART_EVENTS = 16 << 10, FEWEST_WANTED = 10 << 10, PARTS_PER_CHUNK = 4 };

static Keyed ordered(int64_t start, size_t chunk, size_t row) {
    return (Keyed){start, (uint64_t)chunk << 32 | row};
}

bool order_start(EventOrder *order, Trace *trace, const bool *wanted, bool with_stacks,
                 bool by_time) {
    *order = (EventOrder){trace, wanted, by_time};
    if (!store_find(trace, wanted, with_stacks, &order->chunks) ||
        (!by_time && !store_interleave(trace, wanted, &order->chunks)))
        return false;
    for (size_t i = 0; i < order->chunks.count; i++) {
        const ChunkIndex *index = store_chunk_index(trace, order->chunks.items[i]);
        order->parts += !by_time ? 1 : index ? index->count / PART_EVENTS + 1 : PARTS_PER_CHUNK;
    }
    return true;
}

static bool find_borrowed(EventOrder *order) {
    Trace *trace = order->trace;
    Arena *arena = job_scratch(trace->job);
    const ChunkList *linked = NULL;
    for (size_t i = 0; i < order->chunks.count && !job_failed(trace->job);
         arena_reset(arena), i++) {
        uint32_t number = order->chunks.items[i];
        const Zone *whole = &store_chunk_index(trace, number)->whole;
        if (!kinds_hold(whole->kinds, KIND_CUDA_EVENT) || whole->last_start != NO_START) continue;
        if (!linked && !(linked = store_find_linked(trace))) return false;
        EventCursor cursor = cursor_open(trace, linked, arena, 0);
        const OpenChunk *open = cursor_chunk(&cursor, number);
        const EventChunk *chunk = open ? open->reader.chunk : NULL;
        for (uint32_t row = 0; chunk && row < chunk->count; row++) {
            if (!borrows_time(&chunk->set_list[chunk->sets[row]])) continue;
            Event room;
            const Event *call =
                cursor_event(&cursor, cursor_link(&cursor, (EventRef){number, row}), &room);
            int64_t start =
                call ? time_subtract(event_int(call, EVENT_START), trace->shift) : NO_START;
            vec_push(&trace->job->arena, &order->borrowed, ordered(start, number, row));
        }
        cursor_close(&cursor);
    }
    sort_keyed(order->borrowed.items, order->borrowed.count, arena);
    arena_free(arena);
    return !job_failed(trace->job);
}

bool order_prepare(EventOrder *order) {
    Trace *trace = order->trace;
    if (!order->by_time || order->cuts) return true;
    if (!store_index(trace, &order->chunks) ||
        (order->wanted[KIND_CUDA_EVENT] && !find_borrowed(order)))
        return false;
    store_note_flaws(trace, order->wanted, order->chunks.items, order->chunks.count);
    Arena *scratch = job_scratch(trace->job);
    KindSet kinds = zone_kinds(trace, order->wanted);
    OrderedEvents samples = {0};
    uint64_t events = 0;
    for (size_t i = 0; i < order->chunks.count; i++) {
        const ChunkIndex *index = store_chunk_index(trace, order->chunks.items[i]);
        for (size_t kind = 0; kind <= KNOWN_KINDS; kind++)
            events += kinds & zone_kind(kind) ? index->counts[kind] : 0;
        for (size_t k = 0; k * ZONE_EVENTS < index->count; k++)
            if (index->zones[k].kinds & kinds)
                vec_push(scratch, &samples, (Keyed){index->zones[k].some_start});
    }
    sort_keyed(samples.items, samples.count, scratch);
    size_t parts = MIN(order->parts, events / FEWEST_WANTED + 1);
    size_t step = MAX(PART_EVENTS / ZONE_EVENTS, samples.count / MAX(parts, 1) + 1);
    int64_t *cuts = arena_new(&trace->job->arena, int64_t, order->parts + 1);
    for (size_t part = 0; part <= order->parts; part++)
        cuts[part] = !part                         ? INT64_MIN
                     : part * step < samples.count ? samples.items[part * step].key
                                                   : NO_START;
    arena_free(scratch);
    order->cuts = cuts;
    return true;
}

/* A bound on shown times, as one on stored times. */
static int64_t unshifted(int64_t time, int64_t shift, int64_t unbounded) {
    int64_t stored = 0;
    return time == unbounded || __builtin_sub_overflow(time, shift, &stored) ? unbounded : stored;
}

typedef struct {
    const EventOrder *order;
    EventBounds bounds; /* with stored times */
    KindSet kinds;
    int64_t first, last; /* the part's starts */
    EventCursor *cursor;
    OrderedEvents *events;
} Lister;

static bool may_hold_wanted(const Lister *lister, const Zone *zone) {
    const EventBounds *bounds = &lister->bounds;
    if (!(zone->kinds & lister->kinds) || zone->first_start > lister->last ||
        zone->last_start < lister->first)
        return false;
    if (zone->last_start == NO_START) return true; /* it may borrow any time */
    /* Keys hold correlation IDs only if the zone is of one process, and of linked kinds alone. */
    bool by_key = !(zone->kinds & ~(KINDS_OF_WORK | KIND_BIT(KIND_CUDA_API))) &&
                  zone->least_key >> 32 == zone->most_key >> 32 &&
                  bounds->most_correlation <= UINT32_MAX;
    return zone->first_start <= bounds->last_start && zone->last_start >= bounds->first_start &&
           zone->last_end >= bounds->first_end && zone->longest >= bounds->shortest &&
           (!by_key || ((uint32_t)zone->least_key <= bounds->most_correlation &&
                        (uint32_t)zone->most_key >= bounds->least_correlation));
}

static bool list_chunk(const Lister *lister, uint32_t number) {
    const EventOrder *order = lister->order;
    const ChunkIndex *index = store_chunk_index(order->trace, number);
    if (index && !may_hold_wanted(lister, &index->whole)) return true;
    if (!index && !cursor_chunk(lister->cursor, number)) return false;
    index = store_chunk_index(order->trace, number);
    for (size_t first = 0; first < index->count; first += ZONE_EVENTS) {
        if (!may_hold_wanted(lister, &index->zones[first / ZONE_EVENTS])) continue;
        const OpenChunk *open = cursor_chunk(lister->cursor, number);
        if (!open) return false;
        const EventChunk *chunk = open->reader.chunk;
        for (size_t row = first; row < MIN(first + ZONE_EVENTS, chunk->count); row++) {
            int64_t start = chunk->starts[row];
            if (start < lister->first || start > lister->last) continue;
            const FieldSet *set = &chunk->set_list[chunk->sets[row]];
            if (order->wanted[set->kind] && !(order->by_time && borrows_time(set)) &&
                (!set->has_duration || chunk->durations[row] >= lister->bounds.shortest))
                vec_push(lister->cursor->arena, lister->events, ordered(start, number, row));
        }
    }
    return true;
}

static int by_content(const void *left, const void *right, void *state) {
    const EventCursor *cursor = state;
    const Keyed *places[] = {left, right};
    Event events[2];
    for (size_t i = 0; i < 2; i++) {
        EventRef place = ordered_place(*places[i]);
        chunk_unpack(&cursor->open[place.chunk]->reader, place.row, &events[i]);
    }
    int order = cell_compare(events[1].fields[EVENT_END], events[0].fields[EVENT_END]);
    if (!order) order = ORDER(events[0].kind, events[1].kind);
    size_t fields = EVENT_DETAILS + cursor->trace->kinds.items[events[0].kind].detail_count;
    for (size_t i = EVENT_NAME; !order && i < fields; i++)
        order = cell_compare(events[0].fields[i], events[1].fields[i]);
    return order;
}

static bool list_by_time(Lister *lister, size_t part) {
    const EventOrder *order = lister->order;
    OrderedEvents *events = lister->events;
    /* The last part alone has the events with no start. */
    bool is_last = part + 1 == order->parts;
    if (!is_last && order->cuts[part] == order->cuts[part + 1]) return true;
    lister->first = order->cuts[part];
    lister->last = is_last ? NO_START : order->cuts[part + 1] - 1;
    for (size_t i = 0; i < order->chunks.count; i++)
        if (!list_chunk(lister, order->chunks.items[i])) return false;
    const Keyed *borrowed = order->borrowed.items;
    for (size_t i = keyed_find(borrowed, order->borrowed.count, lister->first, 0);
         i < order->borrowed.count && borrowed[i].key <= lister->last; i++) {
        if (!cursor_chunk(lister->cursor, ordered_place(borrowed[i]).chunk)) return false;
        vec_push(lister->cursor->arena, events, borrowed[i]);
    }
    sort_keyed(events->items, events->count, lister->cursor->arena);
    for (size_t first = 0, end = 0; first < events->count; first = end) {
        while (end < events->count && events->items[end].key == events->items[first].key) end++;
        if (end - first > 1)
            sort_records(events->items + first, end - first, sizeof(Keyed), by_content,
                         lister->cursor);
    }
    return true;
}

bool order_list(const EventOrder *order, size_t part, EventBounds bounds, EventCursor *cursor,
                OrderedEvents *events) {
    int64_t shift = order->trace->shift;
    if (!shortcut_is_on("zones")) bounds = ANY_EVENT;
    bounds.first_start = unshifted(bounds.first_start, shift, INT64_MIN);
    bounds.last_start = unshifted(bounds.last_start, shift, INT64_MAX);
    bounds.first_end = unshifted(bounds.first_end, shift, INT64_MIN);
    Lister lister = {order,  bounds, zone_kinds(order->trace, order->wanted), INT64_MIN, NO_START,
                     cursor, events};
    if (order->by_time) return list_by_time(&lister, part);
    if (!list_chunk(&lister, order->chunks.items[part])) return false;
    store_note_flaws(order->trace, order->wanted, &order->chunks.items[part], 1);
    return true;
}
