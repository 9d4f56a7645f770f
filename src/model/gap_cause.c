#include "model/gap_cause.h"

#include "base/sort.h"

typedef struct {
    int64_t process, stream, time;
} Wait;

struct StreamWaits {
    VEC(Wait) list;
};

const char *gap_cause_name(GapCause cause) {
    static const char *const names[] = {NULL, "late_launch", "other_stream", "queued"};
    return names[cause];
}

static int by_stream(const void *left, const void *right) {
    const Wait *a = left;
    const Wait *b = right;
    if (a->process != b->process) return ORDER(a->process, b->process);
    return a->stream != b->stream ? ORDER(a->stream, b->stream) : ORDER(a->time, b->time);
}

const StreamWaits *stream_waits(const Activity *activity, Arena *arena) {
    StreamWaits *waits = arena_new(arena, StreamWaits, 1);
    for (size_t i = activity->work_count; i < activity->effect_count; i++) {
        const Work *effect = &activity->work[i];
        const Lane *lane = work_lane(activity, effect);
        if (work_operation(activity, effect)->kind == KIND_SYNC)
            vec_push(arena, &waits->list, (Wait){lane->process, lane->stream, effect->start});
    }
    vec_sort(&waits->list, by_stream);
    return waits;
}

static bool was_told_to_wait(const StreamWaits *waits, const Lane *lane, Interval time) {
    Wait key = {lane->process, lane->stream, time.start};
    size_t low = 0;
    SEARCH(low, waits->list.count, by_stream(&waits->list.items[middle], &key) < 0);
    key.time = time.end;
    return low < waits->list.count && by_stream(&waits->list.items[low], &key) <= 0;
}

GapCause gap_cause(const Activity *activity, const StreamWaits *waits, const GpuWork *gpu,
                   Interval gap, const Work *after) {
    const Call *call = after ? work_call(activity, after) : NULL;
    if (!call) return GAP_UNKNOWN;
    /* A call that outlasts the start of its work, as a blocking copy does, is waiting for it. */
    bool blocks = call->end > after->start;
    if (call->start >= gap.start ||
        (!blocks && time_between(gap.start, call->end) >= time_between(call->end, gap.end)))
        return GAP_LATE_LAUNCH;
    const Work *before = work_before(activity, gpu, gap, after);
    if (!before) return GAP_QUEUED;
    const Call *earlier = work_call(activity, before);
    return before->lane != after->lane ||
                   (earlier && was_told_to_wait(waits, work_lane(activity, after),
                                                (Interval){earlier->start, call->start}))
               ? GAP_OTHER_STREAM
               : GAP_QUEUED;
}
