/* What a claim on GPU work would really gain: the run is replayed with that work made shorter. The
 * host, or another stream, may then set the pace. Of a long run, a stretch is replayed and stands
 * for the rest. */
#include "analysis/trace/summary/survey.h"
#include "model/category.h"
#include "model/excerpt.h"
#include "model/prediction.h"

enum {
    MOST_REPLAYED = 100000, /* pieces of work */
    SOME_IDLE_PCT = 10,
    KERNELS_PER_POLL = 20, /* allocators ask about events now and then */
};

typedef struct {
    Arena *arena;
    bool is_excerpt;
    Excerpt excerpt;
    TraceView view; /* with the activity that is replayed */
    Prediction prediction;
} Replay;

/* NOT_FOUND for work that is not replayed. */
static size_t task_of(const Replay *replay, size_t work) {
    return replay->is_excerpt ? excerpt_place(&replay->excerpt, work) : work;
}

/* Fusing kernels also spares their launches and the host's code before those. Pinning spares the
 * call's staging. */
static void shorten_work(Replay *replay, size_t work, ClaimKind kind, float factor) {
    const Dependencies *graph = replay->prediction.graph;
    float *factors = replay->prediction.factors;
    size_t task = task_of(replay, work);
    if (task == NOT_FOUND) return;
    factors[kind == CLAIM_QUEUED ? task_start(task) : task_end(task)] = factor;
    uint32_t call = replay->view.activity->work[task].call;
    if (call == NO_INDEX || (kind <= CLAIM_FP32 && kind != CLAIM_PAGEABLE)) return;
    call = outer_task(graph, graph->parts.items->first_call + call);
    factors[task_end(call)] = factor;
    if (kind != CLAIM_PAGEABLE && graph->tasks[call].before != NO_INDEX)
        factors[task_start(call)] = factor;
}

/* Returns the share of the claim's work, by time, that is replayed.
 *
 * The same work is shortened before the judged time too. Otherwise the GPU would begin that time
 * behind the host, and catching up once would count as a gain. */
static double shorten(Replay *replay, const GpuSurvey *gpu, ClaimKind kind) {
    const Claim *claim = &gpu->claims[kind];
    const Activity *activity = gpu->survey->view->activity;
    float factor =
        kind >= CLAIM_FP32 ? (float)fmax(0, 1 - (double)claim->time / (double)claim->touched) : 0;
    bool *is_fixed = arena_new(replay->arena, bool, activity->operations.count);
    double times[2] = {1, 1}; /* of all members, and of those that are replayed */
    for (const uint32_t *member = claim->members.items; member != vec_end(&claim->members);
         member++) {
        const Work *work = &activity->work[*member];
        is_fixed[work->operation] = true;
        shorten_work(replay, *member, kind, factor);
        times[0] += (double)time_between(work->start, work->end);
        times[1] += task_of(replay, *member) == NOT_FOUND
                        ? 0
                        : (double)time_between(work->start, work->end);
    }
    Intern names = {0}; /* work whose launch was not recorded may lack its grid */
    for (size_t i = 0; i < activity->operations.count; i++)
        if (is_fixed[i]) intern_add(&names, replay->arena, activity->operations.items[i].name);
    for (size_t i = 0; i < activity->operations.count; i++)
        is_fixed[i] = intern_find(&names, activity->operations.items[i].name) != NOT_FOUND;
    for (size_t i = gpu->time->gpu->first;
         i < gpu->time->gpu->end && activity->work[i].start < gpu->judged.items[0].start; i++)
        if (is_fixed[activity->work[i].operation]) shorten_work(replay, i, kind, factor);
    return times[1] / times[0];
}

static Interval predicted_interval(const Replay *replay, size_t task) {
    return (Interval){predicted_time(&replay->prediction, task_start(task)),
                      predicted_time(&replay->prediction, task_end(task))};
}

/* The hulls of some work, and of its launches. */
typedef struct {
    Interval work, launches;
} Extent;

