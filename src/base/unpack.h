/* zstd files, unpacked into a spool. */
#ifndef NSIFT_BASE_UNPACK_H
#define NSIFT_BASE_UNPACK_H

#include "base/input.h"

typedef struct {
    const Input *packed;
    Input *unpacked;
    uint64_t consumed;  /* bytes of `packed` read so far */
    bool inside_frame;  /* the data ends before its frame does */
    const char *damage; /* zstd's complaint, after which nothing more is unpacked */
    struct ZSTD_DCtx_s *stream;
    char *in, *out;
} Unpacker;

bool unpack_recognises(Str start);
Unpacker *unpack_open(Job *job, const Input *packed);

/* Unpacks what `packed` holds beyond the last call. Damage is recorded, not a failure. */
bool unpack_more(Job *job, Unpacker *unpacker);

/* Once all is read: notes data that is damaged or cut short, and fails if nothing came of it. */
bool unpack_finish(Job *job, const Unpacker *unpacker);

#endif
