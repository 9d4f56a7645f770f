#include "table/cell.h"

void buf_cell(Buf *buf, Cell cell) {
    char *at = buf_reserve(buf, NUMBER_ROOM);
    buf->length += (size_t)(cell_write_number(at, &cell) - at);
    buf_str(buf, cell_str(cell));
}

static int rank_of(Cell cell) { return cell.kind == CELL_EMPTY ? 2 : cell.kind == CELL_TEXT; }

int cell_compare(Cell a, Cell b) {
    if (rank_of(a) != rank_of(b)) return rank_of(a) - rank_of(b);
    if (a.kind == CELL_TEXT) return str_compare(cell_str(a), cell_str(b));
    if (a.kind == CELL_INT && b.kind == CELL_INT) return ORDER(a.integer, b.integer);
    if (a.kind == CELL_UINT && b.kind == CELL_UINT) return ORDER(a.large, b.large);
    return ORDER(cell_number(a), cell_number(b));
}
