#include "api/catalog.h"

#include "analysis/events/events.h"
#include "analysis/info.h"
#include "analysis/launch_metrics.h"
#include "analysis/roofline/roofline.h"
#include "analysis/samples/metrics.h"
#include "table/concat.h"

bool reports_open(const Request *request, Reports *reports) {
    *reports = (Reports){arena_new(&request->job->arena, Report, request->paths.count),
                         request->paths.count};
    if (!reports->count) return job_misuse(request->job, "name a report, or - for standard input");
    for (size_t i = 0; i < reports->count; i++) {
        const Report *report = &reports->items[i];
        if (!report_open(request, request->paths.items[i].data, &reports->items[i])) return false;
        if (request->command != COMMAND_INFO && !report->trace != !reports->items[0].trace)
            return job_misuse(
                request->job,
                "%s and %s come from different profilers, whose rows do not fit one table",
                reports->items[0].name, report->name);
    }
    return true;
}

static Table *trace_table(CommandId command, Trace *trace, const Query *query,
                          MetricPicker *picker) {
    if (command == COMMAND_INFO) return trace_info(trace);
    if (command == COMMAND_EVENTS) return events_table(trace, query);
    if (command == COMMAND_STATS) return stats_table(trace, query);
    const SeriesSet *set = series_pick(trace, query, picker);
    return set ? sampled_metrics(set) : NULL;
}

static Table *report_table(CommandId command, const Report *report, const Query *query,
                           MetricPicker *picker) {
    const Profile *profile = report->profile;
    if (report->trace) return trace_table(command, report->trace, query, picker);
    switch (command) {
    case COMMAND_INFO: return profile_info(profile, query);
    case COMMAND_ROOFLINE: return roofline_table(&profile, 1, query);
    default: return profile_metrics(profile, query, picker);
    }
}

static Table *combined_roofline(Job *job, const Reports *reports, const Query *query) {
    const Profile **profiles = arena_new(&job->arena, const Profile *, reports->count);
    for (size_t i = 0; i < reports->count; i++) profiles[i] = reports->items[i].profile;
    return roofline_table(profiles, reports->count, query);
}

Table *catalog_table(Job *job, CommandId command, const Reports *reports, const Query *query) {
    if (!query_check(job, query, reports->count)) return NULL;
    if (query->combine) return combined_roofline(job, reports, query);
    MetricPicker picker = {job, &query->metrics};
    NamedTable *tables = arena_new(&job->arena, NamedTable, reports->count);
    for (size_t i = 0; i < reports->count; i++) {
        tables[i] = (NamedTable){reports->items[i].path,
                                 report_table(command, &reports->items[i], query, &picker)};
        if (!tables[i].table) return NULL;
    }
    if (!picker_check(&picker, reports->count == 1 ? reports->items[0].name : "in these reports"))
        return NULL;
    return reports->count == 1 ? tables[0].table : table_concat(job, tables, reports->count);
}
