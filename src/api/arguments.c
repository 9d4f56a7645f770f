/* From a list of arguments to a request. */
#include "api/request.h"

#include "base/match.h"

const char *const command_names[COMMANDS] = {
    [COMMAND_INFO] = "info",     [COMMAND_ROOFLINE] = "roofline",     [COMMAND_METRICS] = "metrics",
    [COMMAND_EVENTS] = "events", [COMMAND_STATS] = "stats",           [COMMAND_SQL] = "sql",
    [COMMAND_DIFF] = "diff",     [COMMAND_EXPORT] = "export",         [COMMAND_LIVE] = "live",
    [COMMAND_REPAIR] = "repair", [COMMAND_COMPLETION] = "completion", [COMMAND_MANUAL] = "manual"};

bool request_find_command(Job *job, const char *name, CommandId *id) {
    Str names[COMMANDS];
    for (*id = 0; *id < COMMANDS; (*id)++) {
        names[*id] = str_of(command_names[*id]);
        if (str_is(names[*id], name)) return true;
    }
    return job_misuse(job, "there is no command '%s'. The closest are: %s", name,
                      match_closest(&job->arena, name, names, COMMANDS));
}

/* Takes one option, and its value if that is the next argument. Returns what follows, or NULL. */
static const char *const *parse_option(Request *request, const char *const *arguments) {
    Str name = str_of(*arguments++);
    const char *value = NULL;
    if (str_strip_prefix(&name, "--")) {
        size_t equals = str_find(name, "=");
        if (equals < name.length) value = name.data + equals + 1;
        name = str_head(name, equals);
    } else {
        if (name.length > 2) value = name.data + 2;
        name = str_head(str_tail(name, 1), 1);
    }
    const Option *option = request_find_option(request, name);
    if (!option) return NULL;
    if (option->value && !value && *arguments) value = *arguments++;
    return request_set(request, option, value) ? arguments : NULL;
}

bool request_parse(Request *request, const char *const *arguments) {
    bool options_ended = false;
    while (arguments && *arguments) {
        Str argument = str_of(*arguments);
        if (!options_ended && str_is(argument, "--")) {
            options_ended = true;
            arguments++;
        } else if (!options_ended && argument.length > 1 && argument.data[0] == '-') {
            arguments = parse_option(request, arguments);
        } else {
            /* What follows the profiler's name is its own, even without a "--". */
            options_ended |= request->command == COMMAND_LIVE;
            vec_push(&request->job->arena, &request->paths, argument);
            arguments++;
        }
    }
    return arguments != NULL;
}
