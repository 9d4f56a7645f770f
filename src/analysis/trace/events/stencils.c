#include "analysis/trace/events/stencils.h"

enum { SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS, MOST_STENCILS = SLOTS / 4 };

typedef struct {
    const EventShape *shape, *linked; /* the second may be NULL */
    bool has_end, has_serial;
    size_t serial_column, latency_column; /* or NOT_FOUND */
    Wording wording;
    Cell row[]; /* of the kind's branch, if it has one */
} Stencil;

/* The memo of a batch. */
typedef struct {
    size_t count;
    const Stencil *slots[SLOTS];
} Stencils;

typedef struct {
    const EventListing *listing;
    Batch *batch;
    Stencils *stencils;
    RowMaker maker;
} Printer;

static const EventBranch *branch_of(const EventListing *listing, size_t kind) {
    return listing->branches && listing->branches[kind].listing ? &listing->branches[kind] : NULL;
}

/* The listing of that kind's branch, if it has one. Its columns begin with those of `listing`. */
static const EventListing *widest_listing(const EventListing *listing, size_t kind) {
    const EventBranch *branch = branch_of(listing, kind);
    return branch ? branch->listing : listing;
}

static const Stencil *build_stencil(Printer *printer, const Record *record, const Glance *own,
                                    const Glance *linked) {
    Arena *arena = &printer->batch->memo.arena;
    const EventListing *listing = widest_listing(printer->listing, own->shape->kind);
    Stencil *stencil =
        arena_zeroed(arena, 1, sizeof *stencil + listing->table->columns.count * sizeof(Cell));
    RowMaker *maker = &printer->maker;
    maker->listing = listing;
    maker->text = arena;
    Event event;
    event_unpack(maker->links.shapes, record->key, record->bytes.data, &event);
    row_fill_plain(maker, &event, stencil->row);
    row_word_rest(maker, &event, stencil->row);
    size_t latency = listing_fact_column(listing, FACT_LATENCY);
    *stencil = (Stencil){own->shape,
                         linked->shape,
                         own->has_end,
                         own->has_serial,
                         own->has_serial ? listing_field_column(listing, serial_field(event.kind))
                                         : NOT_FOUND,
                         latency != NOT_FOUND && stencil->row[latency].kind ? latency : NOT_FOUND,
                         wording_keep(&maker->wording, arena)};
    printer->stencils->count++;
    return stencil;
}

/* NULL if there is no room for it. */
static const Stencil *find_stencil(Printer *printer, const Record *record, const Glance *own,
                                   const Glance *linked) {
    Stencils *stencils = printer->stencils;
    uint64_t hash = (uintptr_t)own->shape * ODD_MULTIPLIER + (uintptr_t)linked->shape;
    size_t slot = hash * ODD_MULTIPLIER >> (64 - SLOT_BITS);
    for (const Stencil *each = NULL; (each = stencils->slots[slot]); slot = (slot + 1) % SLOTS)
        if (each->shape == own->shape && each->linked == linked->shape &&
            each->has_end == own->has_end && each->has_serial == own->has_serial)
            return each;
    if (stencils->count == MOST_STENCILS) return NULL;
    return stencils->slots[slot] = build_stencil(printer, record, own, linked);
}

/* Room for the widest row of an event of that kind. end_row must follow once it is filled. */
static inline Cell *begin_row(const Printer *printer, const EventBranch *branch, size_t *width) {
    Batch *batch = branch ? batch_branch_row(printer->batch, branch->number) : printer->batch;
    *width = batch->width;
    return batch_add_room(batch);
}

static inline void end_row(const Printer *printer, const EventBranch *branch, const Cell *row) {
    if (branch) memcpy(batch_add_room(printer->batch), row, COMMON_COLUMNS * sizeof *row);
}

static void copy_stencil(Printer *printer, const Stencil *stencil, const Glance *own,
                         const Glance *linked) {
    size_t kind = own->shape->kind;
    int64_t values[BLANKS] = {
        [BLANK_START] = own->start,
        [BLANK_END] = own->end,
        [BLANK_DURATION] = own->has_end ? time_between(own->start, own->end) : 0,
        [BLANK_LATENCY] = kind == KIND_CUDA_API ? time_between(own->start, linked->start)
                                                : time_between(linked->start, own->start),
        [BLANK_SERIAL] = own->serial};
    const EventBranch *branch = branch_of(printer->listing, kind);
    size_t width = 0;
    Cell *row = begin_row(printer, branch, &width);
    memcpy(row, stencil->row, width * sizeof *row);
    row[ROW_START].integer = own->start;
    row[ROW_END].integer = own->end;
    row[ROW_DURATION].integer = values[BLANK_DURATION];
    if (stencil->serial_column != NOT_FOUND) row[stencil->serial_column].integer = own->serial;
    if (stencil->latency_column != NOT_FOUND)
        row[stencil->latency_column].integer = values[BLANK_LATENCY];
    if (row_is_described(printer->listing, row))
        row[ROW_DESCRIPTION] = cell_text(
            wording_fill(&stencil->wording, values, printer->maker.times, &printer->batch->text));
    end_row(printer, branch, row);
}

static void build_row(Printer *printer, const Record *record) {
    RowMaker *maker = &printer->maker;
    Event event;
    event_unpack(maker->links.shapes, record->key, record->bytes.data, &event);
    const EventBranch *branch = branch_of(printer->listing, event.kind);
    maker->listing = widest_listing(printer->listing, event.kind);
    maker->text = &printer->batch->text;
    size_t width = 0;
    Cell *row = begin_row(printer, branch, &width);
    memset(row, 0, width * sizeof *row);
    row_fill_plain(maker, &event, row);
    row_fill_rest(maker, &event, row);
    end_row(printer, branch, row);
}

/* A memory copy gets none: its description has a throughput, which differs each time. */
static bool suits_stencil(const Glance *event) {
    return event->shape && event->has_start && (!event->has_end || event->start <= event->end) &&
           event->shape->kind != KIND_MEMCPY;
}

void add_packed_rows(const EventListing *listing, const Record *records, size_t count,
                     Batch *batch) {
    Stencils *stencils = batch_memo(batch, listing, sizeof *stencils);
    if (stencils->count == MOST_STENCILS) {
        batch_forget(batch);
        stencils = batch_memo(batch, listing, sizeof *stencils);
    }
    Printer printer = {listing, batch, stencils, row_maker(listing, &batch->text, &batch->scratch)};
    for (const Record *record = records; record < ARRAY_END(records, count); record++) {
        Glance own = packed_glance(listing->links.shapes, record->key, record->bytes.data);
        Glance linked;
        const Stencil *stencil =
            suits_stencil(&own) && link_glance(&printer.maker.links, &own, &linked)
                ? find_stencil(&printer, record, &own, &linked)
                : NULL;
        if (stencil)
            copy_stencil(&printer, stencil, &own, &linked);
        else
            build_row(&printer, record);
    }
}
