/* The statistics of a list of durations. Sums are exact, so they do not depend on its order. */
#ifndef NSIFT_TABLE_STATISTICS_H
#define NSIFT_TABLE_STATISTICS_H

#include "table/cell.h"

/* Each is empty for an empty list. */
typedef struct {
    Cell total, mean, median, least, most;
    Cell deviation; /* that of a sample, and 0 for a single value */
} Statistics;

/* It reorders the values. */
Statistics statistics_of(int64_t *values, size_t count);
/* The median alone, or NaN. It too reorders the values. */
double median_of(int64_t *values, size_t count);

#endif
