#include "cli/help.h"

#include "analysis/tables.h"
#include "api/offers.h"
#include "write/text_lines.h"

enum { WIDTH = 80, HELP_COLUMN = 28, TABLE_COLUMN = 16 };

void help_overview(Buf *out) {
    buf_text(out,
             "nsift gets answers and data out of Nsight Compute and Nsight Systems reports.\n\n"
             "Usage: nsift COMMAND REPORT... [OPTIONS]\n"
             "       nsift REPORT...    (the same as nsift summary)\n\nCommands:\n");
    for (const Command *command = commands; command->name; command++)
        buf_printf(out, "  %-12s%s\n", command->name, command->summary);
    buf_text(
        out,
        "\nExamples:\n"
        "  nsift roofline app.ncu-rep --plot roofline.svg\n"
        "  nsift metrics app.ncu-rep -m 'dram__*' -o dram.csv\n\n"
        "Exit status: 0 done; 1 failed; 2 wrong usage; 3 the input was damaged or cut\n"
        "short, and the rows written are sound; 4 diff found too large a slowdown.\n\n"
        "nsift COMMAND --help shows a command's options. nsift --version shows the version.\n");
}

static void help_option(Buf *out, const Option *option, bool both_kinds) {
    static const char *const scopes[] = {"", " (ncu)", " (nsys)"};
    size_t start = out->length;
    if (option->letter)
        buf_printf(out, "  -%c, --%s", option->letter, option->name);
    else
        buf_printf(out, "      --%s", option->name);
    if (option->value)
        buf_printf(out, " %s", option->placeholder ? option->placeholder : option->value);
    if (out->length - start + 2 > HELP_COLUMN) {
        buf_char(out, '\n');
        start = out->length;
    }
    buf_repeat(out, " ", HELP_COLUMN - (out->length - start));
    Buf text = {0};
    buf_printf(&text, "%s%s", option->help, both_kinds ? scopes[option->reports] : "");
    lines_wrap(out, buf_view(&text), HELP_COLUMN, WIDTH);
    buf_free(&text);
}

static void help_tables(Buf *out, const Command *command) {
    bool first = true;
    for (const TableDefinition *const *table = all_tables; *table; table++) {
        if (!(*table)->of || !str_is(str_of((*table)->command), command->name)) continue;
        buf_printf(out, "%s  %-*s", first ? "\nTables:\n" : "", TABLE_COLUMN - 2, (*table)->of);
        lines_wrap(out, str_of((*table)->help), TABLE_COLUMN, WIDTH);
        first = false;
    }
}

void help_command(Buf *out, const Command *command) {
    buf_printf(out, "Usage: nsift %s [OPTIONS] %s\n\n", command->name, command->operands);
    lines_wrap(out, str_of(command->description), 0, WIDTH);
    buf_text(out, "\nOptions:\n");
    Offers offers = command_offers(out->arena, command);
    for (size_t i = 0; i < offers.count; i++)
        if (!offers.items[i].twin)
            help_option(out, &offers.items[i].option, command_reports(command) == FOR_ANY);
    help_tables(out, command);
    buf_text(out, "\nExamples:\n");
    Str line;
    for (Str rest = str_of(command->examples); str_split(&rest, '\n', &line);)
        buf_printf(out, "  %.*s\n", STR_ARG(line));
}
