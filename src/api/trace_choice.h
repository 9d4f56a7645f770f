/* Which reader a trace gets: the direct one wherever it is known to give what an export would. */
#ifndef NSIFT_API_TRACE_CHOICE_H
#define NSIFT_API_TRACE_CHOICE_H

#include "api/request.h"
#include "base/input.h"
#include "nsys/trace.h"

/* `start` is the first bytes of a trace or of an export. */
Trace *trace_choose_reader(const Request *request, const Input *input, Str start);

#endif
