/* A trace, whichever profiler wrote it: what it says of the run, its sampled metrics, and the
 * reader that fills its store of events (store.h). */
#ifndef NSIFT_STORE_TRACE_H
#define NSIFT_STORE_TRACE_H

#include "base/buf.h"
#include "store/chunk.h"
#include "store/details.h"
#include "store/events.h"
#include "store/samples.h"

typedef struct Trace Trace;
typedef struct Store Store;

/* A piece of the file that holds some thousands of events. Pieces are ordered by their first two
 * members, which are otherwise the reader's own, as is the third. */
typedef struct {
    size_t source;
    int64_t from, to;
    KindSet kinds; /* the zone_kind of all that it may hold */
} TracePiece;
typedef VEC(TracePiece) TracePieces;

/* read_samples, read_events and read_stack may run on any thread. The first and the last may be
 * given a borrowed trace. `wanted` has a flag for each of the trace's kinds. */
typedef struct {
    /* Fills in trace->samples. */
    bool (*index_samples)(Trace *trace);
    /* Adds the chunk's samples, in any order, with trace->shift added to their times. */
    bool (*read_samples)(const Trace *trace, const SampleChunk *chunk, Samples *samples);
    /* Adds the pieces that may hold events of those kinds. */
    bool (*plan_events)(Trace *trace, const bool *wanted, TracePieces *pieces);
    /* Appends the piece's events of those kinds, the same ones each time. */
    bool (*read_events)(const Trace *trace, const TracePiece *piece, const bool *wanted,
                        ChunkBuilder *chunk);
    /* Prepares read_stack for events of that kind. NULL if there is nothing to prepare. */
    bool (*load_stacks)(Trace *trace, KindId kind);
    /* Adds the event's frames. False, with the job failed, if they are damaged. */
    bool (*read_stack)(const Trace *trace, const Event *event, CallStack *stack);
    /* The text with that number, to which a payload may refer; empty if there is none. Optional. */
    Str (*string)(const Trace *trace, uint64_t number);
} TraceReader;

/* What a request reads of a trace. */
typedef struct {
    bool events[KNOWN_KINDS];
    bool other_kinds, payloads, gpu_samples, soc_samples;
    bool
        counter_events; /* the samples of NVTX counters as an export lists them, among the events */
    bool call_tables;   /* of the other kinds, only those of call_tables.h */
    bool derived;       /* see is_derived_table */
    bool linked; /* calls, their effects and the ranges around them, as far as they can be read */
} Needs;

/* Counts of the records that the direct reader left out, because its reading of such records was
 * never checked against an export. */
typedef struct {
    uint64_t events[KNOWN_KINDS];
    uint64_t unknown, payloads, gpu_samples, soc_samples;
    uint64_t openmp, counter_events;
    const char *unknown_names; /* what the `unknown` ones are: "896 ETW, 599 WDDM" */
} Unread;

/* A reader's own struct starts with this one. */
struct Trace {
    Job *job;
    const char *name;
    const TraceReader *reader;
    const Trace *source; /* the reader's own struct: this one, unless it came from trace_borrow */
    TraceDetails details;
    VEC(EventKind) kinds; /* known_kinds, then the trace's own */
    SampleIndex samples;  /* see trace_samples */
    bool samples_indexed;
    Store *store;
    size_t store_room; /* the bytes of chunks that may stay in memory */
    int64_t shift;     /* in ns, added to every time; see trace_set_shift */
    bool read_directly, damaged;
    KindSet surely_present; /* the kinds that the reader has seen an event of */
    Unread unread;          /* complete only for the needs that the trace was opened with */
    bool unread_needed;     /* the request wants unread records, so finding no events is no error */
};

enum { STORE_ROOM = 48 << 20 }; /* for all the traces of one request */

void trace_start(Trace *trace, Job *job, const char *name, const TraceReader *reader);
/* A trace for another job, which may use it while other threads use others. It shares the store and
 * the reader of `source`, which must have been given to store_share, and must outlive it. */
Trace *trace_borrow(const Trace *source, Job *job, const char *name);
/* For a borrowed trace whose reader has failed: fails its job for the same reason. Returns false.
 */
bool trace_failed(const Trace *trace);

Needs needs_everything(void);
void needs_kinds(Needs *needs, KindSet kinds);
/* Adds `more` to `needs`, and tells whether a trace must be opened again for them. */
bool needs_add(Needs *needs, const Needs *more);
/* "3 mpi events, 120 SoC samples": what is needed and was not read. Empty if there is nothing. */
const char *trace_unread(const Trace *trace, const Needs *needs);

/* Fails the job, because the trace has more than `limit` of `what`, a plural. Returns false. */
bool trace_past_limit(const Trace *trace, size_t limit, const char *what);

/* Makes every time that the trace gives `shift` ns later than it is stored: those of events,
 * samples, gaps and sample chunks. It replaces any earlier shift. No thread may be reading the
 * trace. */
void trace_set_shift(Trace *trace, int64_t shift);

/* Indexes the samples on the first call. NULL on failure. */
const SampleIndex *trace_samples(Trace *trace);

/* CPU samples, OS runtime calls and CUDA backtraces have call stacks, which the store keeps only on
 * request. This replaces `stack` with that of such an event. Damage fails the job and leaves it
 * empty. May run on any thread. */
void trace_read_stack(const Trace *trace, const Event *event, CallStack *stack);

Cell event_pid(const Event *event);
/* The ID of its GPU. */
Cell event_gpu(const Trace *trace, const Event *event);

#endif
