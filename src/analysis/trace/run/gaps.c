/* `stats --of gaps`: each stretch in which a GPU ran nothing, longest first, with its cause. */
#include "analysis/trace/stats/stats.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "model/cpu_samples.h"
#include "model/gap_cause.h"
#include "model/host.h"

enum { GAPS_IN_PART = 8192, NAMES_WEIGHED = 32 };

/* What a row says of a gap besides its times. Numbers that it lacks are NO_INDEX. */
typedef struct {
    const Str *host;        /* the name of a call or of a function; or NULL */
    uint32_t before, after; /* operations */
    uint32_t range;         /* its number */
    uint8_t cause;
    bool is_in_code; /* the thread was mostly outside its calls */
} Gap;

/* One GPU's gaps. They are numbered on from those of the GPU before. */
typedef struct {
    const GpuWork *gpu;
    TimeSet times;
    size_t first;
} GpuGaps;

typedef struct {
    Table table;
    const TraceView *view;
    Splits splits;
    const HostCalls *calls;
    const CpuSamples *samples;
    const StreamWaits *waits;
    Arena *arena; /* holds what follows */
    VEC(GpuGaps) gpus;
    Gap *explained; /* by number; NULL unless many rows are wanted */
    Keyed *order;   /* the numbers of the `ordered` longest, or of more, longest first */
    size_t ordered;
    size_t count;
} GapsTable;

static const Column columns[] = {
    {"gpu", TYPE_INT, SHOW_EXACT, .spare = 1},
    {"start_ns", TYPE_INT, SHOW_TIME, "ns", "start"},
    {"end_ns", TYPE_INT, SHOW_TIME, "ns", "end", .spare = 5},
    {"duration_ns", TYPE_INT, .unit = "ns", .label = "duration"},
    {"before", TYPE_TEXT, SHOW_KERNEL, .spare = 4},
    {"after", TYPE_TEXT, SHOW_KERNEL, .spare = 3},
    {"nvtx", TYPE_TEXT, SHOW_KERNEL},
    {"cause", TYPE_TEXT},
    {"host_activity", TYPE_TEXT, SHOW_KERNEL, .label = "host"},
};

/* The function with the most samples while the thread was outside its calls, or NULL. */
static const Str *hot_function(const GapsTable *gaps, int64_t thread, Interval gap, HostCallRun run,
                               Arena *scratch) {
    if (!gaps->samples->count) return NULL;
    arena_reset(scratch);
    TimeSet inside = {0};
    for (size_t place = run.first; place < run.end; place++) {
        HostCall call = host_call_at(gaps->calls, place);
        times_append(&inside, scratch, (Interval){call.start, call.end});
    }
    TimeSet outside = times_subtract(scratch, &(TimeSet){&gap, 1}, &inside);
    HotFunctions hot = cpu_hot_functions(gaps->samples, thread, &outside, scratch);
    return hot.count ? &hot.items[0].function->name : NULL;
}

/* The name whose calls took most of the gap, unless the thread was outside all calls for longer. */
static void find_host(const GapsTable *gaps, int64_t thread, Interval gap, Gap *found,
                      Arena *scratch) {
    const HostCalls *calls = gaps->calls;
    struct {
        uint32_t name;
        int64_t time;
    } sums[NAMES_WEIGHED];
    size_t count = 0;
    size_t best = 0;
    int64_t outside = time_between(gap.start, gap.end);
    HostCallRun run = host_calls_during(calls, thread, gap);
    for (size_t place = run.first; place < run.end; place++) {
        HostCall call = host_call_at(calls, place);
        int64_t time = host_call_time(&call, gap);
        outside = time_subtract(outside, time);
        size_t i = 0;
        while (i < count && sums[i].name != call.name) i++;
        if (i == count) { /* with too many names, a new one takes the place of one that trails */
            i = count < NAMES_WEIGHED ? count++ : NAMES_WEIGHED - 1 - (best == NAMES_WEIGHED - 1);
            sums[i].name = call.name;
            sums[i].time = 0;
        }
        sums[i].time = time_add(sums[i].time, time);
        if (sums[i].time > sums[best].time) best = i;
    }
    found->is_in_code = !count || sums[best].time < outside;
    found->host = found->is_in_code ? hot_function(gaps, thread, gap, run, scratch)
                                    : &calls->names.strings.items[sums[best].name];
}

