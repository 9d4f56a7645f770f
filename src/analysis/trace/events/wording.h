/* A description with blanks for the numbers that set an event apart from those that it repeats. */
#ifndef NSIFT_ANALYSIS_TRACE_EVENTS_WORDING_H
#define NSIFT_ANALYSIS_TRACE_EVENTS_WORDING_H

#include "base/buf.h"

typedef enum { BLANK_START, BLANK_END, BLANK_DURATION, BLANK_LATENCY, BLANK_SERIAL, BLANKS } Blank;

typedef struct {
    Buf text;
    size_t count;
    struct {
        uint32_t at;
        Blank blank;
    } blanks[BLANKS]; /* in the text's order, and each at most once */
} Wording;

/* Leaves a blank at the end of the text so far. */
static inline void wording_leave(Wording *wording, Blank blank) {
    wording->blanks[wording->count].at = (uint32_t)wording->text.length;
    wording->blanks[wording->count++].blank = blank;
}

/* Readies it for wording_fill, once its text is whole. */
void wording_end(Wording *wording);
/* A copy of an ended one, in `arena`. */
Wording wording_keep(const Wording *wording, Arena *arena);

/* Times that are near each other begin with the same digits, which this remembers. Zeroed, it is
 * empty. */
typedef struct {
    uint64_t first, span; /* the times that it serves, in ns */
    uint32_t unit;        /* of their last digit */
    uint32_t length;
    char text[2 * sizeof(uint64_t)]; /* all but their last three digits */
} TimeMemo;

/* The description, in `arena`. `values` has a number for each Blank; times are in ns. `memos` are
 * for the start and the end. */
Str wording_fill(const Wording *wording, const int64_t *values, TimeMemo memos[2], Arena *arena);

#endif
