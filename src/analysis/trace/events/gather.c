#include "analysis/trace/events/gather.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "readers/nsys/clean.h"
#include "table/top.h"

/* The bytes that stay in memory before a temporary file is used. */
enum { SORTING_ROOM = 72 << 20, STREAMING_ROOM = 8 << 20 };
enum { WINDOW_BLOCKS = 16, FEW_ROWS = 1024, CHUNK_SHIFT = 32 };

/* What all the tables of a trace's events share, so that many take no more memory than one. */
typedef struct EventStore {
    Spill spill;
    Shapes shapes;
    const Runs *links[LINK_SIDES]; /* of all events, once they are loaded */
} EventStore;

typedef struct {
    size_t index; /* among the reader's */
    /* No row of it comes before these in the first `known` columns of Worker.top. */
    Cell best[2];
    size_t known;
} Task;

typedef struct Pass Pass;

typedef struct {
    const Pass *pass;
    Arena *arena; /* for one chunk, as is what follows up to `top` */
    Packer packer;
    RowMaker maker;
    Buf packings; /* in the arena, so that its bytes stay where they were as it grows */
    Str packed;   /* the current event, or empty */
    Cell *row;
    int64_t arrival;
    Records events, links[LINK_SIDES];
    RunDraft event_run, link_runs[LINK_SIDES];
    Flaws flaws;
    bool postponed; /* it has events that wait for the time of their calls */
    Interval correlations;
    TopRows top;
    char gap[THREAD_GAP];
} Worker;

struct Pass {
    EventListing *listing;
    EventStore *store;
    Job *job;
    /* What it makes: any of these. */
    Runs *sorted, *links[LINK_SIDES];
    const Demand *demand;
    bool unsorted, ranks_by_rest;
    const TimeSet *only; /* if given, the correlation IDs whose links are wanted */

    bool only_postponed;
    bool *read; /* a flag for each kind */
    EventChunks chunks;
    VEC(Task) tasks;
    VEC(Task) postponed;
    Worker *workers;
    Flaws flaws;
    Interval correlations; /* of the events in `sorted` */
};

/* A row of Worker.top is the demand's keys, followed by these. */
enum { TOP_PLACE, TOP_KEY, TOP_PACKED, TOP_EXTRAS };

static EventStore *store_of(EventListing *listing, size_t room) {
    TraceModel *model = listing->view->model;
    if (!model->event_store) {
        model->event_store = arena_new(&model->job->arena, EventStore, 1);
        *model->event_store =
            (EventStore){{model->job, model->trace->name}, shapes_new(model->trace)};
    }
    model->event_store->spill.room = room;
    listing->links.shapes = &model->event_store->shapes;
    return model->event_store;
}

static Pass pass_new(EventListing *listing, size_t room) {
    return (Pass){listing, store_of(listing, room), listing->view->model->job,
                  .correlations = NO_TIME};
}

static Runs *new_runs(const Pass *pass) {
    Runs *runs = arena_new(&pass->job->arena, Runs, 1);
    *runs = runs_new(&pass->store->spill);
    return runs;
}

static bool lists_events(const Pass *pass) { return pass->sorted || pass->demand; }

static bool loads_links(const Pass *pass) {
    return pass->links[LINK_CALL] || pass->links[LINK_EFFECT];
}

static int by_start(const void *interval, const void *moment) {
    return ORDER(((const Interval *)interval)->start, *(const int64_t *)moment);
}

static bool wants_links(const Pass *pass, Interval correlations) {
    const TimeSet *only = pass->only;
    if (!only) return true;
    size_t begun =
        count_up_to(&correlations.end, only->items, only->count, sizeof(Interval), by_start);
    return begun && only->items[begun - 1].end >= correlations.start;
}

static Str packed(Worker *worker, const Event *event) {
    if (worker->packed.length) return worker->packed;
    Buf *out = &worker->packings;
    size_t start = out->length;
    event_pack(&worker->packer, event, out);
    return worker->packed = (Str){out->data + start, out->length - start};
}

static void offer(Worker *worker, const Event *event) {
    const Pass *pass = worker->pass;
    size_t width = pass->listing->table->columns.count;
    Cell *cells = worker->row + width;
    Cell *extras = cells + pass->demand->key_count;
    if (pass->demand->key_count) row_fill_plain(&worker->maker, event, worker->row);
    if (pass->ranks_by_rest) {
        memset(worker->row + ROW_DESCRIPTION, 0, (width - ROW_DESCRIPTION) * sizeof(Cell));
        row_fill_rest(&worker->maker, event, worker->row);
    }
    for (size_t i = 0; i < pass->demand->key_count; i++)
        cells[i] = worker->row[pass->demand->keys[i].column];
    extras[TOP_KEY] = cell_int(event_key(event));
    extras[TOP_PLACE] = pass->unsorted ? cell_int(worker->arrival) : extras[TOP_KEY];
    if (top_excludes(&worker->top, cells)) return;
    extras[TOP_PACKED] = cell_text(packed(worker, event));
    top_offer(&worker->top, cells);
}

