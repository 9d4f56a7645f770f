/* The table that answers a request, from one report or from many. Many are read in parallel, and
 * one that fails is named and left out. */
#ifndef NSIFT_API_CATALOG_H
#define NSIFT_API_CATALOG_H

#include "api/report.h"
#include "table/table.h"

typedef struct {
    Report **items;
    size_t count;
    bool several; /* more than one was named, whatever became of them */
    bool lenient; /* one that lacks a table is passed over without a note */
} Reports;

bool reports_open(const Request *request, Reports *reports);

/* Those of one kind. */
Reports reports_of_kind(Job *job, const Reports *reports, ReportKind kind);

/* Before --sort, --limit and --columns. It keeps pointers to `query`. */
Table *catalog_table(Job *job, CommandId command, const Reports *reports, const Query *query);

#endif