/* In a loop, a GPU that is behind its host catches up only once, so the launches set the pace. */
static double length_of(Extent extent, bool repeats) {
    double length = (double)time_between(extent.work.start, extent.work.end);
    return repeats && interval_exists(extent.launches)
               ? fmax(length, (double)time_between(extent.launches.start, extent.launches.end))
               : length;
}

/* By how much sooner each judged stretch ends than it begins. */
static double gain_of(const Replay *replay, const GpuSurvey *gpu) {
    const Activity *activity = gpu->survey->view->activity;
    const Dependencies *graph = replay->prediction.graph;
    const GpuWork *own = gpu->time->gpu;
    double gain = 0;
    for (const Interval *time = gpu->judged.items; time != vec_end(&gpu->judged); time++) {
        size_t first = index_first_after(&activity->work_index, own->first, own->end,
                                         time_subtract(time->start, 1));
        Extent recorded = {NO_TIME, NO_TIME};
        Extent predicted = recorded;
        for (size_t i = first; i < own->end && activity->work[i].start < time->end; i++) {
            size_t task = task_of(replay, i);
            if (task == NOT_FOUND || graph->tasks[task].is_inner) continue;
            const Work *work = &replay->view.activity->work[task];
            recorded.work = interval_hull(recorded.work, (Interval){work->start, work->end});
            predicted.work = interval_hull(predicted.work, predicted_interval(replay, task));
            if (work->call == NO_INDEX) continue;
            task = outer_task(graph, graph->parts.items->first_call + work->call);
            recorded.launches = interval_hull(
                recorded.launches, (Interval){graph->tasks[task].start, graph->tasks[task].end});
            predicted.launches =
                interval_hull(predicted.launches, predicted_interval(replay, task));
        }
        if (interval_exists(recorded.work))
            gain += length_of(recorded, gpu->loop) - length_of(predicted, gpu->loop);
    }
    return gain;
}

/* The stretch lies around the work `middle`. */
static bool build_replay(Replay *replay, const GpuSurvey *gpu, size_t middle) {
    const Activity *whole = gpu->survey->view->activity;
    const GpuWork *own = gpu->time->gpu;
    arena_reset(replay->arena);
    replay->view = *gpu->survey->view;
    replay->is_excerpt = whole->work_count > MOST_REPLAYED;
    if (replay->is_excerpt) {
        size_t half = (size_t)((double)(own->end - own->first) / (double)whole->work_count *
                               MOST_REPLAYED / 2);
        Interval time = {whole->work[middle - MIN(half, middle - own->first)].start,
                         whole->work[MIN(middle + half, own->end - 1)].start};
        replay->excerpt = activity_excerpt(whole, time, replay->arena);
        replay->view.activity = &replay->excerpt.activity;
    }
    const Dependencies *graph =
        dependencies_of(replay->arena, &(TraceView *){&replay->view}, 1, NULL, NULL);
    if (graph) replay->prediction = prediction_start(graph, replay->arena);
    return graph != NULL;
}

/* Gives a replay that holds the work `middle`, with all factors 1. */
static bool start_replay(Replay *replay, const GpuSurvey *gpu, size_t middle) {
    if (!replay->prediction.graph || task_of(replay, middle) == NOT_FOUND)
        return build_replay(replay, gpu, middle);
    for (size_t i = 0; i < 2 * replay->prediction.graph->count; i++)
        replay->prediction.factors[i] = 1;
    return true;
}

/* A replay does not see that the host waits for a GPU if it polls, or waits for another rank. One
 * that is never seen to wait must do so in some other way. */
