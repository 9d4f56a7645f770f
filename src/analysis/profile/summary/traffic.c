/* Causes that move more data than the work needs, or move it at the wrong time. */
#include "analysis/profile/source/hot_lines.h"
#include "analysis/profile/source/machine_code.h"
#include "analysis/profile/summary/causes.h"
#include "base/human.h"

/* From where each cause is suspected, in percent unless the name says otherwise. */
enum {
    EXCESS_PCT = 10,  /* of all sectors, or of wavefronts */
    LOCAL_PCT = 3,    /* of all sectors, or of the warps' time */
    REREAD_TIMES = 3, /* of all memory that the kernel can reach */
    DRAM_BUSY_PCT = 50,
    FULL_CACHE_PCT = 70,
    PRODUCTS_PCT = 8, /* multiply-adds among the instructions, or the math pipe's use */
};
enum { FULL_WARP = 24 /* threads */, SECTOR_BYTES = 32, AMPERE = 80, HOPPER = 90 };

/* weight_of for global and local memory, which also cost time by their latency. */
static double weight_of_memory(const Vitals *vitals) {
    double waiting = stall_named(&vitals->waits, "long_scoreboard").pct +
                     stall_named(&vitals->waits, "lg_throttle").pct +
                     stall_named(&vitals->waits, "staging").pct +
                     stall_named(&vitals->waits, "epilogue").pct +
                     stall_named(&vitals->waits, "local").pct;
    /* Well below busy SMs, its throughput holds nothing back. */
    bool hidden =
        vitals->sm >= BUSY && vitals->memory < BUSY && vitals->sm - vitals->memory > 2 * APART;
    return fmax(hidden ? 0 : weight_of(vitals, vitals->memory), fmin(1, waiting / 100));
}

/* Whether an instruction's excess comes from where its data starts, and not from a stride. */
static bool is_misaligned(const Cost *cost, Str opcode) {
    const double most_of_stride_one = 1.6; /* a stride of two doubles the sectors */
    double excess = (double)cost->of[COST_EXCESS_SECTORS];
    double ideal = (double)cost->of[COST_SECTORS] - excess;
    /* An asynchronous copy whose ends do not line up is split, which adds to both of its sides. */
    if (str_is(opcode, "LDGSTS"))
        return excess > 0 && cost->of[COST_BANK_CONFLICTS] && excess <= ideal;
    /* A run of neighbours that starts within a sector needs one more. A few threads that each go
     * their own way would look the same. */
    return excess > 0 && ideal + excess <= most_of_stride_one * ideal &&
           cost->of[COST_THREAD_INSTRUCTIONS] >= FULL_WARP * cost->of[COST_INSTRUCTIONS];
}

/* One kind of cost of either the misaligned instructions or the others. */
typedef struct {
    uint64_t *costs; /* NULL without values by instruction */
    double sum;
    Str opcode; /* of the instruction with most */
} Excess;

static Excess excess_of(const Vitals *vitals, CostKind kind, bool of_misaligned) {
    const LaunchCode *code = &vitals->code;
    Excess excess = {vitals->has_code ? costs_of_kind(code, vitals->arena, kind) : NULL};
    uint64_t most = 0;
    for (size_t i = 0; excess.costs && i < code->costs.instructions.count; i++) {
        if (!excess.costs[i]) continue;
        Str opcode = opcode_at(&code->places[i]);
        if (is_misaligned(&code->costs.instructions.items[i].cost, opcode) != of_misaligned)
            excess.costs[i] = 0;
        excess.sum += (double)excess.costs[i];
        if (excess.costs[i] <= most) continue;
        most = excess.costs[i];
        excess.opcode = opcode;
    }
    return excess;
}

/* Whether L1 has time to spare, and merges the excess so that little of it reaches L2. */
static bool l1_absorbs(const Vitals *vitals, double excess) {
    const double little = 1.15;
    return vitals->l2_sectors <= little * (vitals->all_sectors - excess) && vitals->l1 < BUSY &&
           stall_named(&vitals->waits, "lg_throttle").pct < WAITING_PCT &&
           vitals_peak(vitals) >= BUSY;
}

