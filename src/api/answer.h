/* The one table that a command gives, whoever asked: the program or the library. */
#ifndef NSIFT_API_ANSWER_H
#define NSIFT_API_ANSWER_H

#include "api/catalog.h"

/* Before --sort, --limit and --columns. */
Table *answer_table(Request *request, const Reports *reports);

#endif
