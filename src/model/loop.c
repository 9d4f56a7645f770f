#include "model/loop.h"

#include "base/sort.h"
#include "table/statistics.h"

size_t loop_step_at(const Loop *loop, int64_t moment) {
    size_t low = 0;
    SEARCH(low, loop->steps.count, loop->steps.items[middle].start <= moment);
    return low && moment < loop->steps.items[low - 1].end ? low - 1 : NOT_FOUND;
}

/* The loop's next stretch, or NULL. */
static const Loop *next_stretch(const Loops *loops, const Loop *loop) {
    for (const Loop *later = loop + 1;
         loop->series && later != vec_end(loops) && later->process == loop->process; later++)
        if (loops_belong_together(loop, later)) return later;
    return NULL;
}

static double median_of_steady(const Loop *loop) {
    Arena scratch = {0};
    size_t count = loop->steps.count - loop->warm_up;
    int64_t *times = arena_new(&scratch, int64_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        const LoopStep *step = &loop->steps.items[loop->warm_up + i];
        times[i] = time_between(step->start, step->end);
    }
    double median = median_of(times, count);
    arena_free(&scratch);
    return median;
}

const Loop *loop_joined(const Loops *loops, const Loop *first, Arena *arena) {
    Loop *joined = arena_new(arena, Loop, 1);
    *joined = *first;
    bool has_several = next_stretch(loops, first) != NULL;
    if (has_several) memset(&joined->steps, 0, sizeof joined->steps);
    for (const Loop *own = first; own; own = next_stretch(loops, own)) {
        for (size_t i = 0; has_several && i < own->steps.count; i++)
            large_push(arena, &joined->steps, own->steps.items[i]);
        if (loop_has_steady_steps(own))
            vec_push(arena, &joined->steady,
                     (Interval){own->steps.items[own->warm_up].start, loop_time(own).end});
    }
    if (has_several) joined->median = median_of_steady(joined);
    return joined;
}

const Loop *loops_find(const Loops *loops, int64_t process, Arena *arena) {
    const Loop *longest = NULL;
    double most = -1;
    for (const Loop *loop = loops->items; loop != vec_end(loops); loop++) {
        if (loop->process != process || loop->resumes) continue;
        double time = NAN;
        for (const Loop *own = loop; own; own = next_stretch(loops, own))
            if (loop_has_steady_steps(own))
                time = fmax(time, 0) + own->median * (double)(own->steps.count - own->warm_up);
        if (!(time > most)) continue;
        most = time;
        longest = loop;
    }
    return longest ? loop_joined(loops, longest, arena) : NULL;
}

const char *loop_source_text(const Loop *loop, Arena *arena) {
    static const char *const sources[] = {
        [STEPS_NAMED] = "the NVTX range",
        [STEPS_RANGES] = "the repeating NVTX range",
        [STEPS_GRAPHS] = "the launches of",
        [STEPS_KERNELS] = "the repeating work around",
    };
    return arena_printf(arena, "%s %.*s", loop->marked_by ? loop->marked_by : sources[loop->source],
                        STR_ARG(loop->name));
}
