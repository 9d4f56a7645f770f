#include "cli/help.h"

#include "cli/commands.h"
#include "write/text_page.h"

enum { WIDTH = 80, HELP_COLUMN = 28 };

void help_overview(Buf *out) {
    buf_text(out, "nsift gets data out of NVIDIA Nsight Compute and Nsight Systems reports.\n\n"
                  "Usage: nsift COMMAND REPORT... [OPTIONS]\n\nCommands:\n");
    for (size_t i = 0; i < COMMANDS; i++)
        buf_printf(out, "  %-12s%s\n", command_names[i], commands[i].summary);
    buf_text(
        out,
        "\nExamples:\n"
        "  nsift roofline app.ncu-rep --plot roofline.svg\n"
        "  nsift metrics app.ncu-rep -m 'dram__*' -o dram.csv\n\n"
        "Exit status: 0 done; 1 failed; 2 wrong usage; 3 the input was damaged or cut\n"
        "short, and the rows written are sound; 4 diff found a kernel too much slower.\n\n"
        "nsift COMMAND --help shows a command's options. nsift --version shows the version.\n");
}

static void help_option(Buf *out, const Option *option, CommandId id) {
    static const char *const scopes[] = {"", " (ncu)", " (nsys)"};
    size_t start = out->length;
    if (option->letter)
        buf_printf(out, "  -%c, --%s", option->letter, option->name);
    else
        buf_printf(out, "      --%s", option->name);
    if (option->value) buf_printf(out, " %s", option->value);
    if (out->length - start + 2 > HELP_COLUMN) {
        buf_char(out, '\n');
        start = out->length;
    }
    buf_repeat(out, " ", HELP_COLUMN - (out->length - start));
    Buf text = {0};
    buf_printf(&text, "%s%s", option->help, id == COMMAND_METRICS ? scopes[option->reports] : "");
    page_wrap(out, buf_view(&text), HELP_COLUMN, WIDTH);
    buf_free(&text);
}

void help_command(Buf *out, CommandId id) {
    const Command *command = &commands[id];
    buf_printf(out, "Usage: nsift %s [OPTIONS] %s\n\n", command_names[id], command->operands);
    page_wrap(out, str_of(command->description), 0, WIDTH);
    buf_text(out, "\nOptions:\n");
    for (size_t i = 0; i < option_count; i++)
        if (option_serves(&options[i], id)) help_option(out, &options[i], id);
    buf_text(out, "\nExamples:\n");
    Str line;
    for (Str rest = str_of(command->examples); str_split(&rest, '\n', &line);)
        buf_printf(out, "  %.*s\n", STR_ARG(line));
}
