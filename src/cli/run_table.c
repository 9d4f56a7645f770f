/* Opening the reports, and writing a command's table and chart. */
#include "api/answer.h"
#include "cli/commands.h"

void write_reports(Sink *sink, Table *table, const Reports *reports, ChartDrawer draw) {
    Job *job = sink->request->job;
    Buf *chart = buf_owned_by(&job->arena);
    if (table && (!draw || !sink->plot || draw(sink, reports, chart)))
        sink_finish(sink, table, buf_view(chart));
}

void run_charted(Request *request, ChartDrawer draw) {
    Sink sink;
    Reports reports;
    if (request->follow)
        run_follow(request);
    else if (request->idle || request->writer_pid)
        job_misuse(request->job, "--idle and --pid go with --follow");
    else if (sink_open(request, &sink, false) && reports_open(request, &reports))
        write_reports(&sink, answer_table(request, &reports), &reports, draw);
}

void run_table(Request *request) { run_charted(request, NULL); }
