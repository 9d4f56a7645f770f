/* The reports of `nsys stats` and the rules of `nsys analyze`, which `nsift stats -r` gives.
 *
 * To add one, declare an NsysReport and list it in reports.def. Its builder gives the rows in
 * nsys's order, in nanoseconds and bytes, and not rounded: units.c converts and rounds them.
 * tests/trace/test_nsys_reports.py then compares it with nsys on every trace of the corpus. */
#ifndef NSIFT_ANALYSIS_TRACE_NSYS_REPORTS_REPORT_H
#define NSIFT_ANALYSIS_TRACE_NSYS_REPORTS_REPORT_H

#include "analysis/tables.h"
#include "model/view.h"
#include "table/statistics.h"
#include "table/stored.h"

typedef enum {
    NSYS_TEXT,
    NSYS_NUMBER,
    NSYS_ID,      /* a whole number that may need all 64 bits */
    NSYS_PERCENT, /* this and the rest add their unit to the header: "Time (%)" */
    NSYS_MOMENT,
    NSYS_DURATION,
    NSYS_BYTES,
    NSYS_RATE, /* bytes a second */
    NSYS_QUANTITIES,
} NsysQuantity;

typedef struct {
    const char *header; /* without its unit */
    NsysQuantity quantity;
    uint8_t decimals;   /* that nsys rounds it to, before any change of unit */
    const char *source; /* for nsys_rows_of: the column that it is taken from */
} NsysColumn;

/* A list of columns, ended by one with no header. */
#define NSYS_COLUMNS(...) ((const NsysColumn[]){__VA_ARGS__, {0}})

/* The five columns "Avg" to "StdDev", with a prefix such as "Q" or "". */
#define NSYS_STATISTICS(prefix, quantity)                                                          \
    {prefix "Avg", quantity, 1, "mean_ns"}, {prefix "Med", quantity, 1, "median_ns"},              \
        {prefix "Min", quantity, 0, "min_ns"}, {prefix "Max", quantity, 0, "max_ns"}, {            \
        prefix "StdDev", quantity, 1, "stddev_ns"                                                  \
    }

/* The eight columns that most summaries start with. `count` is a header such as "Instances". */
#define NSYS_SUMMARY(count)                                                                        \
    {"Time", NSYS_PERCENT, 1, "pct"}, {"Total Time", NSYS_DURATION, 0, "total_ns"},                \
        {count, NSYS_NUMBER, 0, "count"}, NSYS_STATISTICS("", NSYS_DURATION)

typedef struct NsysRun NsysRun;

typedef struct {
    const char *name;
    const char *title; /* that the column and table formats print above it */
    /* Separated by spaces: flags, of which "base|mangled" allows one, and whole numbers with their
     * defaults, as in "rows=50". A default of -1 stands for no limit. */
    const char *arguments;
    /* A trace has the report only if it has an event of one of `kinds`, and one of `also_kinds`. */
    KindSet kinds, also_kinds;
    KindSet reads; /* further kinds that it reads; with calls, all that they are linked to */
    const char *call_tables; /* and how the names start of those in readers/nsys/call_tables.h */
    const NsysColumn *columns;
    /* The table's cells must be in the order of `columns`. With no `build`, the rows are those of
     * `table`; see nsys_rows_of. */
    Answer (*build)(NsysRun *run);
    const TableDefinition *table;
    bool is_rule;
} NsysReport;

#define NSYS_REPORT(name) extern const NsysReport name;
#include "analysis/trace/nsys_reports/reports.def"
#undef NSYS_REPORT

/* One report of one trace, in the making. */
struct NsysRun {
    Job *job;
    const NsysReport *report;
    Str arguments;            /* as the user gave them: "base:rows=5" */
    const Question *question; /* its selection is what --filter-time and --filter-nvtx keep */
    TraceView *view;          /* with that selection */
};

/* Whether the flag was given. */
bool nsys_flag(const NsysRun *run, const char *name);
/* The number that was given, or its default. */
int64_t nsys_number(const NsysRun *run, const char *name);
/* The text that was given for an argument that is declared with no default, as "nvtx=" is. */
Str nsys_text(const NsysRun *run, const char *name);

/* An empty table with the report's columns, for stored_add_row. */
StoredTable *nsys_table(const NsysRun *run);

/* `stored` is NULL after a failure. */
static inline Answer nsys_answer(StoredTable *stored) {
    return answer_with(stored ? &stored->table : NULL);
}

/* The report's columns, taken by their `source` from another table, such as a tally's. A column
 * with no source is empty. NULL if `table` is NULL. */
StoredTable *nsys_columns_from(const NsysRun *run, const Table *table);
/* The same from one of nsift's own tables of this trace, under the filters. */
Answer nsys_rows_of(const NsysRun *run, const TableDefinition *table);

/* A table that makes each row from a record when it is read, on any thread, so that a long listing
 * holds only its records. They and `state` must last as long as the job. Text goes in `text`. */
typedef void (*NsysRowMaker)(const void *state, const void *record, Cell *row, Arena *text);
Table *nsys_listing(const NsysRun *run, Str records, size_t record_size, NsysRowMaker make,
                    const void *state);

/* A table with a row for each event of the report's kinds that the filters and `make` keep, in
 * order of time. `make` runs on any thread. Rows that start together are ordered by `ties`. NULL on
 * failure. */
typedef struct {
    bool (*make)(const void *state, const Event *event, Cell *row, Arena *text);
    const void *state;
    RowOrder ties;
} NsysEventRows;
Table *nsys_event_rows(const NsysRun *run, NsysEventRows rows);

/* Calls `take` for each event of those kinds that the filters keep: on one thread, in no set order.
 * The event's text is valid only during the call. False on failure. */
typedef void (*NsysEventTaker)(void *state, const Event *event);
bool nsys_each_event(const NsysRun *run, KindSet kinds, NsysEventTaker take, void *state);

/* Fills the five cells of NSYS_STATISTICS, and returns the cell after them. */
Cell *nsys_put_statistics(Cell *cells, Statistics statistics);

#endif
