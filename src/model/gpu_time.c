#include "model/gpu_time.h"

#include "model/losses.h"
#include "model/projection.h"

/* The first of the GPU's work that starts at `moment` or later. */
static size_t first_from(const Activity *activity, const GpuWork *gpu, int64_t moment) {
    return moment == INT64_MIN
               ? gpu->first
               : index_first_after(&activity->work_index, gpu->first, gpu->end, moment - 1);
}

const Work *work_after(const Activity *activity, const GpuWork *gpu, Interval gap) {
    size_t at = first_from(activity, gpu, gap.end);
    return at < gpu->end ? &activity->work[at] : NULL;
}

const Work *work_before(const Activity *activity, const GpuWork *gpu, Interval gap,
                        const Work *after) {
    const IntervalIndex *index = &activity->work_index;
    size_t end = after ? (size_t)(after - activity->work) : gpu->end;
    if (end > gpu->first && activity->work[end - 1].end == gap.start)
        return &activity->work[end - 1];
    size_t last = index_last_open(index, gpu->first, end, index_hull(index, gpu->first, end).end);
    return last == NOT_FOUND ? NULL : &activity->work[last];
}

/* A host that runs ahead opens a range while the GPU still does earlier work, and closes it before
 * the GPU has done the range's own. `own` is the span of the latter. */
static Interval time_of_range(const Activity *activity, const GpuWork *gpu, const Range *range,
                              Interval own) {
    Interval time = {range->start, range->end};
    if (!interval_exists(own)) return time;
    Interval earlier =
        index_hull(&activity->work_index, gpu->first, first_from(activity, gpu, own.start));
    return interval_hull(own, (Interval){MAX(time.start, earlier.end), time.end});
}

static void look_at_ranges(const TraceView *view, GpuTimes *times) {
    Projector *projector = projector_new(view, false);
    for (size_t i = 0; i < view->chosen.count; i++) {
        const Range *range = &view->chosen.list[i];
        model_progress(view->model, "placing ranges on the GPUs", i, view->chosen.count);
        const LaneWorks *reaches = project_range(projector, range);
        for (size_t j = 0; j < times->count; j++) {
            GpuTime *time = &times->items[j];
            Interval own = NO_TIME;
            for (size_t k = 0; k < reaches->count; k++)
                if (reaches->items[k].place.gpu == time->gpu->id)
                    own = interval_hull(own, reaches->items[k].span);
            vec_push(&view->model->job->arena, &time->looked_at,
                     time_of_range(view->activity, time->gpu, range, own));
        }
    }
    projector_free(projector);
    for (size_t i = 0; i < times->count; i++) times_unite(&times->items[i].looked_at);
}

static Interval span_of_named(const TraceView *view, const GpuWork *gpu) {
    Interval span = NO_TIME;
    for (const Work *work = view->activity->work + gpu->first;
         work < view->activity->work + gpu->end; work++)
        if (view_admits_work(view, work))
            span = interval_hull(span, (Interval){work->start, work->end});
    return span;
}

static TimeSet cut_to(Arena *arena, const TimeSet *set, Interval bounds) {
    return times_intersect(arena, set, &(TimeSet){&bounds, interval_exists(bounds)});
}

static void narrow(const TraceView *view, GpuTime *time) {
    const Selection *selection = view->selection;
    Job *job = view->model->job;
    Interval bounds = {selection->from, selection->to};
    if (selection->kernels.count || selection->names.count)
        bounds = interval_overlap(bounds, span_of_named(view, time->gpu));
    TimeSet asked = cut_to(&job->arena, &time->looked_at, bounds);
    time->looked_at = cut_to(&job->arena, &asked, time->gpu->span);
    bool bounded = asked.count && asked.items[0].start != INT64_MIN &&
                   asked.items[asked.count - 1].end != INT64_MAX;
    if (bounded && !time->looked_at.count) {
        time->looked_at = asked;
        job_note(job, "%s: the selected time lies outside a GPU's first and last work",
                 view->trace->name);
    } else if (bounded && !selection->is_phase &&
               times_length(&asked) > times_length(&time->looked_at)) {
        job_note(job,
                 "%s: of the selected time, what lies before a GPU's first work or after its last "
                 "is not counted",
                 view->trace->name);
    }
}

TimeSet gpu_lost_time(const TraceView *view, const GpuWork *gpu, Arena *arena) {
    TraceModel *model = view->model;
    const Losses *losses = model_losses(model);
    TimeSet lost = losses ? losses_on_gpu(losses, view->activity, gpu->id, arena) : (TimeSet){0};
    Silence silence = model_silence(model, true);
    if (silence.thread != NO_VALUE &&
        activity_uses_gpu(view->activity, process_of(silence.thread), gpu->id))
        vec_push(arena, &lost, silence.time);
    times_unite(&lost);
    return lost;
}

GpuTimes view_gpu_times(const TraceView *view) {
    Arena *arena = &view->model->job->arena;
    GpuTimes times = {0};
    for (size_t i = 0; i < view->activity->gpus.count; i++) {
        GpuTime time = {&view->activity->gpus.items[i]};
        if (!id_ranges_admit(&view->selection->gpus, cell_of_whole(time.gpu->id))) continue;
        if (!view->selection->nvtx.count) vec_push(arena, &time.looked_at, ALL_TIME);
        vec_push(arena, &times, time);
    }
    if (view->selection->nvtx.count) look_at_ranges(view, &times);
    for (GpuTime *time = times.items; time != vec_end(&times); time++) {
        narrow(view, time);
        TimeSet lost = gpu_lost_time(view, time->gpu, arena);
        if (!lost.count) continue;
        time->lost = times_intersect(arena, &time->looked_at, &lost);
        time->looked_at = times_subtract(arena, &time->looked_at, &lost);
        const char *text = losses_text(view->model->losses, arena);
        if (time->lost.count && !view->tells_losses)
            job_note(view->model->job,
                     "%s: %s. The time in which that work may have run is left out",
                     view->trace->name,
                     *text ? text : "a thread's CUDA records stop while its ranges go on");
    }
    return times;
}

TimeSet gpu_gaps(const TraceView *view, const GpuTime *time, Arena *arena) {
    Arena scratch = {0};
    TimeSet busy = activity_busy(view->activity, time->gpu, &scratch);
    TimeSet gaps = times_subtract(arena, &time->looked_at, &busy);
    arena_free(&scratch);
    return gaps;
}

const Range *gap_range(const TraceView *view, const Place *place, Interval gap) {
    /* The first, the middle and the last half of the gap are tried, and the shortest range wins. */
    uint64_t length = (uint64_t)time_between(gap.start, gap.end);
    uint64_t spare = length / 2;
    const uint64_t offsets[] = {0, spare / 2, spare};
    const Range *best = NULL;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        uint64_t start = (uint64_t)gap.start + offsets[i];
        Interval half = {(int64_t)start, (int64_t)(start + length - spare)};
        const Range *range = ranges_innermost(view->ranges, view->scope, place->thread, half);
        if (range && (!best || (uint64_t)time_between(range->start, range->end) <
                                   (uint64_t)time_between(best->start, best->end)))
            best = range;
    }
    return best;
}
