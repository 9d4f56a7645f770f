/* Finds what kinds of number the fields of one kind of event hold, without making their rows. */
#ifndef NSIFT_ANALYSIS_TRACE_EVENTS_NUMBER_KINDS_H
#define NSIFT_ANALYSIS_TRACE_EVENTS_NUMBER_KINDS_H

#include "analysis/trace/events/rows.h"

/* Sets Column.kinds for the FIELD_NUMBER columns of the listing's table. False on failure. */
bool find_number_kinds(const EventListing *listing, Table *table);

#endif
