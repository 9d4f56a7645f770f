/* Prints a page of the text format, whose cells are already worded, within the terminal's width. */
#ifndef NSIFT_WRITE_TEXT_PAGE_H
#define NSIFT_WRITE_TEXT_PAGE_H

#include "write/text_cells.h"

/* Prints the page, and leaves it empty for the next. */
void page_print(Page *page, Buf *out);

#endif
