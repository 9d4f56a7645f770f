/* The problems that a launch's counters can show. causes.c lists them, the files named below look
 * for each, and findings.c chooses among them. docs/summary.md gives the thresholds and the
 * estimates, and docs/architecture.md says how to add one. */
#ifndef NSIFT_ANALYSIS_PROFILE_SUMMARY_CAUSES_H
#define NSIFT_ANALYSIS_PROFILE_SUMMARY_CAUSES_H

#include "analysis/profile/summary/parts.h"

typedef struct Cause Cause;

/* A cause as one launch shows it. Shares are in percent of the launch's time. */
typedef struct {
    const Cause *cause;
    double share;   /* what it costs if nothing else is in the way; NaN if that is not known */
    UnitLoad floor; /* the busiest of the units whose work stays, whatever is done about it */
    Buf evidence, symptoms;
    const uint64_t *costs; /* at each instruction, to name its lines; or NULL */
    const char *measured;  /* what those are: "conflicts" */
    bool of_sequences;     /* they are spread over many opcodes, so that none stands for a line */
    bool leaves_l2;        /* L2 is the limit, and a fix spares it requests but no bytes */
    const char *title, *advice; /* these start as the cause's */
    Str stall;                  /* if it is a stall: its reason */
} Suspicion;

typedef enum { NOT_MEASURED, CLEARED, SUSPECTED } Outcome;
typedef Outcome Examiner(const Vitals *vitals, Suspicion *suspicion);

/* What a fix takes away, and so which units' work bounds the stake. */
typedef enum {
    WASTES_TRAFFIC, /* all floating-point work stays */
    WASTES_MATH,    /* the tensor cores' work stays */
    WASTES_TIME,    /* it only leaves units idle, so the work of every unit stays */
} Waste;

struct Cause {
    const char *name, *title, *advice;
    const char *command, *options; /* of the nsift command that shows more */
    Examiner *examine;
    Waste waste;
    /* These three are lists with spaces between the words. */
    const char *rules;    /* the IDs of ncu's rules about it */
    const char *symptoms; /* the waits and the later causes that it explains */
    const char *rivals;   /* causes whose advice its own contradicts or makes needless */
};

/* Ended by a zeroed item. Of two with equal stakes, the earlier comes first. */
extern const Cause causes[];

/* These are examined apart: one of the launch's waits, and the busiest unit's load. */
extern const Cause stall_cause, load_cause;
Outcome examine_stall(const Vitals *vitals, const Stall *stall, Suspicion *suspicion);

/* traffic.c */
Examiner uncoalesced, misaligned, bank_conflicts, local_memory, tile_order, low_reuse, atomics,
    synchronous_loads, epilogue_loads;
/* arithmetic.c */
Examiner idle_warps, double_precision, slow_math, divergence;
/* occupancy.c */
Examiner small_grid, low_occupancy, last_wave, idle_multiprocessors, uneven_warps;

static inline void raise_floor(Suspicion *suspicion, double needed, const char *unit) {
    if (needed > suspicion->floor.pct) suspicion->floor = (UnitLoad){unit, needed};
}

/* How much of the time hangs on a unit with this throughput, from 0 to 1. */
static inline double weight_of(const Vitals *vitals, double throughput) {
    return fmin(1, throughput / fmax(vitals_peak(vitals), BUSY));
}

/* Ends the sentence of evidence, which the lines with most of the costs will follow. */
static inline Outcome suspect_at(Suspicion *suspicion, const uint64_t *costs,
                                 const char *measured) {
    buf_char(&suspicion->evidence, '.');
    suspicion->costs = costs;
    suspicion->measured = measured;
    return SUSPECTED;
}

#endif
