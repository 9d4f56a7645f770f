/* `nsift manual`: man pages, made from the tables of commands and options. */
#include "cli/commands.h"

#include "cli/console.h"

static void put_escaped(Buf *out, Str text) {
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (!i && c == '.') buf_text(out, "\\&");
        if (c == '-')
            buf_text(out, "\\-");
        else if (c == '\\')
            buf_text(out, "\\e");
        else if (c == '\'')
            buf_text(out, "\\(aq");
        else
            buf_char(out, c);
    }
}

/* `markup` is roff, and `text` is not. */
static void put(Buf *out, const char *markup, const char *text) {
    buf_text(out, markup);
    put_escaped(out, str_of(text));
}

static void put_title(Buf *out, const char *command, const char *summary) {
    buf_printf(out,
               ".TH NSIFT%s%s 1 \"\" \"nsift " NSIFT_VERSION "\"\n.nh\n.ad l\n.SH NAME\nnsift%s%s",
               *command ? "\\-" : "", command, *command ? "\\-" : "", command);
    put(out, " \\- ", summary);
}

static void put_overview(Buf *out) {
    static const char *const statuses[] = {
        "Done.", "Failed.", "Wrong usage.",
        "The input was damaged or cut short, and the rows written are sound.",
        "diff --fail-above found a slower kernel."};
    put_title(out, "", "get data out of NVIDIA Nsight Compute and Nsight Systems reports");
    buf_text(out, "\n.SH SYNOPSIS\n.B nsift\nCOMMAND REPORT... [OPTIONS]\n.SH COMMANDS");
    for (size_t i = 0; i < COMMANDS; i++) {
        put(out, "\n.TP\n.BR nsift\\-", command_names[i]);
        put(out, " (1)\n", commands[i].summary);
    }
    buf_text(out, "\n.SH EXIT STATUS");
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        buf_printf(out, "\n.TP\n.B %zu", i);
        put(out, "\n", statuses[i]);
    }
    buf_char(out, '\n');
}

static void put_command(Buf *out, CommandId id) {
    const Command *command = &commands[id];
    put_title(out, command_names[id], command->summary);
    put(out, "\n.SH SYNOPSIS\n.B nsift ", command_names[id]);
    put(out, "\n[OPTIONS] ", command->operands);
    put(out, "\n.SH DESCRIPTION\n", command->description);
    buf_text(out, "\n.SH OPTIONS");
    for (const Option *option = options; option < options + option_count; option++) {
        if (!option_serves(option, id)) continue;
        buf_text(out, "\n.TP\n");
        if (option->letter) buf_printf(out, "\\fB\\-%c\\fR, ", option->letter);
        put(out, "\\fB\\-\\-", option->name);
        put(out, option->value ? "\\fR \\fI" : "", option->value);
        put(out, "\\fR\n", option->help);
    }
    buf_text(out, "\n.SH EXAMPLES\n.nf\n");
    Str line;
    for (Str rest = str_of(command->examples); str_split(&rest, '\n', &line); buf_char(out, '\n'))
        put_escaped(out, line);
    buf_text(out, ".fi\n.SH SEE ALSO\n.BR nsift (1)\n");
}

void run_manual(Request *request) {
    Job *job = request->job;
    Buf page = buf_in(&job->arena);
    CommandId id = 0;
    if (request->paths.count > 1)
        job_misuse(job, "name one command, or none");
    else if (!request->paths.count)
        put_overview(&page);
    else if (request_find_command(job, request->paths.items[0].data, &id))
        put_command(&page, id);
    if (page.length) console_print(job, buf_view(&page));
}
