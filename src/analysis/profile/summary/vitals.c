#include "analysis/profile/summary/vitals.h"

#include "analysis/profile/roofline/row.h"
#include "analysis/summary_rows.h"
#include "base/human.h"
#include "base/number.h"

#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define ACTIVE ".avg.pct_of_peak_sustained_active"
#define AT(member) offsetof(Vitals, member)

/* Each number is the first of its metrics that the launch has. Later names are older ones. */
static const struct {
    size_t offset;
    const char *metrics[4];
} readings[] = {
    {AT(cycles), {"gpc__cycles_elapsed.max", "sm__cycles_elapsed.avg", "gpc__elapsed_cycles_max"}},
    {AT(clock_hz),
     {"gpc__cycles_elapsed.avg.per_second", "sm__cycles_elapsed.avg.per_second", "gpc__frequency"}},
    {AT(sm_reported), {"sm__throughput" ELAPSED, "sm__sol_pct"}},
    {AT(memory), {"gpu__compute_memory_throughput" ELAPSED, "gpu__compute_memory_sol_pct"}},
    {AT(dram), {"gpu__dram_throughput" ELAPSED, "dram__throughput" ELAPSED, "fbpa__sol_pct"}},
    {AT(l2), {"lts__throughput" ELAPSED, "ltc__sol_pct"}},
    {AT(l1), {"l1tex__throughput" ELAPSED, "l1tex__throughput" ACTIVE, "tex__sol_pct"}},
    {AT(issue), {"sm__issue_active" ELAPSED, "smsp__issue_active" ACTIVE}},
    {AT(fp64),
     {"sm__pipe_fp64_cycles_active" ELAPSED, "sm__pipe_fp64_cycles_active" ACTIVE,
      "sm__inst_executed_pipe_fp64" ACTIVE}},
    {AT(fma), {"sm__pipe_fma_cycles_active" ELAPSED}},
    {AT(special), {"sm__inst_executed_pipe_xu" ELAPSED}},
    {AT(dram_read_bytes), {"dram__bytes_read.sum", "dram__bytes_op_read.sum"}},
    {AT(accessible_bytes),
     {"profiler__replayer_bytes_mem_accessible.avg", "device__attribute_total_memory"}},
    {AT(l2_sectors), {"lts__t_sectors_srcunit_tex.sum"}},
    {AT(l1_hits), {"l1tex__t_sector_hit_rate.pct", "tex__hitrate_pct"}},
    {AT(l2_requests), {"lts__t_requests_srcunit_tex.sum"}},
    {AT(l2_hits), {"lts__t_sector_hit_rate.pct", "lts__request_total_sectors_hitrate_pct"}},
    {AT(sectors), {"memory_l2_theoretical_sectors_global", "memory_l2_sectors_global"}},
    {AT(ideal_sectors),
     {"memory_l2_theoretical_sectors_global_ideal", "memory_l2_sectors_global_ideal"}},
    {AT(wavefronts), {"memory_l1_wavefronts_shared", "memory_l1_sectors_shared"}},
    {AT(ideal_wavefronts), {"memory_l1_wavefronts_shared_ideal", "memory_l1_sectors_shared_ideal"}},
    {AT(multiprocessors), {"launch__sm_count", "device__attribute_multiprocessor_count"}},
    {AT(blocks), {"launch__grid_size"}},
    {AT(block_size), {"launch__block_size"}},
    {AT(registers), {"launch__registers_per_thread"}},
    {AT(waves), {"launch__waves_per_multiprocessor"}},
    {AT(occupancy), {"sm__warps_active" ACTIVE, "sm__active_warps_avg_per_active_cycle_pct"}},
    {AT(possible_occupancy), {"sm__maximum_warps_per_active_cycle_pct"}},
    {AT(active_threads),
     {"smsp__thread_inst_executed_per_inst_executed.ratio", "smsp__thread_inst_executed_per_inst"}},
};

static void read_numbers(Vitals *vitals) {
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        const char *const *metrics = readings[i].metrics;
        double value = NAN;
        for (size_t k = 0; k < COUNT_OF(readings[i].metrics) && metrics[k] && !isfinite(value); k++)
            value = launch_number(vitals->launch, metrics[k]);
        if (!isfinite(value) || value < 0) value = NAN;
        memcpy((char *)vitals + readings[i].offset, &value, sizeof value);
    }
}

