/* What native_index keeps of a batch, so that a later scan need not unpack and decode all of it
 * again. Of a group of alike events it keeps one, and of the others their durations, or their
 * places in a sequence, or both. */
#ifndef NSIFT_READERS_NSYS_NATIVE_KEPT_H
#define NSIFT_READERS_NSYS_NATIVE_KEPT_H

#include "base/buf.h"
#include "base/varint.h"
#include "readers/nsys/native/alike.h"

/* An event that is in no group. */
typedef struct {
    Str message;
    KindSet kinds; /* those that it may turn out to be */
} KeptEvent;

typedef struct {
    Str message;
    KindId kind;
    AlikeEvents alike;
} KeptGroup;

/* A zeroed one has nothing. */
typedef struct {
    Str singles; /* the events in no group, in the file's order; see singles_take */
    const KeptGroup *groups;
    size_t single_count, group_count;
    KindSet kinds;   /* it has all the batch's events of these kinds, */
    KindSet grouped; /* and some of those of these kinds are in groups */
    bool has_durations;
    Str sequence; /* of all its events, or empty; see sequence_take */
} KeptBatch;

/* The members of a group so far. */
typedef struct {
    AlikeMember last; /* the one that ends last */
    uint64_t first_start;
    VEC(uint32_t) others; /* their durations */
} GroupSum;

/* Gathers a KeptBatch on a worker. What it holds lasts only as long as the unpacked batch. */
typedef struct {
    AlikeGroups alike;
    KindSet summed; /* the kinds to group, unless `repeats` */
    bool repeats;   /* a group's events must share a form (Event.form), and may be of any kind */
    KeptBatch batch;
    VEC(KeptEvent) singles;
    VEC(GroupSum) sums;     /* for each group, if `summed` has any kind */
    Buf sequence;           /* if `repeats` */
    uint64_t start, serial; /* the latest in the sequence */
    Str message;            /* the event that is being decoded, or empty once it is in a group */
} Keeper;

/* `kinds` are those to keep. */
Keeper keeper_start(Arena *arena, KindSet kinds, KindSet summed, bool repeats);

/* A decoder calls this for an event that may start a group. */
void keeper_offer(Keeper *keeper, const Slots *slots, const Likeness *likeness);
/* Keeps an event that alike_find has a group for. */
void keeper_add_member(Keeper *keeper, const AlikeMember *member);

/* After the current event is decoded: keeps it, if it is wanted and is in no group. */
static inline void keeper_add(Keeper *keeper, KindSet kinds) {
    if (!keeper->message.length || !(kinds & keeper->batch.kinds)) return;
    vec_push(keeper->alike.arena, &keeper->singles, (KeptEvent){keeper->message, kinds});
    if (keeper->repeats) buf_char(&keeper->sequence, 0);
}

/* The bytes that keeper_copy takes. */
size_t keeper_size(const Keeper *keeper);
KeptBatch keeper_copy(const Keeper *keeper, Arena *arena);

/* Takes the next of KeptBatch.singles: its kinds and its length, as varints, and its message. */
static inline KeptEvent singles_take(const char **at) {
    KindSet kinds = varint_take(at);
    size_t length = varint_take(at);
    *at += length;
    return (KeptEvent){{*at - length, length}, kinds};
}

/* A sequence is varints. A 0 stands for the next event that is in no group. A member has twice its
 * group's number plus 2, and plus 1 more with a serial number. Its duration follows, and then its
 * start and that number, each as its difference from the one before.
 *
 * Takes the next event off it, and is false for a 0. `member` must still hold the one before. */
static inline bool sequence_take(const char **at, AlikeMember *member) {
    uint64_t head = varint_take(at);
    if (!head) return false;
    member->group = (uint32_t)(head / 2 - 1);
    member->has_serial = head & 1;
    member->duration = (uint32_t)varint_take(at);
    member->start += varint_take_signed(at);
    if (member->has_serial) member->serial += varint_take_signed(at);
    return true;
}

#endif
