#include "analysis/samples/series.h"

#include "base/match.h"

static Series *series_named(SeriesSet *set, const char *name, const char *unit) {
    for (size_t i = 0; i < set->list.count; i++)
        if (strcmp(set->list.items[i].name, name) == 0) return &set->list.items[i];
    Arena *arena = &set->trace->job->arena;
    vec_push(arena, &set->list,
             (Series){name, unit, arena_new(arena, Parts, set->index->sources.count)});
    return &set->list.items[set->list.count - 1];
}

static bool pick(void *state, const char *pattern) {
    SeriesSet *set = state;
    bool found = false;
    for (size_t source = 0; source < set->index->sources.count; source++) {
        const StrList *fields = &set->index->sources.items[source].fields.strings;
        for (size_t i = 0; set->source_selected[source] && i < fields->count; i++) {
            if (!match_name(pattern, fields->items[i].data)) continue;
            series_named(set, fields->items[i].data, "")->parts[source] = (Parts){1, {i}};
            found = true;
        }
    }
    return found;
}

SeriesSet *series_pick(Trace *trace, const Query *query, MetricPicker *picker) {
    Job *job = trace->job;
    const SampleIndex *index = trace_samples(trace);
    if (!index) return NULL;
    if (!index->chunks.count) {
        job_fail(job,
                 "%s: the trace has no GPU or SoC metrics. Record them with nsys profile "
                 "--gpu-metrics-devices=all, or on a Jetson --soc-metrics=true",
                 trace->name);
        return NULL;
    }
    SeriesSet *set = arena_new(&job->arena, SeriesSet, 1);
    *set = (SeriesSet){trace, index, query, arena_new(&job->arena, bool, index->sources.count)};
    for (size_t i = 0; i < index->sources.count; i++) {
        unsigned id = index->sources.items[i].id;
        set->source_selected[i] =
            id_ranges_admit(&query->selection.gpus, id == SOURCE_SOC ? (Cell){0} : cell_uint(id));
    }
    picker_run(picker, (MetricSource){pick, set});
    for (size_t i = 0; i < index->sources.count; i++)
        for (size_t j = 0; j < index->sources.items[i].fields.strings.count; j++)
            picker_offer(picker, index->sources.items[i].fields.strings.items[j]);
    return set;
}

void series_add_columns(const SeriesSet *set, Table *table) {
    for (size_t i = 0; i < set->list.count; i++)
        table_add_column(
            table, (Column){set->list.items[i].name, TYPE_NUMBER, .unit = set->list.items[i].unit});
}
