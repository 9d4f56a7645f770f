/* `nsift roofline`: the table, and its chart. */
#include "analysis/roofline/roofline.h"
#include "api/catalog.h"
#include "chart/roofline.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/sink.h"

static bool draw(const Sink *sink, const Reports *reports, Buf *out) {
    Job *job = sink->request->job;
    /* The chart shows the selected launches, however their rows are presented. */
    Query query = sink->request->query;
    query.explain = false;
    const Table *table = catalog_table(job, COMMAND_ROOFLINE, reports, &query);
    RooflineChart *chart = table ? roofline_chart(table) : NULL;
    if (!chart) return false;
    if (sink->terminal.width) {
        roofline_draw_terminal(chart, &sink->terminal, out);
        return true;
    }
    roofline_draw_svg(chart, out);
    for (size_t i = 0; i < chart->warning_count; i++)
        job_note(job, "%s: %.*s", sink->plot->name, STR_ARG(chart->captions.items[i]));
    return true;
}

void run_roofline(Request *request) {
    Job *job = request->job;
    if (request->ncu_options) {
        console_print(job, str_of(roofline_ncu_options));
        return;
    }
    Sink sink;
    Reports reports;
    if (!sink_open(request, &sink) || !reports_open(request, &reports)) return;
    Table *table = catalog_table(job, COMMAND_ROOFLINE, &reports, &request->query);
    Buf *chart = buf_owned_by(&job->arena);
    if (table && (!sink.plot || draw(&sink, &reports, chart)))
        sink_finish(&sink, table, buf_view(chart));
}
