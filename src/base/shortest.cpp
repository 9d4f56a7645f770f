// std::to_chars finds the shortest digits of a double about ten times faster than trying printf
// precisions, and no packaged C library does. number.c has the fallback for older compilers.
#include "base/shortest.h"

#include <charconv>

char *shortest_double(char *at, char *end, double value) {
    return std::to_chars(at, end, value).ptr;
}
