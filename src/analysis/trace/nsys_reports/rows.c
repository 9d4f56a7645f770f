/* The ways in which a report's builder makes its rows; see report.h. */
#include "analysis/trace/nsys_reports/report.h"

#include "catalog/catalog.h"
#include "store/order.h"
#include "table/shape.h"

static void add_columns(Table *table, const NsysReport *report) {
    for (const NsysColumn *column = report->columns; column->header; column++)
        table_add_column(table, (Column){column->header});
}

StoredTable *nsys_table(const NsysRun *run) {
    StoredTable *stored = stored_new(run->job, NULL, 0);
    add_columns(&stored->table, run->report);
    return stored;
}

StoredTable *nsys_columns_from(const NsysRun *run, const Table *table) {
    const StoredTable *source = table ? stored_copy(table) : NULL;
    if (!source) return NULL;
    StoredTable *stored = nsys_table(run);
    for (size_t i = 0; i < source->rows.count; i++) stored_add_row(stored);
    for (size_t column = 0; column < stored->table.columns.count; column++) {
        size_t from = table_find_column(table, str_of(run->report->columns[column].source));
        for (size_t i = 0; from != NOT_FOUND && i < source->rows.count; i++)
            stored->rows.items[i].cells[column] = source->rows.items[i].cells[from];
    }
    return stored;
}

Answer nsys_rows_of(const NsysRun *run, const TableDefinition *table) {
    Question question = question_for(run->question, table, "", NULL);
    question.report = run->question->report;
    Answer answer = table->build(&question);
    if (!answer.table) return answer;
    Shape shape = {.limit = UINT64_MAX};
    for (const NsysColumn *column = run->report->columns; column->header; column++)
        vec_push(&run->job->arena, &shape.columns, str_of(column->source));
    Table *picked = table_shape(answer.table, &shape);
    if (picked) picked->columns.count = 0;
    if (picked) add_columns(picked, run->report);
    return answer_with(picked);
}

enum { ROWS_IN_PART = 4096 };

typedef struct {
    Table table;
    Str records;
    size_t record_size;
    NsysRowMaker make;
    const void *state;
} RecordTable;

static bool read_records(const Table *table, size_t part, Batch *batch) {
    const RecordTable *own = (const RecordTable *)table;
    size_t part_size = ROWS_IN_PART * own->record_size;
    Str records = str_head(str_tail(own->records, part * part_size), part_size);
    for (size_t at = 0; at < records.length; at += own->record_size)
        own->make(own->state, records.data + at, batch_add_row(batch), &batch->text);
    return true;
}

Table *nsys_listing(const NsysRun *run, Str records, size_t record_size, NsysRowMaker make,
                    const void *state) {
    size_t parts = (records.length / record_size + ROWS_IN_PART - 1) / ROWS_IN_PART;
    RecordTable *own = table_new(run->job, RecordTable, read_records, parts);
    *own = (RecordTable){own->table, records, record_size, make, state};
    add_columns(&own->table, run->report);
    return &own->table;
}

typedef struct {
    Table table;
    const TraceView *view;
    NsysEventRows rows;
    EventOrder order;
} EventTable;

static int by_keys(const void *a, const void *b, void *order) { return order_by_keys(order, a, b); }

static bool read_events(const Table *table, size_t part, Batch *batch) {
    const EventTable *own = (const EventTable *)table;
    EventCursor cursor = cursor_open(own->view->trace, NULL, &batch->scratch, 0);
    OrderedEvents events = {0};
    NameMemo names = {0};
    bool listed = order_list(&own->order, part, ANY_EVENT, &cursor, &events);
    for (size_t i = 0; listed && i < events.count; i++) {
        Event room;
        Event *event = cursor_event(&cursor, ordered_place(events.items[i]), &room);
        if (!event || !view_admits(own->view, event, &names)) continue;
        cursor_keep_texts(&cursor, event, &batch->text);
        if (!own->rows.make(own->rows.state, event, batch_add_row(batch), &batch->text))
            batch->rows--;
    }
    cursor_close(&cursor);
    sort_records(batch->cells, batch->rows, batch->width * sizeof(Cell), by_keys,
                 (void *)&own->rows.ties);
    return listed && !job_failed(table->job);
}

Table *nsys_event_rows(const NsysRun *run, NsysEventRows rows) {
    Trace *trace = run->view->trace;
    EventTable *own = table_new(run->job, EventTable, read_events, 0);
    *own = (EventTable){own->table, run->view, rows};
    if (!order_start(&own->order, trace, trace_want(trace, run->report->kinds), false, true) ||
        !order_prepare(&own->order))
        return NULL;
    own->table.parts = own->order.parts;
    add_columns(&own->table, run->report);
    return &own->table;
}

typedef struct {
    const TraceView *view;
    NsysEventTaker take;
    void *state;
} EventScan;

/* An event is passed on with only the fields that its kind has. */
static size_t event_size(const Trace *trace, size_t kind) {
    return offsetof(Event, fields) +
           (EVENT_DETAILS + trace->kinds.items[kind].detail_count) * sizeof(Cell);
}

static void pick_event(const void *state, const Event *event, Buf *picked, void *memo) {
    const TraceView *view = ((const EventScan *)state)->view;
    if (view_admits(view, event, memo))
        buf_bytes(picked, event, event_size(view->trace, event->kind));
}

static void take_events(void *state, Str picked) {
    const EventScan *scan = state;
    Event event = {0};
    while (picked.length) {
        memcpy(&event, picked.data, offsetof(Event, fields));
        size_t size = event_size(scan->view->trace, event.kind);
        memcpy(&event, picked.data, size);
        scan->take(scan->state, &event);
        picked = str_tail(picked, size);
    }
}

bool nsys_each_event(const NsysRun *run, KindSet kinds, NsysEventTaker take, void *state) {
    EventScan scan = {run->view, take, state};
    return trace_scan(run->view->trace, trace_want(run->view->trace, kinds),
                      (EventVisitor){pick_event, take_events, &scan, sizeof(NameMemo)});
}

Cell *nsys_put_statistics(Cell *cells, Statistics statistics) {
    const Cell values[] = {statistics.mean, statistics.median, statistics.least, statistics.most,
                           statistics.deviation};
    memcpy(cells, values, sizeof values);
    return cells + COUNT_OF(values);
}
