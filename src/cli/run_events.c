/* `nsift events`: the table, or a timeline of it with the samples beside. */
#include "cli/commands.h"

#include "cli/console.h"
#include "write/trace_event.h"

/* NULL, with no failure, if there are none. */
static Table *samples_beside(Request *request, Reports reports) {
    Job *job = request->job;
    if (request->query.kinds.count) return NULL;
    Query *query = arena_new(&job->arena, Query, 1);
    const Selection *selection = &request->query.selection;
    query->selection =
        (Selection){.gpus = selection->gpus, .from = selection->from, .to = selection->to};
    reports.lenient = true;
    Table *samples = catalog_table(job, COMMAND_METRICS, &reports, query);
    if (!samples && job->absent) job_withdraw_failure(job);
    return samples;
}

static void write_timeline(Request *request) {
    Job *job = request->job;
    Query *query = &request->query;
    if (query->unsorted || query->shape.sort.count || query->shape.columns.count) {
        job_misuse(
            job,
            "a timeline has its own order and fields; leave out --unsorted, --sort and --columns");
        return;
    }
    Sink sink;
    Reports reports;
    if (!sink_open(request, &sink, false) || !reports_open(request, &reports)) return;
    Table *events = catalog_table(job, COMMAND_EVENTS, &reports, query);
    Table *samples = events ? samples_beside(request, reports) : NULL;
    if (!events || job_failed(job)) return;
    events->row_limit = query->shape.limit;
    if (sink.writer.output->terminal) console_end_progress(job);
    if (trace_event_write(&sink.writer, events, samples)) output_commit(job, sink.writer.output);
}

void run_events(Request *request) {
    const Format *format = NULL;
    if (!sink_choose_format(request, &format)) return;
    if (format == &format_trace)
        write_timeline(request);
    else
        run_table(request);
}
