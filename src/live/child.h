/* The profiler as a child process, and the signals that ask both of us to stop.
 *
 * NVIDIA's `ncu` is a shell script that starts the real program and waits for it. So a signal goes
 * through shells to what they run, and if one kills the script, the real program is waited for. */
#ifndef NSIFT_LIVE_CHILD_H
#define NSIFT_LIVE_CHILD_H

#include <stdatomic.h>
#include <sys/types.h>

#include "base/job.h"

typedef struct {
    _Atomic pid_t pid; /* 0 while there is none */
    atomic_int signal; /* the last that asked us to stop, or 0 */
    bool is_wrapper;   /* it has been seen to be a shell */
    bool orphaned;     /* a signal killed that shell, and what it ran is now our child */
    bool ended;
    int status; /* as a shell would give it, once it has ended */
    pthread_t listener;
} Child;

/* From here until the job ends, SIGINT, SIGTERM and SIGHUP set `signal` instead of ending the
 * program. */
Child *child_listen(Job *job);

/* With `quiet`, its standard output goes to standard error. */
bool child_start(Job *job, Child *child, const char *const *arguments, bool quiet);

/* Never waits. */
bool child_has_ended(Child *child);

/* Whether the process is alive; one that waits to be collected is not. */
bool process_is_running(pid_t pid);
bool process_descends_from_us(pid_t pid);

#endif
