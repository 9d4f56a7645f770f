/* Chooses a launch's findings: weighs each suspicion, puts symptoms under their causes, and keeps
 * the largest. */
#include "analysis/compare/run_join.h"
#include "base/human.h"
#include <ctype.h>

#include "analysis/profile/details/page.h"
#include "analysis/profile/source/awaited.h"
#include "analysis/profile/summary/causes.h"
#include "analysis/profile/summary/parts.h"
#include "analysis/profile/summary/places.h"
#include "base/utf8.h"

enum {
    LEAST_SHARE = 5,      /* of the time, in percent */
    LEAST_STAKE = 1,      /* the same, once the other units' needs are counted */
    WIDEST_MESSAGE = 240, /* of a stored rule */
    ELSEWHERE_PCT = 80,   /* of a stall */
    NAMED_LINES = 2,
    NAMED_LINE_PCT = 15,   /* of the cost, for a line after the first */
    FLOOR_MATTERS_PCT = 5, /* the floor is explained if it takes this much off the share */
};

/* ncu's rules that restate a verdict or a cause, or that fire on nearly every kernel. */
static const char restating_rules[] =
    "SOLBottleneck SOLFPRoofline IssueSlotUtilization HighPipeUtilization LaunchConfiguration "
    "Occupancy MemoryCacheAccessPattern MemoryL2Compression WorkloadImbalance SlowPipeLimiter";

static const Cause rule_cause = {"rule", .command = "metrics", .options = "--rules",
                                 .waste = WASTES_MATH};

typedef VEC(Suspicion) Suspicions;

static bool listed(const char *list, const char *word) { return str_among(str_of(word), list); }

static double stake_of(const Suspicion *suspicion) {
    return isnan(suspicion->share) ? NAN
                                   : fmax(0, fmin(suspicion->share, 100 - suspicion->floor.pct));
}

static Suspicion suspicion_of(const Vitals *vitals, const Cause *cause) {
    Suspicion suspicion = {cause,
                           NAN,
                           .evidence = buf_in(vitals->arena),
                           .symptoms = buf_in(vitals->arena),
                           .title = cause->title,
                           .advice = cause->advice};
    raise_floor(&suspicion, vitals->tensor, unit_tensor.name);
    if (cause->waste != WASTES_MATH) {
        raise_floor(&suspicion, vitals->math.pct, vitals->math.name);
        raise_floor(&suspicion, vitals->flops_pct, "its arithmetic");
    }
    if (cause->waste == WASTES_TIME) {
        raise_floor(&suspicion,
                    vitals->roof.precision && !vitals->roof.estimated ? vitals->roof.pct : 0,
                    "its roof");
        if (vitals->busiest) raise_floor(&suspicion, vitals_peak(vitals), vitals->busiest->name);
        /* ncu's memory throughput leaves out some parts of L2, which may be busier. */
        raise_floor(&suspicion, vitals->l2, unit_l2.name);
    }
    return suspicion;
}

/* Idle units are no problem while one is saturated, which only the throughputs can rule out. */
static bool matters(const Vitals *vitals, const Suspicion *suspicion) {
    if (suspicion->cause == &load_cause) return true;
    if (suspicion->share < LEAST_SHARE || stake_of(suspicion) < LEAST_STAKE) return false;
    if (suspicion->cause->waste == WASTES_MATH) return !(vitals->dram >= SATURATED);
    if (suspicion->cause->waste == WASTES_TRAFFIC) return true;
    if (isnan(vitals_peak(vitals))) return suspicion->share > SATURATED;
    return vitals_peak(vitals) < SATURATED;
}

/* Whether warps wait mostly for other loads than the cause's. While memory is busy, the cause's
 * traffic delays those too. */
static bool waits_elsewhere(const Vitals *vitals, const Suspicion *cause, const Suspicion *stall) {
    if (!str_is(stall->stall, "long_scoreboard") || !stall->costs || !cause->costs ||
        cause->cause->waste != WASTES_TRAFFIC || !(vitals->memory < BUSY))
        return false;
    double all = 0;
    double elsewhere = 0;
    for (size_t i = 0; i < vitals->code.costs.instructions.count; i++) {
        size_t load = stall->costs[i] ? awaited_for(&vitals->code, i, stall->stall) : NOT_FOUND;
        all += (double)stall->costs[i];
        if (load != NOT_FOUND && !cause->costs[load]) elsewhere += (double)stall->costs[i];
    }
    return elsewhere > all * ELSEWHERE_PCT / 100;
}

