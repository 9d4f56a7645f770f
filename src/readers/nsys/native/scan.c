/* Gives a batch's events to a scan, from what native_index kept of it or else from the file. Either
 * way, of the events that repeat each other only one is decoded. */
#include "readers/nsys/native/internal.h"

/* The values of EventChunk.way. */
enum { FROM_FILE, FROM_KEPT_EVENTS, FROM_SEQUENCE };
enum { MOST_LIGHT_EVENTS = 16 << 10 };

KindSet kind_set(const bool *wanted) {
    KindSet kinds = 0;
    for (size_t i = 0; i < KNOWN_KINDS; i++)
        if (wanted[i]) kinds |= KIND_BIT(i);
    return kinds;
}

static KindSet wanted_kinds(const Native *native, const bool *wanted) {
    KindSet kinds = kind_set(wanted);
    for (CallTable table = 0; table < CALL_TABLES; table++)
        if (native->table_kinds[table] && wanted[native->table_kinds[table]])
            kinds |= call_table_bit(table);
    return kinds;
}

static int way_to_read(const KeptBatch *kept, KindSet kinds, bool may_merge) {
    if (kinds & ~kept->kinds) return FROM_FILE;
    if (!(kinds & kept->grouped) || (may_merge && kept->has_durations)) return FROM_KEPT_EVENTS;
    return kept->sequence.length ? FROM_SEQUENCE : FROM_FILE;
}

/* A chunk is one batch. MPI communicators lie in no batch, so they get the number after the last.
 */
bool native_plan_events(Trace *trace, const bool *wanted, EventChunks *chunks) {
    const Native *native = (const Native *)trace;
    KindSet kinds = wanted_kinds(native, wanted);
    size_t cost = 0; /* in events to step over */
    for (size_t i = 0; i < native->batch_kinds.count; i++) {
        if (!(native->batch_kinds.items[i] & kinds)) continue;
        const KeptBatch *kept = &native->kept_batches.items[i];
        EventChunk chunk = {i, .way = way_to_read(kept, kinds, chunks->may_merge)};
        cost += chunk.way == FROM_KEPT_EVENTS ? kept->single_count + kept->group_count
                                              : MOST_LIGHT_EVENTS;
        if (native->finds_bounds && !(native->batch_bounds.items[i].unbounded & kinds))
            chunk.bounds = native->batch_bounds.items[i].bounds;
        vec_push(&trace->job->arena, chunks, chunk);
    }
    if (wanted[KIND_MPI_COMMUNICATOR])
        vec_push(&trace->job->arena, chunks, (EventChunk){native->batch_kinds.count});
    chunks->is_light = cost <= MOST_LIGHT_EVENTS;
    return true;
}

static void decode_message(Decoder *decoder, Str message) {
    Slots stored;
    slots_fill(&stored, message, &decoder->bad);
    decode_event(decoder, &stored);
}

/* The event that stands for all of a group, once one of them is decoded. */
typedef struct {
    Arena *arena;
    Event *event;
} Form;

static void take_form(void *state, Event *event) {
    Form *form = state;
    size_t fields = EVENT_DETAILS + known_kinds[event->kind].detail_count;
    form->event = memcpy(arena_bytes(form->arena, sizeof *event), event,
                         offsetof(Event, fields) + fields * sizeof(Cell));
}

static Event *decode_form(Decoder *decoder, const AlikeMember *member) {
    Form form = {decoder->arena};
    Decoder own = {decoder->native, decoder->wanted, decoder->arena,
                   take_form,       &form,           decoder->unread};
    decode_message(&own, member->message);
    decoder->bad |= own.bad || !form.event;
    if (form.event) form.event->form = member->group + 1;
    return form.event;
}

/* `forms` has an event for each group, or NULL until its first member comes. */
static inline void give_member(Decoder *decoder, Event **forms, const AlikeMember *member) {
    Event *event = forms[member->group];
    if (!event) event = forms[member->group] = decode_form(decoder, member);
    if (!event) return;
    event->fields[EVENT_START] = cell_int((int64_t)member->start);
    if (event_has(event, EVENT_END))
        event->fields[EVENT_END].large = member->start + member->duration;
    size_t field = serial_field(event->kind);
    if (member->has_serial) /* a correlation ID of 0 is none */
        event->fields[field] = member->serial || field != EVENT_CORRELATION
                                   ? cell_int((int64_t)member->serial)
                                   : (Cell){0};
    decoder->sink(decoder->state, event);
    event->is_repeat = true;
}

