/* Steps that a framework marks itself, however few they are: PyTorch's ProfilerStep, and the
 * ranges in which vLLM and SGLang run one batch. */
#include "model/step_search.h"

static bool counts_none(Str name, const char *word) {
    Str rest = str_tail(name, str_find(name, word) + strlen(word));
    return str_starts(rest, "0(") || str_is(rest, "0");
}

/* vLLM writes "execute_context_1(…)_generation_0(…)", with the numbers of requests in prefill and
 * in decode. SGLang writes "step[DECODE bs=32]". NULL for another range. */
static const char *serving_phase(Str name) {
    if (str_starts(name, "execute_") && str_contains(name, "context_") &&
        str_contains(name, "_generation_"))
        return counts_none(name, "context_")       ? "decode"
               : counts_none(name, "_generation_") ? "prefill"
                                                   : "prefill and decode";
    if (!str_strip_prefix(&name, "step[")) return NULL;
    return str_starts(name, "DECODE")                                  ? "decode"
           : str_starts(name, "EXTEND") || str_starts(name, "PREFILL") ? "prefill"
           : str_starts(name, "MIXED")                                 ? "prefill and decode"
                                                                       : NULL;
}

static const char *profiler_step(Str name) {
    return str_starts(name, "ProfilerStep#") ? "ProfilerStep#*" : NULL;
}

static void add_loops(const StepSearch *search, const char *(*loop_of)(Str name), Loops *loops) {
    const Ranges *ranges = search->view->ranges;
    bool any = false;
    for (size_t i = 0; !any && i < ranges_name_count(ranges); i++)
        any = loop_of(ranges_name(ranges, i).name);
    int64_t reached = INT64_MIN;
    for (size_t i = 0; any && i < search->ranges.count; i++) {
        const Range *range = search_range(search, i);
        const char *name = loop_of(ranges_name(ranges, range->name).name);
        if (!name || range->start < reached) continue;
        if (!loops->count || !str_is(loops->items[loops->count - 1].name, name))
            vec_push(
                search->arena, loops,
                (Loop){.source = STEPS_RANGES,
                       .name = str_of(name),
                       .marked_by = loop_of == serving_phase ? "the batches of" : "the range"});
        large_push(search->arena, &loops->items[loops->count - 1].steps,
                   (LoopStep){range->start, range->end, ranges_name(ranges, range->name).label});
        reached = range->end;
    }
}

void steps_from_frameworks(const StepSearch *search, Loops *loops) {
    add_loops(search, serving_phase, loops);
    if (loops->count) return;
    add_loops(search, profiler_step, loops);
    /* Stopping the profiler just after a step leaves a further one with nothing in it. */
    Loop *loop = loops->items;
    if (!loops->count || loop->steps.count < 2) return;
    const LoopStep *last = &loop->steps.items[loop->steps.count - 1];
    bool launches = !search->work.count && time_between(last->start, last->end) >
                                               time_between(last[-1].start, last[-1].end) / 100;
    for (size_t i = 0; !launches && i < search->work.count; i++) {
        const Call *call = work_call(search->view->activity, search_work(search, i));
        launches = call && call->start >= last->start && call->start <= last->end;
    }
    loop->steps.count -= !launches;
}
