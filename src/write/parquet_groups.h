/* The row groups of a Parquet file, and of the files of its table's branches. */
#ifndef NSIFT_WRITE_PARQUET_GROUPS_H
#define NSIFT_WRITE_PARQUET_GROUPS_H

#include "write/format.h"
#include "write/parquet_pages.h"

/* A writer's state. */
typedef struct {
    size_t width, threads;
    Chunk *chunks;
    Pages *pages;          /* for each chunk */
    PageEncoder *encoders; /* one for each thread */
    size_t rows;           /* of the row group being built */
    uint64_t offset;       /* of its start in the file */
    Buf *groups;           /* the RowGroups for the footer */
    size_t group_count;
    /* Of a trunk: */
    Stretch latest; /* it may be short, and is empty after a row that no branch has */
    Stretches stretches;
    /* Of a branch: */
    size_t taken; /* rows of its current batch */
    bool ends;    /* its row group, with the trunk's */
} Parquet;

/* Takes the rows, and appends each row group that they fill. A branch's go straight to its output.
 */
void parquet_append(Writer *writer, const Batch *batch, Buf *out);
/* Appends the row group being built, if it has any rows. */
void parquet_end_group(Writer *writer, Buf *out);

#endif
