/* Words the largest claims of a run as findings. Each kind is told once, of the GPU that it costs
 * most. */
#include "analysis/trace/summary/host_functions.h"
#include "analysis/trace/summary/parts.h"
#include "base/human.h"
#include "base/utf8.h"
#include "model/scheduling.h"

enum {
    LEAST_GAIN_PCT = 1, /* of the judged time, in a replay */
    NAMED_PCT = 20,     /* of a claim, for a call, range or phase to be named */
    LOW_ACTIVITY = 50,  /* percent of the SMs */
    WIDEST_NAME = 48,
    ASLEEP_PCT = 67,
};

typedef struct {
    const TracedRun *run;
    const GpuSurvey *gpu;
    const Claim *claim;
    Buf text;
    const char *straggler; /* the evidence for one */
    const char *advice; /* the kind's own, until `tell` finds that the program does that already */
} Case;

static const char *time_text(const Case *one, double time) {
    return summary_time(one->run->arena, time);
}

static const char *count_text(const Case *one, const char *thing, const char *things) {
    Buf text = buf_in(one->run->arena);
    human_count(&text, one->claim->count);
    buf_printf(&text, " %s", plural(one->claim->count, thing, things));
    return buf_cstr(&text);
}

/* The largest of the sums, or NOT_FOUND if it is too small a part of the claim to name. */
static size_t largest_of(const Case *one, const int64_t *sums, size_t count) {
    size_t best = NOT_FOUND;
    for (size_t i = 0; sums && i < count; i++)
        if (best == NOT_FOUND || sums[i] > sums[best]) best = i;
    return best != NOT_FOUND && share_of((double)sums[best], (double)one->claim->time) >= NAMED_PCT
               ? best
               : NOT_FOUND;
}

static void put_name(Case *one, Str name) {
    utf8_fit(&one->text, str_of(summary_quote(one->run->arena, name)), WIDEST_NAME);
}

static void name_call(Case *one) {
    const StrList *names = &one->gpu->survey->calls->names.strings;
    size_t call = largest_of(one, one->claim->by_call, names->count);
    if (call == NOT_FOUND) return;
    buf_printf(&one->text, " For %.0f%% of that, the host is in ",
               share_of((double)one->claim->by_call[call], (double)one->claim->time));
    put_name(one, names->items[call]);
    buf_char(&one->text, '.');
}

static void tell_gaps(Case *one) {
    buf_printf(&one->text, "The GPU waits for the next launch in %zu long %s",
               one->claim->gaps.count, plural(one->claim->gaps.count, "gap", "gaps"));
    double share = share_of((double)one->claim->in_range, (double)one->claim->time);
    if (share >= NAMED_PCT && !str_starts(one->claim->range, "ProfilerStep#")) {
        buf_printf(&one->text, ", %.0f%% of it in the range ", share);
        put_name(one, one->claim->range);
    }
    buf_char(&one->text, '.');
    name_call(one);
    double asleep =
        share_off_cpu(one->gpu->survey->view->trace, one->claim->thread, &one->claim->gaps);
    if (!(asleep >= ASLEEP_PCT)) {
        name_host_functions(&one->text, one->gpu, &one->claim->gaps);
        return;
    }
    buf_printf(&one->text, " The launching thread is off the CPU for %.0f%% of those gaps.",
               asleep);
    if (one->claim == &one->gpu->claims[CLAIM_STARVED])
        one->advice =
            "find what it waits for: input, a timer, a lock, another thread or a free CPU. If "
            "a source such as a camera sets the pace, faster code gains nothing.";
}

static void tell_launches(Case *one) {
    const GpuSurvey *gpu = one->gpu;
    buf_printf(&one->text, "%s of %s on average lie between kernels",
               count_text(one, "gap", "gaps"),
               time_text(one, (double)one->claim->time / (double)one->claim->count));
    if (gpu->kernels)
        buf_printf(&one->text, " that run for %s",
                   time_text(one, (double)gpu->steady.of[PART_KERNEL] / (double)gpu->kernels));
    buf_char(&one->text, '.');
    if (one->claim->in_graphs)
        one->advice = "replay more of the work from graphs, as the program does elsewhere, fuse "
                      "kernels, or give each more work.";
    if (one->claim->in_graphs <= one->claim->time / 2) return;
    buf_text(&one->text, " They run from a graph already.");
    one->advice = "fuse kernels, give each more work, or put more steps into one graph.";
}

