/* Opening a report, whose kind is told from its content and never from its name. */
#ifndef NSIFT_API_REPORT_H
#define NSIFT_API_REPORT_H

#include "api/request.h"
#include "ncu/profile.h"
#include "nsys/trace.h"

typedef struct {
    const char *path; /* as the user gave it */
    const char *name; /* for messages */
    Profile *profile; /* one of these two is set */
    Trace *trace;
} Report;

bool report_open(const Request *request, const char *path, Report *report);

#endif
