/* From the command line to a request, and from its outcome to an exit status. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help.h"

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
    } else if (request_find_command(job, arguments[wants_help], &id)) {

        request_start(request, job, id);
        bool parsed = wants_help || request_parse(request, (const char *const *)arguments + 1);
        if (parsed && !wants_help && !request->help)
            commands[id].run(request);
        else if (parsed)
            help_command(&text, id);
        if (!text.length) return command_names[id];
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
    console_clear_progress();
    console_print_notes(&job);
    if (job.error) console_say("error", job.error);
    if (job.status == STATUS_USAGE)
        console_say("",
                    arena_printf(&job.arena, "see nsift %s%s--help", command, *command ? " " : ""));
    int status = request.exit_status ? request.exit_status : (int)job.status;
    if (request.regressed && !job.error) status = STATUS_REGRESSED;
    job_end(&job);
    return status;
}
