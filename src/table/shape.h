/* What --columns, --sort and --limit do to any table. */
#ifndef NSIFT_TABLE_SHAPE_H
#define NSIFT_TABLE_SHAPE_H

#include "table/table.h"

typedef struct {
    StrList columns; /* each a comma-separated list of names and globs */
    StrList sort;    /* each a comma-separated list of COLUMN[:asc|:desc] */
    uint64_t limit;  /* UINT64_MAX for none */
} Shape;

/* Sorts, then limits, then picks columns. `source` must not be read on its own afterwards. */
Table *table_shape(Table *source, const Shape *shape);

#endif