static void pick(void *state, Event *event) {
    Worker *worker = state;
    const Pass *pass = worker->pass;
    int64_t id = event_int(event, EVENT_CORRELATION);
    LinkSide side = link_side(event);
    worker->packed.length = 0;
    worker->arrival++;
    if (side != LINK_SIDES && pass->links[side] && wants_links(pass, (Interval){id, id}))
        vec_push(worker->arena, &worker->links[side],
                 link_record(event, packed(worker, event), worker->arena));
    if (!lists_events(pass) || !pass->listing->wanted[event->kind]) return;
    worker->postponed |= event_borrows_time(event);
    if (event_borrows_time(event) != pass->only_postponed || !row_admit(&worker->maker, event))
        return;
    if (pass->demand) {
        offer(worker, event);
        return;
    }
    if (id) worker->correlations = interval_hull(worker->correlations, (Interval){id, id});
    vec_push(worker->arena, &worker->events, (Record){event_key(event), packed(worker, event)});
}

bool chunk_is_outside(const TraceView *view, const EventChunk *chunk) {
    return chunk->bounds.known && selection_has_window(view->selection) &&
           !view_overlaps(view, (Interval){chunk->bounds.first, chunk->bounds.last});
}

static bool matters(const Worker *worker, const Task *task) {
    const Pass *pass = worker->pass;
    const EventChunk *chunk = &pass->chunks.items[task->index];
    const EventBounds *bounds = &chunk->bounds;
    if (loads_links(pass) &&
        (!bounds->known ||
         wants_links(pass, (Interval){bounds->least_correlation, bounds->most_correlation})))
        return true;
    if (!lists_events(pass) || chunk_is_outside(pass->listing->view, chunk)) return false;
    RowOrder order = {worker->top.order.keys, task->known};
    return !worker->top.last || order_by_keys(&order, task->best, worker->top.last) <= 0;
}

static bool read_chunk(void *shared, size_t index, size_t number) {
    const Pass *pass = shared;
    const Task *task = &pass->tasks.items[number];
    Worker *worker = &pass->workers[index];
    Arena *arena = worker->arena;
    arena_reset(arena);
    *worker =
        (Worker){pass,
                 arena,
                 {&pass->store->shapes, index},
                 row_maker(pass->listing, arena, arena),
                 buf_in(arena),
                 {0},
                 arena_new(arena, Cell, pass->listing->table->columns.count + worker->top.width),
                 (int64_t)task->index << CHUNK_SHIFT,
                 .correlations = NO_TIME,
                 .top = worker->top};
    if (!matters(worker, task)) return true;
    if (!trace_read_flawed_events(pass->listing->view->trace, &pass->chunks.items[task->index],
                                  pass->read, arena, pick, worker, &worker->flaws))
        return false;
    /* An exact last row spares later chunks, and costs little while the rows are few. */
    if (pass->demand && pass->demand->rows <= FEW_ROWS) top_settle(&worker->top);
    records_sort(&worker->events, arena);
    worker->event_run = run_draft(&worker->events, arena);
    for (LinkSide side = 0; side < LINK_SIDES; side++)
        worker->link_runs[side] = link_draft(&pass->store->shapes, &worker->links[side], arena);
    return true;
}

static bool take_chunk(void *shared, size_t index, size_t number) {
    Pass *pass = shared;
    const Worker *worker = &pass->workers[index];
    Arena *arena = &pass->job->arena;
    for (size_t i = 0; i < worker->flaws.count; i++)
        flaws_add(&pass->flaws, arena, worker->flaws.items[i]);
    if (worker->postponed && !pass->only_postponed)
        vec_push(arena, &pass->postponed, pass->tasks.items[number]);
    pass->correlations = interval_hull(pass->correlations, worker->correlations);
    if (pass->sorted) runs_add(pass->sorted, &worker->event_run);
    for (LinkSide side = 0; side < LINK_SIDES; side++)
        if (pass->links[side]) runs_add(pass->links[side], &worker->link_runs[side]);
    return !job_failed(pass->job);
}

