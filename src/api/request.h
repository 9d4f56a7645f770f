/* A command with its options, whether they came from a command line or from a program. */
#ifndef NSIFT_API_REQUEST_H
#define NSIFT_API_REQUEST_H

#include "analysis/query.h"

typedef enum {
    COMMAND_INFO,
    COMMAND_ROOFLINE,
    COMMAND_METRICS,
    COMMAND_EVENTS,
    COMMAND_STATS,
    COMMAND_SQL,
    COMMAND_DIFF,
    COMMAND_EXPORT,
    COMMAND_LIVE,
    COMMAND_REPAIR,
    COMMAND_COMPLETION,
    COMMAND_MANUAL,
    COMMANDS
} CommandId;

typedef enum { FOR_ANY, FOR_PROFILES, FOR_TRACES } ReportKind;

typedef struct Request Request;
typedef struct Option Option;

struct Option {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what --help calls its value; NULL for a flag */
    unsigned commands; /* a bit for each CommandId that takes it */
    bool (*set)(Request *request, const Option *option, void *target, const char *value);
    size_t offset; /* of its target in a Request */
    const char *help;
    ReportKind reports;
    bool view; /* it picks the command's table, so it excludes the other such options */
};

struct Request {
    Job *job;
    CommandId command;
    StrList paths;
    Query query;
    const char *output, *format, *plot, *nsys, *reader, *decimal;
    bool verbatim, ncu_options, help;
    const char *sql;
    bool tables;
    double fail_above; /* percent; infinite for none */
    bool regressed;    /* a kernel passed it */
    bool follow, roofline;
    uint64_t writer_pid;
    int64_t idle;    /* ns; 0 for none */
    int exit_status; /* of a child, which takes the place of the job's unless it is 0 */
    VEC(Option) given;
};

extern const char *const command_names[COMMANDS];
extern const Option options[];
extern const size_t option_count;

void request_start(Request *request, Job *job, CommandId command);

bool request_find_command(Job *job, const char *name, CommandId *id);

/* Takes options and paths, from a list that ends with NULL and outlives the request. */
bool request_parse(Request *request, const char *const *arguments);

static inline bool option_serves(const Option *option, CommandId command) {
    return option->commands >> command & 1;
}

/* By its exact name or letter: an abbreviation would stop working when an option is added. */
const Option *request_find_option(Request *request, Str name);

/* `value` is NULL for a flag, and is copied. */
bool request_set(Request *request, const Option *option, const char *value);

/* For `live`: fails if an option that was given belongs only to the other table. */
bool request_suits_table(const Request *request, CommandId table);

/* Fails if an option that was given is for the other kind of report. */
bool request_suits(const Request *request, Job *job, ReportKind kind, const char *report_name);

#endif
