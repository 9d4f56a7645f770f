#include "model/steps.h"

#include "base/sort.h"
#include "model/step_search.h"
#include "table/statistics.h"

/* A step is an outlier if it passes the median by both of these. The deviation is estimated from
 * the median distance to the median, which outliers do not move. */
enum { OUTLIER_PCT = 5, OUTLIER_DEVIATIONS = 3, MANY_SLOW = 4, MANY_SLOW_PCT = 33 };
static const double deviations_per_median_distance = 1.4826;

/* Goes through the process's work that was launched within the time, on any GPU. */
typedef struct {
    const StepSearch *search;
    Interval time;
    size_t next_gpu;
    WorkSlice rest;
} Launches;

static const Work *next_launched(Launches *launches) {
    const Activity *activity = launches->search->view->activity;
    int64_t process = launches->search->process;
    for (;;) {
        while (launches->rest.first != launches->rest.end) {
            const Work *work = launches->rest.first++;
            int64_t launched = launch_time(activity, work);
            if (launched >= launches->time.start && launched <= launches->time.end &&
                work_lane(activity, work)->process == process)
                return work;
        }
        if (launches->next_gpu == activity->gpus.count) return NULL;
        launches->rest = activity_work_near(activity, &activity->gpus.items[launches->next_gpu++],
                                            process, launches->time);
    }
}

/* Where the host is more than a step ahead of the GPU, its ranges time only the launches. Each step
 * then begins with the first work that it launched. */
static void project_steps(const StepSearch *search, Loop *loop) {
    int64_t *starts = arena_new(search->scratch, int64_t, loop->steps.count);
    LoopStep *steps = loop->steps.items;
    size_t count = loop->steps.count;
    int64_t last_done = INT64_MIN;
    for (size_t i = 0; i < count; i++) starts[i] = INT64_MAX;
    Launches launches = {search, loop_time(loop)};
    for (const Work *work; (work = next_launched(&launches));) {
        size_t step = loop_step_at(loop, launch_time(search->view->activity, work));
        if (step != NOT_FOUND && (work->call != NO_INDEX || !loop->marked_by) &&
            work_operation(search->view->activity, work)->kind != KIND_MEMCPY)
            starts[step] = MIN(starts[step], work->start);
        if (step == count - 1) last_done = MAX(last_done, work->end);
    }
    for (size_t i = count; i--;) {
        if (i + 1 < count) steps[i].end = steps[i + 1].start;
        steps[i].start = MIN(starts[i], steps[i].end);
    }
    if (last_done > steps[count - 1].start) steps[count - 1].end = last_done;
    loop->is_projected = true;
}

/* Whether the GPU begins the first step with work that was launched before the recording. For a
 * single step, also if nothing tells what it did at first. */
static bool begins_behind(const StepSearch *search, const Loop *loop) {
    const Activity *activity = search->view->activity;
    int64_t start = loop->steps.items[0].start;
    const Work *first = NULL;
    for (const GpuWork *gpu = activity->gpus.items; gpu != vec_end(&activity->gpus); gpu++) {
        if (!activity_uses_gpu(activity, search->process, gpu->id)) continue;
        const Work *work = activity->work + activity_first_ending_after(activity, gpu, start);
        const Work *end = activity->work + gpu->end;
        while (work < end &&
               (work->end <= start || work_lane(activity, work)->process != search->process))
            work++;
        if (work < end && (!first || work->start < first->start)) first = work;
    }
    return first && search->has_calls && (first->call == NO_INDEX || loop->steps.count == 1);
}

/* Each step lasts until the next. The last lasts until the work that it launched is done, or the
 * next loop begins. */
static void join_steps(const StepSearch *search, Loop *loop) {
    LoopStep *steps = loop->steps.items;
    size_t count = loop->steps.count;
    for (size_t i = 1; i < count; i++) steps[i - 1].end = steps[i].start;
    LoopStep *last = &steps[count - 1];
    int64_t range_end = last->end;
    int64_t done = range_end;
    int64_t begun = INT64_MAX;
    Launches launches = {search, {last->start, range_end}};
    for (const Work *work; loop_is_marked(loop) && (work = next_launched(&launches));) {
        if (work->end < last->start) continue;
        done = MAX(done, work->end);
        begun = MIN(begun, work->start);
    }
    int64_t period = time_between(steps[0].start, range_end) / (int64_t)count;
    bool runs_ahead = count > 1 && begun != INT64_MAX && time_between(last->start, begun) > period;
    last->end = done;
    if (runs_ahead || (loop->marked_by && begins_behind(search, loop))) project_steps(search, loop);
}

/* Of the steps from `first` on that are longer than `above`: the median of their times, or if
 * `from` is not 0, of their distances from it. */
static double median_time(const Loop *loop, size_t first, double above, double from,
                          int64_t *room) {
    size_t count = 0;
    for (size_t i = first; i < loop->steps.count; i++) {
        int64_t time = time_between(loop->steps.items[i].start, loop->steps.items[i].end);
        if ((double)time > above)
            room[count++] = from > 0 ? (int64_t)fmin(fabs((double)time - from), 0x1p62) : time;
    }
    return median_of(room, count);
}

