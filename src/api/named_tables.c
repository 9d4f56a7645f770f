#include "api/named_tables.h"

#include <ctype.h>

typedef struct {
    const Request *request;
    TableEntries *entries;
    Reports reports;
} Lister;

/* `name` becomes a plain SQL identifier. NULL if it is taken, or there are no such reports. */
static Query *add(const Lister *lister, const char *name, CommandId command,
                  const char *command_line) {
    Arena *arena = &lister->request->job->arena;
    char *plain = arena_printf(arena, "%s", name);
    for (char *at = plain; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
    for (size_t i = 0; i < lister->entries->count; i++)
        if (strcmp(lister->entries->items[i].name, plain) == 0) return NULL;
    if (!lister->reports.count) return NULL;
    TableEntry entry = {plain, command_line, command, lister->reports, lister->request->query};
    entry.reports.lenient = true;
    if (command != COMMAND_METRICS) entry.query.metrics.count = 0;
    vec_push(arena, lister->entries, entry);
    return &lister->entries->items[lister->entries->count - 1].query;
}

static void mark_repeats(const Lister *lister) {
    lister->entries->items[lister->entries->count - 1].repeats = true;
}

static void add_profile_tables(const Lister *lister) {
    if (!add(lister, "metrics", COMMAND_METRICS, "metrics")) return;
    add(lister, "metrics_long", COMMAND_METRICS, "metrics --long")->long_form = true;
    add(lister, "metrics_list", COMMAND_METRICS, "metrics --list")->list = true;
    add(lister, "instances", COMMAND_METRICS, "metrics --instances")->instances = true;
    Query *rules = add(lister, "rules", COMMAND_METRICS, "metrics --rules");
    rules->rules = true;
    rules->metrics.count = 0;
    add(lister, "roofline", COMMAND_ROOFLINE, "roofline");
}

static void add_sample_tables(const Lister *lister, const char *stem, bool repeats) {
    Arena *arena = &lister->request->job->arena;
    size_t first = lister->entries->count;
    if (!add(lister, stem, COMMAND_METRICS, "metrics")) return;
    add(lister, arena_printf(arena, "%s_long", stem), COMMAND_METRICS, "metrics --long")
        ->long_form = true;
    mark_repeats(lister);
    add(lister, arena_printf(arena, "%s_list", stem), COMMAND_METRICS, "metrics --list")->list =
        true;
    add(lister, arena_printf(arena, "%s_summary", stem), COMMAND_METRICS, "metrics --summary")
        ->summary = true;
    for (size_t i = first; repeats && i < lister->entries->count; i++)
        lister->entries->items[i].repeats = true;
}

static void add_kind(const Lister *lister, const EventKind *kind) {
    Arena *arena = &lister->request->job->arena;
    if (kind->listing > ON_REQUEST) return;
    Query *query = add(lister, arena_printf(arena, "events_%s", kind->name), COMMAND_EVENTS,
                       arena_printf(arena, "events --kind %s", kind->name));
    if (query) vec_push(arena, &query->kinds, str_of(kind->name));
}

static void add_trace_tables(const Lister *lister) {
    static const char *const summaries[] = {"kernels", "api", "memory",      "nvtx", "nvtx-gpu",
                                            "osrt",    "mpi", "page-faults", "idle"};
    Arena *arena = &lister->request->job->arena;
    if (!add(lister, "events", COMMAND_EVENTS, "events")) return;
    for (size_t i = 0; i < KNOWN_KINDS; i++) add_kind(lister, &known_kinds[i]);
    add(lister, "stats", COMMAND_STATS, "stats");
    mark_repeats(lister);
    for (size_t i = 0; i < COUNT_OF(summaries); i++)
        add(lister, arena_printf(arena, "stats_%s", summaries[i]), COMMAND_STATS,
            arena_printf(arena, "stats --of %s", summaries[i]))
            ->of = summaries[i];
    /* Beside ncu reports, `metrics` is theirs. */
    size_t before = lister->entries->count;
    add_sample_tables(lister, "metrics", false);
    add_sample_tables(lister, "samples", lister->entries->count > before);
}

TableEntries named_tables(const Request *request, const Reports *reports) {
    TableEntries entries = {0};
    add_profile_tables(
        &(Lister){request, &entries, reports_of_kind(request->job, reports, FOR_PROFILES)});
    add_trace_tables(
        &(Lister){request, &entries, reports_of_kind(request->job, reports, FOR_TRACES)});
    add(&(Lister){request, &entries, *reports}, "info", COMMAND_INFO, "info");
    return entries;
}

bool named_tables_add_kinds(const Request *request, const Reports *reports, TableEntries *entries) {
    Lister lister = {request, entries, reports_of_kind(request->job, reports, FOR_TRACES)};
    if (!lister.reports.count) return true;
    /* The table of `info` needs all of a trace. */
    if (!catalog_table(request->job, COMMAND_INFO, &lister.reports, &request->query)) return false;
    for (size_t i = 0; i < lister.reports.count; i++) {
        const Trace *trace = lister.reports.items[i]->trace;
        for (size_t kind = KNOWN_KINDS; trace && kind < trace->kinds.count; kind++)
            add_kind(&lister, &trace->kinds.items[kind]);
    }
    return true;
}

Table *named_table_build(Job *job, const TableEntry *entry) {
    Query *query = arena_new(&job->arena, Query, 1);
    *query = entry->query;
    query->quiet = true;
    return catalog_table(job, entry->command, &entry->reports, query);
}

Table *named_table_try(Job *job, const TableEntry *entry) {
    Table *table = named_table_build(job, entry);
    if (!table && job->absent) job_withdraw_failure(job);
    return table;
}
