/* Puts each stretch of a GPU's lost time down to one cause. docs/run-summary.md has the rules. */
#include "analysis/trace/summary/survey.h"
#include "model/category.h"
#include "model/gap_cause.h"

enum {
    SHORT_GAP_NS = 100000,    /* a launch and its latency can explain a gap up to this long, */
    SYNC_GAP_NS = 1000000,    /* and a wait with the work that follows it one up to this long */
    DISPATCH_GAP_NS = 500000, /* Python may take this long between two of PyTorch's operators */
    LOADING_NS = 200000,
    STALL_NS = 1000000,
    FEW_ALLOCATIONS = 10,
};

typedef struct {
    ClaimKind kind;
    uint32_t name;
    int64_t time;
} RangeCredit;

typedef struct {
    ClaimKind kind;
    Site site;
    int64_t time;
} SiteCredit;

typedef struct {
    GpuSurvey *gpu;
    TraceView *view;
    const HostCalls *calls;
    const StreamWaits *waits;
    Arena *arena;
    Intern range_keys;        /* pairs of a kind of claim and a folded name, */
    VEC(RangeCredit) credits; /* and the time of each */
    Intern site_keys;         /* the same for places in a PyTorch program */
    VEC(SiteCredit) sites;
    TimeSet windows;   /* the time that is looked at, cut at the ends of phases */
    TimeSet capturing; /* outside loops only */
    PathWords loader;
    const Work **firsts;        /* of each operation on this GPU */
    const Work *first_launched; /* the first whose call is known, or else the very first */
    const Work *first_comm;     /* on this GPU, unless it is the only one */
    int64_t *fastest;           /* the least time of each */
    bool *sleeps; /* for each of HostCalls.names: whether a thread waits for another in it */
    size_t window, phase; /* of the piece at hand */
    bool is_judged;
} Claimer;

static int64_t length_of(Interval time) { return time_between(time.start, time.end); }

static Claim *add_claim(const Claimer *claimer, ClaimKind kind, int64_t time) {
    Claim *claim = &claimer->gpu->claims[kind];
    claim->time = time_add(claim->time, time);
    if (!claim->by_phase)
        claim->by_phase = arena_new(claimer->arena, int64_t, claimer->gpu->phases.count + 1);
    claim->by_phase[claimer->phase] = time_add(claim->by_phase[claimer->phase], time);
    return claim;
}

static void credit_call(const Claimer *claimer, Claim *claim, const HostCall *call, int64_t time) {
    if (!claim->by_call)
        claim->by_call = arena_new(claimer->arena, int64_t, claimer->calls->names.strings.count);
    claim->by_call[call->name] = time_add(claim->by_call[call->name], time);
}

static void credit_range(Claimer *claimer, ClaimKind kind, const Piece *gap, int64_t time) {
    Ranges *ranges = claimer->view->ranges;
    if (!ranges->all.count) return;
    Place place = work_place(claimer->view, gap->work);
    const Range *range = gap_range(claimer->view, &place, gap->time);
    if (!range) return;
    Arena *arena = claimer->view->model->arena;
    uint32_t name = ranges_folded(ranges)[range->name];
    uint32_t key[] = {kind, name};
    size_t index = intern_add(&claimer->range_keys, arena, KEY_OF(key));
    if (index >= claimer->credits.count)
        vec_push(arena, &claimer->credits, (RangeCredit){kind, name});
    claimer->credits.items[index].time = time_add(claimer->credits.items[index].time, time);
}

/* `time` is when the thread was at the place. */
static void credit_site(Claimer *claimer, ClaimKind kind, int64_t thread, Interval when,
                        int64_t time) {
    const Operators *operators = claimer->gpu->survey->operators;
    if (!operators) return;
    Arena *arena = claimer->view->model->arena;
    Site site = operators_site(operators, thread, when);
    uint32_t key[] = {kind, operators->forms.items[site.outer].name, site.python.line};
    if (!key[1] && !key[2]) return;
    size_t index = intern_add(&claimer->site_keys, arena, KEY_OF(key));
    while (index >= claimer->sites.count)
        vec_push(arena, &claimer->sites, (SiteCredit){kind, site});
    SiteCredit *credit = &claimer->sites.items[index];
    credit->time = time_add(credit->time, time);
    if (credit->site.python.module != site.python.module) credit->site.python.module = 0;
}