static void tell_sync(Case *one) {
    const StrList *names = &one->gpu->survey->calls->names.strings;
    const int64_t *sums = one->claim->by_call;
    size_t call = 0;
    for (size_t i = 0; sums && i < names->count; i++)
        if (sums[i] > sums[call]) call = i;
    buf_printf(&one->text,
               one->claim->after_waits ? "The host waits %s"
                                       : "The GPU runs dry %s while the host waits",
               count_text(one, "time", "times"));
    if (sums) {
        buf_text(&one->text, " in ");
        put_name(one, names->items[call]);
    }
    if (one->claim->after_waits && one->claim->site.text.length)
        buf_printf(&one->text, ", longest in %.*s,", STR_ARG(one->claim->site.text));
    buf_text(&one->text, one->claim->after_waits ? " and so loses its lead: its next launches come "
                                                   "too late. The stake is at most what a "
                                                   "replay without the waits gains. A CUDA graph "
                                                   "would gain it too, but can hold no wait."
                                                 : " instead of launching more.");
    const Survey *survey = one->gpu->survey;
    const char *how = survey->runs_pytorch
                          ? " In PyTorch, look for .item(), .cpu(), and .to() without non_blocking."
                      : survey->runs_openacc ? " In OpenACC, add async clauses."
                                             : "";
    one->advice = arena_printf(one->run->arena, "%s%s", one->advice, how);
}

static void tell_allocation(Case *one) {
    buf_printf(&one->text, "The GPU is idle during %s.",
               count_text(one, "call that allocates or frees", "calls that allocate or free"));
    name_call(one);
    if (one->gpu->survey->uses_pool)
        one->advice = "allocate once and reuse the memory, or raise the pool's release threshold "
                      "so that it keeps it.";
    if (one->gpu->survey->has_operators)
        one->advice =
            "avoid torch.cuda.empty_cache() and shapes that change from step to step, or set "
            "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.";
}

static void tell_queued(Case *one) {
    buf_printf(&one->text, "In %s the next work was launched in time, and still did not start.",
               count_text(one, "long gap", "long gaps"));
}

static void tell_profiler(Case *one) {
    buf_text(
        &one->text,
        "The GPU is idle while the profiler does its own work, which a run without it is spared.");
    if (one->gpu->survey->view->trace->details.is_of_pytorch)
        one->advice = "give torch.profiler a schedule with warm-up steps, or record a longer run.";
    name_call(one);
}

static void tell_copies(Case *one) {
    buf_printf(&one->text, "%s, together %s, %s while no kernel runs.",
               count_text(one, "copy", "copies"),
               human_text(one->run->arena, one->claim->bytes, "byte"),
               plural(one->claim->count, "runs", "run"));
    const Claim *claim = one->claim;
    if (claim->stalled_time <= claim->time / 2 || claim->stalled * 4 > claim->count) return;
    buf_printf(
        &one->text,
        " But %.0f%% of the time is in %llu that %s over %d times as long as others of that size.",
        fmin(100, share_of((double)claim->stalled_time, (double)claim->time)),
        (unsigned long long)claim->stalled, plural(claim->stalled, "takes", "take"), STALL_FACTOR);
    one->advice =
        "find what stalls those few, such as host pages that are touched for the first "
        "time, swapped or migrated, or other programs. Pinned memory rules out the pages.";
}

/* For copies that the usual advice would hide behind kernels. */
static void tell_exposed(Case *one) {
    if (one->claim->touched > one->claim->time / 2)
        one->advice =
            "split the data, and move each piece on another stream while kernels work on the "
            "last, or keep it on the GPU.";
    int64_t kernels = one->gpu->steady.of[PART_KERNEL];
    bool hides_little = kernels < one->claim->time / 2;
    int64_t lesser_way = MIN(one->claim->to_host, one->claim->time - one->claim->to_host);
    if (hides_little)
        one->advice = share_of((double)lesser_way, (double)one->claim->time) >= NAMED_PCT
                          ? "move less, keep the data on the GPU, or overlap the two directions "
                            "on two streams."
                          : "move less, or keep the data on the GPU.";
    tell_copies(one);
    if (one->claim->touched > one->claim->time / 2)
        buf_text(&one->text, " They are prefetches of unified memory.");
    if (hides_little)
        buf_printf(&one->text, " Kernels run for only %s, which is all that they could hide.",
                   time_text(one, (double)kernels));
}

static void tell_pageable(Case *one) {
    tell_copies(one);
    if (one->claim->stalled_time <= one->claim->time / 2)
        buf_text(&one->text,
                 " Pinning alone only shortens them: the whole stake needs them hidden or gone.");
}

