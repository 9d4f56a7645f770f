#include "analysis/query.h"

bool query_by(const Query *query, const char *word) {
    for (size_t i = 0; i < query->by.count; i++) {
        Str piece;
        for (Str rest = query->by.items[i]; str_split(&rest, ',', &piece);)
            if (str_is(piece, word)) return true;
    }
    return false;
}
