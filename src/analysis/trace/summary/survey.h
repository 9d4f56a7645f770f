/* What `summary` learns of one trace before it words anything. */
#ifndef NSIFT_ANALYSIS_TRACE_SUMMARY_SURVEY_H
#define NSIFT_ANALYSIS_TRACE_SUMMARY_SURVEY_H

#include "catalog/definition.h"
#include "model/budget.h"
#include "model/host.h"
#include "model/losses.h"
#include "model/operators.h"
#include "model/paths.h"
#include "model/phases.h"
#include "model/steps.h"
#include "model/waits.h"

/* What a GPU's lost time is put down to. No moment goes to two of them. */
typedef enum {
    CLAIM_STARVED,
    CLAIM_LOADER,
    CLAIM_START_UP, /* what happens once, and is no finding */
    CLAIM_LAUNCHES,
    CLAIM_SYNC,
    CLAIM_ALLOCATION,
    CLAIM_QUEUED,
    CLAIM_PROFILER,
    CLAIM_PAGEABLE,
    CLAIM_BLOCKING,
    CLAIM_EXPOSED,
    CLAIM_SMALL,
    CLAIM_UNIFIED,
    CLAIM_COMMUNICATION,
    CLAIM_STRAGGLER,
    CLAIM_LOW_ACTIVITY,
    CLAIM_FP32,
    CLAIM_OPTIMIZER,
    CLAIM_ELEMENTWISE,
    CLAIMS
} ClaimKind;

enum {
    FINDING_PCT = 5, /* of the judged time, for a claim to be a finding */
    STALL_FACTOR = 20,
    SMALL_COPY_BYTES = 65536,
};

/* A place in a PyTorch program, in words and as a file and line. */
typedef struct {
    Str text, file;
    uint32_t line;
} SiteWords;

SiteWords site_words(const Operators *operators, Site site, Arena *arena);

typedef struct {
    int64_t time;
    uint64_t count; /* of gaps, copies or calls */
    double bytes;
    int64_t *by_call; /* the time in each of HostCalls.names; NULL if there is none */
    Str range;        /* the folded name of the ranges that hold most of it, */
    int64_t in_range; /* and how much */
    TimeSet gaps;     /* only of the first three kinds, whose gaps are long and so few */
    int64_t thread;   /* that launched the work after the longest of those */
    int64_t longest_gap;
    uint64_t
        stalled; /* copies that take STALL_FACTOR times as long as the fastest of their size, */
    int64_t stalled_time; /* and their time */
    int64_t *by_phase;    /* NULL if it is not known */
    int64_t in_graphs;    /* the time that goes with work which a graph replays */
    int64_t late;         /* the time that ends with a launch which came too late */
    int64_t to_host;      /* the time of copies from the GPU to the host */
    int64_t
        after_waits; /* the time of late launches that the host would make up without its waits */
    SiteWords site;  /* the place in a PyTorch program that has most of it, */
    int64_t at_site; /* and how much */
    /* Of a claim on GPU work: that work, until the model is released; and what a replay without it
     * gains. */
    VEC(uint32_t) members;
    int64_t gain;
    /* Of a claim on kernels: */
    int64_t touched, longest; /* all their time, and the most of one */
    Str kernel;               /* that one's name */
} Claim;

static inline int64_t claim_stake(const Claim *claim) { return MIN(claim->time, claim->gain); }

/* The time in all selected ranges of one folded name. */
typedef struct {
    Str label;
    double time;
} RangeTime;

typedef VEC(RangeTime) RangeTimes;

/* What PyTorch's operators tell of a GPU's judged time. A figure that is not known is NaN. */
typedef struct {
    double mfu, flops_per_s; /* the model's FLOP utilisation in percent, and its rate */
    double covered_pct;      /* of the products' time, that has FLOPs */
    double lowest_pct;       /* of its roof, that the product `lowest` reaches */
    double replayed_pct;     /* of the work, that graphs replay with no operator */
    SiteWords lowest;
    RangeTimes top; /* operators, in percent of the work */
} ModelFacts;

typedef struct Survey Survey;

