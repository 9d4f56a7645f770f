/* The functions that queries have beyond SQLite's own: median, percentile, stddev and regexp. */
#ifndef NSIFT_SQL_FUNCTIONS_H
#define NSIFT_SQL_FUNCTIONS_H

#include <sqlite3.h>

int sql_add_functions(sqlite3 *database);

#endif
