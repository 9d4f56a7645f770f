/* A packed event is a head, its duration and serial number if it has them, and either its shape's
 * number or the shape in full. That is the kind, a mask of the fields, and for each a tag and a
 * value. Numbers are varints. Lasting text is kept as its address, and other text in place. */
#include "analysis/trace/events/packed.h"

#include "base/varint.h"

/* The bits of a head. Those above them are the shape's number in its set plus 1, or 0. */
enum { HAS_START = 1, HAS_END = 2, HAS_SERIAL = 4, HEAD_BITS = 3 };
enum { TAG_LASTING = CELL_TEXT + 1 };
/* Events that never repeat fill their kind's share, and leave room for the other kinds. Those that
 * are known to repeat have a second share. */
enum { MOST_SHAPES = 4096, MOST_OF_A_KIND = 1024, LONGEST_SHAPE_TEXT = 256 };
enum { SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS };

typedef struct ShapeSet {
    Arena *arena;
    const EventShape **shapes; /* these two are NULL until the worker packs an event */
    uint16_t *slots;           /* a shape's number plus 1, or 0 */
    size_t count;
    uint16_t of_kind[KNOWN_KINDS + 1]; /* the last counts all the trace's own kinds */
    char gap[THREAD_GAP];
} ShapeSet;

Shapes shapes_new(const Trace *trace) {
    Job *job = trace->job;
    Shapes shapes = {trace, arena_new(&job->arena, ShapeSet, job->threads)};
    for (size_t i = 0; i < job->threads; i++) shapes.workers[i].arena = job_scratch(job);
    return shapes;
}

static size_t field_count(const Trace *trace, size_t kind) {
    return EVENT_DETAILS + trace->kinds.items[kind].detail_count;
}

/* In a doctored export, the field may hold something else. Such an event is packed in full. */
static inline bool has_serial(const Event *event) {
    return event->fields[serial_field(event->kind)].kind == CELL_INT;
}

static inline bool is_of_shape(const Event *event, size_t field) {
    return field >= EVENT_NAME && (field != serial_field(event->kind) || !has_serial(event));
}

static inline bool has_passing_text(const Event *event, size_t field) {
    return event->fields[field].kind == CELL_TEXT && !(event->lasting >> field & 1);
}

static uint64_t hash_text(Cell text) {
    uint64_t hash = text.length;
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.text + at, sizeof word);
        hash = ((hash >> 29) ^ hash ^ word) * ODD_MULTIPLIER;
    }
    for (word = 0; at < text.length; at++) word = word << 8 | (uint8_t)text.text[at];
    return hash ^ word;
}

static uint64_t hash_shape(const Event *event, size_t count) {
    uint64_t hash = event->kind;
    for (size_t i = EVENT_NAME; i < count; i++) {
        if (i == serial_field(event->kind)) continue;
        const Cell *cell = &event->fields[i];
        hash = (hash << 11 | hash >> 53) +
               (has_passing_text(event, i) ? hash_text(*cell) : cell->large) * ODD_MULTIPLIER;
    }
    return (hash ^ hash >> 32) * ODD_MULTIPLIER;
}

static bool has_shape(size_t kind, const Cell *fields, const EventShape *shape) {
    if (kind != shape->kind) return false;
    for (size_t i = EVENT_NAME; i < shape->count; i++) {
        const Cell *a = &fields[i];
        const Cell *b = &shape->fields[i];
        if ((a->large != b->large || a->length != b->length || a->kind != b->kind) &&
            i != serial_field(kind) &&
            !(a->kind == CELL_TEXT && b->kind == CELL_TEXT &&
              str_equal(cell_str(*a), cell_str(*b))))
            return false;
    }
    return true;
}

static bool add_shape(ShapeSet *set, const Event *event, size_t count, uint64_t hash) {
    uint16_t *of_kind = &set->of_kind[MIN(event->kind, KNOWN_KINDS)];
    if (set->count == MOST_SHAPES ||
        *of_kind >= MOST_OF_A_KIND + (event->is_repeat ? MOST_OF_A_KIND : 0))
        return false;
    for (size_t i = 0; i < count; i++)
        if (has_passing_text(event, i) && event->fields[i].length > LONGEST_SHAPE_TEXT)
            return false;
    EventShape *shape = arena_zeroed(set->arena, 1, sizeof *shape + count * sizeof(Cell));
    *shape = (EventShape){event->kind, count, hash};
    for (size_t i = 0; i < count; i++)
        if (is_of_shape(event, i))
            shape->fields[i] = has_passing_text(event, i) ? cell_keep(set->arena, event->fields[i])
                                                          : event->fields[i];
    set->shapes[set->count++] = shape;
    ++*of_kind;
    return true;
}

/* The slot that has such a shape, or else the empty one for it. */
static uint16_t *slot_of(const ShapeSet *set, size_t kind, const Cell *fields, uint64_t hash) {
    size_t slot = hash >> (64 - SLOT_BITS);
    for (; set->slots[slot]; slot = (slot + 1) % SLOTS) {
        const EventShape *shape = set->shapes[set->slots[slot] - 1];
        if (shape->hash == hash && has_shape(kind, fields, shape)) break;
    }
    return &set->slots[slot];
}

void shapes_unite(Shapes *shapes) {
    const ShapeSet *first = NULL;
    for (size_t worker = 0; worker < shapes->trace->job->threads; worker++) {
        const ShapeSet *set = &shapes->workers[worker];
        for (size_t i = 0; first && i < set->count; i++) {
            const EventShape *own = set->shapes[i];
            size_t number = *slot_of(first, own->kind, own->fields, own->hash);
            if (number) set->shapes[i] = first->shapes[number - 1];
        }
        if (!first && set->count) first = set;
    }
}

