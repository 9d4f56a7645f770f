/* nsys's reports of kernels beside the calls that launched them. */
#include "analysis/trace/nsys_reports/cuda.h"
#include "base/sort.h"

typedef struct {
    const Call *call;
    Interval run;
    int64_t device;
    uint32_t name, grid, block; /* in KernelLaunches.texts */
} KernelLaunch;

typedef struct {
    Namer namer;
    Intern texts;
    Buf *records;
    KernelLaunch *items;
    size_t count, without_call;
} KernelLaunches;

static uint32_t text_number(KernelLaunches *all, Str text) {
    return (uint32_t)intern_add(&all->texts, &all->namer.run->job->arena, text);
}

static uint32_t dimensions_number(KernelLaunches *all, const Event *kernel, size_t field) {
    all->namer.text->length = 0;
    put_dimensions(all->namer.text, kernel, field);
    return text_number(all, buf_view(all->namer.text));
}

static void take_kernel(void *state, const Event *kernel) {
    KernelLaunches *all = state;
    KernelLaunch launch = {kept_call(all->namer.run, kernel),
                           {event_int(kernel, EVENT_START), event_int(kernel, EVENT_END)},
                           cell_whole(kernel->fields[EVENT_DEVICE])};
    all->without_call += !launch.call;
    if (!launch.call || !event_duration(kernel).kind) return;
    launch.name = text_number(all, namer_name(&all->namer, kernel));
    launch.grid = dimensions_number(all, kernel, KERNEL_GRID);
    launch.block = dimensions_number(all, kernel, KERNEL_BLOCK);
    buf_bytes(all->records, &launch, sizeof launch);
}

/* NULL on failure. */
static KernelLaunches *read_launches(const NsysRun *run, RecordOrder order) {
    KernelLaunches *all = arena_new(&run->job->arena, KernelLaunches, 1);
    all->records = buf_owned_by(&run->job->arena);
    if (!view_need_activity(run->view) || !namer_open(&all->namer, run) ||
        !nsys_each_event(run, KIND_BIT(KIND_KERNEL), take_kernel, all))
        return NULL;
    all->items = (KernelLaunch *)(void *)all->records->data;
    all->count = all->records->length / sizeof(KernelLaunch);
    sort_records(all->items, all->count, sizeof(KernelLaunch), order, all);
    if (all->without_call)
        job_note(run->job, "%s: %s leaves out the kernels whose calls are missing or filtered: %zu",
                 run->view->trace->name, run->report->name, all->without_call);
    return all;
}

typedef enum { PHASE_TOTAL, PHASE_CALL, PHASE_QUEUE, PHASE_KERNEL, PHASES } Phase;

/* NO_VALUE for the queue of a kernel that started before its call returned. */
static int64_t phase_time(const KernelLaunch *launch, Phase phase) {
    const Call *call = launch->call;
    switch (phase) {
    case PHASE_TOTAL: return time_between(call->start, MAX(call->end, launch->run.end));
    case PHASE_CALL: return time_between(call->start, call->end);
    case PHASE_QUEUE:
        return launch->run.start > call->end ? time_between(call->end, launch->run.start)
                                             : NO_VALUE;
    default: return time_between(launch->run.start, launch->run.end);
    }
}

static Cell text_cell(const KernelLaunches *all, uint32_t number) {
    return cell_text(all->texts.strings.items[number]);
}

static Cell call_name(const KernelLaunches *all, const KernelLaunch *launch) {
    return cell_text(all->namer.run->view->activity->texts.strings.items[launch->call->name]);
}

static Cell *put_place(Cell *row, const KernelLaunch *launch) {
    *row++ = cell_int(thread_pid(launch->call->thread));
    *row++ = cell_int(thread_tid(launch->call->thread));
    *row++ = cell_of_whole(launch->device);
    return row;
}

static int by_call_start(const void *left, const void *right, void *state) {
    (void)state;
    const KernelLaunch *a = left;
    const KernelLaunch *b = right;
    return a->call->start != b->call->start ? ORDER(a->call->start, b->call->start)
                                            : ORDER(a->run.start, b->run.start);
}

static void make_row(const void *all, const void *record, Cell *row, Arena *text) {
    (void)text;
    const KernelLaunch *launch = record;
    int64_t queue = phase_time(launch, PHASE_QUEUE);
    *row++ = cell_int(launch->call->start);
    *row++ = cell_int(phase_time(launch, PHASE_CALL));
    *row++ = cell_of_whole(queue == NO_VALUE ? NO_VALUE : launch->call->end);
    *row++ = cell_of_whole(queue);
    *row++ = cell_int(launch->run.start);
    *row++ = cell_int(phase_time(launch, PHASE_KERNEL));
    *row++ = cell_int(phase_time(launch, PHASE_TOTAL));
    row = put_place(row, launch);
    *row++ = call_name(all, launch);
    *row++ = text_cell(all, launch->grid);
    *row++ = text_cell(all, launch->block);
    *row = text_cell(all, launch->name);
}

