/* Looking a definition up by its text; inline, since every put does it. */
#ifndef SIMREC_NAMES_H
#define SIMREC_NAMES_H

#include "internal.h"

static inline uint64_t hash_mix(uint64_t hash, const char *eight_bytes)
{
    uint64_t word;
    memcpy(&word, eight_bytes, 8);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_of(struct bytes key)
{
    const char *text = key.data;
    uint64_t hash = key.size;
    if (key.size < 8) {
        for (size_t i = 0; i < key.size; i++)
            hash = hash << 8 | (unsigned char)text[i];
    } else {
        for (size_t i = 0; i + 8 < key.size; i += 8)
            hash = hash_mix(hash, text + i);
        hash = hash_mix(hash, text + key.size - 8);
    }
    return hash_mix(hash, "\0\0\0\0\0\0\0");
}

/* A stream and a stand-alone channel never match each other. */
static inline uint64_t name_hash(struct bytes key, bool standalone) { return hash_of(key) ^ standalone; }

/* The caller holds `writing` or `control`: a change needs both. */
static inline simrec_stream *find_name(const struct names *names, struct bytes key, uint64_t hash)
{
    simrec_stream *stream = names->capacity ? names->buckets[hash & (names->capacity - 1)] : NULL;
    while (stream && (stream->hash != hash || stream->key_size != key.size || memcmp(stream->key, key.data, key.size)))
        stream = stream->next;
    return stream;
}

#endif