/* The caches may be hiding the excess, and then the traffic behind them cannot fall. */
static void weigh_sectors(const Vitals *vitals, Suspicion *suspicion, double excess) {
    double needed = vitals->all_sectors - excess;
    double dram_needed = isnan(vitals->dram_bytes) ? needed / vitals->all_sectors
                                                   : needed * SECTOR_BYTES / vitals->dram_bytes;
    suspicion->share = 100 * excess / vitals->all_sectors * weight_of_memory(vitals);
    raise_floor(suspicion, vitals->dram * fmin(1, dram_needed), unit_dram.name);
    if (!(vitals->l2_sectors <= needed)) return;
    /* If each request asks for one sector, whole lines would take a quarter as many. */
    const double few_sectors = 1.5;
    suspicion->leaves_l2 =
        vitals->busiest == &unit_l2 && vitals->l2_sectors < few_sectors * vitals->l2_requests;
    if (!suspicion->leaves_l2)
        raise_floor(suspicion, vitals->l2, unit_l2.name);
    else if (vitals->roof.estimated && vitals->roof.by_memory)
        raise_floor(suspicion, vitals->roof.pct, unit_dram.name);
}

Outcome uncoalesced(const Vitals *vitals, Suspicion *suspicion) {
    double excess = vitals->sectors - vitals->ideal_sectors;
    if (isnan(excess)) return NOT_MEASURED;
    excess -= excess_of(vitals, COST_EXCESS_SECTORS, true).sum;
    double pct = 100 * excess / vitals->all_sectors;
    if (!(pct >= EXCESS_PCT) || l1_absorbs(vitals, excess)) return CLEARED;
    weigh_sectors(vitals, suspicion, excess);
    raise_floor(suspicion, vitals->sm, "the SMs");
    Excess strided = excess_of(vitals, COST_EXCESS_SECTORS, false);
    if (vitals->tensor > 0)
        suspicion->advice =
            str_is(strided.opcode, "STG")
                ? "gather the results in shared memory, and write whole rows from there."
                : "copy tiles to shared memory so that neighbouring threads take neighbouring 16 "
                  "bytes of one row, and load the fragments from there.";
    buf_printf(&suspicion->evidence,
               "%.0f%% of the sectors that the kernel moves are excess, because a warp's threads "
               "touch scattered addresses",
               pct);
    return suspect_at(suspicion, strided.costs, "excess");
}

Outcome misaligned(const Vitals *vitals, Suspicion *suspicion) {
    if (isnan(vitals->sectors + vitals->ideal_sectors)) return NOT_MEASURED;
    Excess excess = excess_of(vitals, COST_EXCESS_SECTORS, true);
    double pct = 100 * excess.sum / vitals->all_sectors;
    if (!(pct >= EXCESS_PCT) || l1_absorbs(vitals, excess.sum)) return CLEARED;
    /* Neighbouring warps need the sectors at a run's ends, so L1 fetches them only once. */
    if ((vitals->busiest == &unit_l2 || vitals->busiest == &unit_dram) &&
        vitals_peak(vitals) >= SATURATED && vitals->l2_sectors <= vitals->all_sectors - excess.sum)
        return CLEARED;
    weigh_sectors(vitals, suspicion, excess.sum);
    raise_floor(suspicion, vitals->sm, "the SMs");
    buf_printf(&suspicion->evidence, "%.0f%% of the sectors that the kernel moves are excess, ",
               pct);
    if (str_is(excess.opcode, "LDGSTS")) {
        buf_printf(&suspicion->evidence,
                   "and %.0f%% of its passes through shared memory, because asynchronous copies "
                   "are split where their source and target do not line up",
                   100 * excess_of(vitals, COST_BANK_CONFLICTS, true).sum / vitals->wavefronts);
        suspicion->advice = "align the shared array and each of its rows to 128 bytes, as with "
                            "__align__(128), and avoid conflicts by a swizzle instead of padding.";
    } else {
        buf_text(
            &suspicion->evidence,
            "too few for a stride, as when a run of neighbouring addresses starts within a sector");
    }
    return suspect_at(suspicion, excess.costs, "excess");
}

Outcome bank_conflicts(const Vitals *vitals, Suspicion *suspicion) {
    double added = vitals->wavefronts - vitals->ideal_wavefronts;
    if (isnan(added)) return NOT_MEASURED;
    added -= excess_of(vitals, COST_BANK_CONFLICTS, true).sum;
    double excess = 100 * added / vitals->wavefronts;
    if (!(excess >= EXCESS_PCT)) return CLEARED;
    /* An SM's shared memory serves one wavefront in a cycle. */
    double load = 100 * added / (vitals->cycles * vitals->multiprocessors);
    suspicion->share = isnan(load) ? NAN : fmin(excess, 100 * weight_of(vitals, load));
    raise_floor(suspicion, vitals->dram, unit_dram.name);
    raise_floor(suspicion, vitals->l2, unit_l2.name);
    raise_floor(suspicion, vitals->issue, "instruction issue");
    if (vitals->tensor > 0 || opcodes_executed(&vitals->mix, "LDS.128 STS.128") > 0)
        suspicion->advice = "swizzle the index, or pad each row by 16 bytes, which keeps wide "
                            "accesses aligned, so that a warp's threads use different banks.";
    buf_printf(&suspicion->evidence, "Conflicts cause %.0f%% of the passes through shared memory",
               excess);
    return suspect_at(suspicion, excess_of(vitals, COST_BANK_CONFLICTS, false).costs, "conflicts");
}

