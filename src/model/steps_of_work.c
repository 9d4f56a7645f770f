/* Steps from a sequence of GPU work that repeats on a process's busiest stream.
 *
 * A kernel that runs once in each step, or a fixed number of times, cuts that stream's work into
 * turns that are all the same. So a few kernels are tried as that anchor, and the one whose
 * commonest turn covers most time wins. The work before and after it is then searched again. */
#include "model/step_search.h"

enum {
    MOST_TRIED = 12,
    SAME_PCT = 60,    /* of the turns must be the commonest one */
    LOOP_PCT = 10,    /* of the stream's time must be in a loop, */
    COVERED_PCT = 50, /* and this much in all its loops */
    NEAR_PCT = 5,     /* of anchors that cover about as much, the one with more turns wins */
    LONGEST_STRIDE = 64,
    PERIODIC_PCT = 90,
    MOST_REORDERED = 4, /* steps that differ only in their order, in one turn */
};

/* Work with one name, or one graph. A kernel that a graph replays is another than its eager twin.
 */
typedef struct {
    uint32_t number;
    size_t count, first;
    bool is_copy, is_graph;
} Symbol;

typedef struct {
    const Activity *activity;
    Arena *scratch;
    Places work;
    uint32_t *numbers; /* of each work's symbol */
    double *before;    /* the time of all the work before each, and before the end */
    size_t symbols;
    double total;
    size_t first, end; /* the part that is being searched */
} Sequence;

static const Work *work_at(const Sequence *sequence, size_t at) {
    return &sequence->activity->work[place_at(&sequence->work, at)];
}

static uint32_t symbol_at(const Sequence *sequence, size_t at) { return sequence->numbers[at]; }

static bool computes(const Operation *operation) {
    return operation->kind == KIND_KERNEL || operation->kind == KIND_GRAPH;
}

/* Communication kernels spin while they wait, so their stream counts only if there is no other. */
static uint32_t busiest_lane(const StepSearch *search) {
    const Activity *activity = search->view->activity;
    const uint8_t *categories = model_categories(search->view->model);
    double *times = arena_new(search->scratch, double, activity->lanes.count);
    uint32_t best = search_work(search, 0)->lane;
    for (size_t i = 0; i < search->work.count; i++) {
        const Work *work = search_work(search, i);
        if (!computes(work_operation(activity, work))) continue;
        times[work->lane] += (double)time_between(work->start, work->end) *
                             (categories[work->operation] == CATEGORY_COMMUNICATION ? 1e-3 : 1);
        if (times[work->lane] > times[best]) best = work->lane;
    }
    return best;
}

/* Copies together count for no more than the kernels, or slow ones would hide a loop of kernels. */
static double weight_of_copies(const StepSearch *search, uint32_t lane) {
    double times[2] = {0};
    for (size_t i = 0; i < search->work.count; i++) {
        const Work *work = search_work(search, i);
        if (work->lane == lane)
            times[computes(work_operation(search->view->activity, work))] +=
                (double)time_between(work->start, work->end);
    }
    return times[true] > 0 && times[false] > times[true] ? times[true] / times[false] : 1;
}

static Sequence sequence_of(const StepSearch *search, bool with_copies) {
    const Activity *activity = search->view->activity;
    Arena *scratch = search->scratch;
    Sequence sequence = {activity, scratch,
                         .numbers = arena_new(scratch, uint32_t, search->work.count),
                         .before = arena_new(scratch, double, search->work.count + 1)};
    uint32_t *symbol_of = arena_new(scratch, uint32_t, activity->operations.count); /* plus 1 */
    Intern keys = {0};
    uint32_t lane = busiest_lane(search);
    double copy_weight = weight_of_copies(search, lane);
    for (size_t i = 0; i < search->work.count; i++) {
        const Work *work = search_work(search, i);
        const Operation *operation = work_operation(activity, work);
        if (work->lane != lane || (!with_copies && !computes(operation))) continue;
        uint32_t *symbol = &symbol_of[work->operation];
        int64_t key[] = {(int64_t)(uintptr_t)operation->name.data, operation->id,
                         operation->node != 0};
        if (!*symbol) *symbol = (uint32_t)intern_add(&keys, scratch, KEY_OF(key)) + 1;
        sequence.numbers[sequence.work.count] = *symbol - 1;
        places_add(&sequence.work, scratch, place_at(&search->work, i));
        sequence.total +=
            (double)time_between(work->start, work->end) * (computes(operation) ? 1 : copy_weight);
        sequence.before[sequence.work.count] = sequence.total;
    }
    sequence.symbols = keys.strings.count;
    return sequence;
}