static bool may_wait_unseen(const GpuSurvey *gpu, Arena *arena) {
    const HostCalls *calls = gpu->survey->calls;
    const StrList *names = &calls->names.strings;
    uint64_t *counts = arena_new(arena, uint64_t, names->count);
    for (size_t i = 0; i < calls->count; i++) counts[host_call_at(calls, i).name]++;
    uint64_t polls = 0;
    bool waits = false;
    for (size_t i = 0; i < names->count; i++) {
        polls += str_contains(names->items[i], "Query") ? counts[i] : 0;
        waits |= calls->roles.items[i] == ROLE_WAIT;
    }
    return !waits || gpu->in_mpi || polls * KERNELS_PER_POLL > gpu->kernels;
}

static size_t middle_work(const GpuSurvey *gpu) {
    const GpuWork *own = gpu->time->gpu;
    Interval middle = gpu->judged.items[gpu->judged.count / 2];
    size_t after = index_first_after(&gpu->survey->view->activity->work_index, own->first, own->end,
                                     middle.start + time_between(middle.start, middle.end) / 2);
    return MIN(after, own->end - 1);
}

/* A GPU that is busy most of the time may still only keep up with its host. */
static bool halve_kernels(Replay *replay, GpuSurvey *gpu) {
    const TraceView *view = gpu->survey->view;
    const GpuWork *own = gpu->time->gpu;
    int64_t span = budget_span(&gpu->steady);
    gpu->gain_of_half = NAN;
    if (survey_lost_records(gpu->survey) || gpu->steady.of[PART_KERNEL] <= span / 2 ||
        gpu->steady.of[PART_IDLE] < span / 100 * SOME_IDLE_PCT ||
        may_wait_unseen(gpu, replay->arena))
        return true;
    if (!start_replay(replay, gpu, middle_work(gpu))) return false;
    double times[2] = {1, 1}; /* of the judged kernels, and of those that are replayed */
    for (size_t i = 0; i < view->activity->work_count; i++) {
        const Work *work = &view->activity->work[i];
        size_t task = task_of(replay, i);
        if (view->model->categories[work->operation] == CATEGORY_COPY) continue;
        if (task != NOT_FOUND) replay->prediction.factors[task_end(task)] = 0.5F;
        if (i < own->first || i >= own->end) continue;
        double time = (double)times_covered(&gpu->judged, (Interval){work->start, work->end});
        times[0] += time;
        times[1] += task == NOT_FOUND ? 0 : time;
    }
    predict(&replay->prediction);
    gpu->gain_of_half = fmax(gain_of(replay, gpu), 0) * times[0] / times[1];
    return true;
}

/* A host that does not wait runs its own code while the GPU works, and is no faster otherwise. */
static int64_t gain_of_not_waiting(const GpuSurvey *gpu) {
    const int64_t *by_call = gpu->claims[CLAIM_SYNC].by_call;
    int64_t gain = time_subtract(budget_span(&gpu->steady), gpu->steady.of[PART_IDLE]);
    for (size_t i = 0; by_call && i < gpu->survey->calls->names.strings.count; i++)
        gain = time_add(gain, by_call[i]);
    return gain;
}

/* Lets each call that only waits for the GPU, or for a few bytes, return at once. Returns how many
 * of them are judged, and gives one of the longest that is not the last. */
static uint64_t stop_waiting(Replay *replay, const GpuSurvey *gpu, const Call **longest) {
    const Activity *activity = replay->view.activity;
    const Dependencies *graph = replay->prediction.graph;
    const Call *latest = NULL;
    uint64_t count = 0;
    for (size_t i = 0; i < activity->call_count; i++) {
        const Call *call = &activity->calls[i];
        size_t task = graph->parts.items->first_call + i;
        if (graph->tasks[task].links == NO_INDEX || process_of(call->thread) != gpu->process)
            continue;
        CallRole role = cuda_call_role(activity->texts.strings.items[call->name]);
        const Work *copy = role == ROLE_COPY ? call_effect(activity, call) : NULL;
        if (role != ROLE_WAIT &&
            !(copy && work_operation(activity, copy)->bytes < SMALL_COPY_BYTES))
            continue;
        replay->prediction.factors[task_end(task)] = NEVER_WAITS;
        if (!times_hold(&gpu->judged, call->end)) continue;
        count++;
        if (latest && latest->start < latest->end && gpu->survey->calls->cuda_names[latest->name] &&
            (!*longest || time_between(latest->start, latest->end) >
                              time_between((*longest)->start, (*longest)->end)))
            *longest = latest;
        latest = call;
    }
    return count;
}

