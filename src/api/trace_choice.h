/* Which reader a trace gets: the direct one wherever it is known to give what an export would. */
#ifndef NSIFT_API_TRACE_CHOICE_H
#define NSIFT_API_TRACE_CHOICE_H

#include "api/report.h"

Needs trace_needs(CommandId command, const Query *query);

Trace *trace_choose_reader(const Report *report);

#endif
