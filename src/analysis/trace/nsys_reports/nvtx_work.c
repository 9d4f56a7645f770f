/* nsys's reports of the GPU work that NVTX ranges launched. In these, a range of either style holds
 * only the calls of the thread that it began and ended on. */
#include "analysis/trace/nsys_reports/cuda.h"
#include "analysis/trace/nsys_reports/range_tree.h"
#include "base/human.h"
#include "base/sort.h"
#include "model/projection.h"
#include "table/run_statistics.h"

#define KINDS_OF_LAUNCHES (KINDS_OF_RANGE_TREE | KINDS_OF_WORK | KIND_BIT(KIND_CUDA_API))

static bool stays_on_thread(RangeNode *node, const void *state) {
    (void)state;
    return !node->changes_thread;
}

/* False on failure. */
static bool list_ranges(TraceView *view, RangeTree *tree) {
    if (!view_need_activity(view) || !range_tree_list(view, tree)) return false;
    range_tree_keep(tree, stays_on_thread, NULL);
    return true;
}

/* Projects the node, and tells whether it launched any work. */
static bool project(RangeNode *node, const void *projector) {
    Range own_thread = *node->range;
    own_thread.pushed = 1;
    const LaneWorks *reaches = project_range((Projector *)projector, &own_thread);
    node->projected = NO_TIME;
    for (const LaneWork *reach = reaches->items; reach < vec_end(reaches); reach++) {
        node->projected = interval_hull(node->projected, reach->span);
        node->work_count += reach->count;
    }
    return node->work_count > 0;
}

static void note_left_out(const TraceView *view, const RangeTree *tree) {
    const Activity *activity = view->activity;
    ranges_prepare(view->ranges, SCOPE_PROCESS);
    size_t count = 0;
    for (const Work *work = activity->work; work < ARRAY_END(activity->work, activity->work_count);
         work++) {
        Place place = work_place(view, work);
        count += interval_exists(place.host) && view_admits_work(view, work) &&
                 !range_tree_holder(tree, place.thread, place.host, NULL) &&
                 ranges_innermost(view->ranges, SCOPE_PROCESS, place.thread, place.host);
    }
    if (count)
        job_note(view->model->job,
                 "%s: as in nsys, a range holds only what its own thread launched. That leaves out "
                 "%zu GPU %s, which nsift stats --of nvtx-gpu may count",
                 view->trace->name, count, plural(count, "operation", "operations"));
}

/* The ranges that launched work, nested among themselves. False on failure. */
static bool project_ranges(TraceView *view, RangeTree *tree) {
    if (!list_ranges(view, tree)) return false;
    Projector *projector = projector_of_selection(view);
    range_tree_keep(tree, project, projector);
    projector_free(projector);
    range_tree_link(tree, &view->model->job->arena);
    range_tree_note_open(view, tree);
    note_left_out(view, tree);
    return true;
}

static int64_t projected_time(const RangeNode *node) {
    return time_between(node->projected.start, node->projected.end);
}

static void make_projected_row(const void *ranges, const void *record, Cell *row, Arena *text) {
    const RangeNode *node = ((const ListedNode *)record)->node;
    *row++ = range_title(ranges, node->range, text);
    *row++ = cell_int(node->projected.start);
    *row++ = cell_int(projected_time(node));
    *row++ = cell_int(node->start);
    *row++ = cell_int(node_duration(node));
    *row++ = cell_cstr(range_style_name(node->range));
    *row++ = cell_int(thread_pid(node->range->thread));
    *row++ = cell_int(thread_tid(node->range->thread));
    *row++ = cell_uint(node->work_count);
    node_put_nesting(row, node, text);
}

static Answer list_projections(NsysRun *run) {
    RangeTree tree;
    if (!project_ranges(run->view, &tree)) return (Answer){0};
    return answer_with(nsys_listing(run, range_tree_in_order(&tree, &run->job->arena),
                                    sizeof(ListedNode), make_projected_row, run->view->ranges));
}

const NsysReport nvtx_gpu_proj_trace_report = {
    "nvtx_gpu_proj_trace",
    "NVTX GPU Projection Trace",
    .kinds = KIND_BIT(KIND_NVTX),
    .also_kinds = KINDS_OF_WORK,
    .reads = KINDS_OF_LAUNCHES,
    .columns = NSYS_COLUMNS({"Name"}, {"Projected Start", NSYS_MOMENT},
                            {"Projected Duration", NSYS_DURATION}, {"Orig Start", NSYS_MOMENT},
                            {"Orig Duration", NSYS_DURATION}, {"Style"}, {"PID", NSYS_ID},
                            {"TID", NSYS_ID}, {"NumGPUOps", NSYS_NUMBER}, NESTING_COLUMNS),
    .build = list_projections};