/* A cause of less than half a symptom's size does not explain it. */
static bool explains(const Vitals *vitals, const Suspicion *cause, const Suspicion *symptom) {
    const char *name = symptom->stall.length ? symptom->stall.data : symptom->cause->name;
    /* A cause does not explain a full L2 if its fix leaves L2's work as it is. */
    if (symptom->cause->examine == low_reuse &&
        (cause->leaves_l2 || cause->floor.name == unit_l2.name))
        return false;
    return listed(cause->cause->symptoms, name) && !(cause->share < symptom->share / 2) &&
           !waits_elsewhere(vitals, cause, symptom);
}

/* A symptom goes into the evidence of the largest cause that explains it, which was kept earlier.
 */
static void keep(const Vitals *vitals, Suspicions *all, const Suspicion *suspicion) {
    Suspicion *cause = NULL;
    for (size_t i = 0; i < all->count; i++)
        if (explains(vitals, &all->items[i], suspicion) &&
            (!cause || stake_of(&all->items[i]) > stake_of(cause)))
            cause = &all->items[i];
    if (!cause) {
        if (matters(vitals, suspicion)) vec_push(vitals->arena, all, *suspicion);
        return;
    }
    buf_separate(&cause->symptoms, ", ");
    if (suspicion->stall.length)
        buf_printf(&cause->symptoms, "%s stalls (%.0f%%)", suspicion->stall.data, suspicion->share);
    else
        buf_printf(&cause->symptoms, "%c%s", tolower((unsigned char)*suspicion->title),
                   suspicion->title + 1);
    if (cause->costs) return;
    cause->costs = suspicion->costs;
    cause->measured = suspicion->measured;
}

/* An error is the rule's own failure. */
static bool raises_problem(const Finding *rule) {
    return !str_among(str_of(rule->severity), "info error");
}

/* A "local" estimate is of one unit's work, and says nothing of the launch's time. */
static double estimate_of(const Finding *rule) {
    bool of_time = str_is(str_of(rule->speedup_type), "global");
    return of_time && rule->speedup_percent <= 100 ? rule->speedup_percent : NAN;
}

/* The stored finding about the cause that promises most, or NULL. */
static const Finding *rule_about(const Vitals *vitals, const Cause *cause) {
    const Finding *best = NULL;
    for (size_t i = 0; i < vitals->rules.count; i++) {
        const Finding *rule = &vitals->rules.items[i];
        if (raises_problem(rule) &&
            listed(cause->rules, arena_copy(vitals->arena, rule->rule).data) &&
            (!best || estimate_of(rule) > estimate_of(best)))
            best = rule;
    }
    return best;
}

/* The rule's first sentence, which is its evidence. */
static void quote_rule(const Vitals *vitals, Suspicion *suspicion, const Finding *rule) {
    Str sentence = str_head(rule->message, str_find(rule->message, ". ") + 1);
    Buf line = buf_in(vitals->arena);
    for (size_t i = 0; i < sentence.length; i++)
        if (sentence.data[i] != '`')
            buf_char(&line, isspace((unsigned char)sentence.data[i]) ? ' ' : sentence.data[i]);
    buf_text(&suspicion->evidence, "From ncu: ");
    utf8_fit(&suspicion->evidence, str_of(summary_quote(vitals->arena, buf_view(&line))),
             WIDEST_MESSAGE);
    suspicion->share = estimate_of(rule);
}

/* Only then would it help to fuse multiplies and adds, which no counter shows. */
static bool is_bound_by_arithmetic(const Vitals *vitals) {
    return vitals->sm >= BUSY && vitals->sm >= vitals->memory && !vitals_tiled(vitals) &&
           !(vitals->flops_pct < vitals->sm / 3);
}

/* The counters decide. Where they are missing, as in ncu's text, a stored rule does. Returns
 * whether there was anything to decide by. */