/* The time above which a step is an outlier among those longer than `above`. */
static double outlier_limit(const Loop *loop, double above, int64_t *room) {
    double median = median_time(loop, 0, above, 0, room);
    double deviation = median_time(loop, 0, above, median, room) * deviations_per_median_distance;
    return median + fmax(median * OUTLIER_PCT / 100, OUTLIER_DEVIATIONS * deviation);
}

static void judge_steps(Loop *loop, Arena *scratch) {
    int64_t *room = arena_new(scratch, int64_t, loop->steps.count);
    double limit = outlier_limit(loop, -1, room);
    size_t slow = 0;
    for (size_t i = 0; i < loop->steps.count; i++)
        slow += (double)time_between(loop->steps.items[i].start, loop->steps.items[i].end) > limit;
    /* So many slow steps are a second kind of step. */
    if (slow >= MANY_SLOW && slow * 100 > loop->steps.count * MANY_SLOW_PCT)
        limit = outlier_limit(loop, limit, room);
    for (size_t i = 0; i < loop->steps.count; i++) {
        LoopStep *step = &loop->steps.items[i];
        step->outlier = (double)time_between(step->start, step->end) > limit;
        step->warm_up =
            step->outlier && !loop->resumes && i == loop->warm_up && i + 1 < loop->steps.count;
        loop->warm_up += step->warm_up;
    }
}

static void select_steps(const TraceView *view, Loop *loop, Arena *scratch) {
    size_t kept = 0;
    loop->warm_up = 0;
    for (size_t i = 0; i < loop->steps.count; i++) {
        LoopStep step = loop->steps.items[i];
        if (!view_overlaps(view, (Interval){step.start, step.end}) ||
            !view_covers(view, &(Place){loop->process, {step.start, step.start}}))
            continue;
        loop->steps.items[kept++] = step;
        loop->warm_up += step.warm_up;
    }
    loop->steps.count = kept;
    loop->median = median_time(loop, loop->warm_up, -1, 0, arena_new(scratch, int64_t, kept + 1));
}

static void list_places(Places *places, Arena *arena) {
    for (size_t i = places->list.count; i < places->count; i++)
        large_push(arena, &places->list, (uint32_t)(places->first + i));
}

void places_add(Places *places, Arena *arena, size_t place) {
    if (!places->count) places->first = place;
    if (places->list.count || place != places->first + places->count) {
        list_places(places, arena);
        large_push(arena, &places->list, (uint32_t)place);
    }
    places->count++;
}

static int compare_starts(const Range *a, const Range *b) {
    if (a->start != b->start) return ORDER(a->start, b->start);
    return a->end != b->end ? ORDER(b->end, a->end) : ORDER(a, b);
}

static int by_start(const void *a, const void *b, void *list) {
    return compare_starts((const Range *)list + *(const uint32_t *)a,
                          (const Range *)list + *(const uint32_t *)b);
}

static void sort_ranges(StepSearch *search) {
    Places *ranges = &search->ranges;
    if (!ranges->count) return;
    const Range *first = search_range(search, 0);
    const Range *last = search_range(search, ranges->count - 1);
    if (first->thread == last->thread && first->pushed == last->pushed) return; /* one RangeRun */
    size_t sorted = 1;
    while (sorted < ranges->count &&
           compare_starts(search_range(search, sorted - 1), search_range(search, sorted)) <= 0)
        sorted++;
    if (sorted >= ranges->count) return;
    list_places(ranges, search->scratch);
    sort_records(ranges->list.items, ranges->count, sizeof(uint32_t), by_start,
                 (void *)search->view->ranges->all.list);
}

typedef struct {
    Intern processes;
    VEC(StepSearch) each;
} Searches;

static StepSearch *search_for(Searches *searches, StepSearch blank, int64_t process) {
    size_t number = intern_add(&searches->processes, blank.scratch, KEY_OF(process));
    blank.process = process;
    if (number >= searches->each.count) vec_push(blank.scratch, &searches->each, blank);
    return &searches->each.items[number];
}

/* Divides the work and the ranges among their processes. */
static Searches searches_of(StepSearch blank) {
    Searches searches = {0};
    const Activity *activity = blank.view->activity;
    StepSearch *search = NULL;
    for (size_t i = 0; i < activity->work_count; i++) {
        const Work *work = &activity->work[i];
        if (!search || work->lane != work[-1].lane)
            search = search_for(&searches, blank, work_lane(activity, work)->process);
        places_add(&search->work, blank.scratch, i);
        search->has_calls |= work->call != NO_INDEX;
    }
    const RangeSet *ranges = &blank.view->ranges->all;
    for (size_t i = 0; i < ranges->count; i++) {
        const Range *range = &ranges->list[i];
        if (!i || range->thread != range[-1].thread)
            search = search_for(&searches, blank, process_of(range->thread));
        if (range->end != INT64_MAX) places_add(&search->ranges, blank.scratch, i);
    }
    return searches;
}

