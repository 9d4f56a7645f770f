/* The one list of what can make a kernel slow, and the two findings that are left when nothing in
 * it applies: a wait with no known cause, and the load of the busiest unit. */
#include "analysis/profile/summary/causes.h"

enum { STALL_PCT = 25, HOPPER = 90 };

const Cause causes[] = {
    {"uncoalesced_access", "Uncoalesced global accesses",
     "let neighbouring threads touch neighbouring addresses: swap the indices, turn an array of "
     "structs into arrays, or pass the data through shared memory.",
     "source", "--sort excess_sectors:desc", uncoalesced, WASTES_TRAFFIC, "UncoalescedGlobalAccess",
     "long_scoreboard lg_throttle drain low_reuse tile_order"},
    {"misaligned_access", "Misaligned accesses",
     "if these are a stencil's shifted loads, take the neighbours from shared memory or a shuffle. "
     "Otherwise pad each row to a multiple of 32 bytes, as cudaMallocPitch does.",
     "source", "--sort excess_sectors:desc", misaligned, WASTES_TRAFFIC, "",
     "long_scoreboard lg_throttle mio_throttle async_copy low_reuse"},
    {"atomics", "Waiting for atomics",
     "combine values within a warp or a block first, as with shuffles, and do one atomic for all "
     "of them.",
     "source", "--stalls", atomics, WASTES_TRAFFIC, "", "bank_conflicts divergence barrier"},
    {"bank_conflicts", "Shared-memory bank conflicts",
     "pad each row of the shared array by one element, or swizzle the index, so that a warp's "
     "threads use different banks.",
     "source", "--sort bank_conflicts:desc", bank_conflicts, WASTES_TRAFFIC,
     "UncoalescedSharedAccess SharedMemoryConflicts", "short_scoreboard mio_throttle low_reuse"},
    {"idle_warps", "Most warps have no work",
     "launch only as many threads as there are items, and check how the grid's size is worked out.",
     "details", "--section LaunchStats", idle_warps, WASTES_MATH, "",
     "slow_math divergence uneven_warps mio_throttle short_scoreboard wait imc_miss "
     "no_instruction"},
    {"fp64", "Double-precision (FP64) arithmetic",
     "use float where the accuracy allows. Look for literals without an f, and for sqrt or exp in "
     "place of sqrtf or expf.",
     "source", "--by opcode", double_precision, WASTES_MATH, "",
     "math_pipe_throttle tex_throttle short_scoreboard wait slow_math", "unfused_math"},
    {"slow_math", "Special functions",
     "call sin, exp, log, sqrt and their like less often: hoist them out of loops, reuse their "
     "results, or simplify the formula.",
     "source", "--by opcode", slow_math, WASTES_MATH, "",
     "math_pipe_throttle mio_throttle short_scoreboard wait", "unfused_math"},
    {"local_memory", "Local memory traffic",
     "index a thread's arrays only by constants, keep fewer values alive, or allow more registers.",
     "source", "--sort local_sectors:desc", local_memory, WASTES_TRAFFIC, "LocalMemoryUsage",
     "long_scoreboard lg_throttle low_reuse", "low_occupancy"},
    {"tile_order", "The same data comes from DRAM many times",
     "order the blocks so that those which run together share their inputs in L2, as a grouped or "
     "swizzled order of tiles does, or use larger tiles.",
     "details", "--section MemoryWorkloadAnalysis --all", tile_order, WASTES_TRAFFIC, "",
     "long_scoreboard async_copy mbarrier"},
    {"low_reuse", "Too little reuse of loaded values",
     "let each thread compute several results from what it loads, as a tile in registers, and load "
     "16 bytes at a time.",
     "source", "--by opcode", low_reuse, WASTES_TRAFFIC, "",
     "long_scoreboard short_scoreboard lg_throttle mio_throttle", "low_occupancy"},
    {"divergence", "Divergent warps",
     "group the work so that a warp's threads take the same branches and loop equally long.",
     "details", "--section WarpStateStats", divergence, WASTES_MATH, "ThreadDivergence",
     "branch_resolving"},
    {"small_grid", "Too few blocks",
     "split the work into more blocks, batch several launches into one, or run other streams "
     "beside it.",
     "details", "--section LaunchStats", small_grid, WASTES_TIME, "",
     "long_scoreboard short_scoreboard wait imc_miss no_instruction"},
    {"synchronous_loads", "Tiles load while nothing computes",
     "copy with cp.async (cuda::memcpy_async) into two or more buffers, so that the next tile "
     "loads "
     "while this one is used.",
     "source", "--stalls", synchronous_loads, WASTES_TIME, "",
     "long_scoreboard barrier low_occupancy"},
    {"epilogue_loads", "The epilogue waits for its loads",
     "issue all loads of C or the bias before the first is used, or before the last tile; skip "
     "them when beta is 0; or let another warpgroup multiply meanwhile.",
     "source", "--stalls", epilogue_loads, WASTES_TIME, "", ""},
    {"low_occupancy", "Low occupancy", "let more warps fit on an SM.", "details",
     "--section Occupancy", low_occupancy, WASTES_TIME, "TheoreticalOccupancy",
     "short_scoreboard wait", "local_memory"},
    {"tail", "A partly filled last wave",
     "size the grid to whole waves, or use more and shorter blocks.", "details",
     "--section LaunchStats", last_wave, WASTES_TIME, "", "idle_sms"},
    {"idle_sms", "Uneven work among SMs",
     "give blocks equal work, or use more and shorter blocks so that the long ones spread out.",
     "details", "--section SpeedOfLight", idle_multiprocessors, WASTES_TIME, "", ""},
    {"uneven_warps", "SMs do not stay full",
     "give a block's warps equal work, or if blocks are very short, give each thread more.",
     "details", "--section Occupancy", uneven_warps, WASTES_TIME, "AchievedOccupancy", "", "tail"},
    {"unfused_math", "Multiplies and adds that are not fused",
     "write a * b + c so that it can become one instruction, and do not compile with --fmad=false.",
     "source", "--by opcode", NULL, WASTES_MATH, "FPInstructions", ""},
    {0},
};

