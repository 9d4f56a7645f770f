/* Finds a batch's EventBounds while native_index decodes it. */
#ifndef NSIFT_READERS_NSYS_NATIVE_BOUNDS_H
#define NSIFT_READERS_NSYS_NATIVE_BOUNDS_H

#include "readers/nsys/clean.h"
#include "readers/nsys/native/alike.h"

typedef struct {
    EventBounds bounds;
    KindSet unbounded; /* the kinds of which the bounds may miss an event */
} BatchBounds;

typedef struct {
    BatchBounds batch;
    Cleaner cleaner;
    bool counted; /* the stored event that is being decoded is within the bounds */
} Bounder;

static inline Bounder bounder_start(Arena *arena) {
    return (Bounder){{{true, INT64_MAX, INT64_MIN, 0, INT64_MAX, INT64_MIN}}, cleaner_start(arena)};
}

static inline void bounder_add_moment(Bounder *bounder, Cell time) {
    EventBounds *bounds = &bounder->batch.bounds;
    if (!time.kind) return;
    bounds->first = MIN(bounds->first, time.integer);
    bounds->last = MAX(bounds->last, time.integer);
}

/* Either time may be empty. With `lasts`, an event with no end is still open. */
static inline void bounder_add_times(Bounder *bounder, Cell start, Cell end, bool lasts) {
    EventBounds *bounds = &bounder->batch.bounds;
    bounder->counted = true;
    bounder_add_moment(bounder, start);
    bounder_add_moment(bounder, lasts && !end.kind ? cell_int(INT64_MAX) : end);
    if (!start.kind || !end.kind) return;
    bounds->known &= start.integer <= end.integer;
    bounds->longest = MAX(bounds->longest, time_subtract(end.integer, start.integer));
}

static inline void bounder_add_correlation(Bounder *bounder, int64_t id) {
    EventBounds *bounds = &bounder->batch.bounds;
    bounds->least_correlation = MIN(bounds->least_correlation, id);
    bounds->most_correlation = MAX(bounds->most_correlation, id);
}

/* The first of its group was decoded, and has shown any flaws. */
static inline void bounder_add_member(Bounder *bounder, const AlikeMember *member, KindId kind) {
    EventBounds *bounds = &bounder->batch.bounds;
    bounds->first = MIN(bounds->first, (int64_t)member->start);
    bounds->last = MAX(bounds->last, (int64_t)(member->start + member->duration));
    bounds->longest = MAX(bounds->longest, member->duration);
    if (member->serial && serial_field(kind) == EVENT_CORRELATION)
        bounder_add_correlation(bounder, (int64_t)member->serial);
}

static inline void bounder_add(Bounder *bounder, Event *event) {
    EventBounds *bounds = &bounder->batch.bounds;
    event_clean(&bounder->cleaner, event);
    bounds->known &= !bounder->cleaner.flaws.count;
    bounder_add_times(bounder, event->fields[EVENT_START], event->fields[EVENT_END],
                      event->kind == KIND_NVTX);
    /* An event record with no time takes its call's, which may be any. */
    if (event->kind == KIND_CUDA_EVENT && !event_has(event, EVENT_START)) {
        bounds->first = INT64_MIN;
        bounds->last = INT64_MAX;
    }
    if (event_has(event, EVENT_CORRELATION))
        bounder_add_correlation(bounder, event_int(event, EVENT_CORRELATION));
}

#endif
