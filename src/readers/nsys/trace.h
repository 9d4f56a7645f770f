/* What the analyses see of an Nsight Systems trace, whichever kind of file it came from. */
#ifndef NSIFT_READERS_NSYS_TRACE_H
#define NSIFT_READERS_NSYS_TRACE_H

#include "base/buf.h"
#include "readers/nsys/clean.h"
#include "readers/nsys/details.h"
#include "readers/nsys/events.h"
#include "readers/nsys/samples.h"

typedef struct Trace Trace;

/* read_samples, read_events and read_stack may run on any thread. `wanted` has a flag for each of
 * the trace's kinds. */
typedef struct {
    /* Fills in trace->samples. */
    bool (*index_samples)(Trace *trace);
    /* Adds the chunk's samples, in any order, with trace->shift added to their times. */
    bool (*read_samples)(const Trace *trace, const SampleChunk *chunk, Samples *samples);
    /* Adds the chunks that may hold events of those kinds. */
    bool (*plan_events)(Trace *trace, const bool *wanted, EventChunks *chunks);
    bool (*read_events)(const Trace *trace, const EventChunk *chunk, const bool *wanted,
                        Arena *arena, EventSink sink, void *state);
    /* Prepares read_stack for events of that kind. NULL if there is nothing to prepare. */
    bool (*load_stacks)(Trace *trace, KindId kind);
    /* Adds the event's frames. False, with the job failed, if they are damaged. */
    bool (*read_stack)(const Trace *trace, const Event *event, CallStack *stack);
} TraceReader;

/* What a request reads of a trace. */
typedef struct {
    bool events[KNOWN_KINDS];
    bool other_kinds, payloads, gpu_samples, soc_samples;
    bool
        counter_events; /* the samples of NVTX counters as an export lists them, among the events */
    bool call_tables;   /* of the other kinds, only those of call_tables.h */
    bool derived;       /* see is_derived_table */
    /* The rest only tell what may be spent to spare decoding. They change no result of a sound
     * file. */
    bool many_scans; /* several tables will be built */
    bool will_grow;  /* later tables will need more, so all is surveyed at once */
    bool rereads;    /* scans will read every event in full */
    bool skips;      /* a scan will skip chunks by their EventBounds */
    KindSet summed;  /* the kinds that a scan with EventVisitor.takes_alike will read */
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
    TraceDetails details;
    VEC(EventKind) kinds; /* known_kinds, then the trace's own */
    SampleIndex samples;  /* see trace_samples */
    bool samples_indexed;
    int64_t shift; /* in ns, added to every time; see trace_set_shift */
    bool read_directly, damaged;
    KindSet surely_present; /* the kinds that the reader has seen an event of */
    Unread unread;          /* complete only for the needs that the trace was opened with, */
    bool surveyed_all;      /* unless this is set */
    bool unread_needed;     /* the request wants unread records, so finding no events is no error */
};

void trace_start(Trace *trace, Job *job, const char *name, const TraceReader *reader);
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

/* Flags for the given kinds, a list ended by KNOWN_KINDS. */
bool *trace_want(const Trace *trace, const KindId *kinds);
#define WANT(trace, ...) trace_want(trace, (const KindId[]){__VA_ARGS__, KNOWN_KINDS})

/* The reader's plan_events, with the bounds shifted as the events are. */
bool trace_plan_events(Trace *trace, const bool *wanted, EventChunks *chunks);

/* Gives the events of one chunk, cleaned by event_clean and shifted. May run on any thread. */
bool trace_read_events(const Trace *trace, const EventChunk *chunk, const bool *wanted,
                       Arena *arena, EventSink sink, void *state);
/* The same, but sets `flaws`, in `arena`, in place of noting them. */
bool trace_read_flawed_events(const Trace *trace, const EventChunk *chunk, const bool *wanted,
                              Arena *arena, EventSink sink, void *state, Flaws *flaws);

/* CPU samples, OS runtime calls and CUDA backtraces have call stacks, which are decoded only on
 * request. */
bool trace_load_stacks(Trace *trace, KindId kind);
/* Replaces `stack` with that of an event that a reader is giving, after trace_load_stacks for its
 * kind. It grows in the arena of the event's text. Damage fails the job and leaves it empty. May
 * run on any thread. */
void trace_read_stack(const Trace *trace, const Event *event, CallStack *stack);

/* Scans events in two steps, so that most of the work is spread over threads. */
typedef struct {
    /* On any thread. Appends whatever `take` needs of the event; `memo` is zeroed for each chunk.
     */
    void (*pick)(const void *state, const Event *event, Buf *picked, void *memo);
    /* For one chunk at a time, in order, while its events' text is valid. May use the job's arena.
     */
    void (*take)(void *state, Str picked);
    void *state;
    size_t memo_size;
    bool takes_alike; /* `pick` heeds Event.alike, and takes a chunk's events in any order */
} EventVisitor;

bool trace_scan(Trace *trace, const bool *wanted, EventVisitor visitor);

/* The records that `pick` appended with buf_bytes, for a loop in `take`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name take none */
#define EACH_PICKED(Type, item, picked)                                                            \
    for (const Type *item = (const Type *)(const void *)(picked).data,                             \
                    *end_ = item + (picked).length / sizeof(Type);                                 \
         item < end_; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
