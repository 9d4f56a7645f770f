/* `nsift what-if`: the run as recorded, and as it would be with some durations changed. */
#include "analysis/trace/path/run_graph.h"
#include "analysis/trace/pytorch/work.h"
#include "catalog/catalog.h"
#include "catalog/common_options.h"
#include "model/category.h"
#include "model/steps.h"

/* HOST_STEP has no row. It is the median time from one step's first launch to the next one's. */
enum { SPAN, KERNEL, COMM, COPY, IDLE, STEP, HOST_STEP, TIMES };
static const char *const names[] = {"span", "kernel", "comm", "copy", "idle", "step"};

/* The GPU is falling behind if the host's step is shorter than its own by this much. */
enum { BEHIND_PCT = 5 };

static const Column columns[] = {
    {"name", TYPE_TEXT},
    {"before_ns", TYPE_NUMBER, .unit = "ns", .label = "recorded"},
    {"after_ns", TYPE_NUMBER, .unit = "ns", .label = "predicted"},
    {"change_ns", TYPE_NUMBER, .unit = "ns", .label = "change"},
    {"change_pct", TYPE_NUMBER, .unit = "%", .label = "change"},
};

const char what_if_caveat[] = "This is a prediction. It leaves out contention for the GPU, memory "
                              "and network, and keeps the profiler's own overhead.";

static bool is_selected(const RunGraph *run, const Task *task) {
    return !task->is_inner && task->start >= run->selected.start && task->end <= run->selected.end;
}

/* As in the budget, a moment counts for the first part that applies. */
static bool add_budget(const RunGraph *run, const GraphPart *part, const GpuWork *gpu,
                       double *times, Arena *scratch) {
    TimeSet busy = times_with_room(scratch, gpu->end - gpu->first);
    double counted = 0;
    for (int own = KERNEL; own <= COPY; own++) {
        for (size_t i = gpu->first; i < gpu->end; i++) {
            Category category =
                part->view->model->categories[part->view->activity->work[i].operation];
            size_t task = part->first_work + i;
            int64_t start = predicted_time(&run->prediction, task_start(task));
            if (own == (category == CATEGORY_COMMUNICATION ? COMM
                        : category == CATEGORY_COPY        ? COPY
                                                           : KERNEL) &&
                is_selected(run, &run->prediction.graph->tasks[task]))
                vec_push(scratch, &busy,
                         (Interval){start,
                                    MAX(start, predicted_time(&run->prediction, task_end(task)))});
        }
        times_unite(&busy);
        times[own] += (double)times_length(&busy) - counted;
        counted = (double)times_length(&busy);
    }
    return busy.count > 0;
}

