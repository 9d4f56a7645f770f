#include "analysis/trace/events/rows.h"

#include "analysis/trace/events/describe.h"
#include "model/names.h"

static const Column common_columns[COMMON_COLUMNS] = {
    [ROW_KIND] = {"kind", TYPE_TEXT},
    [ROW_NAME] = {"name", TYPE_TEXT, SHOW_KERNEL},
    [ROW_START] = {"start_ns", TYPE_INT, SHOW_TIME, "ns", "start"},
    [ROW_END] = {"end_ns", TYPE_INT, SHOW_TIME, "ns", "end", .spare = 4},
    [ROW_DURATION] = {"duration_ns", TYPE_INT, .unit = "ns", .label = "duration"},
    [ROW_PID] = {"pid", TYPE_INT, SHOW_EXACT, .spare = 2},
    [ROW_TID] = {"tid", TYPE_INT, SHOW_EXACT, .spare = 1},
    [ROW_GPU] = {"gpu", TYPE_INT, SHOW_EXACT, .spare = 1},
    [ROW_CONTEXT] = {"context", TYPE_INT, SHOW_EXACT, .spare = 3},
    [ROW_STREAM] = {"stream", TYPE_INT, SHOW_EXACT, .spare = 1},
    [ROW_CORRELATION] = {"correlation", TYPE_INT, SHOW_EXACT, .spare = 3},
    [ROW_DESCRIPTION] = {"description", TYPE_TEXT, SHOW_PROSE},
};

static void add_typed_columns(Table *table, const EventKind *kind, size_t id) {
    static const ColumnType types[] = {[FIELD_NUMBER] = TYPE_NUMBER,
                                       [FIELD_TEXT] = TYPE_TEXT,
                                       [FIELD_ADDRESS] = TYPE_UINT,
                                       [FIELD_ENUM] = TYPE_TEXT};
    enum { SPARE = 5 }; /* the description has them all */
    for (size_t i = 0; i < kind->detail_count; i++) {
        const EventField *field = &kind->details[i];
        if (field->unlisted) continue;
        const char *name = field->name;
        while (table_find_column(table, str_of(name)) != NOT_FOUND)
            name = arena_printf(&table->job->arena, "stored_%s", name);
        bool bytes = field->type == FIELD_BYTES;
        table_add_column(table, (Column){name, types[field->type], bytes ? SHOW_PLAIN : SHOW_EXACT,
                                         bytes ? "byte" : NULL, .spare = SPARE});
    }
    for (Fact fact = 0; fact < FACTS; fact++) {
        if (!fact_column(fact, id)) continue;
        table_add_column(table, *fact_column(fact, id));
        table->columns.items[table->columns.count - 1].spare = SPARE;
    }
}

void listing_add_columns(const EventListing *listing, Table *table) {
    size_t kind = listing->only_kind;
    table_add_columns(table, common_columns, COMMON_COLUMNS);
    if (kind != NOT_FOUND) add_typed_columns(table, &listing->view->trace->kinds.items[kind], kind);
}

size_t listing_field_column(const EventListing *listing, size_t field) {
    if (field == EVENT_CORRELATION) return ROW_CORRELATION;
    if (listing->only_kind == NOT_FOUND) return NOT_FOUND;
    const EventField *details = listing->view->trace->kinds.items[listing->only_kind].details;
    size_t column = COMMON_COLUMNS;
    for (size_t i = 0; i < field - EVENT_DETAILS; i++) column += !details[i].unlisted;
    return details[field - EVENT_DETAILS].unlisted ? NOT_FOUND : column;
}

size_t listing_fact_column(const EventListing *listing, Fact fact) {
    if (!fact_column(fact, listing->only_kind)) return NOT_FOUND;
    size_t column = listing->table->columns.count;
    for (Fact later = fact; later < FACTS; later++)
        column -= fact_column(later, listing->only_kind) != NULL;
    return column;
}

