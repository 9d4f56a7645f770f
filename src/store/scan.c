#include "store/scan.h"

#include "base/parallel.h"
#include "os/machine.h"

enum { LIGHT_EVENTS = 32 << 10 }; /* starting threads takes longer than going through these */
enum { MANY_CHUNKS = 64 };

typedef struct {
    Arena *arena;
    Buf *picked;
    size_t held; /* a chunk's number plus 1, or 0 */
} ScanWorker;

typedef struct {
    const Trace *trace;
    const bool *wanted;
    EventVisitor visitor;
    ChunkList chunks;
    ScanWorker *workers;
} Scan;

static void release(const Scan *scan, ScanWorker *worker) {
    KindSet modelled = scan->visitor.fills_model ? zone_kinds(scan->trace, scan->wanted) : 0;
    if (worker->held) store_release_modelled(scan->trace, worker->held - 1, modelled);
    worker->held = 0;
}

static bool pick_chunk(void *shared, size_t worker, size_t task) {
    const Scan *scan = shared;
    const Trace *trace = scan->trace;
    const EventVisitor visitor = scan->visitor;
    ScanWorker *own = &scan->workers[worker];
    arena_reset(own->arena);
    const EventChunk *chunk = store_hold(trace, scan->chunks.items[task], own->arena);
    if (!chunk) return false;
    own->held = scan->chunks.items[task] + 1;
    arena_reset(own->arena);
    ChunkReader reader =
        chunk_reader(chunk, trace->kinds.items, trace->shift, own->arena, visitor.set_memo_size);
    const Zone *zones = store_chunk_index(trace, own->held - 1)->zones;
    KindSet kinds = zone_kinds(trace, scan->wanted);
    void *memo = arena_zeroed(own->arena, 1, visitor.memo_size);
    Buf picked = *own->picked; /* a copy, so that threads do not write to one cache line */
    picked.length = 0;
    Event room;
    size_t rows[ZONE_EVENTS] = {0};
    for (size_t first = 0; first < chunk->count; first += ZONE_EVENTS) {
        if (!(zones[first / ZONE_EVENTS].kinds & kinds)) continue;
        /* Kinds take turns at random, so the wanted rows are listed without a branch. */
        size_t count = 0;
        for (size_t row = first; row < MIN(first + ZONE_EVENTS, chunk->count); row++) {
            rows[count] = row;
            count += scan->wanted[chunk->set_list[chunk->sets[row]].kind];
        }
        for (size_t i = 0; i < count; i++)
            visitor.pick(visitor.state, chunk_event(&reader, rows[i], &room), &picked, memo);
    }
    *own->picked = picked;
    return true;
}

static bool take_chunk(void *shared, size_t worker, size_t task) {
    (void)task;
    const Scan *scan = shared;
    ScanWorker *own = &scan->workers[worker];
    if (own->picked->length) scan->visitor.take(scan->visitor.state, buf_view(own->picked));
    release(scan, own);
    return !scan->visitor.enough || !*scan->visitor.enough;
}

static bool is_light(const Scan *scan) {
    size_t events = 0;
    for (size_t i = 0; i < scan->chunks.count && events <= LIGHT_EVENTS; i++) {
        const ChunkIndex *index = store_chunk_index(scan->trace, scan->chunks.items[i]);
        events += index ? index->count : LIGHT_EVENTS;
    }
    return events <= LIGHT_EVENTS;
}

bool trace_scan(Trace *trace, const bool *wanted, EventVisitor visitor) {
    Job *job = trace->job;
    Scan scan = {trace, wanted, visitor,
                 .workers = arena_new(&job->arena, ScanWorker, job->threads)};
    if (!store_find(trace, wanted, visitor.with_stacks, &scan.chunks)) return false;
    size_t threads = visitor.enough || is_light(&scan) ? 1 : job->threads;
    for (size_t i = 0; i < threads; i++)
        scan.workers[i] = (ScanWorker){job_scratch(job), buf_owned_by(&job->arena)};
    bool scanned = parallel_run_on(threads, job, "reading events", scan.chunks.count, pick_chunk,
                                   take_chunk, &scan);
    for (size_t i = 0; i < threads; i++) {
        release(&scan, &scan.workers[i]);
        arena_free(scan.workers[i].arena);
        buf_free(scan.workers[i].picked);
    }
    /* The model's arrays are too large for the holes that its dropped chunks leave in the heap. */
    if (visitor.fills_model && scan.chunks.count >= MANY_CHUNKS) os_return_free_memory();
    if (visitor.enough && *visitor.enough) return true;
    store_note_flaws(trace, wanted, scan.chunks.items, scan.chunks.count);
    return scanned;
}

/* It reads past the store, since chunks of one kind alone would make a later scan read each piece
 * several times. */
static bool reader_finds(Trace *trace, const bool *wanted) {
    TracePieces pieces = {0};
    Arena scratch = {0};
    bool found = false;
    bool sound = trace->reader->plan_events(trace, wanted, &pieces);
    for (size_t i = 0; sound && !found && i < pieces.count; arena_reset(&scratch), i++) {
        ChunkBuilder builder = chunk_start(&scratch, trace->kinds.items, false);
        sound = trace->reader->read_events(trace, &pieces.items[i], wanted, &builder);
        found = builder.events.count > 0;
    }
    arena_free(&scratch);
    return sound && found;
}

static void pick_any(const void *state, const Event *event, Buf *out, void *memo) {
    (void)state, (void)event, (void)memo;
    if (!out->length) buf_char(out, 1);
}

static void take_any(void *found, Str picked) { *(bool *)found |= picked.length > 0; }

static bool store_finds(Trace *trace, const bool *wanted) {
    bool found = false;
    trace_scan(trace, wanted, (EventVisitor){pick_any, take_any, &found, .enough = &found});
    return found;
}

bool trace_has(Trace *trace, const bool *wanted) {
    bool *unsure = trace_want(trace, 0);
    bool any = false;
    for (size_t kind = 0; kind < trace->kinds.count; kind++) {
        bool is_sure = false;
        if (!wanted[kind]) continue;
        if (kinds_hold(trace->surely_present, kind) || store_has_seen(trace, kind, &is_sure))
            return true;
        any |= unsure[kind] = !is_sure;
    }
    return any && (trace == trace->source ? reader_finds : store_finds)(trace, unsure);
}