static void settle_sites(const Claimer *claimer) {
    for (const SiteCredit *credit = claimer->sites.items; credit != vec_end(&claimer->sites);
         credit++) {
        Claim *claim = &claimer->gpu->claims[credit->kind];
        if (credit->time <= claim->at_site) continue;
        claim->at_site = credit->time;
        claim->site = site_words(claimer->gpu->survey->operators, credit->site, claimer->arena);
    }
}

static int largest_first(const void *left, const void *right) {
    const RangeCredit *a = left;
    const RangeCredit *b = right;
    return a->time != b->time ? ORDER(b->time, a->time) : ORDER(a->name, b->name);
}

static void settle_ranges(Claimer *claimer) {
    vec_sort(&claimer->credits, largest_first);
    for (size_t i = 0; i < claimer->credits.count; i++) {
        RangeCredit credit = claimer->credits.items[i];
        Claim *claim = &claimer->gpu->claims[credit.kind];
        if (claim->range.data) continue;
        claim->range =
            arena_copy(claimer->arena, ranges_name(claimer->view->ranges, credit.name).label);
        claim->in_range = credit.time;
    }
}

/* CLAIMS for a memset and for a copy within one GPU, which are work like any other. */
static ClaimKind claim_of_copy(const Activity *activity, const Work *work) {
    const Operation *copy = work_operation(activity, work);
    if (copy->kind != KIND_MEMCPY) return CLAIMS;
    if (copy->copy_kind >= COPY_UNIFIED_FIRST)
        return copy->cause == MIGRATED_BY_PREFETCH ? CLAIM_EXPOSED : CLAIM_UNIFIED;
    if (copy->copy_kind == COPY_PEER) return CLAIM_EXPOSED;
    if (copy->copy_kind < COPY_WITH_HOST_FIRST || copy->copy_kind > COPY_WITH_HOST_LAST)
        return CLAIMS;
    if (copy->bytes != NO_VALUE && copy->bytes < SMALL_COPY_BYTES) return CLAIM_SMALL;
    if (copy->source_kind == MEMORY_PAGEABLE || copy->target_kind == MEMORY_PAGEABLE)
        return CLAIM_PAGEABLE;
    const Call *call = work_call(activity, work);
    return call && !str_contains(activity->texts.strings.items[call->name], "Async") &&
                   !str_contains(activity->texts.strings.items[call->name], "Graph")
               ? CLAIM_BLOCKING
               : CLAIM_EXPOSED;
}

static void claim_copy(Claimer *claimer, const Piece *piece) {
    ClaimKind kind = claim_of_copy(claimer->view->activity, piece->work);
    if (kind == CLAIMS) return;
    /* Older traces name no cause. There, a migration that no fault caused is a prefetch. */
    const Survey *survey = claimer->gpu->survey;
    if (kind == CLAIM_UNIFIED && (survey->faults.count || survey->prefetches) &&
        !times_covered(&survey->faults, piece->time))
        kind = CLAIM_EXPOSED;
    if (kind == CLAIM_EXPOSED &&
        work_operation(claimer->view->activity, piece->work)->copy_kind >= COPY_UNIFIED_FIRST)
        claimer->gpu->claims[kind].touched += length_of(piece->time);
    Claim *claim = add_claim(claimer, kind, length_of(piece->time));
    const Call *call = work_call(claimer->view->activity, piece->work);
    if (call)
        credit_site(claimer, kind, call->thread, (Interval){call->start, call->end},
                    length_of(piece->time));
    if (kind >= CLAIM_PAGEABLE && kind <= CLAIM_EXPOSED)
        claim_add_member(claim, claimer->view, piece->work);
    const Operation *copy = work_operation(claimer->view->activity, piece->work);
    if (copy->copy_kind == COPY_DEVICE_TO_HOST || copy->copy_kind == COPY_UNIFIED_TO_HOST)
        claim->to_host = time_add(claim->to_host, length_of(piece->time));
    if (piece->time.end != piece->work->end) return;
    int64_t time = time_between(piece->work->start, piece->work->end);
    if (time >= STALL_NS && time / STALL_FACTOR > claimer->fastest[piece->work->operation]) {
        claim->stalled++;
        claim->stalled_time = time_add(claim->stalled_time, time);
    }
    claim->count++;
    claim->bytes += (double)MAX(copy->bytes, 0);
}

