/* Finding the file that ncu makes of its -o, and never a stale one of that name. */
#ifndef NSIFT_LIVE_FINDER_H
#define NSIFT_LIVE_FINDER_H

#include <sys/stat.h>

#include "base/job.h"

typedef struct {
    const char *path;
    struct stat status;
    Str start;
} StaleFile;

typedef struct {
    Job *job;
    StrList patterns;   /* globs */
    const char *report; /* with its macros */
    VEC(StaleFile) stale;
} Finder;

/* Call this before ncu starts. */
Finder *finder_start(Job *job, const char *report);

/* NULL while there is none. Once ncu has `ended`, any file that it touched will do. */
const char *finder_look(Finder *finder, bool ended);

#endif
