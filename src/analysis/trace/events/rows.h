/* The columns of `nsift events`, and an event's row. */
#ifndef NSIFT_ANALYSIS_TRACE_EVENTS_ROWS_H
#define NSIFT_ANALYSIS_TRACE_EVENTS_ROWS_H

#include "analysis/trace/events/facts.h"
#include "analysis/trace/events/wording.h"
#include "model/frames.h"

enum {
    ROW_KIND,
    ROW_NAME,
    ROW_START,
    ROW_END,
    ROW_DURATION,
    ROW_PID,
    ROW_TID,
    ROW_GPU,
    ROW_CONTEXT,
    ROW_STREAM,
    ROW_CORRELATION,
    ROW_DESCRIPTION,
    COMMON_COLUMNS
};

/* Which events a table lists, and what their rows are made from. */
typedef struct EventListing {
    const Table *table;
    const TraceView *view;
    const FactFinder *finder;
    const bool *wanted;
    size_t only_kind; /* whose own fields are columns too, or NOT_FOUND */
    bool with_stacks;
    const int64_t *described_from_ns;
    Links links;
    struct EventBranch *branches; /* NULL, or one for each kind */
} EventListing;

/* The table of one kind whose rows a listing makes beside its own; see Table.adopt. */
typedef struct EventBranch {
    const EventListing *listing; /* NULL if the kind has none */
    size_t number;
} EventBranch;

void listing_add_columns(const EventListing *listing, Table *table);
/* The column of that fact, or of the correlation ID or one of the kind's own fields; or NOT_FOUND.
 */
size_t listing_field_column(const EventListing *listing, size_t field);
size_t listing_fact_column(const EventListing *listing, Fact fact);
/* Whether the column's cells come from other events too. */
bool listing_column_is_linked(const EventListing *listing, size_t column);

/* For one thread, and the events of one chunk or part. */
typedef struct {
    const EventListing *listing;
    Arena *text; /* gets what the cells point to, unless the event holds it */
    LinkFinder links;
    Wording wording; /* of the latest description */
    TimeMemo times[2];
    NameMemo names;
    StackMemo stack;
} RowMaker;

RowMaker row_maker(const EventListing *listing, Arena *text, Arena *scratch);

/* Whether the selection keeps an event that a reader is giving. If so, the event gets its borrowed
 * time, and a stack that lasts until the next call. */
bool row_admit(RowMaker *maker, Event *event);

/* Whether a row that has its duration gets a description. */
static inline bool row_is_described(const EventListing *listing, const Cell *row) {
    return !listing->table->columns.items[ROW_DESCRIPTION].unused &&
           (!listing->described_from_ns ||
            row[ROW_DURATION].integer >= *listing->described_from_ns);
}

/* These two fill in empty cells: those before the description, and the others that are used. */
void row_fill_plain(const RowMaker *maker, const Event *event, Cell *row);
void row_fill_rest(RowMaker *maker, const Event *event, Cell *row);
/* The same as row_fill_rest, but leaves the description in maker->wording. */
void row_word_rest(RowMaker *maker, const Event *event, Cell *row);

#endif
