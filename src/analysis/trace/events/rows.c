#include "analysis/trace/events/rows.h"

#include "analysis/trace/events/describe.h"
#include "base/shortcuts.h"
#include "store/names.h"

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

static size_t fact_column_of(const EventListing *listing, Fact fact) {
    if (!fact_column(fact, listing->only_kind)) return NOT_FOUND;
    size_t column = listing->table->columns.count;
    for (Fact later = fact; later < FACTS; later++)
        column -= fact_column(later, listing->only_kind) != NULL;
    return column;
}

static bool uses_fact(const EventListing *listing, Fact fact) {
    size_t column = fact_column_of(listing, fact);
    return column != NOT_FOUND && !listing->table->columns.items[column].unused;
}

static bool is_described(const EventListing *listing) {
    return !listing->table->columns.items[ROW_DESCRIPTION].unused && !listing->only_places;
}

static EventBounds bounds_of(const Selection *selection, const Demand *demand) {
    EventBounds bounds = ANY_EVENT;
    if (selection_has_window(selection)) {
        bounds.last_start = selection->to;
        bounds.first_end = selection->from;
    }
    for (size_t i = 0; i < demand->constraint_count; i++) {
        const Constraint *own = &demand->constraints[i];
        if (own->column == ROW_START) bounds.first_start = MAX(bounds.first_start, own->least);
        if (own->column == ROW_START) bounds.last_start = MIN(bounds.last_start, own->most);
        if (own->column == ROW_END) bounds.first_end = MAX(bounds.first_end, own->least);
        if (own->column == ROW_DURATION) bounds.shortest = MAX(bounds.shortest, own->least);
        if (own->column != ROW_CORRELATION) continue;
        bounds.least_correlation = MAX(bounds.least_correlation, own->least);
        bounds.most_correlation = MIN(bounds.most_correlation, own->most);
    }
    return bounds;
}

bool listing_prepare(EventListing *listing, Demand demand) {
    TraceView *view = listing->view;
    const bool *wanted = listing->order->wanted;
    listing->demand = demand;
    listing->bounds = bounds_of(view->selection, &demand);
    bool linked = is_described(listing) &&
                  zone_kinds(view->trace, wanted) & (KINDS_OF_EFFECTS | KIND_BIT(KIND_CUDA_API));
    for (Fact fact = 0; fact < FACTS; fact++)
        linked |= fact_is_linked(fact) && uses_fact(listing, fact);
    linked |= wanted[KIND_CUDA_EVENT] && model_has(view->model, KIND_BIT(KIND_CUDA_EVENT));
    if (linked && !listing->linked && !(listing->linked = store_find_linked(view->trace)))
        return false;
    bool placed = uses_fact(listing, FACT_NVTX) || uses_fact(listing, FACT_NVTX_PATH);
    return (!placed || facts_prepare_ranges(listing->finder, view)) &&
           order_prepare(listing->order);
}

/* The row of the events that share a set and whose links share one. Only their times and serial
 * numbers are still to be filled in. */
typedef struct {
    const Event *own, *linked;
    size_t serial_column, latency_column; /* or NOT_FOUND */
    bool is_unwanted;
    Wording wording;
    Cell cells[];
} SharedRow;

/* The memo of a set. One call launches many kernels, so the call's row is kept with the kernel's.
 */
typedef struct {
    const SharedRow *own, *of_call;
} SetMemo;

/* For one thread, and the events of one part. */
typedef struct {
    const EventListing *listing;
    Batch *batch;
    EventCursor cursor;
    bool described, shares_rows, selects;
    size_t range_column; /* that of FACT_NVTX, which FACT_NVTX_PATH follows; or NOT_FOUND */
    Wording wording;     /* of the latest description */
    TimeMemo times[2];
    NameMemo names;
    StackMemo stack;
    RangeMemo range;
} RowMaker;