/* The shape's number plus 1, or 0 if there is no room for it. */
static uint16_t number_shape(ShapeSet *set, const Event *event, size_t count) {
    if (event_has(event, serial_field(event->kind)) && !has_serial(event)) return 0;
    if (!set->slots) {
        set->shapes = arena_bytes(set->arena, MOST_SHAPES * sizeof(const EventShape *));
        set->slots = arena_new(set->arena, uint16_t, SLOTS);
    }
    uint64_t hash = hash_shape(event, count);
    uint16_t *slot = slot_of(set, event->kind, event->fields, hash);
    if (!*slot && add_shape(set, event, count, hash)) *slot = (uint16_t)set->count;
    return *slot;
}

static void pack_shape(const Event *event, size_t count, Buf *out) {
    size_t room = (count + 1) * 2 * (VARINT_ROOM + 1);
    uint64_t present = 0;
    for (size_t i = 0; i < count; i++) {
        present |= (uint64_t)(is_of_shape(event, i) && event_has(event, i)) << i;
        if (has_passing_text(event, i)) room += event->fields[i].length;
    }
    char *at = varint_put(varint_put(buf_reserve(out, room), event->kind), present);
    for (; present; present &= present - 1) {
        size_t i = (size_t)__builtin_ctzll(present);
        Cell cell = event->fields[i];
        bool in_place = has_passing_text(event, i);
        *at++ = (char)(cell.kind == CELL_TEXT && !in_place ? TAG_LASTING : cell.kind);
        at = varint_put(at, cell.kind == CELL_TEXT ? cell.length : cell.large);
        if (in_place)
            at = (char *)memcpy(at, cell.text, cell.length) + cell.length;
        else if (cell.kind == CELL_TEXT)
            at = varint_put(at, cell.large);
    }
    out->length = (size_t)(at - out->data);
}

static void unpack_shape(const Trace *trace, const char *at, Event *event) {
    size_t kind = varint_take(&at);
    event_start(event, kind, trace->kinds.items[kind].detail_count);
    for (uint64_t present = varint_take(&at); present; present &= present - 1) {
        Cell *cell = &event->fields[__builtin_ctzll(present)];
        int tag = (uint8_t)*at++;
        cell->kind = (CellKind)MIN(tag, CELL_TEXT);
        if (tag >= CELL_TEXT) cell->length = (uint32_t)varint_take(&at);
        if (tag == CELL_TEXT) {
            cell->text = at;
            at += cell->length;
        } else {
            cell->large = varint_take(&at);
        }
    }
}

void event_pack(Packer *packer, const Event *event, Buf *out) {
    const Shapes *shapes = packer->shapes;
    size_t worker = packer->worker;
    uint16_t *known = &packer->of_form[event->form];
    if (!event->form || !*known)
        *known =
            number_shape(&shapes->workers[worker], event, field_count(shapes->trace, event->kind));
    size_t number = *known;
    size_t head = number << HEAD_BITS | (event_has(event, EVENT_START) ? HAS_START : 0U) |
                  (event_has(event, EVENT_END) ? HAS_END : 0U) |
                  (has_serial(event) ? HAS_SERIAL : 0U);
    char *at = varint_put(buf_reserve(out, 4 * (size_t)VARINT_ROOM), head);
    if (head & HAS_END)
        at = varint_put(at, event->fields[EVENT_END].large - (uint64_t)event_key(event));
    if (head & HAS_SERIAL) at = varint_put(at, event->fields[serial_field(event->kind)].large);
    if (number) at = varint_put(at, worker);
    out->length = (size_t)(at - out->data);
    if (!number) pack_shape(event, field_count(shapes->trace, event->kind), out);
}

Glance packed_glance(const Shapes *shapes, int64_t key, const char *packed) {
    size_t head = varint_take(&packed);
    Glance glance = {NULL, head & HAS_START, head & HAS_END, head & HAS_SERIAL};
    if (glance.has_start) glance.start = key;
    if (glance.has_end) glance.end = time_add(key, (int64_t)varint_take(&packed));
    if (glance.has_serial) glance.serial = (int64_t)varint_take(&packed);
    if (head >> HEAD_BITS)
        glance.shape = shapes->workers[varint_take(&packed)].shapes[(head >> HEAD_BITS) - 1];
    glance.in_full = packed;
    return glance;
}

void event_unpack(const Shapes *shapes, int64_t key, const char *packed, Event *event) {
    Glance glance = packed_glance(shapes, key, packed);
    if (glance.shape) {
        event->kind = glance.shape->kind;
        event->form = 0;
        event->is_repeat = false;
        event->lasting = UINT64_MAX;
        memcpy(event->fields, glance.shape->fields, glance.shape->count * sizeof(Cell));
    } else {
        unpack_shape(shapes->trace, glance.in_full, event);
    }
    if (glance.has_start) event->fields[EVENT_START] = cell_int(glance.start);
    if (glance.has_end) event->fields[EVENT_END] = cell_int(glance.end);
    if (glance.has_serial) event->fields[serial_field(event->kind)] = cell_int(glance.serial);
}

int packed_compare(const Shapes *shapes, int64_t key, const char *a, const char *b) {
    Event left;
    Event right;
    event_unpack(shapes, key, a, &left);
    event_unpack(shapes, key, b, &right);
    int order = cell_compare(right.fields[EVENT_END], left.fields[EVENT_END]);
    if (!order) order = ORDER(left.kind, right.kind);
    for (size_t i = 0; !order && i < field_count(shapes->trace, left.kind); i++)
        order = cell_compare(left.fields[i], right.fields[i]);
    return order;
}
