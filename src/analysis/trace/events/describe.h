/* An event's description, in the lines that the GUI's Events View shows. */
#ifndef NSIFT_ANALYSIS_TRACE_EVENTS_DESCRIBE_H
#define NSIFT_ANALYSIS_TRACE_EVENTS_DESCRIBE_H

#include "analysis/trace/events/facts.h"
#include "analysis/trace/events/wording.h"

/* Replaces `wording`. `name` is from event_name; `facts` and `effect` are from facts_find. Lines
 * are separated by \n.
 */
void describe_event(const TraceView *view, const Event *event, Str name, const Cell *facts,
                    const Event *effect, Wording *wording);

#endif