static bool is_waiting(const Claimer *claimer, const HostCall *call) {
    CallRole role = claimer->calls->roles.items[call->name];
    return role == ROLE_WAIT || role == ROLE_COPY;
}

/* Whether the thread was waiting for the GPU when that ran out of work. */
static bool follows_wait(const Claimer *claimer, HostCallRun run, Interval gap) {
    if (run.first == run.end) return false;
    HostCall first = host_call_at(claimer->calls, run.first);
    return first.start < gap.start && is_waiting(claimer, &first);
}

/* Whether the gap lies in a data loader's range. Without ranges, PyTorch's loader shows as a long
 * sleep of the thread that then copies a batch to the GPU. */
static bool waits_for_data(Claimer *claimer, const Piece *gap, HostCallRun run) {
    const TraceView *view = claimer->view;
    Place place = work_place(view, gap->work);
    if (view->ranges->all.count &&
        path_mentions(&claimer->loader, gap_range(view, &place, gap->time)))
        return true;
    if (!claimer->gpu->loop || !claimer->gpu->survey->runs_pytorch ||
        work_operation(view->activity, gap->work)->copy_kind != COPY_HOST_TO_DEVICE)
        return false;
    int64_t asleep = 0;
    for (size_t at = run.first; at < run.end; at++) {
        HostCall call = host_call_at(claimer->calls, at);
        if (claimer->sleeps[call.name]) asleep += host_call_time(&call, gap->time);
    }
    return asleep > length_of(gap->time) / 2;
}

/* Whether another GPU of the same process communicates in the middle of the gap. */
static bool peer_communicates(const Claimer *claimer, const Piece *gap) {
    const Activity *activity = claimer->view->activity;
    int64_t middle = gap->time.start + length_of(gap->time) / 2;
    for (const GpuWork *gpu = activity->gpus.items; gpu != vec_end(&activity->gpus); gpu++) {
        size_t after = index_first_after(&activity->work_index, gpu->first, gpu->end, middle);
        const Work *work = after > gpu->first ? &activity->work[after - 1] : NULL;
        if (work && work->end > middle &&
            claimer->view->model->categories[work->operation] == CATEGORY_COMMUNICATION &&
            work_lane(activity, work)->process == work_lane(activity, gap->work)->process)
            return true;
    }
    return false;
}

/* Launches that are captured into a graph run nothing, so the GPU is then idle by design. */
static TimeSet capture_times(const Activity *activity, Arena *arena) {
    TimeSet times = {0};
    int64_t *signs = arena_new(arena, int64_t, activity->texts.strings.count + 1);
    bool any = false;
    for (size_t i = 0; i < activity->texts.strings.count; i++) {
        Str name = activity->texts.strings.items[i];
        signs[i] =
            str_contains(name, "StreamBeginCapture") - str_contains(name, "StreamEndCapture");
        any |= signs[i] != 0;
    }
    const Call *begun = NULL;
    for (const Call *call = activity->calls; any && call < activity->calls + activity->call_count;
         call++) {
        if (signs[call->name] < 0 && begun &&
            (!times.count || begun->start >= times.items[times.count - 1].start))
            times_append(&times, arena, (Interval){begun->start, call->end});
        if (signs[call->name]) begun = signs[call->name] > 0 ? call : NULL;
    }
    return times;
}

