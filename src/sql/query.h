/* One read-only query over named tables.
 *
 * The tables that it names are copied once into a temporary database, with only the columns that it
 * reads. SQLite can then index them for a join, and spill them to disk. */
#ifndef NSIFT_SQL_QUERY_H
#define NSIFT_SQL_QUERY_H

#include "table/table.h"

typedef struct {
    const Str *names;
    size_t count;
    Table *(*build)(void *state, size_t index); /* NULL on failure */
    void *state;
} SqlSource;

Table *sql_query(Job *job, const char *query, SqlSource source);

#endif
