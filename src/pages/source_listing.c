/* The code around a launch's shown lines, file by file, with a figure in the margin and the rules'
 * markers below their lines. The file with the first shown line comes first. */
#include "pages/source_view.h"

#include <stdio.h>

#include "base/human.h"
#include "base/shorten.h"
#include "base/utf8.h"
#include "write/text_lines.h"

enum { TAB_STOP = 4, NARROWEST_CODE = 24, MOST_CONTINUED = 4 };

typedef struct {
    const Cell *row;
    int64_t number;
    bool shown;
    Str margin, code;
} Line;
typedef VEC(Line) Lines;

void source_wrap(const SourceView *view, Str text, size_t indent, Buf *out) {
    Buf safe = buf_in(view->arena);
    utf8_visible(&safe, text);
    lines_wrap(out, buf_view(&safe), indent, view->width);
}

static Str visible_code(Arena *arena, Str code) {
    Buf out = buf_in(arena);
    size_t column = 0;
    for (Str piece; str_split(&code, '\t', &piece);) {
        size_t start = out.length;
        utf8_visible(&out, piece);
        column += utf8_width(str_tail(buf_view(&out), start));
        size_t spaces = code.length ? TAB_STOP - column % TAB_STOP : 0;
        buf_repeat(&out, " ", spaces);
        column += spaces;
    }
    while (out.length && out.data[out.length - 1] == ' ') out.length--;
    return buf_view(&out);
}

static size_t indent_of(Str code) {
    size_t indent = 0;
    while (indent < code.length && code.data[indent] == ' ') indent++;
    return indent;
}

/* Short, to leave room for the code: "65.8%" or "1.57 M". */
static Str margin_of(const SourceView *view, const Cell *row) {
    enum { LARGEST_IN_FULL = 9999, DIGITS = 3 };
    double value = cell_number(source_cell(view, row, view->measure));
    if (!(value > LARGEST_IN_FULL)) return source_figure(view, row, view->measure);
    Buf text = buf_in(view->arena);
    human_prefixed(&text, value, DIGITS, "");
    return buf_view(&text);
}

static int by_number(const void *left, const void *right) {
    return ORDER(((const Line *)left)->number, ((const Line *)right)->number);
}

static Lines lines_of(const SourceView *view, const SourceRows *rows, Str file) {
    Lines lines = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const Cell *row = rows->items[i].cells;
        if (str_equal(cell_str(source_cell(view, row, "file")), file))
            vec_push(view->arena, &lines, (Line){row, source_cell(view, row, "line").integer});
    }
    vec_sort(&lines, by_number);
    return lines;
}

/* The file's shown lines and those near them, in order. */
static Lines lines_to_print(const SourceView *view, Str file) {
    Lines shown = lines_of(view, &view->shown, file);
    Lines all = lines_of(view, &view->rows, file);
    int64_t reach = (int64_t)MIN(view->context, UINT32_MAX);
    Lines lines = {0};
    for (size_t i = 0, next = 0; i < all.count; i++) {
        Line line = all.items[i];
        while (next < shown.count && shown.items[next].number < line.number) next++;
        int64_t ahead = next < shown.count ? shown.items[next].number - line.number : INT64_MAX;
        int64_t behind = next ? line.number - shown.items[next - 1].number : INT64_MAX;
        if (MIN(ahead, behind) > reach) continue;
        line.shown = ahead == 0 && source_is_listed(view, line.row);
        line.margin = margin_of(view, line.row);
        line.code = visible_code(view->arena, cell_str(source_cell(view, line.row, "source")));
        vec_push(view->arena, &lines, line);
    }
    return lines;
}

typedef struct {
    size_t margin, number; /* their widths */
    size_t indent;         /* what all lines of code share, and so lose */
} Gutter;

static Gutter gutter_of(const Lines *lines) {
    Gutter gutter = {.indent = SIZE_MAX};
    for (size_t i = 0; i < lines->count; i++) {
        const Line *line = &lines->items[i];
        gutter.margin = MAX(gutter.margin, line->margin.length);
        gutter.number = (size_t)snprintf(NULL, 0, "%lld", (long long)line->number);
        if (line->code.length) gutter.indent = MIN(gutter.indent, indent_of(line->code));
    }
    return gutter;
}

static size_t room_after(const SourceView *view, size_t used) {
    return view->width ? MAX(view->width - MIN(view->width, used), NARROWEST_CODE) : SIZE_MAX;
}

/* A shown line that is too long continues below, and a line of context is cut. */
static void print_line(const SourceView *view, const Gutter *gutter, const Line *line, Buf *out) {
    size_t bar = gutter->margin + strlen("  ") + gutter->number + strlen(" ");
    size_t start = bar + strlen("| ");
    size_t room = room_after(view, start);
    Str code = str_tail(line->code, gutter->indent);
    size_t indent = MIN(indent_of(code), room / 2);
    code = str_trim(code);
    buf_printf(out, "%*.*s  %*lld │", (int)gutter->margin, STR_ARG(line->margin),
               (int)gutter->number, (long long)line->number);
    for (size_t count = 1; code.length; count++) {
        size_t own_indent = indent + (count > 1 ? TAB_STOP : 0);
        if (count > 1) buf_printf(out, "\n%*s│", (int)bar, "");
        buf_repeat(out, " ", 1 + own_indent);
        if (!line->shown || count == MOST_CONTINUED) {
            utf8_fit(out, code, room - own_indent);
            break;
        }
        buf_str(out, utf8_take_line(&code, room - own_indent));
    }
    buf_char(out, '\n');
    for (Str rest = source_marker(view, line->row); line->shown && rest.length;) {
        Str marker = str_head(rest, str_find(rest, " | "));
        rest = str_tail(rest, marker.length + strlen(" | "));
        buf_repeat(out, " ", bar);
        buf_text(out, "! ");
        source_wrap(view, marker, start, out);
    }
}

static void print_file(const SourceView *view, Str file, Buf *out) {
    Lines lines = lines_to_print(view, file);
    bool listed = false;
    for (size_t i = 0; i < lines.count; i++) listed |= lines.items[i].shown;
    if (!listed) return;
    Gutter gutter = gutter_of(&lines);
    Str name = str_of(view->measure);
    const char *unit = str_strip_suffix(&name, "_pct") ? "% of " : "";
    const char *measure = arena_printf(view->arena, " (%s%.*s)", unit, STR_ARG(name));
    size_t room = room_after(view, strlen(measure));
    buf_char(out, '\n');
    utf8_visible(out, shorten_paths(view->arena, &file, 1, room)[0]);
    utf8_visible(out, str_of(measure));
    buf_char(out, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const Line *line = &lines.items[i];
        if (i && line->number > line[-1].number + 1)
            buf_printf(out, "%*s ┆\n", (int)(gutter.margin + strlen("  ") + gutter.number), "");
        print_line(view, &gutter, line, out);
    }
}

void source_listing(const SourceView *view, Buf *out) {
    for (size_t i = 0; i < view->files.strings.count; i++)
        print_file(view, view->files.strings.items[i], out);
}