/* What the gap is put down to, apart from the calls in it that have a claim of their own. */
static ClaimKind claim_of_gap(Claimer *claimer, const Piece *gap, HostCallRun run) {
    int64_t length = length_of(gap->time);
    ClaimKind copy = claim_of_copy(claimer->view->activity, gap->work);
    if (length < SHORT_GAP_NS && copy == CLAIM_SMALL) return copy;
    /* The host touches managed pages between their migrations. */
    if (length < SYNC_GAP_NS && copy == CLAIM_UNIFIED) return copy;
    if (length < SYNC_GAP_NS && follows_wait(claimer, run, gap->time))
        return peer_communicates(claimer, gap) ? CLAIM_COMMUNICATION : CLAIM_SYNC;
    if (length < SHORT_GAP_NS) return CLAIM_LAUNCHES;
    if (times_covered(&claimer->capturing, gap->time) > length / 2) return CLAIM_START_UP;
    if (waits_for_data(claimer, gap, run)) return CLAIM_LOADER;
    /* No Python runs between the kernels of a graph. */
    const Survey *survey = claimer->gpu->survey;
    const Operation *next = work_operation(claimer->view->activity, gap->work);
    bool is_eager = (survey->runs_pytorch || survey->has_operators) && claimer->gpu->loop &&
                    next->kind == KIND_KERNEL && !next->node;
    return is_eager && length < DISPATCH_GAP_NS ? CLAIM_LAUNCHES : CLAIM_STARVED;
}

static ClaimKind claim_of_call(const Claimer *claimer, const HostCall *call, const Piece *gap,
                               ClaimKind otherwise) {
    switch (claimer->calls->roles.items[call->name]) {
    case ROLE_PROFILER: return CLAIM_PROFILER;
    case ROLE_MPI: return CLAIM_COMMUNICATION;
    case ROLE_SETUP: return CLAIM_START_UP;
    case ROLE_WAIT: return otherwise <= CLAIM_LOADER ? CLAIM_SYNC : otherwise;
    case ROLE_LAUNCH: /* a kernel's code is loaded at its first launch */
        return host_call_time(call, gap->time) >= LOADING_NS &&
                       claimer->firsts[gap->work->operation] == gap->work
                   ? CLAIM_START_UP
                   : otherwise;
    case ROLE_ALLOCATION: return CLAIM_ALLOCATION;
    case ROLE_COPY: /* the driver stages pageable memory through a buffer of its own */
        return claim_of_copy(claimer->view->activity, gap->work) == CLAIM_PAGEABLE ? CLAIM_PAGEABLE
                                                                                   : otherwise;
    default: return otherwise;
    }
}

/* Outside the judged time, only the calls are of interest. */
static void credit_start_up(Claimer *claimer, const Piece *gap) {
    const Call *launch = work_call(claimer->view->activity, gap->work);
    HostCallRun run =
        launch ? host_calls_during(claimer->calls, launch->thread, gap->time) : (HostCallRun){0};
    for (size_t place = run.first; place < run.end; place++) {
        HostCall call = host_call_at(claimer->calls, place);
        credit_call(claimer, &claimer->gpu->claims[CLAIM_START_UP], &call,
                    host_call_time(&call, gap->time));
    }
}

