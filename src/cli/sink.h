/* Where a command's rows and its chart go. */
#ifndef NSIFT_CLI_SINK_H
#define NSIFT_CLI_SINK_H

#include "api/request.h"
#include "chart/canvas.h"
#include "write/format.h"

typedef struct {
    Request *request;
    Writer writer;     /* has no output if the chart takes its place */
    Output *plot;      /* NULL without --plot */
    Terminal terminal; /* its width is 0 unless the chart is drawn there */
} Sink;

/* Checks -o, -f and --plot and opens the files, before any report is read. With `growing`, rows
 * go straight to their file, and the chart is for the caller to write. */
bool sink_open(Request *request, Sink *sink, bool growing);

/* Leaves `format` as it is unless -f or the extension of -o names one. */
bool sink_choose_format(const Request *request, const Format **format);

/* Fails if `output` is one of the reports. */
bool sink_spares_inputs(const Request *request, const char *output);

/* Applies --sort, --limit and --columns, and writes the rows and the chart, which may be empty.
 * Files take their names only if all of it succeeds. */
void sink_finish(Sink *sink, Table *table, Str chart);

#endif
