/* The dependencies that GPU work takes part in: launches, streams, events, and calls that block. */
#include "base/sort.h"
#include "model/clock.h"
#include "model/dependencies.h"
#include "model/host.h"

enum {
    SAMPLED = 1024,       /* latencies and gaps, for the usual ones */
    SOON_NS = 20000,      /* what starts this soon after another's end may have waited for it */
    LONG_CALL_NS = 50000, /* a call that does not usually block may have, if it lasts this long */
    DEEP_QUEUE_NS =
        100000, /* a launch whose work starts this much later may have found the queue full */
    MOST_STREAMS = 32, /* that one wait is tied to: those used last */
    MOST_SEARCHED = 16,
};

typedef struct {
    uint32_t launched; /* the last task so far, in the order of the calls; or NO_INDEX */
    uint32_t awaited;  /* what its next task waits for because of an event; or NO_INDEX */
} Stream;

typedef struct {
    Dependencies *graph;
    GraphPart *part;
    const Activity *activity;
    Arena *scratch;
    Keyed *ends; /* the work's tasks, by their ends */
    size_t guess;
    Stream *streams;               /* by lane */
    uint32_t recent[MOST_STREAMS]; /* the lanes of the process at hand, the last used first */
    size_t recent_count;
    Keyed *call_ends; /* the calls by their ends, once a migration needs them */
    Intern events;
    VEC(uint32_t) recorded; /* for each: the task that it was last recorded after */
    int64_t waiting_thread; /* one that told a stream to wait for an event that is not known */
} Linker;

static const Work *work_of(const Linker *linker, uint32_t task) {
    return &linker->activity->work[task - linker->part->first_work];
}

static void link_from_end(const Linker *linker, Moment to, uint32_t task, bool is_inferred) {
    if (task != NO_INDEX) task = outer_task(linker->graph, task);
    if (task == NO_INDEX || task == to / 2 ||
        linker->graph->tasks[task].end > moment_time(linker->graph, to))
        return;
    dependencies_link(
        linker->graph, to,
        (Link){linker->graph->tasks[task].end, task_end(task), .is_inferred = is_inferred});
}

/* The process's work that ended last within the time, which leaves out its start; or NO_INDEX. */
static uint32_t last_ended(Linker *linker, int64_t process, Interval time) {
    size_t at = linker->guess = keyed_find(linker->ends, linker->activity->work_count,
                                           time_add(time.end, 1), linker->guess);
    for (size_t tried = 0; at-- && linker->ends[at].key > time.start && tried < MOST_SEARCHED;
         tried++) {
        uint32_t task = (uint32_t)linker->ends[at].value;
        if (work_lane(linker->activity, work_of(linker, task))->process == process &&
            linker->graph->tasks[task].start < time.end && !linker->graph->tasks[task].is_inner)
            return task;
    }
    return NO_INDEX;
}

static uint32_t call_task(const Linker *linker, size_t call) {
    return outer_task(linker->graph, linker->part->first_call + (uint32_t)call);
}

/* Returns when the work's own launch and stream let it start. */
static int64_t link_launch(const Linker *linker, uint32_t task, bool *is_late) {
    const Task *tasks = linker->graph->tasks;
    const Work *work = work_of(linker, task);
    int64_t free_at = tasks[task].before == NO_INDEX
                          ? INT64_MIN
                          : MIN(tasks[tasks[task].before].end, work->start);
    const Call *call = work_call(linker->activity, work);
    *is_late = false;
    if (!call || call->start > work->start) return free_at;
    uint32_t from = call_task(linker, work->call);
    bool returned = tasks[from].end <= work->start;
    int64_t ready = returned ? tasks[from].end : call->start;
    /* Work that starts while its call lasts depends on that call's start. */
    dependencies_link(
        linker->graph, task_start(task),
        (Link){ready, returned ? task_end(from) : task_start(from), .is_launch = true});
    *is_late = ready > free_at;
    return MAX(ready, free_at);
}

/* Pages that move on demand have no launch. Those that a kernel faults on are a part of it. Others
 * follow the host's code, which is taken to run since the last call or work that ended before them.
 */
static void link_migration(Linker *linker, uint32_t task, uint32_t kernel) {
    Task *tasks = linker->graph->tasks;
    int64_t start = tasks[task].start;
    tasks[task].is_inner = kernel != NO_INDEX && tasks[kernel].end >= tasks[task].end;
    if (tasks[task].is_inner) {
        tasks[task].before = kernel;
        return;
    }
    size_t count = linker->activity->call_count;
    if (!linker->call_ends) {
        linker->call_ends = arena_new(linker->scratch, Keyed, count + 1);
        for (size_t i = 0; i < count; i++)
            linker->call_ends[i] = (Keyed){linker->activity->calls[i].end, i};
        sort_keyed(linker->call_ends, count, linker->scratch);
    }
    size_t after = keyed_find(linker->call_ends, count, time_add(start, 1), count / 2);
    uint32_t call = after ? call_task(linker, linker->call_ends[after - 1].value) : NO_INDEX;
    int64_t process = task_thread(linker->graph, &tasks[task]);
    if (call != NO_INDEX && process_of(task_thread(linker->graph, &tasks[call])) == process)
        link_from_end(linker, task_start(task), call, true);
    if (kernel != NO_INDEX && tasks[kernel].end > start)
        dependencies_link(linker->graph, task_start(task),
                          (Link){start, task_end(kernel), .is_inferred = true});
    else
        link_from_end(linker, task_start(task), kernel, true);
}