Outcome local_memory(const Vitals *vitals, Suspicion *suspicion) {
    double pct = 100 * vitals->local_sectors / vitals->all_sectors;
    if (isnan(vitals->local_sectors)) return NOT_MEASURED;
    double waiting = stall_named(&vitals->waits, "local").pct;
    if (!(pct >= LOCAL_PCT) && !(waiting >= LOCAL_PCT)) return CLEARED;
    /* Local data mostly stays in L1, and costs the wait for it as well as its passage. */
    suspicion->share = fmin(100, pct * weight_of_memory(vitals) + waiting * (1 - pct / 100));
    buf_printf(&suspicion->evidence,
               "%s of the sectors that the kernel moves are local memory: spilled registers, or a "
               "thread's arrays",
               summary_percent(vitals->arena, pct));
    if (vitals->registers >= MOST_REGISTERS)
        suspicion->advice = "keep fewer values alive, as with a smaller tile for each thread, and "
                            "index a thread's arrays only by constants. It has all 255 registers.";
    return suspect_at(
        suspicion,
        vitals->has_code ? costs_of_kind(&vitals->code, vitals->arena, COST_LOCAL_SECTORS) : NULL,
        "local traffic");
}

/* How much a kernel reads is known, but not how much of that is distinct. Reading more than all the
 * memory that it can reach proves that it reads again. */
Outcome tile_order(const Vitals *vitals, Suspicion *suspicion) {
    double times = vitals->dram_read_bytes / vitals->accessible_bytes;
    if (isnan(times + vitals->dram)) return NOT_MEASURED;
    if (times < REREAD_TIMES || isinf(times) || vitals->dram < DRAM_BUSY_PCT) return CLEARED;
    suspicion->share = 100 * weight_of(vitals, vitals->dram) * (1 - 1 / times);
    raise_floor(suspicion, vitals->sm, "the SMs");
    raise_floor(suspicion, vitals->l1, unit_l1.name);
    buf_printf(&suspicion->evidence,
               "It reads %s from DRAM, though it can reach only %s of memory, so it reads that "
               "over %.0f times. DRAM is %.0f%% busy",
               human_text(vitals->arena, vitals->dram_read_bytes, "byte"),
               human_text(vitals->arena, vitals->accessible_bytes, "byte"), floor(times),
               vitals->dram);
    if (!isnan(vitals->l2_hits))
        buf_printf(&suspicion->evidence, ", and L2 hits %.0f%% of the time", vitals->l2_hits);
    double waiting = fmax(tile_wait_pct(vitals), 0);
    if (dram_is_hidden(vitals)) {
        suspicion->share = NAN;
        buf_text(&suspicion->evidence, ". Warps hardly wait for it, so for now less traffic saves "
                                       "few cycles. It saves power, which can raise the clock");
    } else if (waiting > 0 && waiting < fmin(suspicion->share, 100 - suspicion->floor.pct)) {
        suspicion->share = waiting;
        buf_printf(&suspicion->evidence, ". Warps wait for that data at most %.0f%% of their time",
                   waiting);
        if (vitals_tiled(vitals) && vitals->resident_blocks > 1 && vitals->dram < DRAM_FULL_PCT) {
            suspicion->share /= vitals->resident_blocks;
            buf_printf(&suspicion->evidence, ", and %.0f blocks on an SM fill each other's waits",
                       vitals->resident_blocks);
            suspicion->advice = "order the blocks so that those which run together share their "
                                "inputs in L2, as a grouped or swizzled order of tiles does. "
                                "Another stage in the pipeline would hide the wait too.";
        }
    }
    return suspect_at(suspicion, NULL, NULL);
}

/* Sorting and counting also fill a cache, but have nothing to gain from keeping values. */
static bool multiplies_and_adds(const Vitals *vitals) {
    if (!vitals->mix.total || vitals->tensor > 0)
        return vitals->math.pct >= PRODUCTS_PCT || vitals->tensor > 1;
    return 100 * opcodes_executed(&vitals->mix, "FFMA DFMA HFMA2") >=
           PRODUCTS_PCT * (double)vitals->mix.total;
}