static void tell_unified(Case *one) {
    if (one->gpu->survey->prefetches)
        one->advice = "find the data that the program's own prefetches miss, and keep the host "
                      "from touching it between kernels.";
    if (one->gpu->in_faults)
        buf_printf(&one->text, "Kernels run for %s while pages are fetched for them.",
                   time_text(one, (double)one->gpu->in_faults));
    if (!one->claim->count) return;
    buf_separate(&one->text, " ");
    buf_printf(&one->text, "%s, together %s, %s while no kernel runs, with idle time between them.",
               count_text(one, "migration", "migrations"),
               human_text(one->run->arena, one->claim->bytes, "byte"),
               plural(one->claim->count, "runs", "run"));
    buf_text(&one->text,
             " A prefetch must still move those bytes, so it gains only a part of the stake.");
}

static void tell_communication(Case *one) {
    const GpuSurvey *gpu = one->gpu;
    if (gpu->steady.of[PART_COMM])
        buf_printf(&one->text,
                   "Communication kernels run for %s with no computation beside them%s.",
                   time_text(one, (double)(gpu->steady.of[PART_COMM] - gpu->late_start)),
                   gpu->late_start ? ", apart from the first" : "");
    if (gpu->in_mpi) {
        buf_separate(&one->text, " ");
        buf_printf(&one->text, "The GPU is idle for %s of MPI calls.",
                   time_text(one, (double)gpu->in_mpi));
    }
    if (gpu->for_peer > one->claim->time / 10) {
        buf_separate(&one->text, " ");
        buf_printf(&one->text,
                   "The GPU is idle for %s while the host waits for communication on another GPU.",
                   time_text(one, (double)gpu->for_peer));
    }
    if (gpu->waiting_pct > 50 && !gpu->claims[CLAIM_STRAGGLER].time) {
        buf_printf(&one->text,
                   " %.0f%% of those kernels' time is waiting for other ranks, and not transfer.%s",
                   gpu->waiting_pct, one->run->latest ? one->run->latest : "");
        one->advice = one->run->imbalance > one->claim->time / 2
                          ? "make the ranks arrive together: even out their work. stats --of ranks "
                            "says which come last."
                          : "the ranks compute about equally much, so find what delays the last: "
                            "stalls of its host "
                            "(stats --of gaps), or in a pipeline too few micro-batches.";
    }
    if (!one->run->has_matches) {
        buf_text(&one->text, " That includes any waiting for ranks that these traces lack.");
        one->advice =
            "give the traces of all ranks, to tell waiting from transfer. If it is transfer, "
            "compute on other data meanwhile, or send fewer and larger messages.";
    }
    if (gpu->claims[CLAIM_STRAGGLER].time)
        buf_printf(&one->text, " Of that, %s is put down to the straggler.",
                   time_text(one, (double)gpu->claims[CLAIM_STRAGGLER].time));
}

static void tell_straggler(Case *one) {
    if (one->run->straggling.advice) one->advice = one->run->straggling.advice;
    buf_printf(&one->text,
               "%s The stake is the part of the wait in which a GPU had only communication to do.",
               one->straggler);
}

static void tell_activity(Case *one) {
    buf_printf(&one->text, "While kernels run, on average only %.0f%% of the SMs have any work.",
               one->gpu->sm_active);
}

static void put_kernels(Case *one, const char *what) {
    const GpuSurvey *gpu = one->gpu;
    double steps = fmax(gpu->judged_steps, 1);
    human_count(&one->text, (uint64_t)round((double)one->claim->count / steps));
    buf_printf(&one->text, " %s take %s%s (%s)", what,
               time_text(one, (double)one->claim->touched / steps),
               gpu->judged_steps >= 1 ? " of each step" : "",
               summary_percent(one->run->arena, share_of((double)one->claim->touched,
                                                         (double)budget_span(&gpu->steady))));
}

static void tell_fp32(Case *one) {
    put_kernels(one, "FP32 products");
    buf_text(&one->text, ", such as ");
    human_kernel(&one->text, str_of(summary_quote(one->run->arena, one->claim->kernel)),
                 WIDEST_NAME);
    buf_text(&one->text, ". The stake is an estimate from the peak rates.");
    const Gpu *device = details_gpu(&one->gpu->survey->view->trace->details,
                                    cell_of_whole(one->gpu->time->gpu->id));
    if (device && device->major < 8)
        one->advice = "compute in FP16 where the accuracy allows it; in PyTorch, torch.autocast.";
}

