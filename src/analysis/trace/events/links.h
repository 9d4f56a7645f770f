/* Finds the call that led to a GPU event, and the first effect of a call, as model/activity.h does,
 * but in bounded memory: both are packed, and stored by process and correlation ID. */
#ifndef NSIFT_ANALYSIS_TRACE_EVENTS_LINKS_H
#define NSIFT_ANALYSIS_TRACE_EVENTS_LINKS_H

#include "analysis/trace/events/packed.h"
#include "base/runs.h"
#include "model/model.h"

#define KINDS_OF_CALLS KIND_BIT(KIND_CUDA_API)
/* The kinds that a call leads to. */
#define KINDS_OF_EFFECTS (KINDS_OF_WORK | KIND_BIT(KIND_SYNC) | KIND_BIT(KIND_CUDA_EVENT))

typedef enum { LINK_CALL, LINK_EFFECT, LINK_SIDES } LinkSide;

typedef struct {
    const Shapes *shapes;
    const Runs *sides[LINK_SIDES]; /* NULL for one that is not loaded */
} Links;

static inline KindSet link_kinds(LinkSide side) {
    return side == LINK_CALL ? KINDS_OF_CALLS : KINDS_OF_EFFECTS;
}

/* The side that the event is on, or LINK_SIDES if it is tied to nothing. */
LinkSide link_side(const Event *event);
/* The event's record for that side. `packed` is from event_pack. */
Record link_record(const Event *event, Str packed, Arena *arena);
/* Makes a run of one side's records. On any thread. */
RunDraft link_draft(const Shapes *shapes, Records *records, Arena *arena);
bool links_finish(Runs *side);

/* For one thread. */
typedef struct {
    const Shapes *shapes;
    RunCursor sides[LINK_SIDES];
} LinkFinder;

LinkFinder link_finder(const Links *links, Arena *arena);

/* Sets `found` to the earliest event of that side with the process and correlation ID of `event`.
 * Its text lasts until the next call. False if there is none, or the side is not loaded. */
bool link_find(LinkFinder *finder, LinkSide side, const Event *event, Event *found);

/* As link_find, but without unpacking, for an event that has a shape: finds the effect of a call,
 * or the call of an effect. `found` is zeroed if there is none. False if it takes link_find to
 * tell. */
bool link_glance(LinkFinder *finder, const Glance *event, Glance *found);

/* A CUDA event record often has no time of its own, and then takes that of its call. */
static inline bool event_borrows_time(const Event *event) {
    return event->kind == KIND_CUDA_EVENT && !event_has(event, EVENT_START);
}
void event_borrow_time(LinkFinder *finder, Event *event);

#endif
