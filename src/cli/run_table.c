/* The commands that do no more than write their table. */
#include "api/catalog.h"
#include "cli/commands.h"
#include "cli/sink.h"

void run_table(Request *request) {
    Sink sink;
    Reports reports;
    if (!sink_open(request, &sink) || !reports_open(request, &reports)) return;
    Table *table = catalog_table(request->job, request->command, &reports, &request->query);
    if (table) sink_finish(&sink, table, STR(""));
}