/* A host that waits in each step loses its lead, and its next launches come late although it is the
 * faster of the two. What a replay without the waits gains moves from the launches to the waits. */
static bool regain_lead(Replay *replay, GpuSurvey *gpu) {
    Claim *launches = &gpu->claims[CLAIM_LAUNCHES];
    Claim *sync = &gpu->claims[CLAIM_SYNC];
    const Survey *survey = gpu->survey;
    int64_t least = MAX(budget_span(&gpu->steady) / 100 * FINDING_PCT, 1);
    if (!gpu->loop || survey_lost_records(survey) || launches->late < least) return true;
    if (!start_replay(replay, gpu, middle_work(gpu))) return false;
    const Call *longest = NULL;
    uint64_t waits = stop_waiting(replay, gpu, &longest);
    const Activity *activity = replay->view.activity;
    Interval replayed = NO_TIME;
    for (size_t i = 0; i < activity->work_count; i++)
        replayed =
            interval_hull(replayed, (Interval){activity->work[i].start, activity->work[i].end});
    double share = replay->is_excerpt ? (double)times_covered(&gpu->judged, replayed) /
                                            (double)times_length(&gpu->judged)
                                      : 1;
    if (!longest || !(share > 0) || (double)waits < gpu->judged_steps * share / 2) return true;
    predict(&replay->prediction);
    double gain = gain_of(replay, gpu) / share;
    int64_t moved = llround(fmin(gain - (double)sync->time, (double)launches->late));
    if (moved < least) return true;
    launches->count -= (uint64_t)((double)launches->count * (double)moved / (double)launches->time);
    launches->time -= moved;
    launches->late -= moved;
    Arena *arena = &survey->question->job->arena;
    *sync = (Claim){time_add(sync->time, moved), (uint64_t)llround((double)waits / share),
                    .after_waits = moved,
                    .by_call = arena_new(arena, int64_t, survey->calls->names.strings.count)};
    sync->by_call[survey->calls->cuda_names[longest->name] - 1] = sync->time;
    if (survey->operators)
        sync->site = site_words(survey->operators,
                                operators_site(survey->operators, longest->thread,
                                               (Interval){longest->start, longest->end}),
                                arena);
    return true;
}

bool survey_gains(Survey *survey) {
    Replay replay = {job_scratch(survey->question->job)};
    for (GpuSurvey *gpu = survey->gpus.items; gpu != vec_end(&survey->gpus); gpu++) {
        if (!halve_kernels(&replay, gpu) || !regain_lead(&replay, gpu)) return false;
        for (ClaimKind kind = 0; kind < CLAIMS; kind++) {
            Claim *claim = &gpu->claims[kind];
            claim->gain =
                kind == CLAIM_SYNC && !claim->after_waits ? gain_of_not_waiting(gpu) : INT64_MAX;
            if (!claim->members.count || survey_lost_records(survey) ||
                claim->time < budget_span(&gpu->steady) / 100 * FINDING_PCT || !claim->time)
                continue;
            if (!start_replay(&replay, gpu, claim->members.items[claim->members.count / 2]))
                return false;
            double replayed = shorten(&replay, gpu, kind);
            predict(&replay.prediction);
            double idle =
                kind == CLAIM_COMMUNICATION ? (double)gpu->in_mpi + (double)gpu->for_peer : 0;
            claim->gain = llround(fmin(fmax(gain_of(&replay, gpu), 0) / replayed + idle, 0x1p62));
        }
    }
    arena_free(replay.arena);
    return true;
}