static Cell host_cell(const Gap *gap, Arena *arena) {
    if (!gap->host) return cell_cstr(gap->is_in_code ? "host code" : "");
    return gap->is_in_code ? cell_cstr(arena_printf(arena, "host code: %.*s", STR_ARG(*gap->host)))
                           : cell_text(*gap->host);
}

static Cell name_cell(const Activity *activity, uint32_t operation, Arena *arena) {
    return operation == NO_INDEX
               ? (Cell){0}
               : cell_text(operation_title(&activity->operations.items[operation], arena));
}

static Origin origin_of(const GapsTable *gaps, const GpuWork *gpu, const Work *after) {
    return work_origin(&gaps->splits, after ? after : &gaps->view->activity->work[gpu->end - 1]);
}

static Interval time_of(const GapsTable *gaps, size_t number, const GpuWork **gpu) {
    size_t at = 0;
    SEARCH(at, gaps->gpus.count, gaps->gpus.items[middle].first <= number);
    const GpuGaps *own = &gaps->gpus.items[at - 1];
    *gpu = own->gpu;
    return own->times.items[number - own->first];
}

static Gap explain(const GapsTable *gaps, size_t number, Arena *scratch) {
    const Activity *activity = gaps->view->activity;
    const GpuWork *gpu = NULL;
    Interval time = time_of(gaps, number, &gpu);
    const Work *after = work_after(activity, gpu, time);
    const Work *before = work_before(activity, gpu, time, after);
    Place place = origin_of(gaps, gpu, after).place;
    const Range *range = gap_range(gaps->view, &place, time);
    Gap gap = {NULL, before ? before->operation : NO_INDEX, after ? after->operation : NO_INDEX,
               range ? range->number : NO_INDEX,
               (uint8_t)gap_cause(activity, gaps->waits, gpu, time, after)};
    if (gap.cause) find_host(gaps, place.thread, time, &gap, scratch);
    return gap;
}

static void add_row(const GapsTable *gaps, size_t number, Batch *batch) {
    const TraceView *view = gaps->view;
    const Activity *activity = view->activity;
    const GpuWork *gpu = NULL;
    Interval time = time_of(gaps, number, &gpu);
    Gap gap = gaps->explained ? gaps->explained[number] : explain(gaps, number, &batch->scratch);
    const Range *range = gap.range == NO_INDEX ? NULL : &view->ranges->all.list[gap.range];
    Cell *cells = batch_add_row(batch);
    *cells++ = cell_of_whole(gpu->id);
    *cells++ = cell_int(time.start);
    *cells++ = cell_int(time.end);
    *cells++ = cell_int(time_between(time.start, time.end));
    *cells++ = name_cell(activity, gap.before, &batch->text);
    *cells++ = name_cell(activity, gap.after, &batch->text);
    *cells++ = range ? cell_text(ranges_name(view->ranges, range->name).label) : (Cell){0};
    *cells++ = cell_cstr(gap_cause_name(gap.cause));
    *cells++ = host_cell(&gap, &batch->text);
    if (!gaps->splits.count) return;
    Origin origin = origin_of(gaps, gpu, work_after(activity, gpu, time));
    origin.range = range;
    int64_t values[MOST_SPLITS];
    splits_find(&gaps->splits, &origin, values);
    for (size_t i = 0; i < gaps->splits.count; i++) {
        Buf text = buf_in(&batch->text);
        *cells++ = split_cell(&gaps->splits, i, values[i], &text);
    }
}

static bool read_gaps(const Table *table, size_t part, Batch *batch) {
    const GapsTable *gaps = (const GapsTable *)table;
    for (size_t i = part * GAPS_IN_PART; i < MIN((part + 1) * GAPS_IN_PART, gaps->ordered); i++)
        add_row(gaps, gaps->order[i].value, batch);
    return true;
}