static bool examine(const Vitals *vitals, const Cause *cause, Suspicions *all) {
    Suspicion suspicion = suspicion_of(vitals, cause);
    Outcome outcome = cause->examine ? cause->examine(vitals, &suspicion) : NOT_MEASURED;
    const Finding *rule = rule_about(vitals, cause);
    if (outcome == NOT_MEASURED && rule) {
        suspicion = suspicion_of(vitals, cause);
        quote_rule(vitals, &suspicion, rule);
        if (!cause->examine && (isnan(suspicion.share) || !is_bound_by_arithmetic(vitals)))
            return true;
    } else if (outcome != SUSPECTED) {
        return outcome == CLEARED || (!cause->examine && vitals->rules.count);
    }
    keep(vitals, all, &suspicion);
    return true;
}

static bool is_known_rule(const char *id) {
    for (const Cause *cause = causes; cause->name; cause++)
        if (listed(cause->rules, id)) return true;
    return listed(restating_rules, id) || str_starts(str_of(id), "CPIStall");
}

/* A user's own rules, and those of a newer ncu, speak for themselves if they promise a gain. */
static void add_other_rules(const Vitals *vitals, Suspicions *all) {
    for (size_t i = 0; i < vitals->rules.count; i++) {
        const Finding *rule = &vitals->rules.items[i];
        /* ncu's text has stalls only as rules, which do not name the reason in a fixed way. */
        bool is_stall = str_starts(rule->rule, "CPIStall") && !vitals->stalls.count &&
                        !all->count && !vitals_tiled(vitals);
        if (!raises_problem(rule) || isnan(estimate_of(rule)) ||
            (!is_stall && is_known_rule(arena_copy(vitals->arena, rule->rule).data)))
            continue;
        Suspicion suspicion = suspicion_of(vitals, is_stall ? &stall_cause : &rule_cause);
        if (!is_stall)
            suspicion.title =
                summary_quote(vitals->arena, rule->title.length ? rule->title : rule->rule);
        quote_rule(vitals, &suspicion, rule);
        keep(vitals, all, &suspicion);
    }
}

/* Unknown stakes come last. Equal ones keep the order of `causes`. */
static Suspicion take_largest(Suspicions *all) {
    size_t best = 0;
    for (size_t i = 1; i < all->count; i++)
        if (fmax(stake_of(&all->items[i]), -1) > fmax(stake_of(&all->items[best]), -1)) best = i;
    Suspicion largest = all->items[best];
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (i != best && !listed(largest.cause->rivals, all->items[i].cause->name) &&
            !listed(all->items[i].cause->rivals, largest.cause->name))
            all->items[kept++] = all->items[i];
    all->count = kept;
    return largest;
}

/* Whether the options start with --section and name one that the launch lacks. */
static bool lacks_section(const Vitals *vitals, const char *options) {
    Str rest = str_of(options);
    Str name;
    if (!str_strip_prefix(&rest, "--section ") || !str_split(&rest, ' ', &name)) return false;
    name = arena_copy(vitals->arena, name);
    StrList wanted = {.items = &name, .count = 1};
    return !details_has_wanted(&(DetailsPage){vitals->launch, vitals->arena, &wanted});
}

static const char *command_for(const Vitals *vitals, const Cause *cause) {
    if (lacks_section(vitals, cause->options)) return vitals_command(vitals, "metrics", "");
    if (strcmp(cause->command, "source") != 0 || vitals->has_code)
        return vitals_command(vitals, cause->command, cause->options);
    return vitals->rules.count ? vitals_command(vitals, "metrics", "--rules")
                               : vitals_command(vitals, "details", "--all");
}

/* Adds the lines with most of the cost to the evidence, and returns the first. */
static Location name_lines(const Vitals *vitals, Suspicion *suspicion) {
    HotLines lines = {0};
    if (suspicion->costs)
        lines = hot_lines(&vitals->code, vitals->arena, suspicion->costs, NAMED_LINES);
    for (size_t i = 0; i < lines.count && (!i || lines.items[i].pct >= NAMED_LINE_PCT); i++) {
        const HotLine *line = &lines.items[i];
        Str place = str_of(place_text(vitals->arena, line));
        size_t end = str_find(place, "  ");
        buf_printf(&suspicion->evidence, "\n%.0f%% of the %s at %.*s", line->pct,
                   suspicion->measured, STR_ARG(str_head(place, end)));
        if (line->opcode.length && !suspicion->of_sequences)
            buf_printf(&suspicion->evidence, " (%s)", line->opcode.data);
        if (end < place.length) buf_printf(&suspicion->evidence, "\n%s", place.data + end);
    }
    return lines.count ? (Location){.file = lines.items[0].file, .line = lines.items[0].line}
                       : (Location){0};
}

