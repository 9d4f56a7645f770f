/* What makes a launch's numbers doubtful, and what the report lacks. */
#include "analysis/profile/source/hot_lines.h"
#include "analysis/profile/summary/parts.h"

enum {
    FEW_SAMPLES = 100,
    IMPOSSIBLE_PCT = 101, /* passes that agree may still differ by a little */
    SHORT_NS = 5000,
};

/* Whether DRAM seems to set the pace, though all that came from it would fit in L2. */
static bool hangs_on_cold_caches(const Vitals *vitals) {
    const Launch *launch = vitals->launch;
    Str command = launch->profile->session.command_line;
    Str option = str_tail(command, str_find(command, "--cache-control"));
    if (str_contains(str_head(option, strlen("--cache-control  none")), "none")) return false;
    bool by_dram = vitals->busiest ? vitals->busiest == &unit_dram && vitals->dram >= BUSY
                                   : vitals->dram >= SATURATED;
    bool by_latency =
        vitals_peak(vitals) < BUSY && vitals->waits.count &&
        str_among(vitals->waits.items[0].reason, "long_scoreboard staging epilogue") &&
        grid_filled(vitals) >= 1;
    return (by_dram || by_latency) &&
           vitals->likely_dram_bytes <= launch_number(launch, "device__attribute_l2_cache_size");
}

void add_doubts(Summary *summary, const Vitals *vitals) {
    Arena *arena = vitals->arena;
    if (hangs_on_cold_caches(vitals))
        summary_doubt(
            summary,
            "ncu empties the caches before a launch, and this one's DRAM traffic would fit in L2. "
            "If its data is still there in a real run, it is faster and has another limit.",
            "ncu --cache-control none --replay-mode application");
    if (vitals->tensor > vitals->tensor_active + 1)
        summary_doubt(summary,
                      arena_printf(arena,
                                   "On a GeForce card, FP32 sums fill the tensor pipe at 50%%, so "
                                   "its %.0f%% count as %.0f%%.%s",
                                   vitals->tensor_active, vitals->tensor,
                                   vitals->lacks_tensor_work
                                       ? " With FP16 or integer sums they would not."
                                       : ""),
                      NULL);
    if (vitals->l2 >= SATURATED && vitals->l2 - vitals_peak(vitals) >= APART)
        summary_doubt(summary,
                      arena_printf(arena,
                                   "A part of L2 that ncu leaves out of the memory throughput is "
                                   "%.0f%% busy, so L2 may be nearer its limit.",
                                   vitals->l2),
                      NULL);
    if (code_is_debug(vitals->launch))
        summary_doubt(summary,
                      "The kernel was built for debugging, without optimisation, so a release "
                      "build may behave quite differently. Build with -lineinfo in place of -G.",
                      NULL);
    if (vitals->failed)
        summary_doubt(
            summary,
            "A launch with no values has usually failed. Look for ==ERROR== in what ncu printed.",
            NULL);
    if (vitals->time_note)
        summary_doubt(summary, arena_printf(arena, "About its time: %s.", vitals->time_note), NULL);
    double most = fmax(fmax(vitals->l1_hits, vitals->l2_hits),
                       fmax(fmax(vitals->sm_reported, vitals->memory), vitals->occupancy));
    if (most > IMPOSSIBLE_PCT)
        summary_doubt(summary,
                      "A share above 100% means that ncu's passes of this launch disagree. Give it "
                      "more work, or profile on an otherwise idle GPU.",
                      NULL);
    else if (vitals->duration_ns < SHORT_NS && !isnan(vitals->sm))
        summary_doubt(summary,
                      "At this length, starting the kernel and filling its caches are much of what "
                      "ncu measures.",
                      NULL);
    uint64_t samples = vitals->code.total.of[COST_SAMPLES];
    if (samples && samples < FEW_SAMPLES && vitals->code.lines == LINES_PRESENT)
        summary_doubt(
            summary,
            arena_printf(arena, "The hot lines rest on only %u samples.", (unsigned)samples), NULL);
}