/* The sum of those of the metrics that the launch has; NaN if it has none. */
static double sum_of(const Launch *launch, const char *const *metrics) {
    double sum = NAN;
    for (; *metrics; metrics++) {
        double value = launch_number(launch, *metrics);
        if (value >= 0) sum = fmax(sum, 0) + value;
    }
    return sum;
}
#define SUM_OF(launch, ...) sum_of(launch, (const char *const[]){__VA_ARGS__, NULL})
#define LSU "l1tex__t_sectors_pipe_lsu_mem_"

/* TMA and textures pass the counters of plain accesses by. */
static void read_traffic(Vitals *vitals) {
    const Launch *launch = vitals->launch;
    vitals->local_sectors = SUM_OF(launch, LSU "local_op_ld.sum", LSU "local_op_st.sum");
    double global = isnan(vitals->sectors)
                        ? SUM_OF(launch, LSU "global_op_ld.sum", LSU "global_op_st.sum")
                        : vitals->sectors;
    double bulk = SUM_OF(launch, "l1tex__m_xbar2l1tex_read_sectors_mem_global_op_tma_ld.sum",
                         "l1tex__m_l1tex2xbar_write_sectors_mem_global_op_tma_st.sum",
                         "l1tex__m_l1tex2xbar_write_sectors_mem_global_op_tma_red.sum",
                         "l1tex__t_sectors_pipe_tex_mem_texture.sum");
    vitals->all_sectors = global + fmax(0, vitals->local_sectors) + fmax(0, bulk);
    /* Without TMA's own counters, L2 at least knows what the SMs asked of it. */
    double served = vitals->l2_sectors;
    if (isnan(served) && vitals->specialised) served = launch_number(launch, "lts__t_sectors.sum");
    if (isnan(bulk) && served > vitals->all_sectors) vitals->all_sectors = served;
}

static void read_limits(Vitals *vitals) {
    const Launch *launch = vitals->launch;
    vitals->shared_bytes = SUM_OF(launch, "launch__shared_mem_per_block_static",
                                  "launch__shared_mem_per_block_dynamic");
    vitals->resident_blocks = NAN;
    for (Limit limit = 0; limit < LIMITS; limit++)
        vitals->resident_blocks =
            fmin(vitals->resident_blocks, launch_number(launch, limiters[limit].metric));
    for (Limit limit = 0; limit < LIMITS; limit++)
        if (launch_number(launch, limiters[limit].metric) == vitals->resident_blocks)
            vitals->limits |= 1U << limit;
    /* The driver sets aside just enough for its own needs, which then seems to be a limit too. */
    if (vitals->shared_bytes == 0 && vitals->limits != 1U << BY_SHARED_MEMORY)
        vitals->limits &= ~(1U << BY_SHARED_MEMORY);
}

const char *vitals_limits(const Vitals *vitals) {
    StrList names = {0};
    for (Limit limit = 0; limit < LIMITS; limit++)
        if (vitals->limits >> limit & 1)
            vec_push(vitals->arena, &names, str_of(limiters[limit].name));
    return names.count ? summary_list(vitals->arena, &names) : NULL;
}

/* Of "(x, y, z)"; NaN of anything else. */
static double volume_of(Str sides) {
    double volume = str_strip_prefix(&sides, "(") && str_strip_suffix(&sides, ")") ? 1 : NAN;
    double length = NAN;
    for (Str side; str_split(&sides, ',', &side); volume *= length)
        if (!number_parse_double(str_trim(side), &length)) return NAN;
    return volume > 0 ? volume : NAN;
}

static void derive_numbers(Vitals *vitals) {
    const Launch *launch = vitals->launch;
    const double hz_per_khz = 1e3;
    vitals->boost_hz = launch_number(launch, "device__attribute_clock_rate") * hz_per_khz;
    if (isnan(vitals->multiprocessors))
        vitals->multiprocessors = launch_device(launch).multiprocessors;
    /* The driver's ratio is too low on some chips, such as 32 for GA102's 64. */
    vitals->fp32_to_fp64 =
        launch_number(launch, "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained") /
        launch_number(launch, "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained");
    if (!isfinite(vitals->fp32_to_fp64))
        vitals->fp32_to_fp64 =
            launch_number(launch, "device__attribute_single_to_double_precision_perf_ratio");
    vitals->active_pct = 100 * launch_number(launch, "sm__cycles_active.avg") / vitals->cycles;
    /* No unit is busier than the memory system, but L1's figure may leave idle cycles out. */
    if (vitals->l1 > vitals->memory) vitals->l1 = vitals->memory;
    if (isnan(vitals->blocks)) vitals->blocks = volume_of(launch->grid);
    if (isnan(vitals->block_size)) vitals->block_size = volume_of(launch->block);
    Device device = launch_device(launch);
    vitals->capability = device_capability(&device);
    if (isnan(vitals->fma))
        vitals->fma =
            launch_number(launch, "sm__pipe_fma_cycles_active" ACTIVE) * vitals->active_pct / 100;
    if (isnan(vitals->special))
        vitals->special =
            launch_number(launch, "sm__inst_executed_pipe_xu" ACTIVE) * vitals->active_pct / 100;
}