static int by_value(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

static double median_time(double *times, size_t count) {
    sort_items(times, count, sizeof *times, by_value);
    return count ? (times[(count - 1) / 2] + times[count / 2]) / 2 : NAN;
}

/* When the work that starts at that moment is launched; NaN if that is not known. */
static double launched_at(const RunGraph *run, const GraphPart *part, Moment start) {
    const Dependencies *graph = run->prediction.graph;
    uint32_t call = part->view->activity->work[graph->tasks[start / 2].item].call;
    if (call == NO_INDEX) return NAN;
    Moment launch = task_start(outer_task(graph, part->first_call + call));
    return (double)time_between(part->origin, predicted_time(&run->prediction, launch));
}

/* The first and the last moment of a step's own tasks. */
typedef struct {
    Moment first, last;
} StepEnds;

static const StepEnds *step_ends(const Dependencies *graph, const GraphPart *part, const Loop *loop,
                                 Arena *scratch) {
    const Activity *activity = part->view->activity;
    bool has_gpu = activity->work_count > 0;
    size_t count = loop->steps.count;
    StepEnds *own = arena_bytes(scratch, mem_product(count, sizeof *own));
    for (size_t i = 0; i < count; i++) own[i].first = own[i].last = NO_INDEX;
    for (uint32_t i = has_gpu ? part->first_work : part->first_mpi;
         i < (has_gpu ? part->first_call : part->end); i++) {
        const Task *task = &graph->tasks[i];
        const Call *call = has_gpu && loop_is_of_host(loop)
                               ? work_call(activity, &activity->work[task->item])
                               : NULL;
        size_t step = process_of(task_thread(graph, task)) == loop->process
                          ? loop_step_at(loop, call ? call->start : task->start)
                          : NOT_FOUND;
        if (step == NOT_FOUND) continue;
        if (own[step].first == NO_INDEX || task->start < moment_time(graph, own[step].first))
            own[step].first = task_start(i);
        if (own[step].last == NO_INDEX || task->end > moment_time(graph, own[step].last))
            own[step].last = task_end(i);
    }
    return own;
}

/* A step moves as far as its first work does, or without a GPU as its last call's end. */
static void measure_steps(const RunGraph *run, const GraphPart *part, const Loop *loop,
                          double *medians, Arena *scratch) {
    const double *shifts = run->prediction.shifts;
    bool has_gpu = part->view->activity->work_count > 0;
    size_t count = loop->steps.count;
    const StepEnds *own = step_ends(run->prediction.graph, part, loop, scratch);
    double *times = arena_new(scratch, double, count);
    double *periods = arena_new(scratch, double, count);
    size_t known = 0;
    size_t launched = 0;
    for (size_t i = loop->warm_up; i < count; i++) {
        const LoopStep *step = &loop->steps.items[i];
        bool has_next = has_gpu && !step_ends_stretch(loop, i);
        Moment from = has_gpu ? own[i].first : i ? own[i - 1].last : NO_INDEX;
        Moment to = has_next ? own[i + 1].first : own[i].last;
        if (from == NO_INDEX || to == NO_INDEX || step->end <= run->selected.start ||
            step->start >= run->selected.end)
            continue;
        times[known++] = (double)time_between(step->start, step->end) + shifts[to] - shifts[from];
        double period = has_next ? launched_at(run, part, to) - launched_at(run, part, from) : NAN;
        if (!isnan(period)) periods[launched++] = period;
    }
    medians[STEP] = median_time(times, known);
    medians[HOST_STEP] = median_time(periods, launched);
}

/* Parts of the budget are means over the GPUs. The step is that of the first process with a loop.
 */
static bool measure(const Question *question, const RunGraph *run, double *times) {
    const Dependencies *graph = run->prediction.graph;
    Arena *scratch = job_scratch(question->job);
    double gpus = 0;
    times[STEP] = times[HOST_STEP] = NAN;
    for (const GraphPart *part = graph->parts.items; part != vec_end(&graph->parts); part++) {
        const Activity *activity = part->view->activity;
        for (size_t i = 0; i < activity->gpus.count; arena_reset(scratch), i++)
            gpus += add_budget(run, part, &activity->gpus.items[i], times, scratch);
        Loops loops = {0};
        if (isnan(times[STEP]) &&
            !view_all_loops(part->view, asked_step(question->arguments), &loops))
            return false;
        const Loop *loop = loops.count ? loops_find(&loops, loops.items[0].process, scratch) : NULL;
        if (loop) measure_steps(run, part, loop, times, scratch);
    }
    times[IDLE] = times[SPAN] = (double)predicted_span(&run->prediction, run->selected).length;
    for (size_t i = KERNEL; i <= COPY; i++) {
        times[i] = gpus > 0 ? times[i] / gpus : NAN;
        times[IDLE] -= times[i];
    }
    arena_free(scratch);
    return true;
}

/* For the purpose `drawn`, it gives the predicted run's critical path instead. */
static Answer build(const Question *asked) {
    Question in_phase = *asked;
    const Question *question = &in_phase;
    if (!question_enter_phase(&in_phase, asked->reports.items[0])) return (Answer){0};
    RunGraph run;
    const char *absent = run_graph_open(&run, question);
    if (absent) return answer_absent(absent);
    double before[TIMES] = {0};
    double after[TIMES] = {0};
    if (!measure(question, &run, before) || !scales_apply(question, &run.prediction))
        return (Answer){0};
    predict(&run.prediction);
    if (question->purpose.drawn) return answer_with(critical_path_rows(question, &run));
    if (!measure(question, &run, after)) return (Answer){0};
    /* A GPU that was falling behind its host catches up only once. */
    if (before[HOST_STEP] < before[STEP] * (100 - BEHIND_PCT) / 100)
        after[STEP] = fmax(after[STEP], after[HOST_STEP]);
    if (model_has(asked->reports.items[0]->model, KIND_BIT(KIND_PYTHON)))
        job_note(question->job, "with_stack slows the host, which then sets the pace sooner than "
                                "it would. Record without it for a fair prediction");
    StoredTable *table = stored_new(question->job, columns, COUNT_OF(columns));
    for (size_t i = 0; before[SPAN] > 0 && i < COUNT_OF(names); i++) {
        if (isnan(before[i])) continue;
        double change = round(after[i] - before[i]);
        const Cell cells[] = {cell_cstr(names[i]), cell_float(before[i]),
                              cell_float(before[i] + change), cell_float(change),
                              cell_float(before[i] > 0 ? 100 * change / before[i] : NAN)};
        memcpy(stored_add_row(table), cells, sizeof cells);
    }
    if (!question->purpose.for_page) job_note(question->job, "%s", what_if_caveat);
    return answer_with(&table->table);
}

const TableDefinition what_if_table = {
    .help = "the span, budget and step with some durations changed",
    .command = "what-if",
    .options =
        GROUPS(&scale_options, &step_options, &capture_options, &selection_options, &align_options),
    .reports = FOR_TRACES,
    .needs = run_graph_need,
    .build = build,
    .together = always_together,
    .all_needed = true};
