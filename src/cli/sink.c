#include "cli/sink.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/console.h"

enum { CHART_WIDTH = 100 };

typedef Output *(*OutputOpener)(Job *job, const char *path);

static bool is_standard(const char *path) { return !path || strcmp(path, "-") == 0; }

static const char *extension_of(const char *path) {
    const char *name = strrchr(path, '/');
    return strrchr(name ? name + 1 : path, '.');
}

static bool same_file(const char *output, const char *input) {
    struct stat a;
    struct stat b;
    bool found = (is_standard(output) ? fstat(STDOUT_FILENO, &a) : stat(output, &a)) == 0 &&
                 (is_standard(input) ? fstat(STDIN_FILENO, &b) : stat(input, &b)) == 0;
    return found && S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool sink_spares_inputs(const Request *request, const char *output) {
    for (size_t i = 0; i < request->paths.count; i++)
        if (same_file(output, request->paths.items[i].data))
            return job_misuse(
                request->job,
                "%s is an input, and nsift never changes those. Write to another file",
                request->paths.items[i].data);
    return true;
}

bool sink_choose_format(const Request *request, const Format **format) {
    Job *job = request->job;
    if (request->format) {
        *format = format_named(request->format);
        return *format || job_misuse(job, "-f: there is no format '%s'. There are: %s",
                                     request->format, format_names(&job->arena));
    }
    if (is_standard(request->output) || !extension_of(request->output)) return true;
    *format = format_of_path(request->output);
    return *format ||
           job_misuse(job, "-o %s: the extension names no format. Give -f with one of: %s",
                      request->output, format_names(&job->arena));
}

static bool check_plot(const Request *request) {
    if (is_standard(request->plot)) return true;
    const char *extension = extension_of(request->plot);
    if (extension && !str_equal_nocase(str_of(extension), STR(".svg")))
        return job_misuse(
            request->job,
            "--plot %s: charts are SVG. Name a .svg file, which rsvg-convert turns into PDF or PNG",
            request->plot);
    if (request->output && strcmp(request->output, request->plot) == 0)
        return job_misuse(request->job, "-o and --plot name the same file");
    return sink_spares_inputs(request, request->plot);
}

static bool open_plot(Sink *sink, OutputOpener open) {
    const char *path = sink->request->plot;
    sink->plot = open(sink->request->job, path);
    if (sink->plot && is_standard(path)) {
        size_t width = output_width(sink->plot);
        bool plain = str_of(getenv("NO_COLOR")).length || str_is(str_of(getenv("TERM")), "dumb");
        sink->terminal = (Terminal){width ? width : CHART_WIDTH, sink->plot->terminal && !plain};
    }
    return sink->plot != NULL;
}

bool sink_open(Request *request, Sink *sink, bool growing) {
    *sink = (Sink){request, {.job = request->job, .verbatim = request->verbatim}};
    Writer *writer = &sink->writer;
    if (!sink_spares_inputs(request, request->output) || !check_plot(request) ||
        !sink_choose_format(request, &writer->format))
        return false;
    if (writer->format == &format_trace && request->command != COMMAND_EVENTS)
        return job_misuse(request->job, "-f trace is a timeline, which only nsift events gives");
    OutputOpener open = growing ? output_open_growing : console_open_output;
    if (request->plot && !open_plot(sink, open)) return false;
    if (sink->terminal.width && is_standard(request->output)) return true;
    writer->output = open(request->job, request->output);
    if (writer->output && !writer->format)
        writer->format = writer->output->terminal ? &format_text : &format_csv;
    if (writer->output && writer->output->terminal && writer->format->binary)
        return job_misuse(request->job, "%s is not for a terminal; name a file with -o",
                          writer->format->name);
    request->query.untyped = request->command == COMMAND_METRICS && !growing && writer->output &&
                             writer->format->untyped;
    return writer->output != NULL;
}

static bool write_rows(Writer *writer, Table *table, const Shape *shape) {
    table = table_shape(table, shape);
    if (!table) return false;
    if (writer->output->terminal) console_end_progress(writer->job);
    bool written = writer_begin(writer, table) && writer_rows(writer, table) && writer_end(writer);
    if (written && !writer->rows && shape->limit && writer->format != &format_text)
        job_note(writer->job, "there are no rows; nsift info shows what the report holds");
    return written || writer->output->reader_left;
}

void sink_finish(Sink *sink, Table *table, Str chart) {
    Job *job = sink->request->job;
    Output *rows = sink->writer.output;
    if (rows && !write_rows(&sink->writer, table, &sink->request->query.shape)) return;
    console_end_progress(job);
    if (sink->plot && !output_write(job, sink->plot, chart)) sink->plot = NULL;
    if (job_failed(job) || (sink->plot && !output_commit(job, sink->plot))) return;
    if (rows) output_commit(job, rows);
}
