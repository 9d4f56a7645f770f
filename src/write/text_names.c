#include "write/text_names.h"

#include "base/shorten.h"
#include "base/utf8.h"

/* A page may hold just one launch, so its name must also differ from those on earlier pages. */
enum { MOST_REMEMBERED = 256 };

void names_add_row(PageNames *names, Arena *arena, Str name) {
    size_t number = intern_add(&names->distinct, arena, name);
    vec_push(arena, &names->numbers, number);
    names->own = names->distinct.strings.count;
}

void names_remember(PageNames *names, Arena *arena, Intern *remembered, Arena *lasting) {
    for (size_t i = 0; i < remembered->strings.count; i++)
        intern_add(&names->distinct, arena, remembered->strings.items[i]);
    for (size_t i = 0; i < names->own && remembered->strings.count < MOST_REMEMBERED; i++)
        intern_add(remembered, lasting, names->distinct.strings.items[i]);
}

size_t names_fit(PageNames *names, Arena *arena, size_t width) {
    const StrList *all = &names->distinct.strings;
    names->shown =
        (names->are_paths ? shorten_paths : shorten_kernels)(arena, all->items, all->count, width);
    size_t widest = 0;
    names->widths = arena_new(arena, size_t, names->own);
    for (size_t i = 0; i < names->own; i++) {
        names->widths[i] = utf8_width(names->shown[i]);
        widest = MAX(widest, names->widths[i]);
    }
    return widest;
}

size_t names_essential_width(const PageNames *names, Arena *arena) {
    const StrList *all = &names->distinct.strings;
    const Str *texts =
        names->are_paths ? all->items : kernel_essences(arena, all->items, all->count);
    size_t widest = 0;
    for (size_t i = 0; i < names->own; i++) widest = MAX(widest, utf8_width(texts[i]));
    return widest;
}