/* The projected ranges of one name and style. */
typedef struct {
    const RangeNode *all;
    const Keyed *nodes; /* each value is a place in `all` */
    TitleKey title;
    size_t count;
    int64_t total;
} ProjectionSum;

static const RangeNode *node_of(const ProjectionSum *sum, size_t at) {
    return &sum->all[sum->nodes[at].value];
}

static void put_projection_sum(const void *ranges, const void *record, Cell *row, Arena *text) {
    const ProjectionSum *sum = record;
    int64_t *times = arena_new(text, int64_t, sum->count);
    int64_t host_time = 0;
    uint64_t work = 0;
    int64_t levels = 0;
    int64_t children = 0;
    for (size_t i = 0; i < sum->count; i++) {
        const RangeNode *node = node_of(sum, i);
        times[i] = projected_time(node);
        host_time = time_add(host_time, node_duration(node));
        work += node->work_count;
        levels += node->level;
        children += node->children;
    }
    Statistics statistics = statistics_of(times, sum->count);
    *row++ = range_title(ranges, node_of(sum, 0)->range, text);
    *row++ = cell_cstr(range_style_name(node_of(sum, 0)->range));
    *row++ = statistics.total;
    *row++ = cell_int(host_time);
    *row++ = cell_uint(sum->count);
    row = nsys_put_statistics(row, statistics);
    *row++ = cell_uint(work);
    *row++ = cell_float((double)work / (double)sum->count);
    *row++ = cell_float((double)levels / (double)sum->count);
    *row = cell_float((double)children / (double)sum->count);
}

static int by_total(const void *left, const void *right) {
    const ProjectionSum *a = left;
    const ProjectionSum *b = right;
    if (a->total != b->total) return ORDER(b->total, a->total);
    int order = title_order(a->title, b->title);
    return order ? order : ORDER(b->nodes->key, a->nodes->key);
}

static Answer sum_projections(NsysRun *run) {
    Arena *arena = &run->job->arena;
    RangeTree tree;
    if (!project_ranges(run->view, &tree)) return (Answer){0};
    Keyed *nodes = arena_new(arena, Keyed, tree.count);
    for (size_t i = 0; i < tree.count; i++) {
        const Range *range = tree.nodes[i].range;
        nodes[i] = (Keyed){2 * (int64_t)range->name + range->pushed, i};
    }
    sort_keyed(nodes, tree.count, arena);
    ProjectionSum *sums = arena_bytes(arena, mem_product(tree.count, sizeof *sums));
    size_t count = 0;
    for (size_t i = 0; i < tree.count; i++) {
        if (!i || nodes[i].key != nodes[i - 1].key)
            sums[count++] = (ProjectionSum){
                tree.nodes, &nodes[i],
                range_title_key(run->view->ranges, tree.nodes[nodes[i].value].range)};
        ProjectionSum *sum = &sums[count - 1];
        sum->total = time_add(sum->total, projected_time(node_of(sum, sum->count++)));
    }
    sort_items(sums, count, sizeof *sums, by_total);
    return answer_with(nsys_listing(run, (Str){(const char *)sums, count * sizeof *sums},
                                    sizeof *sums, put_projection_sum, run->view->ranges));
}

const NsysReport nvtx_gpu_proj_sum_report = {
    "nvtx_gpu_proj_sum",
    "NVTX GPU Projection Summary",
    .kinds = KIND_BIT(KIND_NVTX),
    .also_kinds = KINDS_OF_WORK,
    .reads = KINDS_OF_LAUNCHES,
    .columns = NSYS_COLUMNS({"Range"}, {"Style"}, {"Total Proj Time", NSYS_DURATION},
                            {"Total Range Time", NSYS_DURATION}, {"Range Instances", NSYS_NUMBER},
                            NSYS_STATISTICS("Proj ", NSYS_DURATION), {"Total GPU Ops", NSYS_NUMBER},
                            {"Avg GPU Ops", NSYS_NUMBER, 1}, {"Avg Range Lvl", NSYS_NUMBER, 1},
                            {"Avg Num Child", NSYS_NUMBER, 1}),
    .build = sum_projections};

