/* The time that a selection looks at on each GPU, and the gaps in which that GPU ran nothing.
 *
 * Work that a filter leaves out still keeps a GPU busy, so here a filter only chooses time:
 * --from and --to their window, -k and --name from the first such work to the last, and --nvtx the
 * time of its ranges and of the work that they launched. */
#ifndef NSIFT_MODEL_GPU_TIME_H
#define NSIFT_MODEL_GPU_TIME_H

#include "model/view.h"

typedef struct {
    const GpuWork *gpu;
    /* Cut to the GPU's first and last work, unless that would leave nothing. */
    TimeSet looked_at;
    TimeSet lost; /* what would be looked at too, but has lost records; see losses.h */
} GpuTime;
typedef VEC(GpuTime) GpuTimes;

/* For each GPU that --gpu keeps. Needs the view's activity. */
GpuTimes view_gpu_times(const TraceView *view);

/* All the time in which the GPU may have run work that the trace lacks. */
TimeSet gpu_lost_time(const TraceView *view, const GpuWork *gpu, Arena *arena);

TimeSet gpu_gaps(const TraceView *view, const GpuTime *time, Arena *arena);

/* The work that ends a gap, or NULL after the GPU's last. */
const Work *work_after(const Activity *activity, const GpuWork *gpu, Interval gap);
/* The work that finished last before a gap, or NULL before the GPU's first. `after` is what
 * work_after gives for that gap. */
const Work *work_before(const Activity *activity, const GpuWork *gpu, Interval gap,
                        const Work *after);

/* The innermost range of the place's process that was open for half of the gap, or NULL. Needs the
 * view's ranges. */
const Range *gap_range(const TraceView *view, const Place *place, Interval gap);

#endif