typedef enum {
    HOLE_TIME,
    HOLE_THROUGHPUT,
    HOLE_OCCUPANCY,
    HOLE_HIT_RATES,
    HOLE_STALLS,
    HOLE_ROOF,
    HOLE_COSTS,
    LAST_SECTION_HOLE = HOLE_COSTS,
    HOLE_TENSOR_WORK,
    HOLE_LINES,
    HOLE_SOURCE,
    HOLE_REPORT,
    HOLES
} Hole;

static const struct {
    const char *what, *remedy;
} holes[HOLES] = {
    [HOLE_TIME] = {"time", "ncu --section SpeedOfLight"},
    [HOLE_THROUGHPUT] = {"throughput", "ncu --section SpeedOfLight"},
    [HOLE_OCCUPANCY] = {"occupancy", "ncu --section Occupancy"},
    [HOLE_HIT_RATES] = {"hit rates", "ncu --section MemoryWorkloadAnalysis"},
    [HOLE_STALLS] = {"stalls", "ncu --section WarpStateStats"},
    [HOLE_ROOF] = {"the roof", "ncu --section SpeedOfLight_RooflineChart"},
    [HOLE_COSTS] = {"costs by line", "ncu --section SourceCounters"},
    [HOLE_TENSOR_WORK] = {"the tensor cores' work",
                          "ncu --set full --section SpeedOfLight_HierarchicalTensorRooflineChart"},
    [HOLE_LINES] = {"line numbers", "nvcc -lineinfo"},
    [HOLE_SOURCE] = {"source text", "ncu --import-source yes, or nsift --source-dir DIR"},
    [HOLE_REPORT] = {"all that ncu does not print", "ncu --set full -o REPORT"},
};

static bool lacks_source_text(const Vitals *vitals) {
    if (!vitals->has_code || source_is_withheld(vitals->code.texts)) return false;
    HotLines lines = hot_lines(&vitals->code, vitals->arena,
                               costs_of_kind(&vitals->code, vitals->arena, COST_SAMPLES), 1);
    return lines.count && !lines.items[0].text.length;
}

unsigned holes_of(const Vitals *vitals) {
    if (vitals->failed) return 0; /* no other option would have given it values */
    bool printed = vitals->launch->profile->printout != NULL;
    const bool lacks[HOLES] = {
        [HOLE_TIME] = isnan(vitals->duration_ns),
        [HOLE_THROUGHPUT] = isnan(vitals_peak(vitals)),
        [HOLE_OCCUPANCY] = isnan(vitals->occupancy),
        [HOLE_HIT_RATES] = isnan(vitals->l2_hits),
        [HOLE_STALLS] = !printed && !vitals->stalls.count,
        [HOLE_ROOF] = !printed && !vitals->counts_flops,
        [HOLE_COSTS] = !printed && !vitals->has_code,
        [HOLE_TENSOR_WORK] = !printed && vitals->lacks_tensor_work,
        [HOLE_LINES] = code_lines_state(vitals->launch) == LINES_NOT_COMPILED,
        [HOLE_SOURCE] = lacks_source_text(vitals),
        [HOLE_REPORT] = printed,
    };
    unsigned bits = 0;
    for (Hole hole = 0; hole < HOLES; hole++) bits |= (unsigned)lacks[hole] << hole;
    return bits;
}

/* Several missing sections are one row, since one option records them all. */
void add_holes(Summary *summary, unsigned some, unsigned all) {
    unsigned sections = some & ((2U << LAST_SECTION_HOLE) - 1);
    bool together = __builtin_popcount(sections) > 2;
    Buf list = buf_in(summary->arena);
    for (Hole hole = 0; hole < HOLES; hole++) {
        if (!(some >> hole & 1)) continue;
        bool joins = together && hole <= LAST_SECTION_HOLE;
        unsigned named = joins ? sections : 1U << hole;
        buf_separate(&list, ", ");
        buf_text(&list, holes[hole].what);
        if (joins && sections >> hole > 1) continue;
        if (named & ~all) buf_text(&list, " (of some kernels)");
        summary_missing(summary, buf_cstr(&list), joins ? "ncu --set full" : holes[hole].remedy);
        list.length = 0;
    }
}
