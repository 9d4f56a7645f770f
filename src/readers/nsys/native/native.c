#include "readers/nsys/native/native.h"

#include "readers/nsys/native/internal.h"

/* For Needs.rereads the limit is lower, since sorting the events takes memory too. */
enum { MOST_KEPT_BYTES = 64 << 20, MOST_KEPT_FOR_REREADING = 36 << 20 };

bool native_unpack(const Native *native, size_t batch, Arena *arena, Str *message) {
    return frame_unpack(native->container.input, &native->container.batches.items[batch], arena,
                        message) ||
           job_fail(native->trace.job, "%s: the file changed while it was being read",
                    native->trace.name);
}

static bool index_samples(Trace *trace) {
    (void)trace; /* native_index filled in trace->samples when the trace was opened */
    return true;
}

Trace *native_open(Job *job, const Input *input, const Needs *needs, const char **unchecked) {
    static const TraceReader reader = {
        index_samples, native_read_samples, native_plan_events, native_read_events,
        NULL,          native_read_stack};
    Native *native = arena_new(&job->arena, Native, 1);
    trace_start(&native->trace, job, input->name, &reader);
    native->trace.read_directly = true;
    native->room_to_keep =
        needs->rereads && !needs->many_scans ? MOST_KEPT_FOR_REREADING : MOST_KEPT_BYTES;
    native->repeats = needs->rereads || needs->skips;
    native->keeps_bulk = needs->many_scans;
    native->summed = needs->summed;
    native->finds_bounds = needs->skips;
    native->kept_kinds = needs->many_scans || needs->rereads ? ALL_KINDS : needs->summed;
    /* A summary of ranges first scans for the names of their domains. */
    if (kinds_hold(needs->summed, KIND_NVTX)) native->kept_kinds |= KIND_BIT(KIND_NVTX_DOMAIN);
    native->surveys_work = native->trace.surveyed_all = needs->other_kinds || needs->will_grow;
    native->surveyed =
        native->surveys_work || needs->call_tables ? ALL_KINDS : kind_set(needs->events);
    if (!container_open(job, input, &native->container)) {
        *unchecked = native->container.unchecked;
        return NULL;
    }
    if (!native_load_details(native) || !native_load_schemas(native) ||
        !native_load_payload_types(native) || !native_load_types(native)) {
        if (!job_failed(job))
            *unchecked = "its description of the run is damaged or of an unknown layout";
        return NULL;
    }
    native_load_thread_names(native);
    native_index(native);
    if (!native_load_counters(native)) {
        *unchecked = "its description of NVTX counters is damaged or of an unknown layout";
        return NULL;
    }
    trace_samples(&native->trace); /* so that trace_set_shift moves what native_index found */
    native->trace.damaged = native->container.damage != NULL;
    if (native->container.damage)
        job_incomplete(job, "%s: %s. Only what precedes the damage is given", input->name,
                       native->container.damage);
    return &native->trace;
}
