#include "readers/nsys/trace.h"

#include "base/parallel.h"
#include "readers/nsys/clean.h"

void trace_start(Trace *trace, Job *job, const char *name, const TraceReader *reader) {
    *trace = (Trace){job, name, reader};
    for (size_t i = 0; i < KNOWN_KINDS; i++) vec_push(&job->arena, &trace->kinds, known_kinds[i]);
}

Needs needs_everything(void) {
    Needs needs = {.other_kinds = true,
                   .payloads = true,
                   .gpu_samples = true,
                   .soc_samples = true,
                   .counter_events = true};
    memset(needs.events, true, sizeof needs.events);
    return needs;
}

void needs_kinds(Needs *needs, KindSet kinds) {
    for (size_t i = 0; i < KNOWN_KINDS; i++) needs->events[i] |= kinds_hold(kinds, i);
}

bool needs_add(Needs *needs, const Needs *more) {
    needs->many_scans |= more->many_scans;
    needs->will_grow |= more->will_grow;
    needs->rereads |= more->rereads;
    needs->skips |= more->skips;
    needs->summed |= more->summed;
    Needs before = *needs;
    for (size_t i = 0; i < KNOWN_KINDS; i++) needs->events[i] |= more->events[i];
    needs->other_kinds |= more->other_kinds;
    needs->payloads |= more->payloads;
    needs->gpu_samples |= more->gpu_samples;
    needs->soc_samples |= more->soc_samples;
    needs->counter_events |= more->counter_events;
    needs->call_tables |= more->call_tables;
    needs->derived |= more->derived;
    return memcmp(&before, needs, offsetof(Needs, many_scans)) != 0;
}

static void list_unread(Buf *list, bool needed, uint64_t count, const char *what) {
    if (!needed || !count) return;
    buf_separate(list, ", ");
    buf_printf(list, "%llu %s", (unsigned long long)count, what);
}

const char *trace_unread(const Trace *trace, const Needs *needs) {
    const Unread *unread = &trace->unread;
    Buf list = buf_in(&trace->job->arena);
    for (size_t i = 0; i < KNOWN_KINDS; i++)
        list_unread(&list, needs->events[i], unread->events[i],
                    arena_printf(list.arena, "%s events", known_kinds[i].name));
    list_unread(&list, needs->other_kinds, unread->unknown, "events of other kinds");
    if (needs->other_kinds && unread->unknown) buf_printf(&list, " (%s)", unread->unknown_names);
    list_unread(&list, needs->other_kinds || needs->call_tables, unread->openmp, "OpenMP events");
    list_unread(&list, needs->counter_events, unread->counter_events,
                "NVTX counter samples as events");
    list_unread(&list, needs->payloads, unread->payloads, "NVTX payloads");
    list_unread(&list, needs->gpu_samples, unread->gpu_samples, "GPU samples");
    list_unread(&list, needs->soc_samples, unread->soc_samples, "SoC samples");
    if (needs->derived && trace->read_directly) {
        buf_separate(&list, ", ");
        buf_text(&list, "file accesses");
    }
    return buf_cstr(&list);
}

bool trace_past_limit(const Trace *trace, size_t limit, const char *what) {
    return job_fail(trace->job, "%s: it has more than %zu %s, which is nsift's limit", trace->name,
                    limit, what);
}

static int by_start(const void *left, const void *right) {
    const SampleGap *a = left;
    const SampleGap *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->source_id, b->source_id);
}

static int by_first_time(const void *left, const void *right) {
    const SampleChunk *a = left;
    const SampleChunk *b = right;
    if (a->first != b->first) return ORDER(a->first, b->first);
    return a->store != b->store ? ORDER(a->store, b->store) : ORDER(a->from, b->from);
}

static void shift_index(SampleIndex *index, int64_t shift) {
    for (size_t i = 0; i < index->gaps.count; i++) {
        SampleGap *gap = &index->gaps.items[i];
        gap->start = time_add(gap->start, shift);
        gap->end = time_add(gap->end, shift);
    }
    for (size_t i = 0; i < index->chunks.count; i++) {
        SampleChunk *chunk = &index->chunks.items[i];
        chunk->first = time_add(chunk->first, shift);
        chunk->last = time_add(chunk->last, shift);
    }
    vec_sort(&index->gaps, by_start);
    vec_sort(&index->chunks, by_first_time);
}

void trace_set_shift(Trace *trace, int64_t shift) {
    if (trace->samples_indexed) shift_index(&trace->samples, time_subtract(shift, trace->shift));
    trace->shift = shift;
}

const SampleIndex *trace_samples(Trace *trace) {
    if (trace->samples_indexed) return &trace->samples;
    if (!trace->reader->index_samples(trace)) return NULL;
    shift_index(&trace->samples, trace->shift);
    trace->samples_indexed = true;
    return &trace->samples;
}

bool *trace_want(const Trace *trace, const KindId *kinds) {
    bool *wanted = arena_new(&trace->job->arena, bool, trace->kinds.count);
    for (; *kinds != KNOWN_KINDS; kinds++) wanted[*kinds] = true;
    return wanted;
}