static void tell_optimizer(Case *one) {
    put_kernels(one, "kernels that update parameters");
    buf_text(&one->text, ", each a pass over memory. The stake is an estimate.");
}

static void tell_elementwise(Case *one) {
    put_kernels(one, "elementwise kernels that follow each other");
    buf_text(&one->text,
             ". The stake is an estimate: each row of them in the time of its longest.");
}

static const struct {
    const char *name, *title, *advice, *command, *options;
    void (*tell)(Case *one);
    uint64_t fewest; /* gaps, copies or calls: fewer are no pattern */
    bool of_all;     /* its command takes all the traces */
} kinds[CLAIMS] = {
    [CLAIM_STARVED] = {"host_starved", "The host keeps the GPU waiting",
                       "make that host work faster, move it to the GPU, or do it in another thread "
                       "while the GPU runs.",
                       "stats", "--of gaps --limit 10", tell_gaps},
    [CLAIM_LOADER] =
        {"data_loader", "The data loader starves the GPU",
         "give the loader more workers (num_workers, persistent_workers), make each sample "
         "cheaper, or decode on the GPU.",
         "stats", "--of gaps --limit 10", tell_gaps},
    [CLAIM_FP32] = {"no_tensor_cores", "FP32 products leave the tensor cores unused",
                    "allow TF32, or compute in BF16, where the accuracy allows it; in PyTorch, "
                    "torch.set_float32_matmul_precision('high') or torch.autocast.",
                    "stats", "-k 'sgemm|scudnn|simt|ffma|_engine<float'", tell_fp32},
    [CLAIM_OPTIMIZER] = {"unfused_optimizer", "The optimizer is not fused",
                         "use a fused one, such as torch.optim.AdamW(fused=True).", "stats",
                         "--by category", tell_optimizer},
    [CLAIM_ELEMENTWISE] = {"unfused_elementwise", "Many small elementwise kernels",
                           "fuse them, as torch.compile does.", "stats", "-k elementwise",
                           tell_elementwise, 20},
    [CLAIM_LAUNCHES] = {"launch_bound", "Many launches of short kernels",
                        "capture the loop in a CUDA graph, fuse kernels, or give each more work.",
                        "stats", "--of launches", tell_launches, 20},
    [CLAIM_SYNC] = {"synchronization", "Frequent synchronisation",
                    "wait only when the host needs a result, and launch the next work first.",
                    "stats", "--of sync", tell_sync, 5},
    [CLAIM_ALLOCATION] =
        {"allocation", "Allocation between launches",
         "allocate once and reuse the memory, or use a pool such as cudaMallocAsync.", "stats",
         "--of api --name 'Alloc|Malloc|Free'", tell_allocation, 3},
    [CLAIM_QUEUED] =
        {"queued_work", "Launched work waits to start",
         "look for events that its stream waits for, other programs on the GPU, and power saving.",
         "stats", "--of gaps --limit 10", tell_queued},
    [CLAIM_PROFILER] = {"profiler_overhead", "The profiler's own overhead",
                        "trace fewer libraries with nsys profile --trace, or record a longer run.",
                        "events", "--kind overhead --sort duration_ns:desc --limit 10",
                        tell_profiler},
    [CLAIM_PAGEABLE] = {"pageable_copies", "Copies of pageable memory",
                        "use pinned host memory (cudaMallocHost, or pin_memory in PyTorch), and "
                        "copy less or asynchronously.",
                        "stats", "--of copies", tell_pageable},
    [CLAIM_BLOCKING] =
        {"synchronous_copies", "Synchronous copies",
         "copy in pieces with cudaMemcpyAsync on another stream, beside the kernels.", "stats",
         "--of copies", tell_exposed},
    [CLAIM_EXPOSED] = {"exposed_copies", "Copies that overlap no kernel",
                       "copy the next data on another stream while kernels work on the last, or "
                       "keep it on the GPU.",
                       "stats", "--of copies", tell_exposed},
    [CLAIM_SMALL] = {"small_copies", "Many small copies",
                     "gather them into one copy, pass small values as kernel arguments, or keep "
                     "them on the GPU.",
                     "stats", "--of copies", tell_copies, 20},
    [CLAIM_UNIFIED] = {"unified_memory", "Unified memory moves on demand",
                       "prefetch with cudaMemPrefetchAsync, and keep the host from touching the "
                       "data between kernels.",
                       "stats", "--of copies", tell_unified},
    [CLAIM_COMMUNICATION] =
        {"exposed_communication", "Communication that overlaps no computation",
         "start it earlier and compute on other data meanwhile, or send fewer and larger messages.",
         "stats", "--of collectives", tell_communication, .of_all = true},
    [CLAIM_STRAGGLER] = {"straggler", "One rank keeps the others waiting",
                         "even out the work, or look at that rank's GPU, host and input.", "stats",
                         "--of ranks", tell_straggler, .of_all = true},
    [CLAIM_LOW_ACTIVITY] =
        {"low_sm_activity", "Kernels leave most SMs empty",
         "launch more blocks, batch more work into each launch, or run streams side by side.",
         "metrics", "-m 'SM*Active*' --by kernel", tell_activity},
};

