/* Sums come from running totals. The value at a rank comes from a wavelet matrix: for each bit of
 * the values, from the highest, the list is split into those with a 0 there and those with a 1, and
 * a run is followed into the half that holds the rank. */
#include "table/run_statistics.h"

#include "base/mem.h"

struct RunStatistics {
    size_t count;
    unsigned bits;
    const StatisticsSums *sums; /* of the values before each place */
    const uint32_t *ones[64];   /* for each bit: how many values before each place have it */
};

const RunStatistics *run_statistics_new(Arena *arena, const int64_t *values, size_t count) {
    RunStatistics *all = arena_new(arena, RunStatistics, 1);
    /* The sums need more alignment than an arena gives. */
    char *room = arena_zeroed(arena, count + 2, sizeof(StatisticsSums));
    StatisticsSums *sums =
        (StatisticsSums *)(void *)(room + -(uintptr_t)room % _Alignof(StatisticsSums));
    int64_t *list = arena_new(arena, int64_t, count);
    int64_t *with_one = arena_new(arena, int64_t, count);
    *all = (RunStatistics){count, 0, sums};
    for (size_t i = 0; i < count; i++) {
        list[i] = values[i];
        sums[i + 1] =
            (StatisticsSums){sums[i].total + values[i],
                             sums[i].squares + (WideUnsigned)values[i] * (WideUnsigned)values[i]};
        while (values[i] >> all->bits) all->bits++;
    }
    for (unsigned bit = all->bits; bit--;) {
        uint32_t *ones = arena_new(arena, uint32_t, count + 1);
        for (size_t i = 0; i < count; i++) {
            bool has = list[i] >> bit & 1;
            *(has ? &with_one[ones[i]] : &list[i - ones[i]]) = list[i];
            ones[i + 1] = ones[i] + has;
        }
        if (count) memcpy(list + count - ones[count], with_one, ones[count] * sizeof *list);
        all->ones[bit] = ones;
    }
    return all;
}

static int64_t value_at_rank(const RunStatistics *all, const ValueRun *given, size_t count,
                             size_t rank, ValueRun *runs) {
    int64_t value = 0;
    memcpy(runs, given, count * sizeof *runs);
    for (unsigned bit = all->bits; bit--;) {
        const uint32_t *ones = all->ones[bit];
        size_t zeros = 0;
        for (size_t i = 0; i < count; i++)
            zeros += runs[i].end - runs[i].first - (ones[runs[i].end] - ones[runs[i].first]);
        bool has = rank >= zeros;
        size_t first_one = all->count - ones[all->count];
        for (size_t i = 0; i < count; i++)
            runs[i] =
                has ? (ValueRun){first_one + ones[runs[i].first], first_one + ones[runs[i].end]}
                    : (ValueRun){runs[i].first - ones[runs[i].first],
                                 runs[i].end - ones[runs[i].end]};
        rank -= has ? zeros : 0;
        value |= (int64_t)has << bit;
    }
    return value;
}

Statistics statistics_of_runs(const RunStatistics *all, const ValueRun *runs, size_t count,
                              Arena *scratch) {
    StatisticsSums sums = {0};
    size_t values = 0;
    for (size_t i = 0; i < count; i++) {
        values += runs[i].end - runs[i].first;
        sums.total += all->sums[runs[i].end].total - all->sums[runs[i].first].total;
        sums.squares += all->sums[runs[i].end].squares - all->sums[runs[i].first].squares;
    }
    enum { FEW = 64 };
    if (values <= FEW) {
        int64_t few[FEW];
        int64_t *next = few;
        for (const ValueRun *run = runs; run < runs + count; run++)
            for (size_t at = run->first; at < run->end; at++)
                *next++ = (int64_t)(all->sums[at + 1].total - all->sums[at].total);
        return statistics_of(few, (size_t)(next - few));
    }
    const size_t ranks[] = {0, (values - 1) / 2, values / 2, values - 1};
    int64_t found[COUNT_OF(ranks)];
    ValueRun *room = arena_new(scratch, ValueRun, count);
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        found[i] = i && ranks[i] == ranks[i - 1] ? found[i - 1]
                                                 : value_at_rank(all, runs, count, ranks[i], room);
    return statistics_from(sums, values, found[0], ((double)found[2] + (double)found[1]) / 2,
                           found[3]);
}
