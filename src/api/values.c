#include "api/values.h"

enum { MOST_THREADS = 256 };

typedef struct {
    const char *name;
    double factor;
} Scale;

static bool refuse(Request *request, const Option *option, const char *value, const char *wanted) {
    return job_misuse(request->job, "--%s: '%s' is not %s", option->name, value, wanted);
}

bool set_flag(Request *request, const Option *option, void *target, const char *value) {
    (void)request, (void)option, (void)value;
    *(bool *)target = true;
    return true;
}

bool set_text(Request *request, const Option *option, void *target, const char *value) {
    (void)request, (void)option;
    *(const char **)target = value;
    return true;
}

bool set_choice(Request *request, const Option *option, void *target, const char *value) {
    Str choice;
    for (Str rest = str_of(option->value); str_split(&rest, '|', &choice);)
        if (str_is(choice, value)) return set_text(request, option, target, value);
    return refuse(request, option, value,
                  arena_printf(&request->job->arena, "one of %s", option->value));
}

bool set_decimal(Request *request, const Option *option, void *target, const char *value) {
    bool point = strcmp(value, ".") == 0 || strcmp(value, "dot") == 0;
    return set_choice(request, option, target,
                      point                     ? "point"
                      : strcmp(value, ",") == 0 ? "comma"
                                                : value);
}

bool add_text(Request *request, const Option *option, void *target, const char *value) {
    (void)option;
    vec_push(&request->job->arena, (StrList *)target, str_of(value));
    return true;
}

bool add_choices(Request *request, const Option *option, void *target, const char *value) {
    Str piece;
    const char *chosen = NULL;
    for (Str rest = str_of(value); str_split(&rest, ',', &piece);)
        if (!set_choice(request, option, &chosen, arena_copy(&request->job->arena, piece).data))
            return false;
    return add_text(request, option, target, value);
}

bool set_one_choice(Request *request, const Option *option, void *target, const char *value) {
    const char *chosen = NULL;
    ((StrList *)target)->count = 0;
    return set_choice(request, option, &chosen, value) && add_text(request, option, target, value);
}

bool add_pattern(Request *request, const Option *option, void *target, const char *value) {
    return patterns_add(request->job, target, option->name, value);
}

bool add_ids(Request *request, const Option *option, void *target, const char *value) {
    return id_ranges_add(request->job, target, option->name, value);
}

bool set_count(Request *request, const Option *option, void *target, const char *value) {
    return number_parse_uint(str_of(value), target) ||
           refuse(request, option, value, "a whole number of 0 or more");
}

bool set_percent(Request *request, const Option *option, void *target, const char *value) {
    Str text = str_of(value);
    str_strip_suffix(&text, "%");
    return (number_parse_double(str_trim(text), target) && *(double *)target >= 0) ||
           refuse(request, option, value, "a percentage of 0 or more, such as 5%");
}

bool set_threads(Request *request, const Option *option, void *target, const char *value) {
    (void)target;
    uint64_t threads = 0;
    if (!number_parse_uint(str_of(value), &threads) || !threads || threads > MOST_THREADS)
        return refuse(request, option, value, "a number from 1 to 256");
    request->job->threads = (size_t)threads;
    return true;
}

static double factor_of(const Scale *scales, size_t count, Str name) {
    for (size_t i = 0; i < count; i++)
        if (str_is(name, scales[i].name)) return scales[i].factor;
    return NAN;
}

bool set_time(Request *request, const Option *option, void *target, const char *value) {
    static const Scale units[] = {{"ns", 1},  {"us", 1e3}, {"µs", 1e3},   {"μs", 1e3},  {"ms", 1e6},
                                  {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    Str text = str_of(value);
    /* A double would round a timestamp of more than 15 digits. */
    if (str_strip_suffix(&text, "ns") && number_parse_int(text, target)) return true;
    text = str_of(value);
    double number = NAN;
    if (number_take_double(&text, &number) && (number != 0 || text.length))
        number *= factor_of(units, COUNT_OF(units), str_trim(text));
    if (!(fabs(number) < 0x1p62))
        return refuse(request, option, value,
                      "a time with a unit, such as 1.5s, 10ms, 250us, 100ns or 10m");
    *(int64_t *)target = llround(number);
    return true;
}

bool set_period(Request *request, const Option *option, void *target, const char *value) {
    return set_time(request, option, target, value) &&
           (*(int64_t *)target > 0 || refuse(request, option, value, "longer than 0"));
}

/* "7.8T", "7.8 TFLOP/s", "204.8GB/s", "2e11". NaN if it is none of these. */
static double parse_rate(Str text, const char *const *units) {
    static const Scale prefixes[] = {{"", 1},        {"k", 1e3},    {"K", 1e3},  {"M", 1e6},
                                     {"G", 1e9},     {"T", 1e12},   {"P", 1e15}, {"Mi", 0x1p20},
                                     {"Gi", 0x1p30}, {"Ti", 0x1p40}};
    double number = NAN;
    if (!number_take_double(&text, &number)) return NAN;
    text = str_trim(text);
    while (*units && !str_strip_suffix(&text, *units)) units++;
    return number * factor_of(prefixes, COUNT_OF(prefixes), text);
}

typedef struct {
    const char *const *units,
        *const *targets; /* each ended by NULL; the first target is the default */
    const char *example;
} PeakSyntax;

static bool add_peak(Request *request, const Option *option, Peaks *peaks, const char *value,
                     PeakSyntax syntax) {
    const double implausible = 1e6; /* so that "102.4", meant as GB/s, is not taken for bytes */
    Arena *arena = &request->job->arena;
    Str piece;
    for (Str rest = str_of(value); str_split(&rest, ',', &piece);) {
        Str target = str_of(syntax.targets[0]);
        if (str_contains(piece, "=")) str_split(&piece, '=', &target);
        bool valid = str_starts(target, "tensor_") && str_is(str_of(syntax.targets[0]), "*");
        for (size_t i = 0; syntax.targets[i]; i++)
            valid |= str_equal_nocase(target, str_of(syntax.targets[i]));
        Peak peak = {str_is(target, "tensor") ? "tensor_*" : arena_copy(arena, target).data,
                     parse_rate(piece, syntax.units)};
        if (!valid || !(peak.value >= implausible) || isinf(peak.value))
            return refuse(request, option, value, syntax.example);
        vec_push(arena, peaks, peak);
    }
    return true;
}

bool add_peak_flops(Request *request, const Option *option, void *target, const char *value) {
    static const char *const units[] = {"FLOP/s", "FLOPS", "FLOPs", "flop/s",
                                        "flops",  "FLOP",  NULL};
    static const char *const precisions[] = {"*", "fp64", "fp32", "fp16", "tensor", NULL};
    return add_peak(
        request, option, target, value,
        (PeakSyntax){units, precisions, "a peak such as 7.8TFLOP/s, 7.8e12 or fp64=7.8T"});
}

bool add_peak_bandwidth(Request *request, const Option *option, void *target, const char *value) {
    static const char *const units[] = {"byte/s", "B/s", "Bps", "B", NULL};
    static const char *const levels[] = {"dram", "l2", "l1", NULL};
    return add_peak(
        request, option, target, value,
        (PeakSyntax){units, levels, "a bandwidth such as 102.4GB/s, 102.4e9 or l2=2.5TB/s"});
}