static void link_streams(Linker *linker) {
    GraphPart *part = linker->part;
    Task *tasks = linker->graph->tasks;
    uint32_t *lasts = arena_new(linker->scratch, uint32_t, linker->activity->lanes.count + 1);
    int64_t delays[2][SAMPLED];
    size_t counts[2] = {0};
    uint32_t kernel = NO_INDEX; /* of those that have started on this GPU, the one that ends last */
    for (uint32_t task = part->first_work; task < part->first_call; task++) {
        const Work *work = work_of(linker, task);
        const Lane *lane = work_lane(linker->activity, work);
        if (kernel != NO_INDEX &&
            work_lane(linker->activity, work_of(linker, kernel))->gpu != lane->gpu)
            kernel = NO_INDEX;
        if (work_operation(linker->activity, work)->kind == KIND_KERNEL &&
            (kernel == NO_INDEX || work->end > tasks[kernel].end))
            kernel = task;
        tasks[task].before = lasts[work->lane] - 1;
        if (task_is_migration(linker->graph, &tasks[task])) link_migration(linker, task, kernel);
        if (!tasks[task].is_inner) lasts[work->lane] = task + 1;
        if (task_is_migration(linker->graph, &tasks[task])) continue;
        bool is_late = false;
        int64_t ready = link_launch(linker, task, &is_late);
        if (ready == INT64_MIN) continue;
        int64_t delay = time_between(ready, work->start);
        if (delay > SOON_NS)
            link_from_end(
                linker, task_start(task),
                last_ended(
                    linker, lane->process,
                    (Interval){time_subtract(work->start, MAX(SOON_NS, delay / 10)), work->start}),
                true);
        else if (counts[is_late] < SAMPLED)
            delays[is_late][counts[is_late]++] = delay;
    }
    part->usual_gap = counts[0] ? clock_estimate(delays[0], counts[0]).median : 1000;
    part->usual_latency = counts[1] ? clock_estimate(delays[1], counts[1]).median : 3000;
}

static uint32_t *event_record(Linker *linker, const Work *effect) {
    int64_t key[] = {work_lane(linker->activity, effect)->process,
                     work_operation(linker->activity, effect)->id};
    size_t index = intern_add(&linker->events, linker->scratch, KEY_OF(key));
    while (index >= linker->recorded.count) vec_push(linker->scratch, &linker->recorded, NO_INDEX);
    return &linker->recorded.items[index];
}

static void link_all_streams(const Linker *linker, Moment to, uint32_t own_lane, bool is_inferred) {
    for (size_t i = 0; i < linker->recent_count; i++)
        if (linker->recent[i] != own_lane)
            link_from_end(linker, to, linker->streams[linker->recent[i]].launched, is_inferred);
}

static void use_lane(Linker *linker, uint32_t lane) {
    size_t at = 0;
    while (at < linker->recent_count && linker->recent[at] != lane) at++;
    if (at == linker->recent_count) linker->recent_count = MIN(at + 1, (size_t)MOST_STREAMS);
    memmove(linker->recent + 1, linker->recent, MIN(at, (size_t)MOST_STREAMS - 1) * sizeof lane);
    linker->recent[0] = lane;
}

static void take_effect(Linker *linker, const Call *call, size_t index) {
    const Work *effect = &linker->activity->work[index];
    Stream *stream = &linker->streams[effect->lane];
    int64_t kind = work_operation(linker->activity, effect)->kind;
    if (kind == KIND_CUDA_EVENT) *event_record(linker, effect) = stream->launched;
    uint32_t awaited = kind == KIND_SYNC ? *event_record(linker, effect) : NO_INDEX;
    if (awaited != NO_INDEX) {
        const Task *tasks = linker->graph->tasks;
        if (stream->awaited == NO_INDEX || tasks[awaited].end > tasks[stream->awaited].end)
            stream->awaited = awaited;
        linker->waiting_thread = NO_VALUE;
    }
    if (index >= linker->activity->work_count) return;
    uint32_t task = linker->part->first_work + (uint32_t)index;
    link_from_end(linker, task_start(task), stream->awaited, false);
    if (linker->waiting_thread == call->thread) {
        link_all_streams(linker, task_start(task), effect->lane, true);
        linker->waiting_thread = NO_VALUE;
    }
    *stream = (Stream){task, NO_INDEX};
    use_lane(linker, effect->lane);
}

typedef enum {
    BLOCKS_NEVER,
    BLOCKS_IF_LONG,
    BLOCKS_IF_QUEUED,
    BLOCKS_ON_ONE,
    BLOCKS_ON_ALL,
    ORDERS_STREAMS
} Blocking;

