#include "model/projection.h"

#include "base/sort.h"
#include "model/helpers.h"

/* One piece of work. The interval is its time on the GPU. */
typedef struct {
    int64_t start, end;
    uint32_t call, work;
} Launched;

/* The launches [first, end): those of one thread into one lane, in the order of their calls. */
typedef struct {
    int64_t thread;
    size_t first, end;
    Interval called; /* from the start of the first call to that of the last */
    size_t latest;   /* where the last search ended; ranges mostly come in order of time */
} LaunchRun;

struct Projector {
    const TraceView *view;
    Arena *arena; /* holds it all */
    const Launched *launches;
    IntervalIndex index;
    VEC(LaunchRun) runs; /* by thread */
    LaneWorks reaches;
    /* For each thread that others help, a Projector of what they launched for it. */
    Intern helped_threads;
    VEC(Projector) of_helpers;
};

static int compare_runs(const Activity *activity, const Launched *a, const Launched *b) {
    int order = ORDER(activity->calls[a->call].thread, activity->calls[b->call].thread);
    return order ? order : ORDER(activity->work[a->work].lane, activity->work[b->work].lane);
}

static int by_call(const void *left, const void *right, void *state) {
    const Activity *activity = state;
    const Launched *a = left;
    const Launched *b = right;
    int order = compare_runs(activity, a, b);
    if (!order) order = ORDER(activity->calls[a->call].start, activity->calls[b->call].start);
    return order ? order : ORDER(a->work, b->work);
}

static bool is_named(const TraceView *view, const Work *work, signed char *verdicts) {
    const Selection *selection = view->selection;
    const Operation *operation = work_operation(view->activity, work);
    signed char *verdict = &verdicts[work->operation];
    if (!*verdict)
        *verdict = !selection->kernels.count ||
                           (operation->kind == KIND_KERNEL &&
                            (patterns_admit(&selection->kernels, operation->name) ||
                             patterns_admit(&selection->kernels, operation->short_name)))
                       ? 1
                       : -1;
    return *verdict > 0 &&
           id_ranges_admit(&selection->gpus, cell_of_whole(work_lane(view->activity, work)->gpu));
}

static void index_launches(Projector *projector, const TraceView *view, Arena *arena,
                           Launched *list, size_t count) {
    const Activity *activity = view->activity;
    sort_records(list, count, sizeof *list, by_call, (void *)activity);
    *projector = (Projector){view, arena, list, index_build(arena, list, count, sizeof *list)};
    for (size_t i = 0; i < count; i++) {
        const Call *call = &activity->calls[list[i].call];
        if (!i || compare_runs(activity, &list[i - 1], &list[i]))
            vec_push(arena, &projector->runs, (LaunchRun){call->thread, i, i, {call->start}});
        LaunchRun *run = &projector->runs.items[projector->runs.count - 1];
        run->end++;
        run->called.end = call->start;
    }
}

static void index_helpers(Projector *projector, size_t count) {
    typedef LARGE_VEC(Launched) Launches;
    const TraceView *view = projector->view;
    Arena *arena = projector->arena;
    VEC(Launches) lists = {0};
    for (size_t i = 0; i < count; i++) {
        const Call *call = &view->activity->calls[projector->launches[i].call];
        for (const Range *range =
                 helped_at(view->ranges, call->thread, (Interval){call->start, call->end});
             range; range = helped_range(view->ranges, range, range->end)) {
            size_t number = intern_add(&projector->helped_threads, arena, KEY_OF(range->thread));
            while (number >= lists.count) vec_push(arena, &lists, (Launches){0});
            large_push(arena, &lists.items[number], projector->launches[i]);
        }
    }
    for (size_t i = 0; i < lists.count; i++) {
        vec_push(arena, &projector->of_helpers, (Projector){0});
        index_launches(&projector->of_helpers.items[i], view, arena, lists.items[i].items,
                       lists.items[i].count);
    }
}

static Projector *make_projector(const TraceView *view, bool only_named, bool only_selected) {
    Arena *arena = job_scratch(view->model->job);
    const Activity *activity = view->activity;
    Launched *list = arena_new(arena, Launched, activity->work_count);
    signed char *verdicts = arena_new(arena, signed char, activity->operations.count);
    size_t count = 0;
    for (size_t i = 0; i < activity->work_count; i++) {
        const Work *work = &activity->work[i];
        model_progress(view->model, "ordering launches", i, activity->work_count);
        if (work->call != NO_INDEX && (!only_named || is_named(view, work, verdicts)) &&
            (!only_selected || view_admits_work(view, work)))
            list[count++] = (Launched){work->start, work->end, work->call, (uint32_t)i};
    }
    Projector *projector = arena_new(arena, Projector, 1);
    index_launches(projector, view, arena, list, count);
    if (view->scope == SCOPE_HELPERS && view->ranges->helpers) index_helpers(projector, count);
    return projector;
}

Projector *projector_new(const TraceView *view, bool only_named) {
    return make_projector(view, only_named, false);
}

Projector *projector_of_selection(const TraceView *view) {
    return make_projector(view, false, true);
}

void projector_free(Projector *projector) { arena_free(projector->arena); }

static const Call *call_at(const Projector *projector, size_t launch) {
    return &projector->view->activity->calls[projector->launches[launch].call];
}

static inline bool may_reach(const LaunchRun *run, const Range *range) {
    return run->called.start <= range->end && run->called.end >= range->start;
}

static void add_reach(const Projector *projector, LaunchRun *run, const Range *range,
                      LaneWorks *reaches) {
    size_t first = run->first;
    SEARCH_NEAR(first, run->end, run->latest, call_at(projector, middle)->start < range->start);
    size_t end = run->latest = first;
    SEARCH_NEAR(end, run->end, first, call_at(projector, middle)->start <= range->end);
    /* A call that was still running when the range closed is not inside it. */
    while (end > first && call_at(projector, end - 1)->end > range->end) end--;
    if (first == end) return;
    const TraceView *view = projector->view;
    vec_push(projector->arena, reaches,
             (LaneWork){index_hull(&projector->index, first, end), end - first,
                        work_place(view, &view->activity->work[projector->launches[first].work])});
}

LaneWorks *project_range(Projector *projector, const Range *range) {
    bool own_thread = range->pushed && projector->view->scope != SCOPE_PROCESS;
    int64_t covered = own_thread ? range->thread : process_of(range->thread);
    LaunchRun *runs = projector->runs.items;
    size_t at = 0;
    SEARCH(at, projector->runs.count, runs[middle].thread < covered);
    projector->reaches.count = 0;
    for (; at < projector->runs.count &&
           (own_thread ? runs[at].thread : process_of(runs[at].thread)) == covered;
         at++)
        if (may_reach(&runs[at], range))
            add_reach(projector, &runs[at], range, &projector->reaches);
    size_t helped =
        own_thread ? intern_find(&projector->helped_threads, KEY_OF(range->thread)) : NOT_FOUND;
    const Projector *helpers = helped == NOT_FOUND ? NULL : &projector->of_helpers.items[helped];
    for (size_t i = 0; helpers && i < helpers->runs.count; i++)
        if (may_reach(&helpers->runs.items[i], range))
            add_reach(helpers, &helpers->runs.items[i], range, &projector->reaches);
    return &projector->reaches;
}