static void claim_gap(Claimer *claimer, const Piece *gap) {
    const Activity *activity = claimer->view->activity;
    if (gap->work->start < gap->time.end) return; /* it lies after the last work */
    int64_t rest = length_of(gap->time);
    GapCause cause =
        gap_cause(activity, claimer->waits, claimer->gpu->time->gpu, gap->time, gap->work);
    /* Work that was launched in time and still waited long was not the host's fault. */
    if (cause > GAP_LATE_LAUNCH && rest >= SHORT_GAP_NS) {
        Claim *queued = add_claim(claimer, CLAIM_QUEUED, rest);
        queued->count++;
        /* With several GPUs it may wait for another, which no replay can undo. */
        if (activity->gpus.count == 1) claim_add_member(queued, claimer->view, gap->work);
        return;
    }
    HostCallRun run = {0};
    if (cause == GAP_LATE_LAUNCH)
        run = host_calls_during(claimer->calls, work_call(activity, gap->work)->thread, gap->time);
    ClaimKind kind = claim_of_gap(claimer, gap, run);
    Claim *claim = &claimer->gpu->claims[kind];
    for (size_t place = run.first; place < run.end; place++) {
        HostCall call = host_call_at(claimer->calls, place);
        int64_t time = host_call_time(&call, gap->time);
        ClaimKind own = claim_of_call(claimer, &call, gap, kind);
        if (own != CLAIM_SYNC || is_waiting(claimer, &call))
            credit_call(claimer, &claimer->gpu->claims[own], &call, time);
        if (own == kind) continue;
        add_claim(claimer, own, time)->count += own != CLAIM_PAGEABLE;
        if (own == CLAIM_COMMUNICATION) claimer->gpu->in_mpi = time_add(claimer->gpu->in_mpi, time);
        rest = time_subtract(rest, time);
    }
    add_claim(claimer, kind, rest)->count += kind != CLAIM_SMALL && kind != CLAIM_UNIFIED;
    if (kind == CLAIM_COMMUNICATION)
        claimer->gpu->for_peer = time_add(claimer->gpu->for_peer, rest);
    if (cause == GAP_LATE_LAUNCH && (kind == CLAIM_SYNC || kind == CLAIM_STARVED)) {
        /* A wait is placed by its call, and host work by what holds the middle half of the gap. */
        HostCall wait =
            kind == CLAIM_SYNC ? host_call_at(claimer->calls, run.first) : (HostCall){0};
        int64_t quarter = length_of(gap->time) / 4;
        credit_site(
            claimer, kind, work_call(activity, gap->work)->thread,
            kind == CLAIM_SYNC
                ? (Interval){wait.start,
                             time_add(wait.start,
                                      host_call_time(&wait, (Interval){wait.start, gap->time.end}))}
                : (Interval){gap->time.start + quarter, time_add(gap->time.end, quarter)},
            rest);
    }
    const Operation *next = work_operation(activity, gap->work);
    if (next->node || next->kind == KIND_GRAPH) claim->in_graphs += rest;
    if (cause <= GAP_LATE_LAUNCH) claim->late = time_add(claim->late, rest);
    if (kind > CLAIM_START_UP) return;
    times_append(&claim->gaps, claimer->arena, gap->time);
    if (rest > claim->longest_gap) {
        claim->longest_gap = rest;
        claim->thread = work_place(claimer->view, gap->work).thread;
    }
    credit_range(claimer, kind, gap, rest);
}

static void take_piece(void *state, const Piece *piece) {
    Claimer *claimer = state;
    GpuSurvey *gpu = claimer->gpu;
    if (piece->window != claimer->window) {
        Interval window = claimer->windows.items[piece->window];
        claimer->window = piece->window;
        claimer->is_judged = times_covered(&gpu->judged, window) != 0;
        if (claimer->is_judged && gpu->phases.count)
            claimer->phase = phase_at(&gpu->phases, window.start);
    }
    int64_t length = length_of(piece->time);
    gpu->budget.of[piece->part] = time_add(gpu->budget.of[piece->part], length);
    if (!claimer->is_judged) {
        if (piece->part == PART_IDLE)
            credit_start_up(claimer, piece);
        else if (piece->part != PART_HIDDEN && piece->work < claimer->first_launched)
            gpu->backlog = time_add(gpu->backlog, length);
        return;
    }
    gpu->steady.of[piece->part] = time_add(gpu->steady.of[piece->part], length);
    if (gpu->loop)
        gpu->of_loop.of[piece->part] =
            time_add(gpu->of_loop.of[piece->part], times_covered(&gpu->loop->steady, piece->time));
    gpu->kernels += piece->part == PART_KERNEL && piece->time.end == piece->work->end;
    if (piece->part == PART_COMM && piece->work == claimer->first_comm)
        gpu->first_comm = time_add(gpu->first_comm, length);
    if (piece->part == PART_IDLE)
        claim_gap(claimer, piece);
    else if (piece->part == PART_COPY)
        claim_copy(claimer, piece);
    else if (piece->part == PART_COMM)
        claim_add_member(add_claim(claimer, CLAIM_COMMUNICATION, length_of(piece->time)),
                         claimer->view, piece->work);
    else if (piece->part == PART_KERNEL && gpu->survey->faults.count)
        gpu->in_faults =
            time_add(gpu->in_faults, times_covered(&gpu->survey->faulting, piece->time));
}

