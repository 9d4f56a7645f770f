#include "analysis/query.h"

bool query_by(const Query *query, const char *word) {
    for (size_t i = 0; i < query->by.count; i++) {
        Str piece;
        for (Str rest = query->by.items[i]; str_split(&rest, ',', &piece);)
            if (str_is(piece, word)) return true;
    }
    return false;
}

bool query_check(Job *job, const Query *query, size_t reports) {
    if (query->aggregate && (!query->per_kernel || query->long_form))
        return job_misuse(
            job, "--aggregate goes with --per-kernel, and not with --long, which gives them all");
    if (query->rules && query->metrics.count)
        return job_misuse(job, "--rules lists findings, not metrics; leave out -m");
    if (query->combine && reports < 2)
        return job_misuse(job, "--combine needs two or more reports");
    if (query->selection.from > query->selection.to)
        return job_misuse(job, "--from is later than --to");
    return true;
}
