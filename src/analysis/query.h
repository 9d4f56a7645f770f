/* What the user asked for. api/options.c fills it in, and the analyses read it. */
#ifndef NSIFT_ANALYSIS_QUERY_H
#define NSIFT_ANALYSIS_QUERY_H

#include "analysis/selection.h"
#include "table/shape.h"

/* A ceiling given by the user, for the precision or level that `target` names. */
typedef struct {
    const char *target;
    double value;
} Peak;
typedef VEC(Peak) Peaks;

typedef struct {
    Selection selection;
    Shape shape;
    bool quiet; /* no notes that speak of options, since the user did not choose them */

    StrList metrics; /* each ended by a NUL */
    bool long_form, list, instances, rules, per_kernel;
    const char *aggregate;
    bool keep_absent; /* also the metrics that no launch has yet, as more launches may come */
    bool untyped;     /* the output has no use for the columns' types */
    bool summary;
    int64_t every; /* ns; 0 for none */

    StrList kinds; /* each a comma-separated list */
    Patterns names;
    bool unsorted;
    const char *of;
    StrList by; /* each a comma-separated list */

    bool all, combine, explain;
    Peaks peak_flops, peak_bandwidth;
} Query;

/* Fails if its options do not go together. */
bool query_check(Job *job, const Query *query, size_t reports);

/* Whether --by names the word. */
bool query_by(const Query *query, const char *word);

#endif