static double claim_share(const GpuSurvey *gpu, ClaimKind kind) {
    const Claim *claim = &gpu->claims[kind];
    return claim->count < kinds[kind].fewest || !kinds[kind].name
               ? 0
               : share_of((double)claim->time, (double)budget_span(&gpu->steady));
}

typedef struct {
    ClaimKind kind;
    const GpuSurvey *worst;
    size_t gpus; /* on which it is large enough */
} Ranked;

static int64_t stake_of(const Ranked *ranked) {
    return ranked->worst ? claim_stake(&ranked->worst->claims[ranked->kind]) : -1;
}

static int largest_first(const void *left, const void *right) {
    const Ranked *a = left;
    const Ranked *b = right;
    return stake_of(a) != stake_of(b) ? ORDER(stake_of(b), stake_of(a)) : ORDER(a->kind, b->kind);
}

/* Of a claim, in the phases of one loop and of those that resume it. */
typedef struct {
    const Loop *loop;
    double time, steps;
    size_t phases;
} LoopShare;

static LoopShare share_in(const Case *one, const Loop *loop) {
    const Phases *phases = &one->gpu->phases;
    LoopShare share = {loop};
    for (size_t i = 0; i < phases->count; i++) {
        const Phase *phase = &phases->items[i];
        if (phase->kind != PHASE_LOOP || !loops_belong_together(phase->loop, loop)) continue;
        share.time += (double)one->claim->by_phase[i];
        share.steps += (double)phase->loop->steps.count;
        share.phases++;
    }
    return share;
}

/* Where most of the claim lies, if other loops are judged too. `largest` is the loop's phase that
 * has most of it, but many short stretches of the main loop may have more together. */
static void tell_phase(Case *one, size_t largest) {
    const GpuSurvey *gpu = one->gpu;
    LoopShare share = share_in(one, gpu->phases.items[largest].loop);
    LoopShare of_main = gpu->loop ? share_in(one, gpu->loop) : share;
    if (of_main.time > share.time) share = of_main;
    double percent = share_of(share.time, (double)one->claim->time);
    if (!(percent >= NAMED_PCT) || round(gpu->judged_steps) <= share.steps) return;
    buf_printf(&one->text, " %.0f%% of it is in ", percent);
    if (share.phases > 1)
        buf_printf(&one->text, "%s.", loop_source_text(share.loop, one->text.arena));
    else
        buf_printf(&one->text, "phase %zu.", largest);
}

