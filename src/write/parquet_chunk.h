/* One column of one row group of a Parquet file: an optional dictionary page, and one data page. */
#ifndef NSIFT_WRITE_PARQUET_CHUNK_H
#define NSIFT_WRITE_PARQUET_CHUNK_H

#include "base/intern.h"
#include "table/table.h"

/* Parquet's physical types. */
enum { PARQUET_INT64 = 2, PARQUET_DOUBLE = 5, PARQUET_BYTE_ARRAY = 6 };

static inline unsigned parquet_type(ColumnType type) {
    return type == TYPE_TEXT     ? PARQUET_BYTE_ARRAY
           : type == TYPE_NUMBER ? PARQUET_DOUBLE
                                 : PARQUET_INT64;
}

struct ZSTD_CCtx_s;

/* A zeroed one, with its column set, is empty. */
typedef struct {
    const Column *column;
    Buf present; /* for each row, a 32-bit 0 or 1 */
    Buf values;  /* those that are there: 8 bytes each, or for text a 32-bit number in `texts` */
    Intern texts;
    Arena arena;
    Cell least, most;

    Buf pages; /* these are from chunk_encode */
    size_t dictionary_bytes, unpacked_bytes;
} Chunk;

/* `cell` has the column's type. Returns the memory that it takes. */
size_t chunk_add(Chunk *chunk, Cell cell);

/* Makes the pages, with a ZSTD_CCtx. */
void chunk_encode(Chunk *chunk, struct ZSTD_CCtx_s *compressor);

/* Appends the chunk's ColumnChunk, for pages that start at `offset` of the file. */
void chunk_describe(const Chunk *chunk, uint64_t offset, Buf *out);

/* Frees its memory, and leaves it empty. */
void chunk_clear(Chunk *chunk);

#endif