typedef struct {
    int64_t thread; /* NO_VALUE if the trace lacks the call */
    Interval call;
    int64_t duration;
    size_t name; /* in KernelSums.names */
} KernelLaunch;
typedef LARGE_VEC(KernelLaunch) KernelLaunches;

/* The launches of one kernel by one thread, in the ranges of one name and style or in none. */
typedef struct {
    const Range *range;
    TitleKey title;
    Str kernel;
    int64_t thread;
    uint64_t range_count, count;
    Cell total;
    VEC(ValueRun) runs; /* of KernelSums.launches */
} KernelSum;

typedef struct {
    const NsysRun *run;
    Namer namer;
    const RunStatistics *statistics;
    Intern names, keys;
    KernelLaunches launches; /* by thread, kernel and call */
    KernelLaunches by_call;  /* by thread and call */
    LARGE_VEC(KernelSum) sums;
} KernelSums;

static void take_kernel(void *state, const Event *event) {
    KernelSums *all = state;
    Arena *arena = &all->run->job->arena;
    Cell duration = event_duration(event);
    if (duration.kind == CELL_EMPTY) return;
    const Call *call = kept_call(all->run, event);
    large_push(arena, &all->launches,
               (KernelLaunch){call ? call->thread : NO_VALUE,
                              call ? (Interval){call->start, call->end} : NO_TIME, duration.integer,
                              intern_add(&all->names, arena, namer_name(&all->namer, event))});
}

static int by_call(const void *left, const void *right) {
    const KernelLaunch *a = left;
    const KernelLaunch *b = right;
    return a->thread != b->thread ? ORDER(a->thread, b->thread)
                                  : ORDER(a->call.start, b->call.start);
}

static int by_kernel(const void *left, const void *right) {
    const KernelLaunch *a = left;
    const KernelLaunch *b = right;
    return a->thread == b->thread && a->name != b->name ? ORDER(a->name, b->name) : by_call(a, b);
}

/* Takes each sum's runs in the order of their first launches. One inside two ranges of a name
 * counts once. */
static KernelSum *add_run(KernelSums *all, ValueRun run, const Range *range) {
    Arena *arena = &all->run->job->arena;
    const KernelLaunch *launch = &all->launches.items[run.first];
    int64_t key[] = {launch->thread, (int64_t)launch->name, range ? range->name : NO_VALUE,
                     range && range->pushed};
    size_t index = intern_add(&all->keys, arena, KEY_OF(key));
    if (index >= all->sums.count)
        large_push(arena, &all->sums,
                   (KernelSum){range, range_title_key(all->run->view->ranges, range),
                               all->names.strings.items[launch->name], launch->thread,
                               .runs = {arena_new(arena, ValueRun, 1), 0, 1}});
    KernelSum *sum = &all->sums.items[index];
    ValueRun *last = sum->runs.count ? &sum->runs.items[sum->runs.count - 1] : NULL;
    if (last && run.first <= last->end)
        last->end = MAX(last->end, run.end);
    else
        vec_push(arena, &sum->runs, run);
    return sum;
}

/* The launches, like `key` but for their calls, that the node holds. */
static ValueRun held_by(const RangeNode *node, const KernelLaunches *list, KernelLaunch key,
                        int (*order)(const void *, const void *)) {
    ValueRun run = {0};
    key.call.start = node->start;
    SEARCH(run.first, list->count, order(&list->items[middle], &key) < 0);
    key.call.start = node->end;
    run.end = run.first;
    SEARCH(run.end, list->count, order(&list->items[middle], &key) <= 0);
    while (run.end > run.first && list->items[run.end - 1].call.end > node->end) run.end--;
    return run;
}

/* A short range looks at each of its launches, and a long one at each kernel. `seen` has the last
 * node for each kernel. */
static void add_range(KernelSums *all, const RangeNode *node, const RangeNode **seen) {
    KernelLaunch key = {node->range->thread};
    ValueRun held = held_by(node, &all->by_call, key, by_call);
    size_t kernels = all->names.strings.count;
    bool is_short = held.end - held.first < kernels;
    for (size_t i = 0; i < MIN(held.end - held.first, kernels); i++) {
        key.name = is_short ? all->by_call.items[held.first + i].name : i;
        if (seen[key.name] == node) continue;
        seen[key.name] = node;
        ValueRun run = held_by(node, &all->launches, key, by_kernel);
        if (run.first < run.end) add_run(all, run, node->range)->range_count++;
    }
}

