/* What the analyses see of an Nsight Systems trace, whichever kind of file it came from. */
#ifndef NSIFT_NSYS_TRACE_H
#define NSIFT_NSYS_TRACE_H

#include "nsys/samples.h"

typedef struct Trace Trace;

typedef struct {
    /* Fills in trace->samples. */
    bool (*index_samples)(Trace *trace);
    /* On any thread. Adds the chunk's samples, in any order. */
    bool (*read_samples)(const Trace *trace, const SampleChunk *chunk, Samples *samples);
} TraceReader;

/* A reader's own struct starts with this one. */
struct Trace {
    Job *job;
    const char *name;
    const TraceReader *reader;
    SampleIndex samples; /* see trace_samples */
    bool samples_indexed;
};

/* Indexes the samples on the first call. NULL on failure. */
const SampleIndex *trace_samples(Trace *trace);

#endif
