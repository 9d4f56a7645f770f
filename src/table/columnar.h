/* A table held in Arrow's memory layout. It is shared by its streams and their arrays, and goes
 * with the last of them. */
#ifndef NSIFT_TABLE_COLUMNAR_H
#define NSIFT_TABLE_COLUMNAR_H

#include "table/table.h"
#include <stdatomic.h>

/* A column's values in one chunk of rows. */
typedef struct {
    Buf validity;
    Buf values; /* 8 bytes for each row; for text, 32-bit offsets into `text` */
    Buf text;
    int64_t nulls;
} Vector;

typedef struct {
    int64_t rows;
    Vector *vectors;
} VectorChunk;

typedef struct {
    atomic_size_t references;
    Arena arena;
    Column *columns;
    size_t width;
    VEC(VectorChunk) chunks;
} Columnar;

/* With one reference, or NULL on failure. */
Columnar *columnar_read(Table *table);
Columnar *columnar_share(Columnar *columnar);
void columnar_release(Columnar *columnar);

struct ArrowArrayStream;
void columnar_stream(Columnar *columnar, struct ArrowArrayStream *stream);

#endif