/* The work from one anchor to the one that is `stride` anchors later. */
typedef struct {
    uint64_t hash;
    size_t first, length;
    double time;
} Turn;

typedef struct {
    Symbol anchor;
    size_t stride;
    Turn commonest;
    size_t same, turns; /* how many turns are that one, of those from the first to the last */
    size_t first, end;  /* the work of those */
    double covered;
} Fit;

/* For naming a turn, in which a kernel counts for more than any copy. */
static int64_t weight_of(const Sequence *sequence, const Work *work) {
    return computes(work_operation(sequence->activity, work)) ? time_between(work->start, work->end)
                                                              : -1;
}

static const Work *longest_of(const Sequence *sequence, const Turn *turn) {
    const Work *longest = work_at(sequence, turn->first);
    for (size_t at = turn->first; at < turn->first + turn->length; at++)
        if (weight_of(sequence, work_at(sequence, at)) > weight_of(sequence, longest))
            longest = work_at(sequence, at);
    return longest;
}

static Turn next_turn(const Sequence *sequence, uint32_t anchor, size_t stride, size_t *at) {
    size_t first = *at;
    size_t end = first;
    uint64_t hash = 0;
    do hash = (hash ^ (symbol_at(sequence, end) + 1)) * 0x100000001B3U; /* FNV's prime */
    while (++end < sequence->end && (symbol_at(sequence, end) != anchor || --stride));
    *at = end;
    return (Turn){hash, first, end - first, sequence->before[end] - sequence->before[first]};
}

/* A majority vote finds the commonest turn in one pass, and a second pass counts it. The last turn
 * may have the program's ending behind it, so it counts as the same. A few other turns at either
 * end belong to the loop, as a first one that does more. Many are other work. */
static Fit fit_of(const Sequence *sequence, Symbol anchor, size_t stride) {
    Fit fit = {anchor, stride, .first = anchor.first};
    for (size_t at = anchor.first, lead = 0; at < sequence->end;) {
        Turn turn = next_turn(sequence, anchor.number, stride, &at);
        if (at == sequence->end) break;
        if (!lead) fit.commonest = turn;
        lead += turn.hash == fit.commonest.hash ? 1 : (size_t)-1;
    }
    size_t others = 0; /* in a row */
    for (size_t at = anchor.first; at < sequence->end; fit.turns++) {
        Turn turn = next_turn(sequence, anchor.number, stride, &at);
        if (turn.hash != fit.commonest.hash && (at < sequence->end || others >= FEWEST_STEPS)) {
            others++;
            continue;
        }
        if (!fit.same && others >= FEWEST_STEPS) fit.first = turn.first;
        others = 0;
        fit.end = turn.first + MIN(turn.length, fit.commonest.length);
        fit.same++;
        fit.covered += turn.length > fit.commonest.length ? fit.commonest.time : turn.time;
    }
    return fit;
}