/* A throughput is the largest of the counters that its breakdown lists. */
static const Unit *busiest_counted(const Launch *launch, const char *breakdown, double throughput) {
    const double rounding = 0.011; /* ncu prints two decimals */
    Str name;
    for (Str rest = cell_str(launch_value(launch, str_of(breakdown)));
         str_split(&rest, ',', &name);)
        if (cell_number(launch_value(launch, str_trim(name))) >= throughput - rounding &&
            unit_of_counter(name))
            return unit_of_counter(name);
    return NULL;
}

static void find_busiest_units(Vitals *vitals) {
    const double rounding = 0.011;
    if (isnan(vitals_peak(vitals))) return;
    const Unit *unit =
        busiest_counted(vitals->launch, "breakdown:sm__throughput" ELAPSED, vitals->sm);
    /* FP64 and tensor work share a pipe, whose counter then says the same as one of theirs. */
    if (vitals->tensor >= vitals->sm - 1)
        unit = &unit_tensor;
    else if (!unit && fabs(vitals->fp64 - vitals->sm) < rounding)
        unit = unit_of_counter(STR("pipe_fp64"));
    vitals->busiest_in_sm = unit ? unit : &unit_sm;
    double memory = vitals->memory - rounding;
    vitals->busiest =
        vitals->sm >= vitals->memory ? vitals->busiest_in_sm
        : vitals->dram >= memory     ? &unit_dram
        : vitals->l2 >= memory       ? &unit_l2
        : vitals->l1 >= memory
            ? &unit_l1
            : busiest_counted(vitals->launch, "breakdown:gpu__compute_memory_throughput" ELAPSED,
                              vitals->memory);
    if (!vitals->busiest) vitals->busiest = &unit_memory;
}

static void raise_math(Vitals *vitals, const char *name, double pct) {
    if (pct >= 0 && !(vitals->math.pct >= pct)) vitals->math = (UnitLoad){name, pct};
}

/* The rates of the rows of one level, which has each precision once. */
static void read_work(Vitals *vitals, const RooflineRows *rows) {
    double tensor = NAN;
    for (const RooflineRow *row = rows->items; row != vec_end(rows); row++) {
        double rate = row->figures[FLOPS_PER_S].value;
        double pct = 100 * rate / row->figures[PEAK_FLOPS].value;
        if (row->level != LEVEL_DRAM || isnan(rate)) continue;
        vitals->counts_flops = true;
        vitals->flops_pct = fmax(vitals->flops_pct, pct);
        if (row->optional && pct > 0) tensor = fmax(tensor, 0) + pct;
        if (!(rate > 0) || rate <= vitals->flops_per_s || vitals->lacks_tensor_work) continue;
        vitals->flops_per_s = rate;
        vitals->flops_precision = human_precision(vitals->arena, str_of(row->precision));
    }
    if (tensor > 0) vitals->tensor = fmax(vitals->tensor_active, fmin(tensor, 100));
}

/* Works out DRAM's load from its bytes, or the other way round. */
static void complete_dram(Vitals *vitals, double peak) {
    /* The bus moves its width in bits twice in a cycle, and the clock is in kHz. */
    const double bytes_per_s = 2 * 1e3 / 8;
    const double ns_per_s = 1e9;
    if (isnan(peak))
        peak = launch_number(vitals->launch, "device__attribute_memory_clock_rate") *
               launch_number(vitals->launch, "device__attribute_global_memory_bus_width") *
               bytes_per_s;
    double pct = 100 * vitals->dram_bytes_per_s / peak;
    if (isnan(vitals->dram) && pct <= 100) vitals->dram = pct;
    vitals->likely_dram_bytes = !isnan(vitals->dram_bytes)
                                    ? vitals->dram_bytes
                                    : peak * vitals->dram / 100 * vitals->duration_ns / ns_per_s;
}

