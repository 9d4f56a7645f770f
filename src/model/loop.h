/* The turns of a process's loops, which steps.h finds. */
#ifndef NSIFT_MODEL_LOOP_H
#define NSIFT_MODEL_LOOP_H

#include "model/view.h"

typedef struct {
    int64_t start, end; /* `end` is the next step's start, within a stretch */
    Str name;
    size_t number; /* among all the steps of its process, from 0 */
    bool outlier, warm_up;
} LoopStep;

typedef enum { STEPS_NAMED, STEPS_RANGES, STEPS_GRAPHS, STEPS_KERNELS } StepSource;

/* Steps of one process that follow each other and do the same. */
typedef struct {
    int64_t process;
    StepSource source;
    Str name;                  /* what they have in common: "iteration*" */
    LARGE_VEC(LoopStep) steps; /* in order of time */
    size_t warm_up;            /* how many of the first steps are */
    double median;             /* of the other steps' times; NaN if there are none */
    bool is_projected;     /* the host ran ahead, so its ranges' steps begin when their work does */
    const char *marked_by; /* words for the ranges of a framework; else NULL */
    /* A server goes back and forth between prefill and decode, and training between its steps and
     * validation. Each stretch of either is a Loop. Those of one kind share a `series`, which is 0
     * for a loop with no other stretch, and all but the first resume that one. */
    size_t series;
    bool resumes;
    TimeSet steady; /* the time of the steps after the warm-up; only loop_joined sets it */
} Loop;

/* By process, and then in order of time. */
typedef struct Loops {
    Loop *items;
    size_t count, capacity;
} Loops;

/* "the NVTX range iteration*" */
const char *loop_source_text(const Loop *loop, Arena *arena);

static inline bool loop_is_marked(const Loop *loop) { return loop->source <= STEPS_RANGES; }

/* Whether work belongs to a step by the time of its launch, rather than by that of its start. */
static inline bool loop_is_of_host(const Loop *loop) {
    return loop_is_marked(loop) && !loop->is_projected;
}

/* The step that holds the moment, or NOT_FOUND. */
size_t loop_step_at(const Loop *loop, int64_t moment);

static inline bool loop_has_steady_steps(const Loop *loop) {
    return loop->warm_up < loop->steps.count;
}

/* Whether the two are one loop, or stretches of one. */
static inline bool loops_belong_together(const Loop *a, const Loop *b) {
    return a == b || (a->series && a->series == b->series && a->process == b->process);
}

/* A copy of one of the loops, with the steps of all that resume it. */
const Loop *loop_joined(const Loops *loops, const Loop *first, Arena *arena);

/* The process's main loop, joined: the one whose steady steps take longest. NULL if it has none. */
const Loop *loops_find(const Loops *loops, int64_t process, Arena *arena);

/* Such a step ends with its own work, and not where the next step starts. */
static inline bool step_ends_stretch(const Loop *joined, size_t step) {
    const LoopStep *steps = joined->steps.items;
    return step + 1 == joined->steps.count ||
           (joined->steady.count > 1 && steps[step].end != steps[step + 1].start);
}

/* The loop must have a step. */
static inline Interval loop_time(const Loop *loop) {
    return (Interval){loop->steps.items[0].start, loop->steps.items[loop->steps.count - 1].end};
}

#endif
