#include "api/request.h"

#include "base/match.h"

void request_start(Request *request, Job *job, CommandId command) {
    *request = (Request){.job = job, .command = command, .fail_above = INFINITY};
    request->query.selection.from = INT64_MIN;
    request->query.selection.to = INT64_MAX;
    request->query.shape.limit = UINT64_MAX;
}

const Option *request_find_option(Request *request, Str name) {
    Job *job = request->job;
    StrList names = {0};
    bool elsewhere = false;
    for (size_t i = 0; i < option_count; i++) {
        const Option *option = &options[i];
        bool named = name.length == 1 ? option->letter == name.data[0] : str_is(name, option->name);
        if (named && option_serves(option, request->command)) return option;
        elsewhere |= named;
        if (option_serves(option, request->command))
            vec_push(&job->arena, &names, str_of(arena_printf(&job->arena, "--%s", option->name)));
    }
    const char *typed =
        arena_printf(&job->arena, "%s%.*s", name.length == 1 ? "-" : "--", STR_ARG(name));
    if (elsewhere)
        job_misuse(job, "%s belongs to another command", typed);
    else if (name.length == 1)
        job_misuse(job, "there is no option %s", typed);
    else
        job_misuse(job, "there is no option %s. The closest are: %s", typed,
                   match_closest(&job->arena, typed, names.items, names.count));
    return NULL;
}

bool request_set(Request *request, const Option *option, const char *value) {
    Job *job = request->job;
    if (option->value && (!value || !*value))
        return job_misuse(job, "--%s needs a value: --%s %s", option->name, option->name,
                          option->value);
    if (!option->value && value) return job_misuse(job, "--%s takes no value", option->name);
    for (size_t i = 0; option->view && i < request->given.count; i++) {
        const Option *other = &request->given.items[i];
        if (other->view && other->name != option->name)
            return job_misuse(job, "--%s and --%s ask for different tables; give one of them",
                              other->name, option->name);
    }
    vec_push(&job->arena, &request->given, *option);
    return option->set(request, option, (char *)request + option->offset,
                       value ? arena_copy(&job->arena, str_of(value)).data : NULL);
}

bool request_suits(const Request *request, Job *job, ReportKind kind, const char *report_name) {
    static const char *const tools[] = {
        [FOR_PROFILES] = "Nsight Compute", [FOR_TRACES] = "Nsight Systems"};
    if (request->command == COMMAND_ROOFLINE && kind == FOR_TRACES)
        return job_fail(job,
                        "%s: this is an Nsight Systems trace, which counts no FLOPs. A roofline "
                        "needs a report from: ncu --set roofline -o REPORT ./app",
                        report_name);
    if ((request->command == COMMAND_EVENTS || request->command == COMMAND_STATS) &&
        kind == FOR_PROFILES)
        return job_fail(job,
                        "%s: this is an Nsight Compute report, which has no timeline. Try nsift "
                        "metrics --per-kernel, or record a trace with: nsys profile ./app",
                        report_name);
    for (size_t i = 0; i < request->given.count; i++) {
        const Option *option = &request->given.items[i];
        if (option->reports != FOR_ANY && option->reports != kind)
            return job_misuse(job, "%s: --%s is for %s reports, and this one is from %s",
                              report_name, option->name, tools[option->reports], tools[kind]);
    }
    return true;
}

bool request_suits_table(const Request *request, CommandId table) {
    CommandId other = table == COMMAND_ROOFLINE ? COMMAND_METRICS : COMMAND_ROOFLINE;
    for (size_t i = 0; i < request->given.count; i++) {
        const Option *option = &request->given.items[i];
        if (option_serves(option, other) && !option_serves(option, table))
            return job_misuse(request->job, "--%s %s --roofline", option->name,
                              other == COMMAND_ROOFLINE ? "needs" : "does not go with");
    }
    return true;
}