/* Stands between every reader and whatever takes its events. */
typedef struct {
    EventSink sink;
    void *state;
    int64_t shift;
    Cleaner cleaner;
} Relay;

static void relay_event(void *state, Event *event) {
    Relay *relay = state;
    if (!event->is_repeat) {
        event->stack.arena = relay->cleaner.arena;
        event_clean(&relay->cleaner, event);
    }
    if (relay->shift) event_shift(event, relay->shift);
    relay->sink(relay->state, event);
}

bool trace_plan_events(Trace *trace, const bool *wanted, EventChunks *chunks) {
    if (!trace->reader->plan_events(trace, wanted, chunks)) return false;
    for (size_t i = 0; i < chunks->count; i++) {
        EventBounds *bounds = &chunks->items[i].bounds;
        if (__builtin_add_overflow(bounds->first, trace->shift, &bounds->first) ||
            __builtin_add_overflow(bounds->last, trace->shift, &bounds->last))
            bounds->known = false;
    }
    return true;
}

bool trace_read_flawed_events(const Trace *trace, const EventChunk *chunk, const bool *wanted,
                              Arena *arena, EventSink sink, void *state, Flaws *flaws) {
    Relay relay = {sink, state, trace->shift, cleaner_start(arena)};
    bool read = trace->reader->read_events(trace, chunk, wanted, arena, relay_event, &relay);
    *flaws = relay.cleaner.flaws;
    return read;
}

bool trace_read_events(const Trace *trace, const EventChunk *chunk, const bool *wanted,
                       Arena *arena, EventSink sink, void *state) {
    Flaws flaws;
    bool read = trace_read_flawed_events(trace, chunk, wanted, arena, sink, state, &flaws);
    flaws_note(&flaws, trace->job, trace->name, trace->kinds.items);
    return read;
}

bool trace_load_stacks(Trace *trace, KindId kind) {
    return !trace->reader->load_stacks || trace->reader->load_stacks(trace, kind);
}

void trace_read_stack(const Trace *trace, const Event *event, CallStack *stack) {
    stack->count = 0;
    if (!trace->reader->read_stack(trace, event, stack)) stack->count = 0;
}

typedef struct {
    const EventVisitor *visitor;
    Arena *arena;
    Buf *picked;
    Flaws flaws; /* of its latest chunk */
} ScanWorker;

typedef struct {
    const Trace *trace;
    const bool *wanted;
    EventChunks chunks;
    ScanWorker *workers;
    Flaws flaws; /* noted at the end, so that the order of notes does not depend on threads */
} Scan;

/* A worker's own copy, so that threads do not write to one cache line. */
typedef struct {
    const EventVisitor *visitor;
    Buf picked;
    void *memo;
} Picker;

static void pick_event(void *state, Event *event) {
    Picker *picker = state;
    picker->visitor->pick(picker->visitor->state, event, &picker->picked, picker->memo);
}

static bool read_chunk(void *shared, size_t worker, size_t task) {
    const Scan *scan = shared;
    ScanWorker *own = &scan->workers[worker];
    arena_reset(own->arena);
    Picker picker = {own->visitor, *own->picked,
                     arena_zeroed(own->arena, 1, own->visitor->memo_size)};
    picker.picked.length = 0;
    const Trace *trace = scan->trace;
    Relay relay = {pick_event, &picker, trace->shift, cleaner_start(own->arena)};
    bool read = trace->reader->read_events(trace, &scan->chunks.items[task], scan->wanted,
                                           own->arena, relay_event, &relay);
    own->flaws = relay.cleaner.flaws;
    *own->picked = picker.picked;
    return read;
}

static bool take_chunk(void *shared, size_t worker, size_t task) {
    (void)task;
    Scan *scan = shared;
    const ScanWorker *own = &scan->workers[worker];
    for (size_t i = 0; i < own->flaws.count; i++)
        flaws_add(&scan->flaws, &scan->trace->job->arena, own->flaws.items[i]);
    if (own->picked->length) own->visitor->take(own->visitor->state, buf_view(own->picked));
    return true;
}

bool trace_scan(Trace *trace, const bool *wanted, EventVisitor visitor) {
    Job *job = trace->job;
    Scan scan = {trace,
                 wanted,
                 {.may_merge = visitor.takes_alike},
                 .workers = arena_new(&job->arena, ScanWorker, job->threads)};
    for (size_t i = 0; i < job->threads; i++)
        scan.workers[i] = (ScanWorker){&visitor, job_scratch(job), buf_owned_by(&job->arena)};
    bool scanned = trace->reader->plan_events(trace, wanted, &scan.chunks) &&
                   parallel_run_on(scan.chunks.is_light ? 1 : job->threads, job, "reading events",
                                   scan.chunks.count, read_chunk, take_chunk, &scan);
    for (size_t i = 0; i < job->threads; i++) {
        arena_free(scan.workers[i].arena);
        buf_free(scan.workers[i].picked);
    }
    flaws_note(&scan.flaws, job, trace->name, trace->kinds.items);
    return scanned;
}
