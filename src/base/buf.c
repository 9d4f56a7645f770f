#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void release(void *buf) { buf_free(buf); }

Buf *buf_owned_by(Arena *owner) {
    Buf *buf = arena_new(owner, Buf, 1);
    arena_defer(owner, release, buf);
    return buf;
}

void buf_free(Buf *buf) {
    if (!buf->arena) free(buf->data);
    *buf = buf_in(buf->arena);
}

void buf_grow(Buf *buf, size_t extra) {
    size_t needed = buf->length + mem_product(extra, 1);
    buf->capacity = MAX(MAX(needed, buf->capacity * 2), 64);
    if (!buf->arena) {
        buf->data = mem_resize(buf->data, buf->capacity, 1);
        return;
    }
    char *grown = arena_bytes(buf->arena, buf->capacity);
    if (buf->data) memcpy(grown, buf->data, buf->length);
    buf->data = grown;
}

void buf_repeat(Buf *buf, const char *text, size_t times) {
    while (times--) buf_text(buf, text);
}

void buf_separate(Buf *buf, const char *separator) {
    if (buf->length) buf_text(buf, separator);
}

void buf_printf(Buf *buf, const char *format, ...) {
    for (size_t room = 64;;) {
        char *at = buf_reserve(buf, room);
        room = buf->capacity - buf->length;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(at, room, format, arguments);
        va_end(arguments);
        if (length < 0) return;
        if ((size_t)length < room) {
            buf->length += (size_t)length;
            return;
        }
        room = (size_t)length + 1;
    }
}

const char *buf_cstr(Buf *buf) {
    *buf_reserve(buf, 1) = '\0';
    return buf->data;
}
