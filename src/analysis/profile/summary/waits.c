/* What a launch's warps wait for. ncu gives each stall a reason, but one reason covers very
 * different things: "barrier" is also a wait for the tensor cores, and "long_scoreboard" one for an
 * mbarrier. The instructions at which the samples fell tell them apart. */
#include "analysis/profile/source/awaited.h"
#include "analysis/profile/source/machine_code.h"
#include "analysis/profile/summary/vitals.h"

enum { LOOP_TURNS = 4, WARP_THREADS = 32 };

#define WARPGROUP_OPCODES "WARPGROUP HGMMA IGMMA BGMMA QGMMA"
#define ATOMIC_OPCODES "ATOMS ATOMG RED"
#define MATRIX_OPCODES "HMMA IMMA BMMA DMMA QMMA OMMA"

static int largest_stall_first(const void *left, const void *right) {
    const Stall *a = left;
    const Stall *b = right;
    return a->pct != b->pct ? ORDER(b->pct, a->pct) : str_compare(a->reason, b->reason);
}

Stall stall_named(const Stalls *stalls, const char *reason) {
    for (size_t i = 0; i < stalls->count; i++)
        if (str_is(stalls->items[i].reason, reason)) return stalls->items[i];
    return (Stall){0};
}

double memory_wait_pct(const Vitals *vitals) {
    /* A warp that polls a barrier is not stalled. */
    if (!vitals->stalls.count || !vitals->mix.total || vitals->specialised ||
        opcodes_executed(&vitals->mix, "ATOMS.ARRIVE ARRIVES") > 0)
        return NAN;
    double pct = 0;
    for (const Stall *stall = vitals->stalls.items; stall != vec_end(&vitals->stalls); stall++)
        if (str_among(stall->reason, "long_scoreboard lg_throttle mio_throttle tex_throttle drain "
                                     "membar barrier sleeping"))
            pct += stall->pct;
    return pct;
}

double tile_wait_pct(const Vitals *vitals) {
    bool by_tma = vitals->sectors < vitals->all_sectors / 2 &&
                  stall_named(&vitals->waits, "mbarrier").pct > 0;
    if (!by_tma) return memory_wait_pct(vitals);
    double pct = 0;
    for (const Stall *wait = vitals->waits.items; wait != vec_end(&vitals->waits); wait++)
        if (str_among(wait->reason, "mbarrier barrier async_copy staging")) pct += wait->pct;
    return pct;
}

bool dram_is_hidden(const Vitals *vitals) {
    return vitals->busiest == &unit_dram && vitals->dram < DRAM_FULL_PCT &&
           memory_wait_pct(vitals) < WAITING_PCT;
}

/* The sampler has other names for two of the counters' reasons. */
static Str counted_reason(Str reason) {
    if (str_is(reason, "no_instructions")) return STR("no_instruction");
    return str_is(reason, "warpgroup_arrive") ? STR("gmma") : reason;
}

/* Takes every metric named PREFIX reason SUFFIX, as a share of `whole`. */
static void add_stalls(Vitals *vitals, const char *prefix, const char *suffix, double whole) {
    const StrList *names = &vitals->launch->profile->metric_names.strings;
    for (size_t i = 0; whole > 0 && i < names->count; i++) {
        Str reason = names->items[i];
        double value = cell_number(vitals->launch->metrics[i].value);
        /* A selected warp is the one that issues, and so is not stalled. */
        if (str_strip_prefix(&reason, prefix) && str_strip_suffix(&reason, suffix) && value > 0 &&
            !str_is(reason, "selected") && !str_ends(reason, "_not_issued"))
            vec_push(vitals->arena, &vitals->stalls, (Stall){reason, 100 * value / whole});
    }
}

/* A store to shared memory that each warp repeats: one step of a loop over tiles. */
static bool stages_tiles(const Vitals *vitals, size_t index) {
    const Cost *cost = &vitals->code.costs.instructions.items[index].cost;
    double warps = vitals->blocks * ceil(vitals->block_size / WARP_THREADS);
    return str_among(opcode_at(&vitals->code.places[index]), "STS ST") &&
           cost->of[COST_WAVEFRONTS] && (double)cost->of[COST_INSTRUCTIONS] >= LOOP_TURNS * warps;
}

static uint64_t times_run(const Vitals *vitals, size_t index) {
    return vitals->code.costs.instructions.items[index].cost.of[COST_INSTRUCTIONS];
}

/* An instruction after a product's loop over tiles, which leads on to a store of results. */
static bool is_in_epilogue(const Vitals *vitals, size_t index) {
    if (index < vitals->last_product ||
        LOOP_TURNS * times_run(vitals, index) > times_run(vitals, vitals->last_product))
        return false;
    while (index < vitals->code.costs.instructions.count &&
           !str_among(opcode_at(&vitals->code.places[index]), "STG ST"))
        index++;
    return index < vitals->code.costs.instructions.count;
}

static Str opcode_awaited(const Vitals *vitals, size_t index, Str reason) {
    size_t awaited = awaited_for(&vitals->code, index, reason);
    return awaited == NOT_FOUND ? STR("") : opcode_at(&vitals->code.places[awaited]);
}