/* Where there are no steps to tell by, a few allocations are taken for set-up. So are
 * all of PyTorch's, which keeps what it has allocated. */
static void settle_allocations(const Claimer *claimer) {
    Claim *few = &claimer->gpu->claims[CLAIM_ALLOCATION];
    if (claimer->gpu->loop ||
        (few->count >= FEW_ALLOCATIONS && !claimer->gpu->survey->runs_pytorch))
        return;
    Claim *start_up = add_claim(claimer, CLAIM_START_UP, few->time);
    for (uint32_t i = 0; few->by_call && i < claimer->calls->names.strings.count; i++)
        credit_call(claimer, start_up, &(HostCall){.name = i}, few->by_call[i]);
    *few = (Claim){0};
}

bool survey_claims(GpuSurvey *gpu) {
    TraceView *view = gpu->survey->view;
    Arena *arena = &view->model->job->arena;
    Claimer claimer = {gpu,
                       view,
                       gpu->survey->calls,
                       stream_waits(view->activity, view->model->arena),
                       arena,
                       .loader = {ranges_lazy_paths(view->ranges, view->scope, true),
                                  "dataload data_load data-load load_data load_batch get_batch "
                                  "next_batch fetch_batch loaderiter"},
                       .window = NOT_FOUND};
    const StrList *names = &claimer.calls->names.strings;
    claimer.sleeps = arena_new(arena, bool, names->count);
    for (size_t i = 0; i < names->count; i++)
        claimer.sleeps[i] =
            str_among(names->items[i], "poll sem_clockwait sem_timedwait pthread_cond_timedwait");
    const TimeSet *looked_at = &gpu->time->looked_at;
    for (const Interval *time = looked_at->items; time != vec_end(looked_at); time++) {
        for (int64_t at = time->start; at < time->end;) {
            int64_t end =
                gpu->phases.count ? gpu->phases.items[phase_at(&gpu->phases, at)].time.end : at;
            Interval window = {at, end > at ? MIN(end, time->end) : time->end};
            vec_push(view->model->arena, &claimer.windows, window);
            at = window.end;
        }
    }
    if (!gpu->loop) claimer.capturing = capture_times(view->activity, view->model->arena);
    claimer.firsts = arena_new(view->model->arena, const Work *, view->activity->operations.count);
    size_t comms = 0;
    claimer.first_launched = &view->activity->work[gpu->time->gpu->first];
    claimer.fastest = arena_new(view->model->arena, int64_t, view->activity->operations.count);
    for (size_t i = gpu->time->gpu->end; i-- > gpu->time->gpu->first;) {
        const Work *work = &view->activity->work[i];
        int64_t *fastest = &claimer.fastest[work->operation];
        int64_t time = time_between(work->start, work->end);
        *fastest = claimer.firsts[work->operation] ? MIN(*fastest, time) : time;
        claimer.firsts[work->operation] = work;
        if (work->call != NO_INDEX ||
            work_operation(view->activity, work)->copy_kind >= COPY_UNIFIED_FIRST)
            claimer.first_launched = work;
        if (view->model->categories[work->operation] == CATEGORY_COMMUNICATION && comms++)
            claimer.first_comm = work;
    }
    if (!budget_walk(view, gpu->time->gpu, &claimer.windows, take_piece, &claimer)) return false;
    settle_ranges(&claimer);
    settle_sites(&claimer);
    settle_allocations(&claimer);
    gpu->set_up = gpu->claims[CLAIM_START_UP].time;
    gpu->claims[CLAIM_UNIFIED].time = time_add(gpu->claims[CLAIM_UNIFIED].time, gpu->in_faults);
    return true;
}