Outcome low_reuse(const Vitals *vitals, Suspicion *suspicion) {
    /* Uncoalesced accesses would fill a cache too, so they must have been looked for. A Jetson
     * does not measure DRAM, so there the kernel must be proved to load values again. */
    bool rereads = vitals->accessible_bytes > 0 &&
                   vitals->l2_sectors * SECTOR_BYTES >= REREAD_TIMES * vitals->accessible_bytes;
    if (isnan(vitals->l1 + vitals->l2 + vitals->math.pct + vitals->sectors) ||
        (isnan(vitals->dram) && !rereads))
        return NOT_MEASURED;
    const Unit *cache = vitals->l1 >= vitals->l2 ? &unit_l1 : &unit_l2;
    double load = fmax(vitals->l1, vitals->l2);
    if (load < FULL_CACHE_PCT || vitals->math.pct > load / 2 || vitals->dram > load / 2 ||
        !multiplies_and_adds(vitals))
        return CLEARED;
    suspicion->share = 100;
    raise_floor(suspicion, vitals->dram, unit_dram.name);
    if (cache == &unit_l2)
        suspicion->advice = "give each block a larger tile in shared memory, so that what it "
                            "fetches serves more results.";
    else if (!(vitals->wavefronts > 0))
        suspicion->advice = "let each thread compute several results from what it loads, and "
                            "share tiles within a block through shared memory.";
    buf_printf(&suspicion->evidence, "%s runs at %.0f%% of its peak, while %s is at %.0f%%",
               cache == &unit_l1 && vitals->wavefronts > 0 ? "L1, which includes shared memory,"
                                                           : cache->name,
               load, vitals->math.name, vitals->math.pct);
    if (!isnan(vitals->dram)) buf_printf(&suspicion->evidence, " and DRAM at %.0f%%", vitals->dram);
    buf_text(&suspicion->evidence,
             ": each value is loaded many times, and feeds little arithmetic each time");
    return suspect_at(suspicion, NULL, NULL);
}

Outcome atomics(const Vitals *vitals, Suspicion *suspicion) {
    if (!vitals->has_code) return NOT_MEASURED;
    Stall waiting = stall_named(&vitals->waits, "atomics");
    /* Before Hopper, a cuda::barrier is made of atomics. */
    if (waiting.pct < WAITING_PCT || opcodes_executed(&vitals->mix, "ATOMS.ARRIVE") > 0)
        return CLEARED;
    /* Those on shared memory also fill L1, since threads that collide take turns. */
    double passes = 0;
    for (size_t i = 0; i < vitals->code.costs.instructions.count; i++)
        if (str_is(opcode_at(&vitals->code.places[i]), "ATOMS"))
            passes += (double)vitals->code.costs.instructions.items[i].cost.of[COST_WAVEFRONTS];
    suspicion->share =
        fmax(waiting.pct, 100 * passes / vitals->wavefronts * weight_of(vitals, vitals->l1));
    raise_floor(suspicion, vitals->dram, unit_dram.name);
    buf_printf(&suspicion->evidence, "Warps spend %.0f%% of their time on atomic operations",
               waiting.pct);
    if (suspicion->share > waiting.pct)
        buf_printf(&suspicion->evidence,
                   ", which also make %.0f%% of the passes through shared memory",
                   100 * passes / vitals->wavefronts);
    return suspect_at(suspicion, waiting.samples, "stalls");
}

Outcome synchronous_loads(const Vitals *vitals, Suspicion *suspicion) {
    if (!vitals->has_code) return NOT_MEASURED;
    Stall staging = stall_named(&vitals->waits, "staging");
    if (staging.pct < WAITING_PCT) return CLEARED;
    /* The block's other warps then wait at the barrier that follows the stores. */
    suspicion->share =
        fmin(100, staging.pct + fmin(staging.pct, stall_named(&vitals->waits, "barrier").pct));
    if (vitals->capability < AMPERE)
        suspicion->advice = "load the next tile into registers before computing on this one, and "
                            "store it afterwards.";
    else if (vitals->capability >= HOPPER)
        suspicion->advice = "copy with TMA or cp.async into two or more buffers, so that the next "
                            "tile loads while this one is used.";
    buf_printf(&suspicion->evidence,
               "Warps spend %.0f%% of their time waiting for a global load, only to store it in "
               "shared memory",
               staging.pct);
    return suspect_at(suspicion, staging.samples, "stalls");
}

Outcome epilogue_loads(const Vitals *vitals, Suspicion *suspicion) {
    if (!vitals->has_code) return NOT_MEASURED;
    Stall waiting = stall_named(&vitals->waits, "epilogue");
    if (waiting.pct < WAITING_PCT) return CLEARED;
    suspicion->share = waiting.pct;
    buf_printf(&suspicion->evidence,
               "Warps spend %.0f%% of their time waiting for global loads after their last matrix "
               "instruction",
               waiting.pct);
    return suspect_at(suspicion, waiting.samples, "stalls");
}
