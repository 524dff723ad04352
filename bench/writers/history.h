/* What the libhdf5 writers share: a file with an extendable dataset a channel. */
#ifndef HISTORY_H
#define HISTORY_H

#include <hdf5.h>

#include "writer.h"

struct history {
    hid_t file, type;
    int channels;
    hid_t *datasets;
    hsize_t *lengths;
};

enum { COMPRESSED = 1, UNCACHED = 2 };

struct history history_create(const char *path, int channels, int single_values, int chunk_rows, int flags);
void history_append(struct history *h, int channel, const void *values, hsize_t count);
void history_close(struct history *h);

#endif
