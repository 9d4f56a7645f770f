/* Replays a graph of dependencies with some durations changed, and finds its critical path. */
#ifndef NSIFT_MODEL_PREDICTION_H
#define NSIFT_MODEL_PREDICTION_H

#include "model/dependencies.h"

/* A moment comes some time after the last of those that it depends on: for an end, the task's own
 * time; for a call's start, the host's code before it; for work's start, a latency. */
typedef struct {
    const Dependencies *graph;
    float *factors; /* for each moment: what that time is multiplied by */
    double *shifts; /* how much later than recorded it comes, once predict has run */
} Prediction;

/* As the factor of a call's end: the call returns at once, and waits for nothing. */
#define NEVER_WAITS (-1.0F)

/* With all factors 1. */
Prediction prediction_start(const Dependencies *graph, Arena *arena);
void predict(Prediction *prediction);

/* The recorded stretch that the moment's factor applies to. */
Interval moment_own_time(const Dependencies *graph, Moment moment);

static inline int64_t predicted_time(const Prediction *prediction, Moment moment) {
    double shift = prediction->shifts[moment];
    return time_add(moment_time(prediction->graph, moment),
                    fabs(shift) < 0x1p62 ? llround(shift) : 0);
}

/* A stretch of the path, which leads up to `moment`. */
typedef struct {
    Moment moment;
    Interval recorded; /* on the clock of its trace */
    int64_t time;      /* as predicted */
    bool follows_launch;
    bool is_inferred; /* the path came to its stream or thread through an inferred dependency */
} PathPiece;

/* Visits the path to the moment from its end backwards, until the pieces add up to `length`, and
 * returns what is left of that if the path ends first. */
int64_t prediction_path(const Prediction *prediction, Moment last, int64_t length,
                        void (*visit)(void *state, const PathPiece *piece), void *state);

/* Of the GPU work that was recorded within the time, or without any of the MPI calls. */
typedef struct {
    Moment last; /* NO_INDEX if there is none */
    int64_t length;
} RunSpan;
RunSpan predicted_span(const Prediction *prediction, Interval within);

#endif