static Blocking blocking_of(Str name) {
    if (str_contains(name, "StreamWaitEvent")) return ORDERS_STREAMS;
    if (str_contains(name, "MemPrefetch")) return BLOCKS_IF_LONG;
    switch (cuda_call_role(name)) {
    case ROLE_WAIT:
        return str_contains(name, "Stream") || str_contains(name, "Event") ? BLOCKS_ON_ONE
                                                                           : BLOCKS_ON_ALL;
    case ROLE_COPY: return BLOCKS_IF_LONG;
    case ROLE_ALLOCATION: return str_contains(name, "Free") ? BLOCKS_IF_LONG : BLOCKS_NEVER;
    case ROLE_LAUNCH: return BLOCKS_IF_QUEUED;
    default: return BLOCKS_NEVER;
    }
}

static void link_blocking(Linker *linker, size_t index, Blocking blocking) {
    const Activity *activity = linker->activity;
    const Call *call = &activity->calls[index];
    const Work *effect = call_effect(activity, call);
    Moment end = task_end(call_task(linker, index));
    bool is_long = time_between(call->start, call->end) >= LONG_CALL_NS;
    if (blocking == BLOCKS_ON_ALL) link_all_streams(linker, end, NO_INDEX, false);
    /* A copy from pageable memory returns once its last piece is staged, just before the copy ends.
     */
    if (blocking == BLOCKS_IF_LONG && effect && effect < activity->work + activity->work_count &&
        time_between(call->end, effect->end) <=
            (is_long ? time_between(effect->start, call->end) / 4 : 0)) {
        dependencies_link(linker->graph, end,
                          (Link){effect->end, task_end(linker->part->first_work +
                                                       (size_t)(effect - activity->work))});
    } else if (blocking == BLOCKS_ON_ALL || blocking == BLOCKS_ON_ONE ||
               (is_long && blocking == BLOCKS_IF_LONG) ||
               (is_long && blocking == BLOCKS_IF_QUEUED && effect &&
                time_between(call->end, effect->start) >= DEEP_QUEUE_NS)) {
        uint32_t awaited =
            last_ended(linker, process_of(call->thread), (Interval){call->start, call->end});
        /* A wait that found the GPU done is taken to be for the last work that had ended. */
        for (size_t i = 0;
             awaited == NO_INDEX && blocking == BLOCKS_ON_ONE && i < linker->recent_count; i++)
            if (linker->graph->tasks[linker->streams[linker->recent[i]].launched].end <= call->end)
                awaited = linker->streams[linker->recent[i]].launched;
        link_from_end(linker, end, awaited,
                      blocking != BLOCKS_ON_ALL &&
                          (blocking != BLOCKS_ON_ONE || linker->recent_count > 1));
    }
}

static void follow_calls(Linker *linker) {
    const Activity *activity = linker->activity;
    uint32_t *firsts = arena_new(linker->scratch, uint32_t, activity->call_count + 1); /* plus 1 */
    uint32_t *nexts = arena_new(linker->scratch, uint32_t, activity->effect_count + 1);
    for (size_t i = activity->effect_count; i--;) {
        if (activity->work[i].call == NO_INDEX) continue;
        nexts[i] = firsts[activity->work[i].call];
        firsts[activity->work[i].call] = (uint32_t)i + 1;
    }
    uint8_t *blockings =
        arena_new(linker->scratch, uint8_t, activity->texts.strings.count + 1); /* plus 1 */
    for (size_t i = 0; i < activity->call_count; i++) {
        const Call *call = &activity->calls[i];
        if (i && process_of(call->thread) != process_of(call[-1].thread)) linker->recent_count = 0;
        if (!blockings[call->name])
            blockings[call->name] =
                (uint8_t)(blocking_of(activity->texts.strings.items[call->name]) + 1);
        Blocking blocking = blockings[call->name] - 1U;
        if (blocking == ORDERS_STREAMS) linker->waiting_thread = call->thread;
        for (uint32_t effect = firsts[i]; effect; effect = nexts[effect - 1])
            take_effect(linker, call, effect - 1);
        link_blocking(linker, i, blocking);
    }
}

void dependencies_link_gpus(Dependencies *graph, GraphPart *part, Arena *scratch) {
    const Activity *activity = part->view->activity;
    Linker linker = {graph,
                     part,
                     activity,
                     scratch,
                     arena_new(scratch, Keyed, activity->work_count + 1),
                     .streams = arena_new(scratch, Stream, activity->lanes.count + 1),
                     .waiting_thread = NO_VALUE};
    for (size_t i = 0; i < activity->lanes.count; i++)
        linker.streams[i] = (Stream){NO_INDEX, NO_INDEX};
    for (size_t i = 0; i < activity->work_count; i++)
        linker.ends[i] = (Keyed){activity->work[i].end, part->first_work + i};
    sort_keyed(linker.ends, activity->work_count, scratch);
    link_streams(&linker);
    follow_calls(&linker);
}