static int by_process(const void *a, const void *b) {
    return ORDER(((const Loop *)a)->process, ((const Loop *)b)->process);
}

/* Steps are found on one stream. If a few streams take turns at the same work, each step found so
 * is several of the program's, which short ranges around the launches may tell. */
static void prefer_marks(const StepSearch *search, Loops *found) {
    const Activity *activity = search->view->activity;
    double *times = arena_new(search->scratch, double, activity->lanes.count);
    double all = 0;
    for (size_t i = 0; i < search->work.count; i++) {
        const Work *work = search_work(search, i);
        times[work->lane] += (double)time_between(work->start, work->end);
        all += (double)time_between(work->start, work->end);
    }
    size_t streams = 0;
    for (size_t i = 0; i < activity->lanes.count; i++) streams += times[i] > all / 5;
    Loops marked = {0};
    if (streams > 1) steps_from_ranges(search, true, &marked);
    if (marked.count == 1 && lround((double)marked.items->steps.count /
                                    (double)found->items->steps.count) == (long)streams)
        *found = marked;
}

/* A loop of ranges resumes an earlier one of its name if another loop lay between them, and their
 * steps take about equally long. A framework's batches always do. */
static void find_series(Loops *found, Arena *scratch) {
    enum { ALIKE_PCT = 25 };
    VEC(size_t) firsts = {0};
    for (size_t i = 0; i < found->count; i++) {
        Loop *loop = &found->items[i];
        if (loop->source != STEPS_RANGES) continue;
        loop->median = median_time(loop, 0, -1, 0, arena_new(scratch, int64_t, loop->steps.count));
        bool follows_other = i && !str_equal(loop[-1].name, loop->name);
        for (size_t k = 0; follows_other && !loop->resumes && k < firsts.count; k++) {
            Loop *first = &found->items[firsts.items[k]];
            loop->resumes = str_equal(first->name, loop->name) &&
                            (loop->marked_by ||
                             fabs(first->median - loop->median) * 100 <= first->median * ALIKE_PCT);
            if (loop->resumes) loop->series = first->series = k + 1;
        }
        if (!loop->resumes) vec_push(scratch, &firsts, i);
    }
}

static void find_loops(TraceView *view, const char *name, Loops *loops) {
    Arena lists = {0};
    Arena scratch = {0};
    Arena *arena = view->model->arena;
    Searches searches = searches_of((StepSearch){view, arena, &lists});
    for (size_t i = 0; i < searches.each.count; arena_reset(&scratch), i++) {
        StepSearch *search = &searches.each.items[i];
        search->scratch = &scratch;
        job_progress(view->model->job, "finding steps", (double)i / (double)searches.each.count);
        sort_ranges(search);
        Loops found = {0};
        /* Beside processes that use a GPU, one that does not is a helper, such as a data loader. */
        if (name)
            steps_from_named_ranges(search, name, &found);
        else if (search->work.count || !view->activity->work_count)
            steps_from_frameworks(search, &found);
        if (!name && !found.count && (search->work.count || !view->activity->work_count))
            steps_from_ranges(search, !search->work.count, &found);
        if (!name && !found.count) {
            steps_from_work(search, &found);
            if (found.count == 1) prefer_marks(search, &found);
        }
        if (!name && !found.count && search->work.count) steps_from_ranges(search, true, &found);
        for (size_t k = 0; k < found.count; k++) join_steps(search, &found.items[k]);
        find_series(&found, &scratch);
        size_t number = 0;
        for (Loop *loop = found.items; loop != vec_end(&found); loop++) {
            LoopStep *last = &loop->steps.items[loop->steps.count - 1];
            if (loop + 1 != vec_end(&found))
                last->end = MAX(last->start, MIN(last->end, loop[1].steps.items[0].start));
            loop->process = search->process;
            for (size_t k = 0; k < loop->steps.count; k++) loop->steps.items[k].number = number++;
            judge_steps(loop, &scratch);
            select_steps(view, loop, &scratch);
            vec_push(arena, loops, *loop);
        }
    }
    vec_sort(loops, by_process);
    arena_free(&scratch);
    arena_free(&lists);
}

bool view_loops(TraceView *view, const char *name, Loops *loops) {
    TraceModel *model = view->model;
    if (!view_need_activity(view) || !view_need_ranges(view) || !model_categories(model))
        return false;
    if (name || selection_has_window(view->selection) || view->selection->nvtx.count) {
        find_loops(view, name, loops);
        return true;
    }
    if (!model->loops) {
        Loops *all = arena_new(model->arena, Loops, 1);
        find_loops(view, NULL, all);
        model->loops = all;
    }
    *loops = *model->loops;
    return true;
}

bool view_all_loops(TraceView *view, const char *name, Loops *loops) {
    if (!view_need_activity(view) || !view_need_ranges(view)) return false;
    TraceView whole = *view;
    whole.selection = &(Selection){.from = INT64_MIN, .to = INT64_MAX};
    return view_loops(&whole, name, loops);
}
