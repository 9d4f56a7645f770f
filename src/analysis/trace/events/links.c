/* A record's bytes are the event's own key, as a varint, and the packed event. */
#include "analysis/trace/events/links.h"

#include "base/varint.h"
#include "model/names.h"
#include "model/view.h"

enum { WINDOW_BLOCKS = 4 };

/* CUDA's correlation IDs have 32 bits, so a larger number ties nothing together. */
static bool can_tie(int64_t correlation) { return (uint64_t)correlation - 1 < UINT32_MAX; }

static int64_t process_id(const Event *event) {
    return thread_process(event_int(event, EVENT_THREAD));
}

/* A process's global ID has 40 bits, so two processes may share keys. */
static int64_t link_key(int64_t thread, int64_t correlation) {
    uint64_t process = (uint64_t)thread_process(thread);
    return (int64_t)((process ^ process >> 32 << 24) << 32 | (uint64_t)correlation);
}

LinkSide link_side(const Event *event) {
    if (!kinds_hold(KINDS_OF_CALLS | KINDS_OF_EFFECTS, event->kind) ||
        !can_tie(event_int(event, EVENT_CORRELATION)) ||
        (event->kind == KIND_SYNC && event_int(event, SYNC_TYPE) != SYNC_STREAM_WAIT))
        return LINK_SIDES;
    return event->kind == KIND_CUDA_API ? LINK_CALL : LINK_EFFECT;
}

Record link_record(const Event *event, Str packed, Arena *arena) {
    char *bytes = arena_bytes(arena, VARINT_ROOM + packed.length);
    char *at = varint_put(bytes, (uint64_t)event_key(event));
    memcpy(at, packed.data, packed.length);
    return (Record){link_key(event_int(event, EVENT_THREAD), event_int(event, EVENT_CORRELATION)),
                    {bytes, (size_t)(at - bytes) + packed.length}};
}

static void unpack(const Shapes *shapes, const Record *record, Event *event) {
    const char *at = record->bytes.data;
    int64_t key = (int64_t)varint_take(&at);
    event_unpack(shapes, key, at, event);
}

static int64_t end_of(const Event *event) {
    bool timed = event_has(event, EVENT_START) && event_has(event, EVENT_END);
    int64_t end = timed ? event_int(event, EVENT_END) : INT64_MIN;
    return event->kind == KIND_CUDA_API ? MAX(end, event_int(event, EVENT_START)) : end;
}

/* Ties are broken by content, so that the choice does not depend on the reader. */
static bool is_earlier(const Trace *trace, const Event *a, const Event *b) {
    int order = ORDER(event_int(a, EVENT_START), event_int(b, EVENT_START));
    if (!order) order = ORDER(end_of(b), end_of(a));
    if (!order && a->kind == KIND_CUDA_API)
        return event_int(a, EVENT_THREAD) < event_int(b, EVENT_THREAD);
    if (!order) order = ORDER(a->kind, b->kind);
    if (!order)
        order = ORDER(cell_whole(a->fields[EVENT_STREAM]), cell_whole(b->fields[EVENT_STREAM]));
    if (!order) order = str_compare(event_name(trace, a), event_name(trace, b));
    if (!order) order = ORDER(cell_whole(event_gpu(trace, a)), cell_whole(event_gpu(trace, b)));
    return order < 0;
}

/* Of the records with one key, only the earliest can be found. A graph's call has thousands. */
static void drop_later(const Shapes *shapes, Records *records) {
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        Record record = records->items[i];
        if (kept && records->items[kept - 1].key == record.key) {
            Event best;
            Event other;
            unpack(shapes, &records->items[kept - 1], &best);
            unpack(shapes, &record, &other);
            if (process_id(&best) == process_id(&other)) {
                if (is_earlier(shapes->trace, &other, &best)) records->items[kept - 1] = record;
                continue;
            }
        }
        records->items[kept++] = record;
    }
    records->count = kept;
}

RunDraft link_draft(const Shapes *shapes, Records *records, Arena *arena) {
    records_sort(records, arena);
    drop_later(shapes, records);
    return run_draft(records, arena);
}

bool links_finish(Runs *side) { return runs_finish(side, WINDOW_BLOCKS, SIZE_MAX); }

LinkFinder link_finder(const Links *links, Arena *arena) {
    return (LinkFinder){links->shapes,
                        {{links->sides[LINK_CALL], arena}, {links->sides[LINK_EFFECT], arena}}};
}

/* Leaves in the cursor the records that may be tied to such an event. False if there are none. */
static bool find_records(RunCursor *cursor, LinkSide side, int64_t thread, int64_t correlation) {
    /* What has a thread of its own was launched by no call. */
    if (!cursor->runs || !can_tie(correlation) || (side == LINK_CALL && thread_tid(thread)))
        return false;
    runs_find(cursor, link_key(thread, correlation));
    return cursor->found.count > 0;
}

bool link_glance(LinkFinder *finder, const Glance *event, Glance *found) {
    *found = (Glance){0};
    size_t kind = event->shape->kind;
    LinkSide side = kind == KIND_CUDA_API ? LINK_EFFECT : LINK_CALL;
    RunCursor *cursor = &finder->sides[side];
    int64_t thread = event->shape->fields[EVENT_THREAD].integer;
    if (!kinds_hold(KINDS_OF_CALLS | KINDS_OF_EFFECTS, kind) ||
        !find_records(cursor, side, thread, event->serial))
        return true;
    const char *at = cursor->found.items[0].bytes.data;
    int64_t key = (int64_t)varint_take(&at);
    *found = packed_glance(finder->shapes, key, at);
    return cursor->found.count == 1 && found->shape &&
           thread_process(found->shape->fields[EVENT_THREAD].integer) == thread_process(thread);
}

bool link_find(LinkFinder *finder, LinkSide side, const Event *event, Event *found) {
    RunCursor *cursor = &finder->sides[side];
    if (!find_records(cursor, side, event_int(event, EVENT_THREAD),
                      event_int(event, EVENT_CORRELATION)))
        return false;
    bool any = false;
    for (size_t i = 0; i < cursor->found.count; i++) {
        Event rival;
        Event *own = any ? &rival : found;
        unpack(finder->shapes, &cursor->found.items[i], own);
        if (process_id(own) != process_id(event)) continue;
        if (any && is_earlier(finder->shapes->trace, own, found))
            unpack(finder->shapes, &cursor->found.items[i], found);
        any = true;
    }
    return any;
}

void event_borrow_time(LinkFinder *finder, Event *event) {
    Event call;
    if (event_borrows_time(event) && link_find(finder, LINK_CALL, event, &call))
        event->fields[EVENT_START] = cell_int(event_int(&call, EVENT_START));
}
