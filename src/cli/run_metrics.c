/* `nsift metrics`: the table, and for a trace its chart. */
#include "api/catalog.h"
#include "chart/series.h"
#include "cli/commands.h"
#include "cli/sink.h"

typedef VEC(Break) Breaks;

static Breaks find_breaks(Arena *arena, const Reports *reports) {
    Breaks breaks = {0};
    for (size_t i = 0; i < reports->count; i++) {
        if (!reports->items[i]->trace) continue;
        const SampleIndex *index = &reports->items[i]->trace->samples;
        for (size_t j = 0; j < index->gaps.count; j++) {
            const SampleGap *gap = &index->gaps.items[j];
            const char *line = sample_source_name(arena, gap->source_id);
            if (reports->several)
                line = arena_printf(arena, "%s %s", reports->items[i]->path, line);
            vec_push(arena, &breaks, (Break){line, gap->start, gap->end});
        }
    }
    return breaks;
}

static bool draw(const Sink *sink, const Reports *reports, Buf *out) {
    Job *job = sink->request->job;
    /* The chart shows the selected samples or periods, however the rows sum them up. */
    Query query = sink->request->query;
    query.long_form = query.list = query.summary = false;
    query.by.count = 0;
    const Table *table = catalog_table(job, COMMAND_METRICS, reports, &query);
    if (!table) return false;
    Breaks breaks = find_breaks(&job->arena, reports);
    const SeriesChart *chart = series_chart(
        table, sink->terminal.width ? series_terminal_bins(&sink->terminal) : SERIES_SVG_BINS,
        breaks.items, breaks.count);
    if (chart && sink->terminal.width)
        series_draw_terminal(chart, &sink->terminal, out);
    else if (chart)
        series_draw_svg(chart, out);
    return chart != NULL;
}

void run_metrics(Request *request) { run_charted(request, draw); }
