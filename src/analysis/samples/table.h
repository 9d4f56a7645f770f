/* Samples as a table in order of time: `time_ns`, `source`, and a column for each series. */
#ifndef NSIFT_ANALYSIS_SAMPLES_TABLE_H
#define NSIFT_ANALYSIS_SAMPLES_TABLE_H

#include "analysis/samples/series.h"

enum { SAMPLE_TIME, SAMPLE_SOURCE, SAMPLE_FIRST_SERIES };

Table *sample_table(const SeriesSet *set);

#endif
