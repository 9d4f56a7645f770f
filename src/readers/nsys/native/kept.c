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
    at = varint_put(at, 2 * ((uint64_t)member->group + 1) + member->has_correlation);
    at = varint_put(at, member->duration);
    at = varint_put_signed(at, member->start - keeper->start);
    keeper->start = member->start;
    if (member->has_correlation) {
        at = varint_put_signed(at, member->correlation - keeper->correlation);
        keeper->correlation = member->correlation;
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

size_t keeper_size(const Keeper *keeper) {
    size_t size = (keeper->batch.events.count + keeper->alike.groups.count) * sizeof(KeptEvent) +
                  keeper->sequence.length;
    for (size_t i = 0; i < keeper->batch.events.count; i++)
        size += keeper->batch.events.items[i].message.length;
    for (size_t i = 0; i < keeper->alike.groups.count; i++)
        size += keeper->alike.groups.items[i].message.length;
    for (size_t i = 0; i < keeper->sums.count; i++)
        size += keeper->sums.items[i].others.count * sizeof(uint32_t);
    return size;
}

static KeptEvent copy_group(const Keeper *keeper, size_t number, Arena *arena) {
    const AlikeGroup *group = &keeper->alike.groups.items[number];
    if (!keeper->summed)
        return (KeptEvent){arena_copy(arena, group->message), KIND_BIT(group->kind)};
    const GroupSum *sum = &keeper->sums.items[number];
    size_t size = sum->others.count * sizeof(uint32_t);
    AlikeEvents alike = {size ? memcpy(arena_bytes(arena, size), sum->others.items, size) : NULL,
                         sum->others.count, (int64_t)(sum->last.start - sum->first_start)};
    return (KeptEvent){arena_copy(arena, sum->last.message), KIND_BIT(group->kind), alike};
}

KeptBatch keeper_copy(const Keeper *keeper, Arena *arena) {
    KeptBatch copy = keeper->batch;
    copy.groups = keeper->alike.groups.count;
    copy.events.count = copy.events.capacity = copy.events.count + copy.groups;
    KeptEvent *next = copy.events.items = arena_new(arena, KeptEvent, copy.events.count);
    for (size_t i = 0; i < keeper->batch.events.count; i++) {
        const KeptEvent *event = &keeper->batch.events.items[i];
        *next++ = (KeptEvent){arena_copy(arena, event->message), event->kinds};
    }
    for (size_t i = 0; i < copy.groups; i++) *next++ = copy_group(keeper, i, arena);
    copy.sequence = arena_copy(arena, buf_view(&keeper->sequence));
    return copy;
}