/* Whether the reason alone cannot say that the wait is a problem, or which. */
static bool is_ambiguous(const Vitals *vitals, const Stall *stall) {
    /* Warps that have no part in a stage park at a barrier, or sleep. */
    if (vitals->specialised && str_among(stall->reason, "barrier sleeping")) return true;
    if (stall->samples && vitals->code.decoded) return false;
    if (!vitals_tiled(vitals)) return false;
    return str_among(stall->reason, "wait math_pipe_throttle") ||
           (vitals->capability >= HOPPER &&
            str_among(stall->reason, "barrier long_scoreboard sleeping"));
}

Outcome examine_stall(const Vitals *vitals, const Stall *stall, Suspicion *suspicion) {
    const StallKind *kind = stall_kind(stall->reason);
    if (!kind || stall->pct < STALL_PCT || is_ambiguous(vitals, stall)) return CLEARED;
    /* Beside busy tensor cores, waiting for them or for a turn to feed them is the plan. */
    if (vitals->tensor >= BUSY && str_among(stall->reason, "gmma mbarrier")) return CLEARED;
    suspicion->share = stall->pct;
    suspicion->stall = str_of(kind->reason);
    suspicion->title = kind->title;
    suspicion->advice = kind->advice;
    if (str_is(stall->reason, "mio_throttle") && vitals->wavefronts == 0) {
        suspicion->title = "Too many special instructions";
        suspicion->advice = "use fewer shuffles, special functions and conversions, or give each "
                            "thread more work for them.";
    }
    buf_printf(&suspicion->evidence, "Warps spend %.0f%% of their time %s", stall->pct,
               kind->meaning);
    if (stall_named(&vitals->stalls, kind->reason).pct > 0 && !str_is(stall->reason, "gmma"))
        buf_printf(&suspicion->evidence, " (%s)", kind->reason);
    if (str_among(stall->reason, "gmma mbarrier") && !isnan(vitals->tensor))
        buf_printf(&suspicion->evidence, ", while the tensor pipe idles %.0f%% of the time",
                   100 - vitals->tensor);
    return suspect_at(suspicion, stall->samples, "stalls");
}

/* What was not looked for, as "bank conflicts and stalls"; empty if all was. */
static Str unmeasured(const Vitals *vitals) {
    const struct {
        const char *what;
        bool missing;
    } wastes[] = {
        {"uncoalesced accesses", isnan(vitals->sectors + vitals->ideal_sectors)},
        {"bank conflicts", isnan(vitals->wavefronts + vitals->ideal_wavefronts)},
        {"spills", isnan(vitals->local_sectors)},
        {"divergence", isnan(vitals->active_threads)},
    };
    StrList missing = {0};
    for (size_t i = 0; i < COUNT_OF(wastes); i++)
        if (wastes[i].missing) vec_push(vitals->arena, &missing, str_of(wastes[i].what));
    return str_of(summary_list(vitals->arena, &missing));
}

/* It has no stake: less work for the unit could save any share of the time. */
static Outcome unit_load(const Vitals *vitals, Suspicion *suspicion) {
    double peak = vitals_peak(vitals);
    if (!(peak >= BUSY) || dram_is_hidden(vitals)) return CLEARED;
    suspicion->advice = vitals->busiest->advice;
    suspicion->title =
        arena_printf(vitals->arena, "The %s is %s", peak >= SATURATED ? "limit" : "busiest unit",
                     vitals->busiest->name);
    if (vitals->busiest == &unit_tensor && peak < SATURATED)
        suspicion->advice = "keep it fed: spend fewer instructions on addresses and copies between "
                            "matrix instructions, as with a larger tile for each warp.";
    buf_printf(&suspicion->evidence,
               "With the same work there, tuning can gain %.0f%% at most. A larger gain needs less "
               "of that work.",
               fmax(0, 100 - peak));
    Str missing = unmeasured(vitals);
    if (missing.length)
        buf_printf(&suspicion->evidence,
                   " Some of it may be waste, since the report does not measure %s.", missing.data);
    return SUSPECTED;
}

const Cause stall_cause = {
    "stall",  "Stalled warps", "let more warps run, or give each more independent work.",
    "source", "--stalls",      .waste = WASTES_TIME};
const Cause load_cause = {"busiest_unit", .command = "details",
                          .options = "--section SpeedOfLight --all", .examine = unit_load};
