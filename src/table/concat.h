/* The tables of several reports as one. */
#ifndef NSIFT_TABLE_CONCAT_H
#define NSIFT_TABLE_CONCAT_H

#include "table/table.h"

typedef struct {
    const char *name;
    Table *table;
} NamedTable;

/* A first column `report` names each row's source. The other columns are the union of the
 * sources', matched by name, and empty where a source lacks one. */
Table *table_concat(Job *job, const NamedTable *sources, size_t count);

#endif
