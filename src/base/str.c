#include "base/str.h"

#include <strings.h>

int str_compare(Str a, Str b) {
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool str_equal_nocase(Str a, Str b) {
    return a.length == b.length && (a.length == 0 || strncasecmp(a.data, b.data, a.length) == 0);
}

bool str_starts(Str s, const char *prefix) { return str_is(str_head(s, strlen(prefix)), prefix); }

bool str_ends(Str s, const char *suffix) {
    size_t length = strlen(suffix);
    return s.length >= length && str_is(str_tail(s, s.length - length), suffix);
}

size_t str_find(Str s, const char *needle) {
    const char *found = s.length ? memmem(s.data, s.length, needle, strlen(needle)) : NULL;
    return found ? (size_t)(found - s.data) : s.length;
}

bool str_contains(Str s, const char *needle) { return str_find(s, needle) < s.length; }

bool str_mentions(Str s, const char *needle) {
    size_t length = strlen(needle);
    for (size_t at = 0; at + length <= s.length; at++)
        if (strncasecmp(s.data + at, needle, length) == 0) return true;
    return false;
}

bool str_strip_prefix(Str *s, const char *prefix) {
    if (!str_starts(*s, prefix)) return false;
    *s = str_tail(*s, strlen(prefix));
    return true;
}

bool str_strip_suffix(Str *s, const char *suffix) {
    if (!str_ends(*s, suffix)) return false;
    s->length -= strlen(suffix);
    return true;
}

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

Str str_trim(Str s) {
    while (s.length && is_space(s.data[0])) s = str_tail(s, 1);
    while (s.length && is_space(s.data[s.length - 1])) s.length--;
    return s;
}

bool str_split(Str *rest, char separator, Str *piece) {
    if (!rest->length) return false;
    const char *found = memchr(rest->data, separator, rest->length);
    *piece = str_head(*rest, found ? (size_t)(found - rest->data) : rest->length);
    *rest = str_tail(*rest, piece->length + 1);
    return true;
}