bool listing_column_is_linked(const EventListing *listing, size_t column) {
    for (Fact fact = 0; fact < FACTS; fact++)
        if (listing_fact_column(listing, fact) == column) return fact_is_linked(fact);
    return column == ROW_DESCRIPTION;
}

RowMaker row_maker(const EventListing *listing, Arena *text, Arena *scratch) {
    return (RowMaker){listing, text, link_finder(&listing->links, scratch), {buf_in(scratch)}};
}

bool row_admit(RowMaker *maker, Event *event) {
    const TraceView *view = maker->listing->view;
    if (event_borrows_time(event)) event_borrow_time(&maker->links, event);
    if (!view_admits(view, event, &maker->names)) return false;
    if (maker->listing->with_stacks) event_add_stack(view->trace, event, &maker->stack);
    return true;
}

void row_fill_plain(const RowMaker *maker, const Event *event, Cell *row) {
    const Trace *trace = maker->listing->view->trace;
    int64_t tid = thread_tid(event_int(event, EVENT_THREAD));
    row[ROW_KIND] = cell_cstr(trace->kinds.items[event->kind].name);
    row[ROW_NAME] = cell_text(event_name(trace, event));
    row[ROW_START] = event->fields[EVENT_START];
    row[ROW_END] = event->fields[EVENT_END];
    row[ROW_DURATION] = event_duration(event);
    row[ROW_PID] = event_pid(event);
    row[ROW_TID] = tid ? cell_int(tid) : (Cell){0};
    row[ROW_GPU] = event_has(event, EVENT_DEVICE) ? event_gpu(trace, event) : (Cell){0};
    row[ROW_CONTEXT] = event->fields[EVENT_CONTEXT];
    row[ROW_STREAM] = event->fields[EVENT_STREAM];
    row[ROW_CORRELATION] = event->fields[EVENT_CORRELATION];
}

static void add_typed_cells(const Event *event, const EventKind *kind, const Cell *facts,
                            Cell *cells, Arena *text) {
    for (size_t i = 0; i < kind->detail_count; i++)
        if (!kind->details[i].unlisted)
            *cells++ = field_shown(&kind->details[i], event->fields[EVENT_DETAILS + i], text);
    for (Fact fact = 0; fact < FACTS; fact++)
        if (fact_column(fact, event->kind)) *cells++ = facts[fact];
}

/* Returns the event's latency, if it has one. */
static int64_t fill_rest(RowMaker *maker, const Event *event, Cell *row, bool described) {
    const EventListing *listing = maker->listing;
    Cell facts[FACTS];
    Event other;
    const Event *effect = facts_find(listing->finder, &maker->links, event, facts, &other);
    if (listing->only_kind != NOT_FOUND) {
        facts[FACT_LAUNCHED] = cell_keep(maker->text, facts[FACT_LAUNCHED]);
        add_typed_cells(event, &listing->view->trace->kinds.items[event->kind], facts,
                        row + COMMON_COLUMNS, maker->text);
    }
    if (described)
        describe_event(listing->view, event, cell_str(row[ROW_NAME]), facts, effect,
                       &maker->wording);
    return facts[FACT_LATENCY].integer;
}

void row_word_rest(RowMaker *maker, const Event *event, Cell *row) {
    fill_rest(maker, event, row, true);
}

void row_fill_rest(RowMaker *maker, const Event *event, Cell *row) {
    bool described = row_is_described(maker->listing, row);
    if (!described && maker->listing->only_kind == NOT_FOUND) return;
    int64_t start = event_int(event, EVENT_START);
    int64_t end = event_int(event, EVENT_END);
    int64_t values[BLANKS] = {[BLANK_START] = start,
                              [BLANK_END] = end,
                              [BLANK_DURATION] = time_between(start, end),
                              [BLANK_LATENCY] = fill_rest(maker, event, row, described),
                              [BLANK_SERIAL] = event_int(event, serial_field(event->kind))};
    if (described)
        row[ROW_DESCRIPTION] =
            cell_text(wording_fill(&maker->wording, values, maker->times, maker->text));
}