static inline void read_single(Decoder *decoder, const char **singles, KindSet kinds) {
    KeptEvent single = singles_take(singles);
    if (single.kinds & kinds) decode_message(decoder, single.message);
}

static void read_kept_events(Decoder *decoder, const KeptBatch *kept, KindSet kinds) {
    for (const char *at = kept->singles.data; at < kept->singles.data + kept->singles.length;)
        read_single(decoder, &at, kinds);
    for (const KeptGroup *group = kept->groups; group < kept->groups + kept->group_count; group++) {
        decoder->alike = group->alike;
        if (kinds_hold(kinds, group->kind)) decode_message(decoder, group->message);
    }
}

static void read_sequence(Decoder *decoder, const KeptBatch *kept, KindSet kinds) {
    const char *singles = kept->singles.data;
    Event **forms = arena_new(decoder->arena, Event *, kept->group_count);
    AlikeMember member = {0};
    const char *end = kept->sequence.data + kept->sequence.length;
    for (const char *at = kept->sequence.data; at < end;) {
        if (!sequence_take(&at, &member)) {
            read_single(decoder, &singles, kinds);
        } else if (kinds_hold(kinds, kept->groups[member.group].kind)) {
            member.message = kept->groups[member.group].message;
            give_member(decoder, forms, &member);
        }
    }
}

static void read_batch(Decoder *decoder, Str batch, KindSet kinds) {
    Keeper keeper = keeper_start(decoder->arena, 0, 0, true);
    Event **forms = arena_new(decoder->arena, Event *, MOST_ALIKE_GROUPS);
    decoder->keeper = &keeper;
    for (Proto m = proto_open(batch, &decoder->bad); proto_seek(&m, BATCH_EVENT);) {
        Slots stored;
        slots_fill(&stored, proto_bytes(&m), m.bad);
        if (!(stored_kinds(&stored) & kinds)) continue;
        AlikeMember member;
        keeper.message = stored.whole;
        if (!alike_find(&keeper.alike, stored.whole, &member))
            decode_event(decoder, &stored);
        else if (kinds_hold(kinds, keeper.alike.groups.items[member.group].kind))
            give_member(decoder, forms, &member);
    }
    decoder->keeper = NULL;
}

bool native_read_events(const Trace *trace, const EventChunk *chunk, const bool *wanted,
                        Arena *arena, EventSink sink, void *state) {
    const Native *native = (const Native *)trace;
    if (chunk->source == native->batch_kinds.count) {
        for (size_t i = 0; i < native->communicators.count; i++) {
            Event event = native->communicators.items[i];
            sink(state, &event);
        }
        return true;
    }
    KindSet kinds = wanted_kinds(native, wanted);
    const KeptBatch *kept = &native->kept_batches.items[chunk->source];
    Unread unread = {0};
    Decoder decoder = {native,
                       wanted,
                       arena,
                       sink,
                       state,
                       &unread,
                       .chains = native->batch_chains.items[chunk->source]};
    Str batch = {0};
    if (chunk->way == FROM_KEPT_EVENTS)
        read_kept_events(&decoder, kept, kinds);
    else if (chunk->way == FROM_SEQUENCE)
        read_sequence(&decoder, kept, kinds);
    else if (native_unpack(native, chunk->source, arena, &batch))
        read_batch(&decoder, batch, kinds);
    else
        return false;
    /* For the kinds that it surveyed, native_index has counted the events that cannot be read. In
     * any other kind, such an event would be lost in silence, so it is an error. */
    for (size_t i = 0; i < KNOWN_KINDS; i++)
        decoder.bad |= unread.events[i] && known_kinds[i].listing == LISTED &&
                       !kinds_hold(native->surveyed, i);
    return !decoder.bad ||
           job_fail(
               trace->job,
               "%s: the frame at byte %llu is damaged or of an unknown layout. Try --reader export",
               trace->name,
               (unsigned long long)native->container.batches.items[chunk->source].start);
}
