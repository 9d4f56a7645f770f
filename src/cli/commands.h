/* The commands: what --help says of each, and what runs it. */
#ifndef NSIFT_CLI_COMMANDS_H
#define NSIFT_CLI_COMMANDS_H

#include "api/catalog.h"
#include "cli/sink.h"

typedef struct {
    const char *operands;
    const char *summary;
    const char *description;
    const char *examples;          /* lines; those that start with # say what the next one does */
    void (*run)(Request *request); /* leaves its outcome in the job */
} Command;

extern const Command commands[COMMANDS];

typedef bool (*ChartDrawer)(const Sink *sink, const Reports *reports, Buf *out);

bool draw_roofline(const Sink *sink, const Reports *reports, Buf *out);
void write_reports(Sink *sink, Table *table, const Reports *reports, ChartDrawer draw);

void run_charted(Request *request, ChartDrawer draw);
void run_table(Request *request);
void run_metrics(Request *request);
void run_roofline(Request *request);
void run_events(Request *request);
void run_export(Request *request);
void run_completion(Request *request);
void run_manual(Request *request);
void run_follow(Request *request);
void run_live(Request *request);
void run_repair(Request *request);

#endif
