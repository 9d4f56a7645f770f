/* Makes the rows of packed events. Events of one shape, tied to events of one shape, have the same
 * row but for a few numbers. So a thread builds that row once, as a stencil, and then copies it. */
#ifndef NSIFT_ANALYSIS_TRACE_EVENTS_STENCILS_H
#define NSIFT_ANALYSIS_TRACE_EVENTS_STENCILS_H

#include "analysis/trace/events/rows.h"

/* Appends the events' rows to the batch, and to those of the listing's branches. */
void add_packed_rows(const EventListing *listing, const Record *records, size_t count,
                     Batch *batch);

#endif
