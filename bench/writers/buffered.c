/* libhdf5, a chunk at a time: through shuffle and gzip 1 or, built with
   DIRECT=1, through H5Dwrite_chunk with no compression. */
#include "history.h"

#ifndef DIRECT
#define DIRECT 0
#endif

enum { CACHE_LINE = 64 };

static struct history history;
static char *buffers;
static size_t chunk_bytes, spacing;
static int capacity, *filled;

static void *buffer(int channel) { return buffers + (size_t)channel * spacing; }

static void flush(int channel) {
    if (DIRECT) {
        const hsize_t start = history.lengths[channel];
        history.lengths[channel] += filled[channel];
        REQUIRE(H5Dset_extent(history.datasets[channel], &history.lengths[channel]) >= 0);
        REQUIRE(H5Dwrite_chunk(history.datasets[channel], H5P_DEFAULT, 0, &start, chunk_bytes, buffer(channel)) >= 0);
    } else {
        history_append(&history, channel, buffer(channel), filled[channel]);
    }
    filled[channel] = 0;
}

void writer_open(const char *path, int channels, int single_values) {
    /* Whole chunks are written once, so a cache would only put the work off. */
    history = history_create(path, channels, single_values, rows_per_chunk, DIRECT ? UNCACHED : UNCACHED | COMPRESSED);
    capacity = rows_per_chunk;
    chunk_bytes = (size_t)rows_per_chunk * H5Tget_size(history.type);
    spacing = chunk_bytes + CACHE_LINE; /* or a row's values would all compete for one cache set */
    buffers = allocate(channels, spacing);
    filled = allocate(channels, sizeof *filled);
}

void writer_row(const double *values) {
    for (int c = 0; c < history.channels; c++) {
        ((double *)buffer(c))[filled[c]] = values[c];
        if (++filled[c] == capacity) flush(c);
    }
}

void writer_put(int channel, float value) {
    ((float *)buffer(channel))[filled[channel]] = value;
    if (++filled[channel] == capacity) flush(channel);
}

void writer_drain(void) {}

void writer_close(void) {
    for (int c = 0; c < history.channels; c++) {
        if (filled[c] > 0) flush(c);
    }
    history_close(&history);
}
