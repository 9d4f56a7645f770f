/* The model of one trace, shared by every table that is built from it.
 *
 * Each part is read when it is first asked for: activity.h has the GPUs' work and the calls that
 * launched it, and ranges.h the NVTX ranges. Ask for parts on the thread that owns the trace's job;
 * any thread may read them afterwards. */
#ifndef NSIFT_MODEL_MODEL_H
#define NSIFT_MODEL_MODEL_H

#include "store/scan.h"

/* Whether events of that kind occupy a GPU. */
static inline bool is_gpu_work(size_t kind) { return kinds_hold(KINDS_OF_WORK, kind); }

typedef struct TraceModel {
    Trace *trace;
    Job *job;
    /* Holds whatever grows with the number of events, until model_release. The descriptions of the
     * activity, and the names of calls and of communication, are in the job's arena instead. */
    Arena *arena;
    bool passing;                    /* it serves one table alone; see model_release */
    KindSet checked, present;        /* see model_has */
    const struct TraceModel *loaded; /* optional: that of the trace's source; see model_borrow */
    struct Activity *activity;
    struct Domains *domains;
    struct Ranges *ranges;
    const struct Loops *loops; /* those that are found with no --step, whole */
    const struct HostCalls *host_calls;
    const struct Communication *communication;
    const struct CpuSamples *cpu_samples;
    const struct GraphCaptures *captures;
    const struct Losses *losses;
    struct Operators *operators;
    const struct Silence *silences[2];
    const uint8_t *categories, *text_categories; /* by operation, and by Activity.texts */
} TraceModel;

TraceModel *model_new(Trace *trace);
/* The model of a borrowed trace. It takes the activity, the host's calls, the operators, the loops
 * and the ranges from `loaded`, the model of the trace's source. That must have read them, and
 * folded the ranges' names, which adds names. */
TraceModel *model_borrow(const TraceModel *loaded, Job *job, const char *name);

/* Whether any large part has been read. */
static inline bool model_is_loaded(const TraceModel *model) {
    return model->activity || model->ranges || model->cpu_samples;
}

/* If the model is `passing`, frees its arena, so that its parts are read again when next asked for.
 * Views of it then have no events and no ranges. */
void model_release(TraceModel *model);
/* Frees the arena whether or not the model is `passing`. */
void model_free_parts(TraceModel *model);

/* For each turn of a long loop on the job's own thread. */
static inline void model_progress(const TraceModel *model, const char *step, size_t done,
                                  size_t all) {
    enum { TURNS_BETWEEN = 1 << 16 };
    if (done % TURNS_BETWEEN == TURNS_BETWEEN - 1)
        job_progress(model->job, step, (double)done / (double)all);
}

/* Whether the trace has an event of any of the kinds. False also on failure. */
bool model_has(TraceModel *model, KindSet kinds);

/* NULL if the trace has an event of any wanted kind. Otherwise a sentence that says so, with advice
 * on recording them that fits what the trace does have. */
const char *model_lacks(TraceModel *model, KindSet kinds);
const char *model_lacks_wanted(TraceModel *model, const bool *wanted);

/* The `nsys profile` options that would add the kinds, or "" if the trace was recorded with them.
 */
const char *model_missing_options(TraceModel *model, KindSet kinds);

/* For a table that looks for kernels: notes that some ran in CUDA graphs that were recorded whole.
 */
void model_note_whole_graphs(TraceModel *model);

/* Counts the events of each of the kinds. NULL on failure. */
uint64_t *model_count_kinds(TraceModel *model, KindSet kinds);

#endif
