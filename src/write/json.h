/* Values as JSON, for the formats that are built on it. */
#ifndef NSIFT_WRITE_JSON_H
#define NSIFT_WRITE_JSON_H

#include "table/cell.h"

void json_string(Buf *out, Str text);
void json_value(Buf *out, const Cell *cell);

#endif