static Cell best_of(SortKey key, const EventBounds *bounds) {
    if (key.column == ROW_START || key.column == ROW_END)
        return cell_int(key.descending ? bounds->last : bounds->first);
    return key.column == ROW_DURATION && key.descending ? cell_int(bounds->longest) : (Cell){0};
}

static Task task_of(const Pass *pass, size_t index) {
    const EventBounds *bounds = &pass->chunks.items[index].bounds;
    const Demand *demand = pass->demand;
    if (!demand || !bounds->known) return (Task){index};
    Cell place = cell_int(pass->unsorted ? (int64_t)index << CHUNK_SHIFT : bounds->first);
    if (!demand->key_count) return (Task){index, {place}, 1};
    Cell best = best_of(demand->keys[0], bounds);
    return (Task){index, {best, place}, !best.kind ? 0 : demand->key_count == 1 ? 2 : 1};
}

static int by_promise(const void *left, const void *right, void *order) {
    const Task *a = left;
    const Task *b = right;
    int result = order_by_keys(order, a->best, b->best);
    return result ? result : ORDER(a->index, b->index);
}

static bool plan(Pass *pass) {
    const EventListing *listing = pass->listing;
    Trace *trace = listing->view->trace;
    Arena *arena = &pass->job->arena;
    KindSet linked = 0;
    for (LinkSide side = 0; side < LINK_SIDES; side++)
        if (pass->links[side]) linked |= link_kinds(side);
    pass->read = model_want(listing->view->model, linked);
    for (size_t i = 0; lists_events(pass) && i < trace->kinds.count; i++)
        pass->read[i] |= listing->wanted[i];
    if (!trace_plan_events(trace, pass->read, &pass->chunks)) return false;
    for (size_t i = 0; i < pass->chunks.count; i++) vec_push(arena, &pass->tasks, task_of(pass, i));
    pass->workers = arena_new(arena, Worker, pass->job->threads);
    for (size_t i = 0; i < pass->job->threads; i++) pass->workers[i].arena = job_scratch(pass->job);
    return true;
}

static bool run(Pass *pass) {
    const Trace *trace = pass->listing->view->trace;
    bool sound =
        parallel_run(pass->job, "reading events", pass->tasks.count, read_chunk, take_chunk, pass);
    for (size_t i = 0; i < pass->job->threads; i++) arena_free(pass->workers[i].arena);
    shapes_unite(&pass->store->shapes);
    flaws_note(&pass->flaws, pass->job, trace->name, trace->kinds.items);
    for (LinkSide side = 0; sound && side < LINK_SIDES; side++) {
        if (!pass->links[side]) continue;
        sound = links_finish(pass->links[side]);
        pass->listing->links.sides[side] = pass->links[side];
        if (!pass->only) pass->store->links[side] = pass->links[side];
        pass->links[side] = NULL;
    }
    return sound;
}

/* Has the pass load what lies across from events of those kinds, unless the store has it. */
static void want_links(Pass *pass, KindSet kinds) {
    for (LinkSide side = 0; side < LINK_SIDES; side++) {
        KindSet across = kinds & link_kinds(side == LINK_CALL ? LINK_EFFECT : LINK_CALL);
        bool wanted = false;
        for (size_t i = 0; i < KNOWN_KINDS; i++)
            wanted |= pass->listing->wanted[i] && kinds_hold(across, i);
        if (pass->store->links[side])
            pass->listing->links.sides[side] = pass->store->links[side];
        else if (wanted)
            pass->links[side] = new_runs(pass);
    }
}

static bool load_links(EventListing *listing, size_t room, KindSet kinds, const TimeSet *only) {
    Pass pass = pass_new(listing, room);
    pass.only = only;
    want_links(&pass, kinds);
    return !loads_links(&pass) || (only && !only->count) || (plan(&pass) && run(&pass));
}

/* Reads again the chunks whose events waited for the times of their calls. */
static bool run_postponed(Pass *pass) {
    if (!pass->postponed.count) return true;
    pass->tasks.items = pass->postponed.items;
    pass->tasks.count = pass->postponed.count;
    pass->only_postponed = true;
    return load_links(pass->listing, pass->store->spill.room, KIND_BIT(KIND_CUDA_EVENT), NULL) &&
           run(pass);
}

bool gather_links(EventListing *listing, bool linked) {
    KindSet borrowing = KIND_BIT(KIND_CUDA_EVENT);
    TraceModel *model = listing->view->model;
    if (!linked && (!listing->wanted[KIND_CUDA_EVENT] || !model_has(model, borrowing)))
        return !job_failed(model->job);
    return load_links(listing, STREAMING_ROOM, linked ? ALL_KINDS : borrowing, NULL);
}

