/* The few dozen numbers by which `summary` judges a launch. One that was not collected is NaN. */
#ifndef NSIFT_ANALYSIS_PROFILE_SUMMARY_VITALS_H
#define NSIFT_ANALYSIS_PROFILE_SUMMARY_VITALS_H

#include "analysis/profile/roofline/measure.h"
#include "analysis/profile/source/opcodes.h"
#include "analysis/profile/source/spots.h"
#include "analysis/profile/summary/units.h"

enum {
    DRAM_FULL_PCT = 85, /* from here, DRAM is the limit however little the warps wait for it */
    WAITING_PCT = 15,   /* of the warps' time: from here, one kind of wait matters */
};

/* A reason why warps could not issue an instruction, and its share of all warps' time. */
typedef struct {
    Str reason;
    double pct;
    uint64_t *samples; /* at each instruction of the launch's code; NULL without those */
} Stall;
typedef VEC(Stall) Stalls; /* largest first */

/* The roofline's point that is nearest to its roof. */
typedef struct {
    const char *precision; /* NULL if there is no point */
    Level level;
    bool by_memory; /* the roof above it is a bandwidth */
    bool estimated;
    double pct;
} Roof;

/* A unit, and how near its peak it runs. */
typedef struct {
    const char *name;
    double pct;
} UnitLoad;

typedef struct {
    const Launch *launch;
    Arena *arena;
    const char *path;          /* of the report, for commands */
    const char *time_note;     /* why the duration is doubtful, or NULL */
    const struct RunJoin *run; /* optional: stakes are then what that run would gain */
    double duration_ns, cycles, clock_hz, boost_hz;
    bool failed; /* ncu has the launch, but got no values */
    unsigned capability;

    /* Throughputs, in percent of each unit's peak. `memory` is that of its busiest unit, and `sm`
     * is ncu's `sm_reported` or, if that is more, `tensor`. */
    double sm, sm_reported, memory, dram, l2, l1, issue, fp64, fma, special;
    const Unit *busiest, *busiest_in_sm; /* NULL if `sm` or `memory` is missing */
    double tensor_active;                /* NaN too if no matrix instruction ran */
    double tensor;                       /* the same, of the most that the card allows */
    UnitLoad math;      /* the busiest floating-point pipe, tensor cores included */
    double flops_pct;   /* the precision that is nearest its peak rate */
    double flops_per_s; /* of the precision that does most */
    const char *flops_precision;
    double fp32_to_fp64; /* the ratio of their peak rates */

    double dram_bytes, dram_read_bytes, l1_hits, l2_hits;
    double likely_dram_bytes; /* dram_bytes, or else worked out from the load */
    double dram_bytes_per_s;
    bool dram_estimated;                 /* then only dram_bytes_per_s is known */
    double accessible_bytes;             /* all memory that the kernel could have touched */
    double sectors, ideal_sectors;       /* that global accesses asked for, and needed */
    double wavefronts, ideal_wavefronts; /* the same for passes through shared memory */
    double local_sectors;
    double l2_sectors;  /* that the SMs asked of L2, */
    double l2_requests; /* and in how many requests */
    double all_sectors; /* of global and local accesses, asynchronous copies, TMA and textures */

    double multiprocessors, blocks, block_size, registers, shared_bytes, waves;
    double occupancy, possible_occupancy;
    double resident_blocks; /* the most that fit on an SM */
    unsigned limits;        /* a bit for each of `limiters` that allows no more than that */
    double active_pct;      /* the share of the time in which the average SM had a warp */
    double active_threads;  /* of a warp's 32, in the average instruction */

    OpcodeMix mix;    /* with modifiers, if the report has them */
    bool specialised; /* some warps copy while others compute, and both wait by design */
    Stalls stalls;    /* by ncu's reasons */
    Stalls waits;     /* the same time, told apart by instruction where that says more */
    Roof roof;
    bool counts_flops, lacks_tensor_work;
    bool has_code; /* otherwise `code` is zeroed */
    LaunchCode code;
    size_t last_product; /* the matrix instruction that its epilogue follows; else NOT_FOUND */
    Findings rules;
} Vitals;

Vitals vitals_of(const Launch *launch, const Gauge *gauge, Arena *arena);

/* waits.c: sets `stalls` and `waits`, once `code` is read. */
void read_stalls(Vitals *vitals);
/* The stall of that reason; its share is 0 if there is none. */
Stall stall_named(const Stalls *stalls, const char *reason);

/* The share of the warps' time that may go on waits for global memory, directly or through other
 * warps. NaN if the stalls cannot tell. */
double memory_wait_pct(const Vitals *vitals);
/* The share of the warps' time that may go on waits for the tiles of the kernel's inputs. Where TMA
 * moves most of the data, waits for other loads are left out. NaN if the stalls cannot tell. */
double tile_wait_pct(const Vitals *vitals);
/* Whether DRAM is the busiest unit, but has time to spare and hardly a warp waits for it. */
bool dram_is_hidden(const Vitals *vitals);

/* The larger of `sm` and `memory`; NaN unless both are known. */
static inline double vitals_peak(const Vitals *vitals) {
    return isnan(vitals->sm + vitals->memory) ? NAN : fmax(vitals->sm, vitals->memory);
}

/* The share of the waves' time in which the last one leaves room for blocks unused, in percent. */
static inline double vitals_tail(const Vitals *vitals) {
    return vitals->waves > 1 ? 100 * (1 - vitals->waves / ceil(vitals->waves)) : NAN;
}

/* Whether the kernel keeps large tiles in few warps on purpose, as matrix products do. Advice to
 * have more warps does not fit it. */
static inline bool vitals_tiled(const Vitals *vitals) {
    const double busy_pct = 10;
    return vitals->specialised || vitals->tensor >= busy_pct ||
           (vitals->lacks_tensor_work && isnan(vitals->tensor));
}

/* "registers and shared memory"; NULL if the limits are not known. */
const char *vitals_limits(const Vitals *vitals);

/* "nsift COMMAND PATH --launch ID OPTIONS" */
const char *vitals_command(const Vitals *vitals, const char *command, const char *options);

#endif