static Answer build_trace(NsysRun *run) {
    const KernelLaunches *all = read_launches(run, by_call_start);
    if (!all) return (Answer){0};
    return answer_with(
        nsys_listing(run, buf_view(all->records), sizeof(KernelLaunch), make_row, all));
}

const NsysReport cuda_kern_exec_trace_report = {
    "cuda_kern_exec_trace",
    "CUDA Kernel Launch & Exec Time Trace",
    KERNEL_NAMING,
    KIND_BIT(KIND_KERNEL),
    KIND_BIT(KIND_CUDA_API),
    .reads = KIND_BIT(KIND_CUDA_API),
    .columns = NSYS_COLUMNS(
        {"API Start", NSYS_MOMENT}, {"API Dur", NSYS_DURATION}, {"Queue Start", NSYS_MOMENT},
        {"Queue Dur", NSYS_DURATION}, {"Kernel Start", NSYS_MOMENT}, {"Kernel Dur", NSYS_DURATION},
        {"Total Dur", NSYS_DURATION}, {"PID", NSYS_NUMBER}, {"TID", NSYS_NUMBER},
        {"DevId", NSYS_NUMBER}, {"API Function"}, {"GridXYZ"}, {"BlockXYZ"}, {"Kernel Name"}),
    .build = build_trace};

/* Launches that compare equal make one row of the summary. */
static int by_group(const void *left, const void *right, void *all) {
    const KernelLaunch *a = left;
    const KernelLaunch *b = right;
    int order = ORDER(a->call->thread, b->call->thread);
    if (!order) order = ORDER(a->device, b->device);
    if (!order && a->call->name != b->call->name)
        order = cell_compare(call_name(all, a), call_name(all, b));
    if (!order && a->name != b->name)
        order = cell_compare(text_cell(all, a->name), text_cell(all, b->name));
    return order;
}

enum { COUNT_COLUMN = 3, QUEUED_COLUMN, MEAN_TOTAL_COLUMN };

/* `times` has room for a number for each launch. */
static void put_group(const KernelLaunches *all, const KernelLaunch *group, size_t count,
                      int64_t *times, Cell *row) {
    put_place(row, group);
    row[COUNT_COLUMN] = cell_uint(count);
    Cell *next = row + MEAN_TOTAL_COLUMN;
    for (Phase phase = 0; phase < PHASES; phase++) {
        size_t timed = 0;
        for (size_t i = 0; i < count; i++) {
            times[timed] = phase_time(&group[i], phase);
            timed += times[timed] != NO_VALUE;
        }
        if (phase == PHASE_QUEUE) row[QUEUED_COLUMN] = cell_uint(timed);
        Statistics statistics = statistics_of(times, timed);
        if (!timed) statistics.deviation = cell_int(0); /* as nsys writes it */
        next = nsys_put_statistics(next, statistics);
    }
    *next++ = call_name(all, group);
    *next = text_cell(all, group->name);
}

static Answer build_summary(NsysRun *run) {
    KernelLaunches *all = read_launches(run, by_group);
    if (!all) return (Answer){0};
    StoredTable *table = nsys_table(run);
    int64_t *times = arena_new(&run->job->arena, int64_t, all->count);
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && !by_group(&all->items[first], &all->items[end], all)) end++;
        put_group(all, &all->items[first], end - first, times, stored_add_row(table));
    }
    stored_sort(table, &(SortKey){MEAN_TOTAL_COLUMN, .descending = true}, 1);
    return answer_with(&table->table);
}

const NsysReport cuda_kern_exec_sum_report = {
    "cuda_kern_exec_sum",
    "CUDA Kernel Launch & Exec Time Summary",
    KERNEL_NAMING,
    KIND_BIT(KIND_KERNEL),
    KIND_BIT(KIND_CUDA_API),
    .reads = KIND_BIT(KIND_CUDA_API),
    .columns = NSYS_COLUMNS(
        {"PID", NSYS_NUMBER}, {"TID", NSYS_NUMBER}, {"DevId", NSYS_NUMBER}, {"Count", NSYS_NUMBER},
        {"QCount", NSYS_NUMBER}, NSYS_STATISTICS("T", NSYS_DURATION),
        NSYS_STATISTICS("A", NSYS_DURATION), NSYS_STATISTICS("Q", NSYS_DURATION),
        NSYS_STATISTICS("K", NSYS_DURATION), {"API Name"}, {"Kernel Name"}),
    .build = build_summary};
