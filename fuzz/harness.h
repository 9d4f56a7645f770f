/* What the fuzz targets share: running commands on bytes, as the program would on a file. */
#ifndef NSIFT_FUZZ_HARNESS_H
#define NSIFT_FUZZ_HARNESS_H

#include "api/request.h"

/* Each command is its options, separated by spaces, as "metric=* long". */
typedef struct {
    CommandId id;
    const char *options;
} FuzzCommand;

/* Picks one command, and one output format, by the sum of the input's bytes. */
void fuzz_report(const uint8_t *data, size_t size, const FuzzCommand *commands, size_t count);

/* Runs a request on bytes, writing its table and discarding that. */
void fuzz_request(Request *request, Str bytes, size_t format);
bool fuzz_options(Request *request, Str words, char separator);

extern const FuzzCommand profile_commands[9], trace_commands[15];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