typedef struct {
    const Survey *survey;
    const GpuTime *time;
    const char *name;               /* "gpu0" */
    int64_t process;                /* that of its longest work */
    const Loop *loop;               /* that process's main one, or NULL */
    Phases phases;                  /* that process's */
    TimeSet judged;                 /* the work itself, within the time that is looked at */
    double judged_steps;            /* a selection may cut one */
    Budget budget, steady, of_loop; /* of all that time; of `judged`; of `loop`'s steady steps */
    int64_t set_up;                 /* the time in `judged` that calls take which come only once */
    int64_t in_mpi;                 /* idle, while the host was in an MPI call */
    int64_t for_peer;   /* idle, while the host waited for communication on another of its GPUs */
    double waiting_pct; /* of its communication kernels' time, that waits for later ranks */
    /* The time of its first communication kernel, if others follow; and the same if that is most of
     * its communication and waits for the other ranks to start, else 0. */
    int64_t first_comm, late_start;
    int64_t backlog;   /* outside `judged`, of work that was launched before the recording */
    int64_t in_faults; /* running kernels, while their page faults were served */
    uint64_t kernels;
    double gain_of_half; /* in a replay with kernels twice as fast; NaN if none was needed */
    double sm_active;    /* in percent, while kernels ran; NaN without samples */
    Claim claims[CLAIMS];
    ModelFacts model;
} GpuSurvey;

/* The time of all launches of one name, on every GPU that was looked at. */
typedef struct {
    const Operation *operation;
    uint8_t category;
    uint64_t count;
    double time;
} NameTime;

/* With many traces, the model is released once the survey is made. The view then has no events and
 * no ranges. */
struct Survey {
    const Question *question; /* of this trace alone */
    TraceView *view;
    const HostCalls *calls;
    const Operators *operators; /* NULL if the trace has none; released with the model */
    Loops loops, all_loops;     /* as they are selected, and whole */
    VEC(GpuSurvey) gpus;
    VEC(NameTime) kernels;         /* and graphs */
    RangeTimes ranges, host_calls; /* only if there are no `gpus` */
    RangeTimes parts;              /* the top of the first GPU's steady step, in percent */
    StrList unknown_gpus;          /* those that lost too many records to be among `gpus` */
    Str top_kernel;                /* the one with most time that is not communication, */
    const char *ncu_command;       /* and how to profile it; NULL if there is none */
    RankTrace communication;
    TimeSet faults;   /* when a GPU was served page faults */
    TimeSet faulting; /* the same with the short pauses between them, in which the driver works */
    const Losses *losses;
    Silence silence;
    LossWarning warning;
    bool runs_pytorch, runs_openacc;
    bool has_operators, has_shapes, has_lines;
    bool traces_python;         /* every call of it, which slows the host */
    bool prefetches, uses_pool; /* the program has calls that do */
};

static inline bool survey_lost_records(const Survey *survey) {
    return losses_exist(survey->losses) || survey->silence.thread != NO_VALUE;
}

static inline bool kernels_mostly_fault(const GpuSurvey *gpu) {
    return gpu->in_faults > gpu->steady.of[PART_KERNEL] / 2;
}

/* Fills in a survey whose question is set. Returns false on failure. */
bool survey_trace(Survey *survey);

/* Divides the GPU's time among its budget and its claims. Returns false on failure. */
bool survey_claims(GpuSurvey *gpu);
/* Adds the claims on its kernels, after those. */
void survey_kernel_claims(GpuSurvey *gpu);

void survey_operators(GpuSurvey *gpu);
/* Sets the gain of every claim, once all are made. Returns false on failure. */
bool survey_gains(Survey *survey);

/* A step that is long because records were lost in it may stand for many. `gpu` may be NULL. */
static inline bool step_is_slow(const GpuSurvey *gpu, const LoopStep *step) {
    return step->outlier &&
           !(gpu && times_covered(&gpu->time->lost, (Interval){step->start, step->end}));
}

static inline void claim_add_member(Claim *claim, const TraceView *view, const Work *work) {
    vec_push(view->model->arena, &claim->members, (uint32_t)(work - view->activity->work));
}

/* Tells whether a range, or one around it, has one of the words in its name. */
typedef struct {
    RangePaths *paths;
    const char *words;
    VEC(bool) verdicts; /* by path */
} PathWords;
bool path_mentions(PathWords *search, const Range *range);

#endif