/* After how many anchors the turns repeat, if that is not after each. 0 if they never do. */
static size_t stride_of(const Sequence *sequence, Symbol anchor) {
    enum { MOST_COMPARED = 4096 };
    uint64_t hashes[MOST_COMPARED];
    size_t count = 0;
    for (size_t at = anchor.first; at < sequence->end && count < MOST_COMPARED;)
        hashes[count++] = next_turn(sequence, anchor.number, 1, &at).hash;
    for (size_t stride = 2; stride <= MIN(LONGEST_STRIDE, count / FEWEST_STEPS); stride++) {
        size_t same = 1; /* the last is cut short, or has the ending */
        for (size_t i = stride; i < count; i++) same += hashes[i] == hashes[i - stride];
        if (same * 100 >= (count - stride) * PERIODIC_PCT) return stride;
    }
    return 0;
}

static int rarest_first(const void *left, const void *right) {
    const Symbol *a = left;
    const Symbol *b = right;
    if (a->count != b->count) return ORDER(a->count, b->count);
    return a->is_graph != b->is_graph ? ORDER(b->is_graph, a->is_graph) : ORDER(a->first, b->first);
}

static bool is_loop(const Sequence *sequence, const Fit *fit) {
    return !(fit->anchor.is_copy && fit->commonest.length == 1) && fit->same >= FEWEST_STEPS &&
           fit->same * 100 >= fit->turns * SAME_PCT &&
           fit->covered >= sequence->total * LOOP_PCT / 100;
}

static Fit best_fit(const Sequence *sequence) {
    Symbol *symbols = arena_new(sequence->scratch, Symbol, sequence->symbols + 1);
    for (size_t at = sequence->end; at-- > sequence->first;) {
        uint32_t number = symbol_at(sequence, at);
        symbols[number] = (Symbol){number, symbols[number].count + 1, at};
    }
    for (Symbol *own = symbols; own < symbols + sequence->symbols; own++) {
        const Operation *operation =
            work_operation(sequence->activity, work_at(sequence, own->first));
        own->is_copy = !computes(operation);
        own->is_graph = operation->kind == KIND_GRAPH;
    }
    sort_items(symbols, sequence->symbols, sizeof *symbols, rarest_first);
    Fit best = {0};
    size_t last_count = FEWEST_STEPS - 1;
    for (size_t i = 0, tried = 0; i < sequence->symbols && tried < MOST_TRIED; i++) {
        if (symbols[i].count <= last_count) continue;
        last_count = symbols[i].count;
        tried++;
        Fit fit = fit_of(sequence, symbols[i], 1);
        bool is_poor = best.covered < sequence->total * PERIODIC_PCT / 100 &&
                       fit.same * 100 < fit.turns * PERIODIC_PCT;
        size_t stride = is_poor ? stride_of(sequence, symbols[i]) : 0;
        if (stride) {
            Fit longer = fit_of(sequence, symbols[i], stride);
            if (is_loop(sequence, &longer) &&
                (!is_loop(sequence, &fit) || longer.covered > 1.5 * fit.covered))
                fit = longer;
        }
        double needed =
            best.covered * (fit.turns > best.turns ? 100 - NEAR_PCT : 100 + NEAR_PCT) / 100;
        if (is_loop(sequence, &fit) && fit.covered >= needed) best = fit;
    }
    return best;
}

/* A hash of some work that does not depend on its order. */
static uint64_t mixture_of(const Sequence *sequence, size_t first, size_t length) {
    uint64_t sum = 0;
    for (size_t at = first; at < first + length; at++) {
        uint64_t hash = (symbol_at(sequence, at) + 1U) * ODD_MULTIPLIER;
        sum += (hash ^ hash >> 29) * ODD_MULTIPLIER;
    }
    return sum;
}

/* How many steps a turn holds that do the same in another order, as when a solver goes along x
 * and then z, and next time along z and then x. */
static size_t steps_in_turn(const Sequence *sequence, const Turn *turn) {
    for (size_t steps = MOST_REORDERED; steps > 1; steps--) {
        size_t length = turn->length / steps;
        bool alike = turn->length % steps == 0;
        for (size_t i = 1; alike && i < steps; i++)
            alike = mixture_of(sequence, turn->first, length) ==
                    mixture_of(sequence, turn->first + i * length, length);
        if (alike) return steps;
    }
    return 1;
}

