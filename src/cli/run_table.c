/* Opening the reports, and writing a command's table and chart. */
#include "cli/commands.h"

void run_charted(Request *request, ChartDrawer draw) {
    Sink sink;
    Reports reports;
    if (!sink_open(request, &sink) || !reports_open(request, &reports)) return;
    Table *table = catalog_table(request->job, request->command, &reports, &request->query);
    Buf *chart = buf_owned_by(&request->job->arena);
    if (table && (!draw || !sink.plot || draw(&sink, &reports, chart)))
        sink_finish(&sink, table, buf_view(chart));
}

void run_table(Request *request) { run_charted(request, NULL); }
