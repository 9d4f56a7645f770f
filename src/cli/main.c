/* From the command line to a request, and from its outcome to an exit status. */
#include "base/match.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help.h"

static bool find_command(Job *job, const char *name, CommandId *id) {
    Str names[COMMANDS];
    for (*id = 0; *id < COMMANDS; (*id)++) {
        names[*id] = str_of(commands[*id].name);
        if (str_is(names[*id], name)) return true;
    }
    return job_misuse(job, "there is no command '%s'. The closest are: %s", name,
                      match_closest(&job->arena, name, names, COMMANDS));
}

/* Takes one option, and its value if that is the next argument. Returns what follows, or NULL. */
static char **parse_option(Request *request, char **arguments) {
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

static bool parse_arguments(Request *request, char **arguments) {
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

/* Returns the command whose help would serve after wrong usage, or "". */
static const char *run(Job *job, char **arguments, Request *request) {
    Buf text = buf_in(&job->arena);
    Str first = str_of(arguments[0]);
    bool wants_help = str_is(first, "help") || str_is(first, "--help") || str_is(first, "-h");
    CommandId id = 0;
    if (!arguments[0]) {
        job_misuse(job, "name a command, as in: nsift info app.ncu-rep");
    } else if (str_is(first, "--version") || str_is(first, "-V")) {
        console_print(job, STR("nsift " NSIFT_VERSION "\n"));
    } else if (wants_help && !arguments[1]) {
        help_overview(&text);
    } else if (find_command(job, arguments[wants_help], &id)) {

        request_start(request, job, id);
        bool parsed = wants_help || parse_arguments(request, arguments + 1);
        if (parsed && !wants_help && !request->help)
            commands[id].run(request);
        else if (parsed)
            help_command(&text, id);
        if (!text.length) return commands[id].name;
    }
    if (text.length) console_print(job, buf_view(&text));
    return "";
}

int main(int count, char **arguments) {
    console_start();
    Job job;
    job_start(&job);
    job.progress = console_progress;
    Request request = {0};
    const char *command = run(&job, count ? arguments + 1 : arguments, &request);
    console_print_notes(&job);
    if (job.error) console_say("error", job.error);
    if (job.status == STATUS_USAGE)
        console_say("",
                    arena_printf(&job.arena, "see nsift %s%s--help", command, *command ? " " : ""));
    int status = request.exit_status ? request.exit_status : (int)job.status;
    job_end(&job);
    return status;
}
