#include "nsys/trace.h"

static int by_start(const void *left, const void *right) {
    const SampleGap *a = left;
    const SampleGap *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->source_id, b->source_id);
}

static int by_first_time(const void *left, const void *right) {
    const SampleChunk *a = left;
    const SampleChunk *b = right;
    if (a->first != b->first) return ORDER(a->first, b->first);
    return a->store != b->store ? ORDER(a->store, b->store) : ORDER(a->from, b->from);
}

const SampleIndex *trace_samples(Trace *trace) {
    if (trace->samples_indexed) return &trace->samples;
    if (!trace->reader->index_samples(trace)) return NULL;
    vec_sort(&trace->samples.gaps, by_start);
    vec_sort(&trace->samples.chunks, by_first_time);
    trace->samples_indexed = true;
    return &trace->samples;
}