static void fill_plain(const Trace *trace, const Event *event, Cell *row) {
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

/* Fills in the empty cells of a row. It leaves the description in maker->wording. */
static void fill_row(RowMaker *maker, Event *event, Event *linked, Cell *row) {
    const EventListing *listing = maker->listing;
    const Trace *trace = listing->view->trace;
    cursor_keep_texts(&maker->cursor, event, &maker->batch->text);
    fill_plain(trace, event, row);
    bool typed = listing->only_kind != NOT_FOUND && !listing->only_places;
    if (!typed && !maker->described) return;
    if (linked) cursor_keep_texts(&maker->cursor, linked, &maker->batch->text);
    Cell facts[FACTS];
    facts_find(listing->finder, event, linked, facts);
    const EventKind *kind = &trace->kinds.items[event->kind];
    Cell *cell = row + COMMON_COLUMNS;
    for (size_t i = 0; typed && i < kind->detail_count; i++)
        if (!kind->details[i].unlisted)
            *cell++ = field_shown(&kind->details[i], event->fields[EVENT_DETAILS + i],
                                  &maker->batch->text);
    for (Fact fact = 0; typed && fact < FACTS; fact++)
        if (fact_column(fact, event->kind)) *cell++ = facts[fact];
    if (maker->described)
        describe_event(listing->view, event, cell_str(row[ROW_NAME]), facts,
                       event->kind == KIND_CUDA_API ? linked : NULL, &maker->wording);
}

/* Whether a constraint on a column that the whole set shares rules the row out. */
static bool is_unwanted(const Demand *demand, const Cell *row) {
    for (size_t i = 0; i < demand->constraint_count; i++) {
        const Constraint *own = &demand->constraints[i];
        bool is_shared =
            own->column <= ROW_NAME || (own->column >= ROW_PID && own->column <= ROW_STREAM);
        if (is_shared && !constraint_admits(own, row[own->column])) return true;
    }
    return false;
}

static const SharedRow *share_row(RowMaker *maker, Event *event, Event *linked) {
    const EventListing *listing = maker->listing;
    Arena *arena = maker->cursor.arena;
    SharedRow *shared = arena_zeroed(arena, 1, sizeof *shared + maker->batch->width * sizeof(Cell));
    fill_row(maker, event, linked, shared->cells);
    size_t serial = listing_field_column(listing, serial_field(event->kind));
    size_t latency = fact_column_of(listing, FACT_LATENCY);
    *shared = (SharedRow){event, linked, serial < maker->batch->width ? serial : NOT_FOUND,
                          latency < maker->batch->width && shared->cells[latency].kind ? latency
                                                                                       : NOT_FOUND,
                          is_unwanted(&listing->demand, shared->cells)};
    if (maker->described) shared->wording = wording_keep(&maker->wording, arena);
    return shared;
}

/* NULL if the event's row must be made afresh. A copy's has a throughput, and others differ by
 * their stacks, or by whether they have a time or an ID at all. */
static const SharedRow *find_shared_row(RowMaker *maker, Event *event, Event *linked) {
    if (!maker->shares_rows || !event->memo || (linked && !linked->memo) ||
        event->kind == KIND_MEMCPY || event->kind == KIND_CUDA_EVENT)
        return NULL;
    bool by_effect = linked && event->kind == KIND_CUDA_API;
    const SharedRow **known =
        by_effect ? &((SetMemo *)linked->memo)->of_call : &((SetMemo *)event->memo)->own;
    if (!*known || (*known)->own != event || (*known)->linked != linked ||
        (*known)->cells[ROW_CORRELATION].kind != event->fields[EVENT_CORRELATION].kind)
        *known = share_row(maker, event, linked);
    return *known;
}

static void add_row(RowMaker *maker, Keyed place) {
    const EventListing *listing = maker->listing;
    Batch *batch = maker->batch;
    Event rooms[2];
    Event *event = cursor_event(&maker->cursor, ordered_place(place), &rooms[0]);
    if (!event) return;
    bool borrows = event->kind == KIND_CUDA_EVENT && !event_has(event, EVENT_START);
    Event *linked = listing->linked && (borrows || !listing->only_places)
                        ? cursor_event(&maker->cursor,
                                       cursor_link(&maker->cursor, ordered_place(place)), &rooms[1])
                        : NULL;
    if (borrows && linked) event->fields[EVENT_START] = cell_int(event_int(linked, EVENT_START));
    if (maker->selects && !view_admits(listing->view, event, &maker->names)) return;
    if (listing->with_stacks && !listing->only_places) {
        event_add_stack(listing->view->trace, event, &maker->stack);
        event->lasting &= ~((uint64_t)1 << stack_field(event->kind));
    }
    int64_t start = event_int(event, EVENT_START);
    int64_t end = event_int(event, EVENT_END);
    int64_t values[BLANKS] = {[BLANK_START] = start,
                              [BLANK_END] = end,
                              [BLANK_DURATION] = time_between(start, end),
                              [BLANK_LATENCY] = linked ? link_latency(event, linked) : 0,
                              [BLANK_SERIAL] = event_int(event, serial_field(event->kind))};
    const SharedRow *shared = find_shared_row(maker, event, linked);
    if (shared && shared->is_unwanted) return;
    Cell *row = shared ? batch_add_room(batch) : batch_add_row(batch);
    if (shared) {
        memcpy(row, shared->cells, batch->width * sizeof *row);
        row[ROW_START] = event->fields[EVENT_START];
        row[ROW_END] = event->fields[EVENT_END];
        row[ROW_DURATION] = event_duration(event);
        if (shared->serial_column != NOT_FOUND)
            row[shared->serial_column] = event->fields[serial_field(event->kind)];
        if (shared->latency_column != NOT_FOUND)
            row[shared->latency_column].integer = values[BLANK_LATENCY];
    } else {
        fill_row(maker, event, linked, row);
    }
    if (maker->described)
        row[ROW_DESCRIPTION] = cell_text(wording_fill(shared ? &shared->wording : &maker->wording,
                                                      values, maker->times, &batch->text));
    if (listing->only_places) row[ROW_DESCRIPTION] = cell_uint(place.value);
    if (maker->range_column != NOT_FOUND && linked)
        facts_find_range(listing->finder, linked, &maker->range, &batch->text,
                         row + maker->range_column);
}

static RowMaker row_maker(const EventListing *listing, Batch *batch) {
    const TraceView *view = listing->view;
    bool placed = listing->finder->paths && !listing->only_places;
    return (RowMaker){listing,
                      batch,
                      cursor_open(view->trace, listing->linked, &batch->scratch, sizeof(SetMemo)),
                      is_described(listing),
                      !listing->with_stacks && shortcut_is_on("shared-rows"),
                      view_selects(view),
                      placed ? fact_column_of(listing, FACT_NVTX) : NOT_FOUND,
                      {buf_in(&batch->scratch)}};
}

static bool add_rows(RowMaker *maker, const Keyed *events, size_t count) {
    for (size_t i = 0; i < count; i++) add_row(maker, events[i]);
    cursor_close(&maker->cursor);
    return !job_failed(maker->listing->table->job);
}

bool listing_read_part(const EventListing *listing, size_t part, EventBounds bounds, Batch *batch) {
    RowMaker maker = row_maker(listing, batch);
    OrderedEvents events = {0};
    bool listed = order_list(listing->order, part, bounds, &maker.cursor, &events);
    return add_rows(&maker, events.items, listed ? events.count : 0) && listed;
}

bool listing_read_events(const EventListing *listing, const Keyed *events, size_t count,
                         Batch *batch) {
    RowMaker maker = row_maker(listing, batch);
    return add_rows(&maker, events, count);
}