/* Orders at least the `wanted` longest: all that are as long as those to a factor of two. */
static void order_gaps(GapsTable *gaps, uint64_t wanted) {
    size_t counts[LENGTH_CLASSES] = {0};
    for (const GpuGaps *own = gaps->gpus.items; own != vec_end(&gaps->gpus); own++)
        for (size_t i = 0; i < own->times.count; i++) counts[length_class(own->times.items[i])]++;
    size_t least = COUNT_OF(counts);
    size_t count = 0;
    while (least && count < wanted) count += counts[--least];
    if (count <= gaps->ordered) return;
    Keyed *order = gaps->order = arena_bytes(gaps->arena, mem_product(count, sizeof *order));
    gaps->ordered = 0;
    for (const GpuGaps *own = gaps->gpus.items; own != vec_end(&gaps->gpus); own++)
        for (size_t i = 0; i < own->times.count; i++)
            if (length_class(own->times.items[i]) >= least)
                order[gaps->ordered++] = (Keyed){own->times.items[i].start, own->first + i};
    Arena scratch = {0};
    sort_keyed(order, count, &scratch);
    for (size_t i = 0; i < count; i++) {
        Interval time = time_of(gaps, order[i].value, &(const GpuWork *){NULL});
        order[i].key = ~time_between(time.start, time.end) ^ INT64_MIN; /* as unsigned */
    }
    arena_reset(&scratch);
    sort_keyed(order, count, &scratch);
    arena_free(&scratch);
}

static bool explain_part(void *table, size_t worker, size_t part) {
    (void)worker;
    const GapsTable *gaps = table;
    Arena scratch = {0};
    for (size_t i = part * GAPS_IN_PART; i < MIN((part + 1) * GAPS_IN_PART, gaps->count); i++)
        gaps->explained[i] = explain(gaps, i, &scratch);
    arena_free(&scratch);
    return true;
}

/* In order of time, neighbouring gaps read neighbouring memory, which is several times faster. So
 * unless few rows are wanted, all are explained beforehand. */
static bool prepare(Table *table, Demand demand) {
    enum { FEW_OF_ALL = 8 };
    GapsTable *gaps = (GapsTable *)table;
    uint64_t wanted = demand.key_count || demand.constraint_count ? UINT64_MAX : demand.rows;
    order_gaps(gaps, wanted);
    if (gaps->explained || wanted < gaps->count / FEW_OF_ALL) return true;
    gaps->explained = arena_bytes(gaps->arena, mem_product(gaps->count, sizeof(Gap)));
    return parallel_run(table->job, "explaining gaps", table->parts, explain_part, NULL, gaps);
}

static void release(Table *table) { arena_free(((GapsTable *)table)->arena); }

static void needs_calls(const Question *question, Needs *needs) {
    (void)question;
    needs_kinds(needs, KINDS_OF_HOST_CALLS | KIND_BIT(KIND_NVTX) | KIND_BIT(KIND_CPU_SAMPLE));
}

static Answer build(const Question *question) {
    Job *job = question->job;
    TraceModel *model = question->report->model;
    TraceView *view = view_open(model, question_selection(question));
    if (!view || !view_need_activity(view) || !view_need_ranges(view)) return (Answer){0};
    GapsTable *gaps = table_new(job, GapsTable, read_gaps, 0);
    const char *absent = splits_open_except(&gaps->splits, view, question, "gpu nvtx");
    gaps->view = view;
    gaps->calls = model_host_calls(model);
    gaps->samples = model_cpu_samples(model);
    if (absent || job_failed(job)) return answer_absent(absent);
    gaps->waits = stream_waits(view->activity, &job->arena);
    gaps->arena = job_scratch(job);
    gaps->table.prepare = prepare;
    gaps->table.release = release;
    GpuTimes times = view_gpu_times(view);
    for (const GpuTime *time = times.items; time < vec_end(&times); time++) {
        GpuGaps own = {time->gpu, gpu_gaps(view, time, gaps->arena), gaps->count};
        vec_push(gaps->arena, &gaps->gpus, own);
        gaps->count += own.times.count;
    }
    gaps->table.parts = (gaps->count + GAPS_IN_PART - 1) / GAPS_IN_PART;
    table_add_columns(&gaps->table, columns, COUNT_OF(columns));
    if (times.count > 1) gaps->table.columns.items[0].spare = 0; /* the GPU tells the rows apart */
    for (size_t i = 0; i < gaps->splits.count; i++) {
        gaps->splits.columns[i].heading = false;
        table_add_column(&gaps->table, gaps->splits.columns[i]);
    }
    return answer_with(&gaps->table);
}

const TableDefinition stats_gaps_table = {"stats_gaps",
                                          "each gap of a GPU, longest first, with its cause",
                                          "stats",
                                          "gaps",
                                          .options = STATS_OPTIONS,
                                          .reports = FOR_TRACES,
                                          .kinds = KINDS_OF_WORK,
                                          .needs = needs_calls,
                                          .build = build};