/* How much of the commonest turn's end precedes the loop, as when the anchor lies mid-step. */
static size_t lead_in(const Sequence *sequence, const Fit *fit) {
    size_t end = fit->commonest.first + fit->commonest.length;
    size_t count = 0;
    while (count < MIN(fit->commonest.length, fit->first - sequence->first) &&
           symbol_at(sequence, fit->first - 1 - count) == symbol_at(sequence, end - 1 - count))
        count++;
    return count;
}

/* The last turn may run on into other work. If that makes it twice as slow as the commonest, it
 * ends where it begins to differ. */
static size_t end_of_turn(const Sequence *sequence, const Fit *fit, Turn turn) {
    size_t end = turn.first + MIN(turn.length, fit->commonest.length);
    if (turn.first + turn.length < sequence->end ||
        sequence->before[end] - sequence->before[turn.first] < 2 * fit->commonest.time)
        return end;
    size_t at = turn.first;
    while (at < end &&
           symbol_at(sequence, at) == symbol_at(sequence, fit->commonest.first + at - turn.first))
        at++;
    return at;
}

static Loop loop_of(const StepSearch *search, const Sequence *sequence, const Fit *fit) {
    const Operation *largest =
        work_operation(sequence->activity, longest_of(sequence, &fit->commonest));
    Loop loop = {.source =
                     largest->kind == KIND_GRAPH || largest->node ? STEPS_GRAPHS : STEPS_KERNELS,
                 .name = largest->short_name.length ? largest->short_name : largest->name};
    if (largest->kind == KIND_GRAPH && largest->id != NO_VALUE)
        loop.name = str_of(arena_printf(search->arena, "Graph %lld", (long long)largest->id));
    else if (largest->node)
        loop.name = str_of(arena_printf(search->arena, "a graph with %.*s", STR_ARG(loop.name)));
    size_t steps = fit->stride > 1 ? steps_in_turn(sequence, &fit->commonest) : 1;
    size_t length = fit->commonest.length / steps;
    for (size_t at = fit->first; at < fit->end;) {
        Turn turn = next_turn(sequence, fit->anchor.number, fit->stride, &at);
        size_t end = end_of_turn(sequence, fit, turn);
        /* A recording that stops early in a step leaves a stub, which is no step. */
        if (at == sequence->work.count && loop.steps.count >= FEWEST_STEPS &&
            turn.length + lead_in(sequence, fit) < length / 2)
            break;
        for (size_t first = turn.first;
             first < end && (first == turn.first || end - first > length / 2); first += length)
            large_push(search->arena, &loop.steps,
                       (LoopStep){work_at(sequence, first)->start,
                                  work_at(sequence, MIN(first + length, end) - 1)->end, loop.name});
    }
    return loop;
}

/* Adds the loops of a part of the sequence in order, and returns the time that they cover. */
static double search_part(const StepSearch *search, Sequence sequence, Loops *loops) {
    Fit fit = sequence.end - sequence.first >= FEWEST_STEPS ? best_fit(&sequence) : (Fit){0};
    if (!fit.same) return 0;
    Sequence before = sequence;
    Sequence after = sequence;
    before.end = fit.first;
    after.first = fit.end;
    double covered = fit.covered + search_part(search, before, loops);
    steps_add_cut(search, loop_of(search, &sequence, &fit), loops);
    return covered + search_part(search, after, loops);
}

/* Copies differ from turn to turn more often than kernels do, so a second try leaves them out. */
void steps_from_work(const StepSearch *search, Loops *loops) {
    for (int with_copies = 1; search->work.count && !loops->count && with_copies >= 0;
         with_copies--) {
        Sequence sequence = sequence_of(search, with_copies);
        sequence.end = sequence.work.count;
        if (search_part(search, sequence, loops) < sequence.total * COVERED_PCT / 100)
            loops->count = 0;
    }
}