static void add_finding(TracedRun *run, const Ranked *ranked, const char *straggler) {
    const GpuSurvey *gpu = ranked->worst;
    ClaimKind kind = ranked->kind;
    Case one = {run, gpu, &gpu->claims[kind], buf_in(run->arena), straggler, kinds[kind].advice};
    kinds[kind].tell(&one);
    double stake = (double)claim_stake(one.claim);
    bool is_less = stake < 0.9 * (double)one.claim->time;
    if (is_less && kind == CLAIM_COMMUNICATION && run->gpus > 1)
        buf_printf(&one.text,
                   " That is %s here, but the run gains at most the mean of what its GPUs gain in "
                   "a replay.",
                   time_text(&one, (double)one.claim->time));
    else if (is_less && kind == CLAIM_SYNC)
        buf_printf(&one.text,
                   " It is idle for %s after that, but a host that did not wait would gain only "
                   "the waits and the GPU's own time.",
                   time_text(&one, (double)one.claim->time));
    else if (is_less)
        buf_printf(&one.text,
                   " The fix would spare the GPU %s, but a replay gains less, since the host or "
                   "another stream then sets the pace.",
                   time_text(&one, (double)one.claim->time));
    double at_site = share_of((double)one.claim->at_site, (double)one.claim->time);
    if (at_site >= NAMED_PCT)
        buf_printf(&one.text, " %.0f%% of it comes from %.*s.", MIN(at_site, 100),
                   STR_ARG(one.claim->site.text));
    size_t phase = gpu->phases.count
                       ? phase_at(&gpu->phases, gpu->loop ? gpu->loop->steady.items[0].start
                                                          : gpu->judged.items[0].start)
                       : 0;
    for (size_t i = 0; one.claim->by_phase && i < gpu->phases.count; i++)
        if (one.claim->by_phase[i] > one.claim->by_phase[phase]) phase = i;
    const Loop *loop = phase < gpu->phases.count ? gpu->phases.items[phase].loop : NULL;
    if (one.claim->by_phase && loop) tell_phase(&one, phase);
    bool by_host =
        kind == CLAIM_STARVED || (kind == CLAIM_LAUNCHES && one.claim->late > one.claim->time / 2);
    if (gpu->survey->traces_python && (by_host || is_less))
        buf_text(&one.text,
                 " with_stack slows the host, so check the stake in a trace without it.");
    Location where = phase_location(run, gpu, phase);
    where.kernel = one.claim->kernel;
    if (at_site >= NAMED_PCT || one.claim->after_waits) {
        where.file = one.claim->site.file;
        where.line = one.claim->site.line;
    }
    const char *rank = gpu_rank_name(gpu, run->arena);
    if (run->gpus > 1)
        buf_printf(&one.text, " Seen on %zu of %zu GPUs; these figures are of %s%s%s.",
                   ranked->gpus, run->gpus, gpu->name, rank ? " of " : "", rank ? rank : "");
    const char *options = kinds[kind].options;
    if (gpu->survey->gpus.count > 1 && gpu->time->gpu->id != NO_VALUE && strstr(options, "gaps"))
        options = arena_printf(run->arena, "%s --gpu %lld", options, (long long)gpu->time->gpu->id);
    run_turn_to(run, gpu);
    summary_finding(&run->summary,
                    &(Advice){kinds[kind].name, kinds[kind].title, buf_cstr(&one.text), one.advice,
                              run_command_line(run, kinds[kind].of_all ? NULL : gpu,
                                               kinds[kind].command, options),
                              stake, share_of(stake, (double)budget_span(&gpu->steady)), where});
}

static void add_host_straggler(TracedRun *run, const Straggling *straggling) {
    const ClaimKind kind = CLAIM_STRAGGLER;
    summary_finding(&run->summary,
                    &(Advice){kinds[kind].name, kinds[kind].title, straggling->evidence,
                              straggling->advice ? straggling->advice : kinds[kind].advice,
                              run_command_line(run, NULL, kinds[kind].command, kinds[kind].options),
                              (double)straggling->longest_wait, straggling->share});
}

void add_run_findings(TracedRun *run) {
    Straggling straggling = run->straggling;
    if (straggling.evidence && !run->gpus) add_host_straggler(run, &straggling);
    Ranked rankeds[CLAIMS];
    for (ClaimKind kind = 0; kind < CLAIMS; kind++) rankeds[kind] = (Ranked){kind};
    for (const Survey *survey = run->surveys; survey < run->surveys + run->count; survey++) {
        for (GpuSurvey *gpu = survey->gpus.items; gpu < vec_end(&survey->gpus); gpu++) {
            if (gpu->sm_active >= 0 && gpu->sm_active < LOW_ACTIVITY)
                gpu->claims[CLAIM_LOW_ACTIVITY].time =
                    (int64_t)((double)time_subtract(gpu->steady.of[PART_KERNEL], gpu->in_faults) /
                              100) *
                    (int64_t)(100 - round(gpu->sm_active));
            for (Ranked *ranked = rankeds; ranked < rankeds + CLAIMS; ranked++) {
                /* Under with_stack a replay understates the gain, so it rules nothing out. */
                double gain = share_of((double)gpu->claims[ranked->kind].gain,
                                       (double)budget_span(&gpu->steady));
                if (claim_share(gpu, ranked->kind) < FINDING_PCT ||
                    (gain < LEAST_GAIN_PCT && !(survey->traces_python && gain > 0)))
                    continue;
                ranked->gpus++;
                if (claim_stake(&gpu->claims[ranked->kind]) > stake_of(ranked)) ranked->worst = gpu;
            }
        }
    }
    sort_items(rankeds, CLAIMS, sizeof *rankeds, largest_first);
    for (size_t i = 0; i < MOST_FINDINGS && rankeds[i].worst; i++)
        add_finding(run, &rankeds[i], straggling.evidence);
}
