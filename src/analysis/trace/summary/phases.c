/* What a summary says of the time that it does not judge: what happens once, other loops, and the
 * time before the first GPU work and after the last. */
#include "analysis/trace/summary/host_functions.h"
#include "base/human.h"
#include "base/utf8.h"

enum {
    LONG_START_NS = 1000000000,
    LONG_END_NS = 100000000,
    END_PCT = 10,
    ONCE_PCT = 5,
    NAMED_PCT = 20,
    MOST_LOOPS = 2,
    WIDEST_SOURCE = 44
};

static void add_outside(TracedRun *run, const GpuSurvey *gpu, const char *name, Interval time) {
    Buf text = buf_in(run->arena);
    name_host_functions(&text, gpu, &(TimeSet){&time, 1});
    summary_fact(&run->summary, name, cell_int(time_between(time.start, time.end)), "ns",
                 text.length ? buf_cstr(&text) + 1 : NULL);
    summary_locate(&run->summary, &(Location){.from = cell_int(time.start), cell_int(time.end)});
}

/* The budget runs from the first GPU work to the last, which a long start or end can dwarf. */
static void add_ends(TracedRun *run, const GpuSurvey *gpu) {
    const Survey *survey = gpu->survey;
    if (*selection_words(run->arena, run->question->arguments) || !gpu->phases.count) return;
    Interval work = NO_TIME;
    for (size_t i = 0; i < survey->gpus.count; i++)
        work = interval_hull(work, survey->gpus.items[i].time->gpu->span);
    int64_t span = time_between(work.start, work.end);
    Interval before = {gpu->phases.items[0].time.start, work.start};
    Interval after = {work.end, gpu->phases.items[gpu->phases.count - 1].time.end};
    if (time_between(before.start, before.end) > MAX(span, LONG_START_NS))
        add_outside(run, gpu, "before_work", before);
    if (time_between(after.start, after.end) > MAX(span / 100 * END_PCT, LONG_END_NS) &&
        !survey_lost_records(survey))
        add_outside(run, gpu, "after_work", after);
}

static void add_once(TracedRun *run, const GpuSurvey *gpu) {
    const Claim *claim = &gpu->claims[CLAIM_START_UP];
    double time = (double)(budget_span(&gpu->budget) - budget_span(&gpu->steady) + gpu->set_up);
    if (share_of(time, (double)budget_span(&gpu->budget)) < ONCE_PCT) return;
    Buf text = buf_in(run->arena);
    double copies = (double)(gpu->budget.of[PART_COPY] - gpu->steady.of[PART_COPY]);
    double waits = (double)(gpu->budget.of[PART_COMM] - gpu->steady.of[PART_COMM]);
    const StrList *names = &gpu->survey->calls->names.strings;
    size_t call = 0;
    for (size_t i = 0; claim->by_call && i < names->count; i++)
        if (claim->by_call[i] > claim->by_call[call]) call = i;
    double called = claim->by_call ? (double)claim->by_call[call] : 0;
    double most = fmax(called, fmax(copies, waits));
    double idle = (double)(gpu->budget.of[PART_IDLE] - gpu->steady.of[PART_IDLE]);
    if ((double)gpu->backlog > time / 2) {
        buf_printf(&text, "%.0f%% of it launched before the recording",
                   share_of((double)gpu->backlog, time));
    } else if (share_of(most, time) >= NAMED_PCT) {
        buf_printf(&text, "%.0f%% of it in %s", share_of(most, time),
                   most == called   ? summary_quote(run->arena, names->items[call])
                   : most == copies ? "copies"
                                    : "communication");
    } else if (share_of(idle, (double)budget_span(&gpu->budget)) >= NAMED_PCT) {
        buf_printf(&text, "and the GPU is idle for %.0f%% of it.", share_of(idle, time));
        TimeSet rest = times_subtract(run->arena, &gpu->time->looked_at, &gpu->judged);
        name_host_functions(&text, gpu, &rest);
    }
    summary_fact(&run->summary, "start_up", cell_int((int64_t)time), "ns", buf_cstr(&text));
}

static void add_other_loops(TracedRun *run, const GpuSurvey *gpu) {
    size_t others = 0;
    Intern resumed = {0}; /* the series of the loops that come in several stretches */
    for (const Phase *phase = gpu->phases.items; phase != vec_end(&gpu->phases); phase++) {
        const Loop *loop = phase->loop;
        if (phase->kind != PHASE_LOOP || !times_covered(&gpu->judged, phase->time) ||
            (gpu->loop && loop_step_at(gpu->loop, phase->time.start) != NOT_FOUND))
            continue;
        size_t known = resumed.strings.count;
        if ((loop->series && intern_add(&resumed, run->arena, KEY_OF(loop->series)) < known) ||
            others++ >= MOST_LOOPS)
            continue;
        loop = loop_joined(&gpu->survey->all_loops, loop, run->arena);
        Buf text = buf_in(run->arena);
        human_count(&text, loop->steps.count);
        buf_printf(&text, " %s, from ", plural(loop->steps.count, "step", "steps"));
        utf8_fit(&text,
                 str_of(summary_quote(run->arena, str_of(loop_source_text(loop, run->arena)))),
                 WIDEST_SOURCE);
        summary_fact(&run->summary, "other_loop", cell_float(loop->median), "ns", buf_cstr(&text));
        Location where = phase_location(run, gpu, (size_t)(phase - gpu->phases.items));
        summary_locate(&run->summary, &where);
    }
    if (others > MOST_LOOPS)
        summary_fact(&run->summary, "more_loops", cell_uint(others - MOST_LOOPS), NULL, NULL);
}

Location phase_location(const TracedRun *run, const GpuSurvey *gpu, size_t number) {
    if (number >= gpu->phases.count) return (Location){0};
    Interval time = gpu->phases.items[number].time;
    return (Location){.phase = str_of(arena_printf(run->arena, "%zu", number)),
                      cell_int(time.start),
                      cell_int(time.end)};
}

void add_phases(TracedRun *run) {
    const GpuSurvey *gpu = run_leading_gpu(run);
    if (!gpu) return;
    add_ends(run, gpu);
    add_once(run, gpu);
    add_other_loops(run, gpu);
}
