#include "model/prediction.h"

Prediction prediction_start(const Dependencies *graph, Arena *arena) {
    Prediction prediction = {graph,
                             arena_bytes(arena, mem_product(graph->count + 1, 2 * sizeof(float))),
                             arena_new(arena, double, 2 * graph->count + 1)};
    for (size_t i = 0; i < 2 * graph->count; i++) prediction.factors[i] = 1;
    return prediction;
}

/* What every moment depends on without a link; its `from` is NO_INDEX if there is nothing. */
static inline Link first_link(const Dependencies *graph, Moment moment) {
    const Task *task = &graph->tasks[moment / 2];
    if (moment % 2) return (Link){task->start, moment - 1, task->links, true};
    if (task->before == NO_INDEX || task->is_inner) return (Link){INT64_MIN, NO_INDEX, task->links};
    return (Link){MIN(graph->tasks[task->before].end, task->start), task_end(task->before),
                  task->links};
}

/* Moves on to the moment's next link. */
static inline bool next_link(const Dependencies *graph, Moment moment, Link *link) {
    while (link->next != NO_INDEX) {
        *link = graph->links.items[link->next];
        if (link->to_end == moment % 2) return true;
    }
    return false;
}

static inline Interval own_time(const Dependencies *graph, Moment moment, Link link) {
    int64_t ready = link.ready;
    while (next_link(graph, moment, &link)) ready = MAX(ready, link.ready);
    const Task *task = &graph->tasks[moment / 2];
    int64_t time = moment_time(graph, moment);
    bool is_first_call = (task->sort == TASK_CALL || task->sort == TASK_MPI) && !task->is_inner;
    if (ready == INT64_MIN) ready = is_first_call ? graph->parts.items[task->part].origin : time;
    return (Interval){ready, time};
}

Interval moment_own_time(const Dependencies *graph, Moment moment) {
    return own_time(graph, moment, first_link(graph, moment));
}

/* The dependency that decides a moment. Its `from` is NO_INDEX if there is none. */
typedef struct {
    Link link;
    int64_t lag; /* recorded, from that to the moment */
    double shift;
} Decision;

/* The dependency that was met last is followed by the recorded time. Of any other, the trace does
 * not show what would follow it, so that is taken to be the usual. */
__attribute__((always_inline)) static inline Decision decide(const Prediction *prediction,
                                                             Moment moment) {
    const Dependencies *graph = prediction->graph;
    const Task *task = &graph->tasks[moment / 2];
    const GraphPart *part = &graph->parts.items[task->part];
    Link link = first_link(graph, moment);
    if (prediction->factors[moment] < 0)
        return (Decision){
            link, 0, prediction->shifts[link.from] - (double)time_between(task->start, task->end)};
    Interval own = own_time(graph, moment, link);
    Decision best = {{.from = NO_INDEX},
                     time_between(own.start, own.end),
                     (double)time_between(own.start, own.end) * (prediction->factors[moment] - 1)};
    do {
        if (link.from == NO_INDEX || isnan(prediction->shifts[link.from])) continue;
        int64_t room = time_between(link.ready, own.end);
        int64_t usual = task->sort != TASK_WORK ? 0
                        : link.is_launch        ? part->usual_latency
                                                : part->usual_gap;
        int64_t lag = MAX(link.ready == own.start || moment % 2 ? time_between(own.start, own.end)
                                                                : MIN(room, usual),
                          0);
        double shift = prediction->shifts[link.from] - (double)room +
                       (double)lag * prediction->factors[moment];
        if (best.link.from == NO_INDEX || shift > best.shift ||
            (shift == best.shift && link.ready > best.link.ready))
            best = (Decision){link, lag, shift};
    } while (next_link(graph, moment, &link));
    return best;
}

void predict(Prediction *prediction) {
    const Dependencies *graph = prediction->graph;
    for (size_t i = 0; i < 2 * graph->count; i++) prediction->shifts[i] = NAN;
    for (size_t i = 0; i < 2 * graph->count; i++)
        prediction->shifts[graph->order[i]] = decide(prediction, graph->order[i]).shift;
}

int64_t prediction_path(const Prediction *prediction, Moment last, int64_t length,
                        void (*visit)(void *state, const PathPiece *piece), void *state) {
    const Dependencies *graph = prediction->graph;
    int64_t overlap = 0; /* what the piece after this one has counted of it already */
    bool is_inferred = false;
    Moment moment = last;
    for (size_t turn = 0; length > 0 && turn < 2 * graph->count; turn++) {
        Decision decision = decide(prediction, moment);
        const Link *link = &decision.link;
        int64_t whole = llround(fmin((double)decision.lag * prediction->factors[moment], 0x1p61));
        int64_t time = MIN(MAX(whole - overlap, 0), length);
        int64_t end = time_subtract(moment_time(graph, moment), MIN(overlap, decision.lag));
        int64_t start = whole == decision.lag
                            ? time_subtract(end, time)
                            : time_subtract(moment_time(graph, moment), decision.lag);
        if (time)
            visit(state, &(PathPiece){moment, {start, end}, time, link->is_launch, is_inferred});
        length -= time;
        if (link->from == NO_INDEX) break;
        overlap = MAX(overlap - whole, 0);
        if (link->from != first_link(graph, moment).from) is_inferred = link->is_inferred;
        const Task *own = &graph->tasks[moment / 2];
        const Task *from = &graph->tasks[link->from / 2];
        moment = link->from;
        if (own->part != from->part || own->sort == TASK_MEETING || from->sort == TASK_MEETING)
            continue;
        /* Kernels of one stream may overlap, and a launch may lie deep inside another call. */
        int64_t inside = time_between(moment_time(graph, moment), link->ready);
        if (inside < 0) overlap = MIN(time_subtract(overlap, MAX(inside, -length)), length);
        inside = MIN(inside, length);
        if (inside <= 0) continue;
        visit(
            state,
            &(PathPiece){
                moment | 1, {moment_time(graph, moment), link->ready}, inside, false, is_inferred});
        length -= inside;
    }
    return length;
}

RunSpan predicted_span(const Prediction *prediction, Interval within) {
    const Dependencies *graph = prediction->graph;
    RunSpan span = {NO_INDEX};
    Interval hull = NO_TIME;
    bool of_mpi = true;
    for (const GraphPart *part = graph->parts.items; part != vec_end(&graph->parts); part++)
        of_mpi &= part->first_work == part->first_call;
    for (const GraphPart *part = graph->parts.items; part != vec_end(&graph->parts); part++) {
        for (size_t i = of_mpi ? part->first_mpi : part->first_work;
             i < (of_mpi ? part->end : part->first_call); i++) {
            const Task *task = &graph->tasks[i];
            if (task->start < within.start || task->end > within.end || task->is_inner) continue;
            Interval time = {predicted_time(prediction, task_start(i)),
                             predicted_time(prediction, task_end(i))};
            if (time.end > hull.end || span.last == NO_INDEX) span.last = task_end(i);
            hull = interval_hull(hull, time);
        }
    }
    span.length = interval_exists(hull) ? MAX(time_between(hull.start, hull.end), 0) : 0;
    return span;
}
