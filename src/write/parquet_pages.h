/* A chunk as a Parquet file holds it: a dictionary page and a page of indices, or plain pages. */
#ifndef NSIFT_WRITE_PARQUET_PAGES_H
#define NSIFT_WRITE_PARQUET_PAGES_H

#include "write/parquet_chunk.h"

/* Parquet's physical types. */
enum { PARQUET_INT64 = 2, PARQUET_DOUBLE = 5, PARQUET_BYTE_ARRAY = 6 };

static inline unsigned parquet_type(ColumnType type) {
    return type == TYPE_TEXT     ? PARQUET_BYTE_ARRAY
           : type == TYPE_NUMBER ? PARQUET_DOUBLE
                                 : PARQUET_INT64;
}

enum { PAGE_MOST_ROWS = 1 << 14 };

/* What a thread needs to encode chunks. Start with a zeroed one. */
typedef struct {
    struct ZSTD_CCtx_s *compressor;
    Buf page, packed, levels;
    char gap[THREAD_GAP];
} PageEncoder;

/* Rows that follow each other both in a table and in one of its branches. In each plain column that
 * the two have in common they make a page, which is compressed once and written to both files. */
typedef struct {
    size_t branch;
    size_t in_trunk, in_branch; /* its first row in the row group of each */
    size_t rows;                /* at most PAGE_MOST_ROWS */
} Stretch;
typedef VEC(Stretch) Stretches;

typedef struct {
    size_t offset, size, unpacked_size;
    size_t value_bytes; /* what it takes of Chunk.values */
} PagePlace;

/* Start with a zeroed one. It lasts until its chunk is cleared. */
typedef struct {
    Buf bytes;
    size_t dictionary_bytes, unpacked_bytes;
    Cell least, most;
    PagePlace *of_stretch; /* for each stretch; NULL unless it is a trunk's, and plain */
} Pages;

/* `stretches` are in the order of rows. */
void pages_of_trunk(Pages *pages, Chunk *chunk, PageEncoder *encoder, const Stretches *stretches);
/* `trunk` has the same column, or is NULL. */
void pages_of_branch(Pages *pages, Chunk *chunk, PageEncoder *encoder, const Stretches *stretches,
                     const Pages *trunk, size_t branch);

/* Appends the chunk's ColumnChunk, for pages that start at `offset` of the file. */
void pages_describe(const Pages *pages, const Chunk *chunk, uint64_t offset, Buf *out);

void page_encoder_free(PageEncoder *encoder);

#endif