const Runs *gather_sorted(EventListing *listing, bool linked, size_t most) {
    Pass pass = pass_new(listing, SORTING_ROOM);
    pass.sorted = new_runs(&pass);
    /* A stretch of time needs few links, and which they are is known only afterwards. */
    bool narrow = selection_has_window(listing->view->selection);
    if (linked && !narrow) want_links(&pass, ALL_KINDS);
    if (!plan(&pass) || !run(&pass) || !run_postponed(&pass) ||
        !runs_finish(pass.sorted, WINDOW_BLOCKS, most))
        return NULL;
    TimeSet only = {&pass.correlations, interval_exists(pass.correlations)};
    return !linked || load_links(listing, SORTING_ROOM, ALL_KINDS, &only) ? pass.sorted : NULL;
}

static int break_tie(const void *state, const Cell *a, const Cell *b) {
    const Pass *pass = state;
    size_t extras = pass->demand->key_count;
    return packed_compare(&pass->store->shapes, a[extras + TOP_KEY].integer,
                          a[extras + TOP_PACKED].text, b[extras + TOP_PACKED].text);
}

/* Gives each worker its rows to fill, and puts first the chunks that promise the most. */
static RowOrder begin_ranking(Pass *pass) {
    const Demand *demand = pass->demand;
    SortKey *keys = arena_new(&pass->job->arena, SortKey, demand->key_count + 1);
    for (size_t i = 0; i <= demand->key_count; i++)
        keys[i] = (SortKey){i, i < demand->key_count && demand->keys[i].descending};
    RowOrder order = {keys, demand->key_count + 1, break_tie, pass};
    for (size_t i = 0; i < pass->job->threads; i++)
        pass->workers[i].top =
            top_new(pass->job, order, demand->key_count + TOP_EXTRAS, demand->rows);
    sort_records(pass->tasks.items, pass->tasks.count, sizeof(Task), by_promise,
                 &(RowOrder){keys, 1});
    return order;
}

static void end_ranking(Pass *pass, RowOrder order, Records *first) {
    Arena *arena = &pass->job->arena;
    TopRows *top = &pass->workers[0].top;
    for (size_t i = 1; i < pass->job->threads; i++) {
        TopRows *other = &pass->workers[i].top;
        for (size_t row = 0; row < other->rows.count; row++)
            top_offer(top, other->rows.items[row].cells);
        top_free(other);
    }
    top_settle(top);
    order.keys += pass->demand->key_count;
    order.count = 1;
    sort_records(top->rows.items, top->rows.count, sizeof(StoredRow), order_stored_rows, &order);
    *first = (Records){0};
    for (size_t row = 0; row < top->rows.count; row++) {
        const Cell *extras = top->rows.items[row].cells + pass->demand->key_count;
        vec_push(
            arena, first,
            (Record){extras[TOP_KEY].integer, arena_copy(arena, cell_str(extras[TOP_PACKED]))});
    }
    top_free(top);
}

static int by_number(const void *a, const void *b) {
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static TimeSet correlations_of(const Pass *pass, const Records *events) {
    Arena *arena = &pass->job->arena;
    int64_t *ids = arena_new(arena, int64_t, events->count);
    for (size_t i = 0; i < events->count; i++) {
        Event event;
        event_unpack(&pass->store->shapes, events->items[i].key, events->items[i].bytes.data,
                     &event);
        ids[i] = event_int(&event, EVENT_CORRELATION);
    }
    sort_items(ids, events->count, sizeof *ids, by_number);
    TimeSet set = {0};
    for (size_t i = 0; i < events->count; i++)
        if (ids[i]) times_append(&set, arena, (Interval){ids[i], ids[i]});
    return set;
}

bool gather_first(EventListing *listing, bool linked, Demand demand, bool unsorted,
                  Records *first) {
    Pass pass = pass_new(listing, STREAMING_ROOM);
    pass.demand = &demand;
    pass.unsorted = unsorted;
    bool ranks_by_links = false;
    for (size_t i = 0; i < demand.key_count; i++) {
        pass.ranks_by_rest |= demand.keys[i].column >= ROW_DESCRIPTION;
        ranks_by_links |= listing_column_is_linked(listing, demand.keys[i].column);
    }
    if ((ranks_by_links && !gather_links(listing, true)) || !plan(&pass)) return false;
    RowOrder order = begin_ranking(&pass);
    if (!run(&pass) || !run_postponed(&pass)) return false;
    end_ranking(&pass, order, first);
    TimeSet only = correlations_of(&pass, first);
    return !linked || load_links(listing, STREAMING_ROOM, ALL_KINDS, &only);
}
