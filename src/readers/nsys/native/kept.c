#include "readers/nsys/native/kept.h"

Keeper keeper_start(Arena *arena, KindSet kinds, KindSet summed, bool repeats) {
    return (Keeper){{arena},
                    summed,
                    repeats,
                    {.kinds = kinds, .has_durations = summed != 0},
                    .sequence = buf_in(arena)};
}

static inline void add_to_sequence(Keeper *keeper, const AlikeMember *member) {
    Buf *out = &keeper->sequence;
    char *at = buf_reserve(out, 4 * (size_t)VARINT_ROOM);
    at = varint_put(at, 2 * ((uint64_t)member->group + 1) + member->has_serial);
    at = varint_put(at, member->duration);
    at = varint_put_signed(at, member->start - keeper->start);
    keeper->start = member->start;
    if (member->has_serial) {
        at = varint_put_signed(at, member->serial - keeper->serial);
        keeper->serial = member->serial;
    }
    out->length = (size_t)(at - out->data);
}

void keeper_offer(Keeper *keeper, const Slots *slots, const Likeness *likeness) {
    AlikeMember member;
    if (!alike_start(&keeper->alike, keeper->message, slots, likeness, &member)) return;
    keeper->batch.grouped |= KIND_BIT(likeness->kind);
    keeper->message.length = 0;
    if (keeper->summed)
        vec_push(keeper->alike.arena, &keeper->sums, (GroupSum){member, member.start});
    if (keeper->repeats && keeper->batch.kinds) add_to_sequence(keeper, &member);
}

void keeper_add_member(Keeper *keeper, const AlikeMember *member) {
    if (keeper->repeats && keeper->batch.kinds) add_to_sequence(keeper, member);
    if (!keeper->summed) return;
    GroupSum *sum = &keeper->sums.items[member->group];
    bool is_last = member->start + member->duration > sum->last.start + sum->last.duration;
    vec_push(keeper->alike.arena, &sum->others, is_last ? sum->last.duration : member->duration);
    sum->first_start = MIN(sum->first_start, member->start);
    if (!is_last) return;
    sum->last.message.data = member->message.data;
    sum->last.start = member->start;
    sum->last.duration = member->duration;
}

static size_t singles_size(const Keeper *keeper) {
    size_t size = 0;
    for (const KeptEvent *each = keeper->singles.items; each < vec_end(&keeper->singles); each++)
        size += varint_size(each->kinds) + varint_size(each->message.length) + each->message.length;
    return size;
}

size_t keeper_size(const Keeper *keeper) {
    size_t size = singles_size(keeper) + keeper->alike.groups.count * sizeof(KeptGroup) +
                  keeper->sequence.length;
    for (size_t i = 0; i < keeper->alike.groups.count; i++)
        size += keeper->alike.groups.items[i].message.length;
    for (size_t i = 0; i < keeper->sums.count; i++)
        size += keeper->sums.items[i].others.count * sizeof(uint32_t);
    return size;
}

static KeptGroup copy_group(const Keeper *keeper, size_t number, Arena *arena) {
    const AlikeGroup *group = &keeper->alike.groups.items[number];
    if (!keeper->summed) return (KeptGroup){arena_copy(arena, group->message), group->kind};
    const GroupSum *sum = &keeper->sums.items[number];
    size_t size = sum->others.count * sizeof(uint32_t);
    AlikeEvents alike = {size ? memcpy(arena_bytes(arena, size), sum->others.items, size) : NULL,
                         sum->others.count, (int64_t)(sum->last.start - sum->first_start)};
    return (KeptGroup){arena_copy(arena, sum->last.message), group->kind, alike};
}

static Str copy_singles(const Keeper *keeper, Arena *arena) {
    size_t size = singles_size(keeper);
    char *at = arena_bytes(arena, size);
    for (const KeptEvent *each = keeper->singles.items; each < vec_end(&keeper->singles); each++) {
        at = varint_put(varint_put(at, each->kinds), each->message.length);
        at = (char *)memcpy(at, each->message.data, each->message.length) + each->message.length;
    }
    return (Str){at - size, size};
}

KeptBatch keeper_copy(const Keeper *keeper, Arena *arena) {
    KeptBatch copy = keeper->batch;
    copy.single_count = keeper->singles.count;
    copy.singles = copy_singles(keeper, arena);
    copy.group_count = keeper->alike.groups.count;
    KeptGroup *groups = arena_new(arena, KeptGroup, copy.group_count);
    for (size_t i = 0; i < copy.group_count; i++) groups[i] = copy_group(keeper, i, arena);
    copy.groups = groups;
    copy.sequence = arena_copy(arena, buf_view(&keeper->sequence));
    return copy;
}
