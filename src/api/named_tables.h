/* The tables that `nsift sql` and `nsift export` know by name. Each is what one command gives. */
#ifndef NSIFT_API_NAMED_TABLES_H
#define NSIFT_API_NAMED_TABLES_H

#include "api/catalog.h"

typedef struct {
    const char *name;
    const char *command_line; /* that gives the same rows */
    CommandId command;
    Reports reports;
    Query query;
    bool repeats; /* it only restates another table, so it is not exported */
} TableEntry;

typedef VEC(TableEntry) TableEntries;

/* Those that such reports may have. No report is read for it. */
TableEntries named_tables(const Request *request, const Reports *reports);

/* Reads the traces to add the kinds of event that are their own. False on failure. */
bool named_tables_add_kinds(const Request *request, const Reports *reports, TableEntries *entries);

/* NULL with the job's `absent` set if the reports turn out to lack it. */
Table *named_table_build(Job *job, const TableEntry *entry);

/* The same, but a table that they lack is NULL and no failure. */
Table *named_table_try(Job *job, const TableEntry *entry);

#endif