static int by_range_and_total(const void *left, const void *right) {
    const KernelSum *a = left;
    const KernelSum *b = right;
    int order = title_order(a->title, b->title);
    if (!order) order = ORDER(a->thread, b->thread);
    if (!order) order = cell_compare(b->total, a->total);
    if (!order) order = str_compare(a->kernel, b->kernel);
    return order ? order : ORDER(b->range && b->range->pushed, a->range && a->range->pushed);
}

static void put_kernel_sum(const void *state, const void *record, Cell *row, Arena *text) {
    const KernelSums *all = state;
    const KernelSum *sum = record;
    int64_t thread = sum->thread;
    *row++ = sum->range ? range_title(all->run->view->ranges, sum->range, text) : (Cell){0};
    *row++ = sum->range ? cell_cstr(range_style_name(sum->range)) : (Cell){0};
    *row++ = cell_of_whole(thread == NO_VALUE ? NO_VALUE : thread_pid(thread));
    *row++ = cell_of_whole(thread == NO_VALUE ? NO_VALUE : thread_tid(thread));
    *row++ = cell_uint(sum->range_count);
    *row++ = cell_uint(sum->count);
    *row++ = sum->total;
    *nsys_put_statistics(row, statistics_of_runs(all->statistics, sum->runs.items, sum->runs.count,
                                                 text)) = cell_text(sum->kernel);
}

static Answer sum_kernels(NsysRun *run) {
    RangeTree tree;
    KernelSums *all = arena_new(&run->job->arena, KernelSums, 1);
    all->run = run;
    /* As in nsys, a trace that only names things with NVTX has the report too. */
    if (!model_has(run->view->model, KINDS_OF_RANGE_TREE))
        return answer_absent(model_lacks(run->view->model, KIND_BIT(KIND_NVTX)));
    if (!list_ranges(run->view, &tree) || !namer_open(&all->namer, run) ||
        !nsys_each_event(run, KIND_BIT(KIND_KERNEL), take_kernel, all))
        return (Answer){0};
    range_tree_link(&tree, &run->job->arena);
    Arena *arena = &run->job->arena;
    vec_sort(&all->launches, by_kernel);
    int64_t *durations = arena_new(arena, int64_t, all->launches.count);
    for (size_t i = 0; i < all->launches.count; i++) {
        const KernelLaunch *launch = &all->launches.items[i];
        durations[i] = launch->duration;
        large_push(arena, &all->by_call, *launch);
        if (!range_tree_holder(&tree, launch->thread, launch->call, NULL))
            add_run(all, (ValueRun){i, i + 1}, NULL);
    }
    vec_sort(&all->by_call, by_call);
    const RangeNode **seen = arena_new(arena, const RangeNode *, all->names.strings.count);
    for (size_t i = 0; i < tree.count; i++) add_range(all, &tree.nodes[i], seen);
    Arena *scratch = job_scratch(run->job);
    all->statistics = run_statistics_new(arena, durations, all->launches.count);
    for (KernelSum *sum = all->sums.items; sum != vec_end(&all->sums);
         arena_reset(scratch), sum++) {
        for (size_t i = 0; i < sum->runs.count; i++)
            sum->count += sum->runs.items[i].end - sum->runs.items[i].first;
        sum->total =
            statistics_of_runs(all->statistics, sum->runs.items, sum->runs.count, scratch).total;
    }
    vec_sort(&all->sums, by_range_and_total);
    Str records = {(const char *)all->sums.items, all->sums.count * sizeof(KernelSum)};
    return answer_with(nsys_listing(run, records, sizeof(KernelSum), put_kernel_sum, all));
}

const NsysReport nvtx_kern_sum_report = {
    "nvtx_kern_sum",
    "NVTX Range Kernel Summary",
    "base|mangled",
    .kinds = KIND_BIT(KIND_KERNEL),
    .reads = KINDS_OF_LAUNCHES,
    .columns = NSYS_COLUMNS({"NVTX Range"}, {"Style"}, {"PID", NSYS_ID}, {"TID", NSYS_ID},
                            {"NVTX Inst", NSYS_NUMBER}, {"Kern Inst", NSYS_NUMBER},
                            {"Total Time", NSYS_DURATION}, NSYS_STATISTICS("", NSYS_DURATION),
                            {"Kernel Name"}),
    .build = sum_kernels};
