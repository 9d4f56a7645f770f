/* --kernel, --launch, --nvtx, --gpu, --from and --to. Within one option any value may match; all
 * the options that are given must. */
#ifndef NSIFT_ANALYSIS_SELECTION_H
#define NSIFT_ANALYSIS_SELECTION_H

#include <regex.h>

#include "base/job.h"
#include "table/cell.h"

typedef struct {
    uint64_t first, last;
} IdRange;
typedef VEC(IdRange) IdRanges;
typedef struct {
    regex_t *compiled;
} Pattern;
typedef VEC(Pattern) Patterns;

typedef struct {
    Patterns kernels;
    IdRanges launches, gpus;
    StrList nvtx;     /* names or globs, each ended by a NUL */
    int64_t from, to; /* in ns, inclusive; INT64_MIN and INT64_MAX for no bound */
} Selection;

bool patterns_add(Job *job, Patterns *patterns, const char *option, const char *expression);
/* Takes a list such as "0,5-9,20-". */
bool id_ranges_add(Job *job, IdRanges *ranges, const char *option, const char *list);

/* An empty list admits everything. */
bool patterns_admit(const Patterns *patterns, Str text);
bool id_ranges_admit(const IdRanges *ranges, Cell id);

/* Whether --nvtx names the range, whose name must end in a NUL. */
bool selection_names_range(const Selection *selection, Str name);

#endif
