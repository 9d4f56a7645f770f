/* Parquet's RLE and bit-packing hybrid: runs of one value, and between them groups of eight values
 * packed to `width` bits. */
#ifndef NSIFT_WRITE_PARQUET_HYBRID_H
#define NSIFT_WRITE_PARQUET_HYBRID_H

#include "base/buf.h"

void hybrid_put(Buf *out, const uint32_t *values, size_t count, unsigned width);
void hybrid_put_run(Buf *out, uint32_t value, size_t count, unsigned width);

#endif
