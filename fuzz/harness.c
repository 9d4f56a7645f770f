#include "harness.h"

#include "api/catalog.h"
#include "chart/roofline.h"
#include "write/format.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ROWS = 2000, CHART_WIDTH = 80 };

const FuzzCommand profile_commands[] = {
    {COMMAND_INFO, ""},
    {COMMAND_METRICS, ""},
    {COMMAND_METRICS, "long"},
    {COMMAND_METRICS, "list"},
    {COMMAND_METRICS, "rules"},
    {COMMAND_METRICS, "instances"},
    {COMMAND_METRICS, "per-kernel long"},
    {COMMAND_ROOFLINE, "per-kernel"},
    {COMMAND_ROOFLINE, "explain all"},
};

const FuzzCommand trace_commands[] = {
    {COMMAND_INFO, ""},
    {COMMAND_METRICS, ""},
    {COMMAND_METRICS, "list"},
    {COMMAND_METRICS, "summary"},
    {COMMAND_METRICS, "by=kernel long"},
    {COMMAND_METRICS, "by=nvtx"},
    {COMMAND_EVENTS, "kind=all"},
    {COMMAND_EVENTS, "kind=kernel"},
    {COMMAND_EVENTS, "unsorted nvtx=*"},
    {COMMAND_STATS, "by=gpu,nvtx"},
    {COMMAND_STATS, "of=nvtx"},
    {COMMAND_STATS, "of=nvtx-gpu"},
    {COMMAND_STATS, "of=idle"},
    {COMMAND_STATS, "of=memory"},
    {COMMAND_STATS, "of=mpi"},
};

bool fuzz_options(Request *request, Str words, char separator) {
    for (Str word; str_split(&words, separator, &word);) {
        Str name = {0};
        str_split(&word, '=', &name);
        const Option *option = request_find_option(request, name);
        if (!option ||
            !request_set(request, option,
                         option->value ? arena_copy(&request->job->arena, word).data : NULL))
            return false;
    }
    return true;
}

static void draw(const Table *table) {
    Buf *picture = buf_owned_by(&table->job->arena);
    const RooflineChart *chart = roofline_chart(table);
    if (!chart) return;
    roofline_draw_svg(chart, picture);
    roofline_draw_terminal(chart, &(Terminal){CHART_WIDTH, true}, picture);
}

void fuzz_request(Request *request, Str bytes, size_t format) {
    static const char *const formats[] = {"csv", "text", "json", "markdown", "parquet"};
    Job *job = request->job;
    int fd = memfd_create("input", 0);
    if (fd < 0 || !write_fully(fd, bytes.data, bytes.length)) abort();
    vec_push(&job->arena, &request->paths,
             str_of(arena_printf(&job->arena, "/proc/self/fd/%d", fd)));
    request->reader = "native"; /* so that no nsys is ever started */
    job->threads = 1;
    request->query.shape.limit = MIN(request->query.shape.limit, MOST_ROWS);
    Reports reports;
    Table *table = reports_open(request, &reports)
                       ? catalog_table(job, request->command, &reports, &request->query)
                       : NULL;
    if (table && request->command == COMMAND_ROOFLINE && !request->query.explain) draw(table);
    table = table ? table_shape(table, &request->query.shape) : NULL;
    Writer writer = {job, format_named(formats[format % COUNT_OF(formats)]),
                     output_open(job, "/dev/null")};
    if (table && writer_begin(&writer, table) && writer_rows(&writer, table)) writer_end(&writer);
    close(fd);
}

void fuzz_report(const uint8_t *data, size_t size, const FuzzCommand *commands, size_t count) {
    Job job;
    Request request;
    job_start(&job);
    size_t choice = size;
    for (size_t i = 0; i < size; i++) choice += data[i];
    request_start(&request, &job, commands[choice % count].id);
    if (!fuzz_options(&request, str_of(commands[choice % count].options), ' ')) abort();
    fuzz_request(&request, (Str){(const char *)data, size}, choice / count);
    job_end(&job);
}
