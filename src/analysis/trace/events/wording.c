#include "analysis/trace/events/wording.h"

#include "base/number.h"

/* Text is copied in blocks of this size, so there must be room for one more behind it. */
enum { BLOCK = 32 };
enum {
    BLANK_ROOM = 2 * NUMBER_ROOM,
    THOUSAND = 1000,
    SEVEN_DIGITS = 1000000,
    NS_PER_SECOND = 1000000000
};

void wording_end(Wording *wording) { memset(buf_reserve(&wording->text, BLOCK), 0, BLOCK); }

Wording wording_keep(const Wording *wording, Arena *arena) {
    Wording copy = *wording;
    size_t size = wording->text.length + BLOCK;
    copy.text = (Buf){memcpy(arena_bytes(arena, size), wording->text.data, size),
                      wording->text.length, size, arena};
    return copy;
}

static inline char *write_text(char *at, const char *text, size_t length) {
    memcpy(at, text, BLOCK);
    for (size_t done = BLOCK; done < length; done += BLOCK) memcpy(at + done, text + done, BLOCK);
    return at + length;
}

/* Seconds to six significant digits: "0.0164091s". Where that would round whole seconds away, as
 * with times since 1970, to the nanosecond. */
static char *write_new_time(char *at, uint64_t size, TimeMemo *memo) {
    uint64_t unit = 1;
    while (unit <= NS_PER_SECOND && size >= SEVEN_DIGITS * unit) unit *= 10;
    if (unit * THOUSAND <= NS_PER_SECOND) {
        /* The memo is this time written with 111 as its last digits, less those three. They follow
         * the point, and keep any zeros before them from being dropped. */
        enum { ONES = 111, LAST_DIGITS = 3 };
        uint64_t first = size - size % (unit * THOUSAND);
        size_t length =
            (size_t)(number_write_billionths(at, first + ONES * unit) - at) - LAST_DIGITS;
        *memo = (TimeMemo){first, unit * THOUSAND - unit / 2, (uint32_t)unit, (uint32_t)length};
        memcpy(memo->text, at, length);
    }
    if (unit <= NS_PER_SECOND) size = (size + unit / 2) / unit * unit;
    return number_write_billionths(at, size);
}

static inline char *write_time(char *at, uint64_t size, TimeMemo *memo) {
    uint64_t past = size - memo->first;
    uint32_t last = past < memo->span ? ((uint32_t)past + memo->unit / 2) / memo->unit : 0;
    if (last) {
        uint32_t tens = last / 10 % 10;
        uint32_t ones = last % 10;
        memcpy(at, memo->text, sizeof memo->text);
        at += memo->length;
        at[0] = (char)('0' + last / 100);
        at[1] = (char)('0' + tens);
        at[2] = (char)('0' + ones);
        at += 1 + ((tens | ones) != 0) + (ones != 0);
    } else {
        at = write_new_time(at, size, memo);
    }
    *at = 's';
    return at + 1;
}

/* "960 ns", "2.848 μs" */
static inline char *write_duration(char *at, uint64_t size) {
    enum { SUFFIX_ROOM = 8 };
    static const struct {
        char text[SUFFIX_ROOM];
        size_t length;
    } suffixes[] = {{" ns", 3}, {" μs", 4}, {" ms", 3}, {" s", 2}};
    size_t scale = 0;
    if (size >= THOUSAND) {
        scale = size < SEVEN_DIGITS ? 1 : size / THOUSAND < SEVEN_DIGITS ? 2 : 3;
        uint64_t unit = scale == 2 ? THOUSAND : THOUSAND * THOUSAND;
        if (scale > 1) size = (size + unit / 2) / unit;
        char *point = number_write_uint(at, size / THOUSAND);
        at = number_write_large(point, THOUSAND + size % THOUSAND);
        *point = '.'; /* in place of the 1 that kept the fraction's leading zeros */
    } else {
        at = number_write_uint(at, size);
    }
    memcpy(at, suffixes[scale].text, SUFFIX_ROOM);
    return at + suffixes[scale].length;
}

static inline char *write_blank(char *at, Blank blank, int64_t value, TimeMemo *memos) {
    uint64_t size = (uint64_t)value;
    if (value < 0) {
        *at++ = '-';
        size = 0 - size;
    }
    if (blank <= BLANK_END) return write_time(at, size, &memos[blank]);
    return blank == BLANK_SERIAL ? number_write_uint(at, size) : write_duration(at, size);
}

Str wording_fill(const Wording *wording, const int64_t *values, TimeMemo memos[2], Arena *arena) {
    const char *text = wording->text.data;
    char *filled = arena_bytes(arena, wording->text.length + wording->count * BLANK_ROOM + BLOCK);
    char *at = filled;
    size_t done = 0;
    for (size_t i = 0; i < wording->count; done = wording->blanks[i++].at) {
        Blank blank = wording->blanks[i].blank;
        at = write_blank(write_text(at, text + done, wording->blanks[i].at - done), blank,
                         values[blank], memos);
    }
    at = write_text(at, text + done, wording->text.length - done);
    arena_trim(arena, at);
    return (Str){filled, (size_t)(at - filled)};
}
