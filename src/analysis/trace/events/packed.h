/* Events packed to a few bytes each. Most differ from an earlier one only in their times and
 * serial number, so the other fields are kept once, as a shape. */
#ifndef NSIFT_ANALYSIS_TRACE_EVENTS_PACKED_H
#define NSIFT_ANALYSIS_TRACE_EVENTS_PACKED_H

#include "readers/nsys/trace.h"

typedef struct {
    size_t kind, count;
    uint64_t hash;
    Cell fields[]; /* with no times or serial number */
} EventShape;

/* Each of the job's workers has shapes of its own, so that they pack without a lock. */
typedef struct {
    const Trace *trace;
    struct ShapeSet *workers;
} Shapes;

Shapes shapes_new(const Trace *trace);
/* Lets the workers share the shapes that they have in common. No thread may be using them. */
void shapes_unite(Shapes *shapes);

/* Packs the events of one chunk. Set the first two members, and zero the rest. */
typedef struct {
    const Shapes *shapes;
    size_t worker;
    uint16_t of_form[MOST_FORMS + 1]; /* a shape's number plus 1, or 0 */
} Packer;

/* The event's start, by which it is sorted. One with no time comes last. */
static inline int64_t event_key(const Event *event) {
    return event_has(event, EVENT_START) ? event->fields[EVENT_START].integer : INT64_MAX;
}

/* Appends all of the event but its key. */
void event_pack(Packer *packer, const Event *event, Buf *out);
/* The event's text may point into `packed`. */
void event_unpack(const Shapes *shapes, int64_t key, const char *packed, Event *event);

/* A packed event at a glance. The numbers that it lacks are 0. */
typedef struct {
    const EventShape *shape; /* NULL if it was packed in full */
    bool has_start, has_end, has_serial;
    int64_t start, end, serial;
    const char *in_full; /* where its other fields are, if it has no shape */
} Glance;

Glance packed_glance(const Shapes *shapes, int64_t key, const char *packed);

/* Orders events with the same key: the longer first, then by kind, then by their fields, so that
 * the order does not depend on the file's. */
int packed_compare(const Shapes *shapes, int64_t key, const char *a, const char *b);

#endif
