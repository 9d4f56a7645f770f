/* The table that answers a request. */
#ifndef NSIFT_API_CATALOG_H
#define NSIFT_API_CATALOG_H

#include "api/report.h"

typedef struct {
    Report *items;
    size_t count;
} Reports;

bool reports_open(const Request *request, Reports *reports);

/* Before --sort, --limit and --columns. It keeps pointers to `query`. */
Table *catalog_table(Job *job, CommandId command, const Reports *reports, const Query *query);

#endif