static void read_roofline(Vitals *vitals, const Gauge *gauge) {
    Calculator calculator = {vitals->arena};
    Measurement measurement = measure_launch(gauge, vitals->launch, &calculator);
    vitals->duration_ns = measurement.duration.value;
    vitals->time_note = measurement.time_note;
    const Flow *dram = &measurement.traffic[LEVEL_DRAM];
    vitals->dram_estimated = dram->basis == BASIS_ESTIMATE;
    vitals->dram_bytes = vitals->dram_estimated ? NAN : dram->count.value;
    vitals->dram_bytes_per_s = dram->rate.value;
    if (!vitals->dram_estimated) complete_dram(vitals, dram->peak.value);
    vitals->lacks_tensor_work = uncounted_tensor_use(&measurement) != TENSOR_UNUSED;
    vitals->tensor_active = measurement.tensor ? measurement.tensor_active : NAN;
    /* Where the types are not known, the usual FP32 sums are assumed. */
    vitals->tensor = (measurement.half_rate ? 2 : 1) * vitals->tensor_active;
    RooflineRows rows = roofline_rows(&measurement, &(RooflineOptions){0}, &calculator);
    read_work(vitals, &rows);
    const RooflineRow *row = roofline_derive(&rows, &calculator);
    if (row)
        vitals->roof = (Roof){human_precision(vitals->arena, str_of(row->precision)), row->level,
                              strcmp(row->bound, "memory") == 0, row->basis == BASIS_ESTIMATE,
                              row->figures[PERCENT].value};
}

/* TMA, mbarriers and warpgroup instructions exist to let warps take different roles. */
static bool is_specialised(const Vitals *vitals) {
    enum { HOPPER = 90 };
    if (vitals->mix.total)
        return opcodes_executed(&vitals->mix, "UTMA UBLK SYNCS USETMAXREG WARPGROUP UTC") > 0;
    return vitals->capability >= HOPPER &&
           SUM_OF(vitals->launch, "l1tex__m_xbar2l1tex_read_sectors_mem_global_op_tma_ld.sum",
                  "sm__inst_executed_pipe_tma" ACTIVE,
                  "sm__inst_executed_pipe_tensor_op_gmma" ACTIVE,
                  "sm__pipe_tc_cycles_active" ELAPSED) > 0;
}

static bool has_no_values(const Vitals *vitals) {
    const Launch *launch = vitals->launch;
    size_t time = intern_find(&launch->profile->metric_names, STR("gpu__time_duration.sum"));
    return time != NOT_FOUND && metric_is_present(&launch->metrics[time]) &&
           isnan(vitals->duration_ns);
}

Vitals vitals_of(const Launch *launch, const Gauge *gauge, Arena *arena) {
    Vitals vitals = {launch,
                     arena,
                     .math.pct = NAN,
                     .flops_pct = NAN,
                     .flops_per_s = NAN,
                     .likely_dram_bytes = NAN};
    read_numbers(&vitals);
    derive_numbers(&vitals);
    read_roofline(&vitals, gauge);
    vitals.failed = has_no_values(&vitals);
    vitals.sm = vitals.tensor > vitals.sm_reported ? vitals.tensor : vitals.sm_reported;
    raise_math(&vitals, "the FMA pipe", vitals.fma);
    raise_math(&vitals, "the FP64 pipe", vitals.fp64);
    raise_math(&vitals, unit_tensor.name, vitals.tensor);
    raise_math(&vitals, "its arithmetic",
               vitals.flops_pct > vitals.math.pct + 1 || isnan(vitals.math.pct) ? vitals.flops_pct
                                                                                : NAN);
    find_busiest_units(&vitals);
    vitals.mix = launch_modifier_mix(launch, arena);
    if (!vitals.mix.total) vitals.mix = launch_opcode_mix(launch, arena);
    vitals.specialised = is_specialised(&vitals);
    read_traffic(&vitals);
    read_limits(&vitals);
    vitals.has_code = launch_code(launch, arena, &vitals.code);
    if (!vitals.has_code) vitals.code = (LaunchCode){0};
    read_stalls(&vitals);
    if (!launch_findings(launch, arena, &vitals.rules)) vitals.rules = (Findings){0};
    return vitals;
}

const char *vitals_command(const Vitals *vitals, const char *command, const char *options) {
    if (vitals->launch->profile->launch_count > 1)
        options =
            arena_printf(vitals->arena, "--launch %llu%s%s", (unsigned long long)vitals->launch->id,
                         *options ? " " : "", options);
    return summary_command(vitals->arena, command, vitals->path, options);
}