static void add_finding(Summary *summary, const Vitals *vitals, Suspicion *suspicion) {
    const Cause *cause = suspicion->cause;
    double stake = stake_of(suspicion);
    if (suspicion->symptoms.length)
        buf_printf(&suspicion->evidence, " It shows as %s.", buf_cstr(&suspicion->symptoms));
    if (cause->waste != WASTES_TIME && suspicion->share - stake >= FLOOR_MATTERS_PCT)
        buf_printf(&suspicion->evidence, " With it fixed, %s would still need %.0f%% of the time.",
                   suspicion->floor.name, suspicion->floor.pct);
    double time = vitals->duration_ns * stake / 100;
    if (vitals->run) {
        const JoinedKernel *kernel = joined_kernel(vitals->run, vitals->launch->kernel);
        time = kernel && kernel->ran.count ? run_gain(vitals->run, kernel, stake / 100) : NAN;
        if (kernel && time < 0.9 * kernel->ran.ns * stake / 100)
            buf_printf(&suspicion->evidence,
                       " Its launches would be %s shorter in all, but in a replay other work then "
                       "sets the pace.",
                       human_text(vitals->arena, kernel->ran.ns * stake / 100, "ns"));
    }
    Location where = name_lines(vitals, suspicion);
    const char *name = suspicion->stall.length
                           ? arena_printf(vitals->arena, "stall_%s", suspicion->stall.data)
                           : cause->name;
    summary_finding(summary,
                    &(Advice){name, suspicion->title, buf_cstr(&suspicion->evidence),
                              suspicion->advice, command_for(vitals, cause), time, stake, where});
}

/* Beside a saturated unit, a finding with no stake may gain nothing. If all are such, the unit
 * comes first. */
static void lead_with_limit(const Vitals *vitals, Suspicions *all) {
    Suspicions ordered = {0};
    examine(vitals, &load_cause, &ordered);
    if (!ordered.count) return;
    ordered.items->evidence.length = 0;
    buf_text(&ordered.items->evidence,
             "The other findings gain little, unless their fixes lighten that unit's work.");
    for (size_t i = 0; i < all->count; i++) {
        if (!isnan(all->items[i].share)) return;
        vec_push(vitals->arena, &ordered, all->items[i]);
    }
    *all = ordered;
}

static void add_unmeasured(Summary *summary, const char *name) {
    summary_fact(summary, "unmeasured", cell_int(1), NULL, name);
}

void add_findings(Summary *summary, const Vitals *vitals, bool exhaustive) {
    if (exhaustive && vitals->failed) add_unmeasured(summary, "");
    if (vitals->failed) return;
    if (exhaustive && !vitals->stalls.count) add_unmeasured(summary, "stall");
    if (exhaustive && !vitals->rules.count) add_unmeasured(summary, rule_cause.name);
    Suspicions all = {0};
    for (const Cause *cause = causes; cause->name; cause++)
        if (!examine(vitals, cause, &all) && exhaustive) add_unmeasured(summary, cause->name);
    for (size_t i = 0; i < vitals->waits.count; i++) {
        Suspicion suspicion = suspicion_of(vitals, &stall_cause);
        if (examine_stall(vitals, &vitals->waits.items[i], &suspicion) == SUSPECTED)
            keep(vitals, &all, &suspicion);
    }
    add_other_rules(vitals, &all);
    if (!all.count)
        examine(vitals, &load_cause, &all);
    else if (vitals_peak(vitals) >= SATURATED)
        lead_with_limit(vitals, &all);
    for (size_t shown = 0; all.count && (exhaustive || shown < MOST_FINDINGS); shown++) {
        Suspicion largest = take_largest(&all);
        add_finding(summary, vitals, &largest);
    }
}