static const char *wait_for_memory(const Vitals *vitals, size_t index) {
    const CodePlace *place = &vitals->code.places[index];
    Str awaited = opcode_awaited(vitals, index, STR("long_scoreboard"));
    if (str_is(awaited, "SYNCS") || str_is(opcode_at(place), "SYNCS")) return "mbarrier";
    if (str_among(awaited, "LDL STL")) return "local";
    if (str_among(awaited, ATOMIC_OPCODES)) return "atomics";
    if (str_is(awaited, "LDTM")) return "gmma";
    if (str_among(awaited, "LDG LD"))
        return stages_tiles(vitals, index)     ? "staging"
               : is_in_epilogue(vitals, index) ? "epilogue"
                                               : NULL;
    bool copies = str_is(awaited, "LDGDEPBAR") || str_is(opcode_at(place), "DEPBAR") ||
                  str_is(opcode_before(place), "DEPBAR");
    return copies ? "async_copy" : NULL;
}

/* The name of what that instruction's stall is really for; NULL if its reason says it all. */
static const char *wait_at(const Vitals *vitals, size_t index, Str reason) {
    const CodePlace *place = &vitals->code.places[index];
    Str opcode = opcode_at(place);
    Str before = opcode_before(place);
    if (str_is(reason, "long_scoreboard")) return wait_for_memory(vitals, index);
    if (str_is(reason, "short_scoreboard")) {
        Str awaited = opcode_awaited(vitals, index, reason);
        if (str_is(awaited, "ATOMS") || str_is(opcode, "ATOMS")) return "atomics";
        return str_is(awaited, "MUFU") ? "slow_math" : NULL;
    }
    if (str_ends(reason, "_throttle") && str_among(opcode, ATOMIC_OPCODES)) return "atomics";
    if (str_is(reason, "lg_throttle") && str_among(opcode, "LDL STL")) return "local";
    if (str_is(reason, "sleeping") && vitals->specialised) return "mbarrier";
    /* A warp that waits at a barrier is sampled at the instruction after it. */
    if (str_is(reason, "barrier") && str_is(before, "BAR")) return NULL;
    if (!str_among(reason, "barrier wait math_pipe_throttle")) return NULL;
    if (str_among(opcode, WARPGROUP_OPCODES) || str_among(before, WARPGROUP_OPCODES)) return "gmma";
    bool multiplies = str_among(opcode, MATRIX_OPCODES) || str_among(before, MATRIX_OPCODES);
    return multiplies && !str_is(reason, "barrier") ? "mma" : NULL;
}

static Stall *wait_named(Vitals *vitals, Str name) {
    for (Stall *wait = vitals->waits.items; wait != vec_end(&vitals->waits); wait++)
        if (str_equal(wait->reason, name)) return wait;
    vec_push(vitals->arena, &vitals->waits, (Stall){name});
    return &vitals->waits.items[vitals->waits.count - 1];
}

/* Shares the stall's time among the waits as its samples are shared. */
static void split_stall(Vitals *vitals, const Stall *stall) {
    const LaunchCosts *costs = &vitals->code.costs;
    Str reason = counted_reason(stall->reason);
    uint64_t all = 0;
    for (size_t k = 0; k < costs->reasons.count; k++)
        if (str_equal(counted_reason(costs->reasons.items[k]), reason))
            all += vitals->code.total.stalls[k];
    if (!all) wait_named(vitals, reason)->pct += stall->pct;
    for (size_t k = 0; all && k < costs->reasons.count; k++) {
        if (!str_equal(counted_reason(costs->reasons.items[k]), reason)) continue;
        for (size_t i = 0; i < costs->instructions.count; i++) {
            uint64_t samples = costs->instructions.items[i].cost.stalls[k];
            if (!samples) continue;
            const char *name = wait_at(vitals, i, reason);
            Stall *wait = wait_named(vitals, name ? str_of(name) : reason);
            if (!wait->samples)
                wait->samples = arena_new(vitals->arena, uint64_t, costs->instructions.count);
            /* The line to name is the one that asks for the wait, not the one after it. */
            bool follows = i && str_among(opcode_before(&vitals->code.places[i]), "BAR DEPBAR") &&
                           str_among(wait->reason, "barrier async_copy");
            wait->samples[i - follows] += samples;
            wait->pct += stall->pct * (double)samples / (double)all;
        }
    }
}

static void split_stalls(Vitals *vitals) {
    vitals->waits.count = 0;
    for (size_t i = 0; i < vitals->stalls.count; i++) split_stall(vitals, &vitals->stalls.items[i]);
    vec_sort(&vitals->waits, largest_stall_first);
}

/* The counters see every cycle, so the sampler is only the second choice. */
void read_stalls(Vitals *vitals) {
    const Launch *launch = vitals->launch;
    add_stalls(vitals, "smsp__average_warps_issue_stalled_", "_per_issue_active.ratio",
               launch_number(launch, "smsp__average_warp_latency_per_inst_issued.ratio"));
    if (!vitals->stalls.count)
        add_stalls(vitals, "smsp__warp_issue_stalled_", "_per_warp_active.pct", 100);
    if (!vitals->stalls.count)
        add_stalls(vitals, "smsp__pcsamp_warps_issue_stalled_", "",
                   launch_number(launch, "smsp__pcsamp_sample_count"));
    vec_sort(&vitals->stalls, largest_stall_first);
    vitals->last_product = NOT_FOUND;
    for (size_t i = 0; vitals->tensor > 0 && i < vitals->code.costs.instructions.count; i++) {
        Str opcode = opcode_at(&vitals->code.places[i]);
        if (str_ends(opcode, "MMA") && times_run(vitals, i)) vitals->last_product = i;
    }
    split_stalls(vitals);
    /* An epilogue's wait that is too small for a finding counts with the other waits for loads. */
    double epilogue = stall_named(&vitals->waits, "epilogue").pct;
    if (epilogue > 0 && epilogue < WAITING_PCT) {
        vitals->last_product = NOT_FOUND;
        split_stalls(vitals);
    }
}
