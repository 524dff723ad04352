/* An HDF5 packet table a channel, with shuffle and gzip 1. */
#include <hdf5_hl.h>
#include <stdio.h>

#include "history.h"

static struct history history;
static hid_t *tables;

void writer_open(const char *path, int channels, int single_values) {
    history = history_create(path, channels, single_values, rows_per_chunk, COMPRESSED);
    tables = allocate(channels, sizeof *tables);
    for (int c = 0; c < channels; c++) {
        char name[CHANNEL_PATH_SIZE];
        snprintf(name, sizeof name, CHANNEL_PATH, c);
        REQUIRE((tables[c] = H5PTopen(history.file, name)) >= 0);
    }
}

void writer_row(const double *values) {
    for (int c = 0; c < history.channels; c++) REQUIRE(H5PTappend(tables[c], 1, &values[c]) >= 0);
}

void writer_put(int channel, float value) { REQUIRE(H5PTappend(tables[channel], 1, &value) >= 0); }

void writer_drain(void) {}

void writer_close(void) {
    for (int c = 0; c < history.channels; c++) REQUIRE(H5PTclose(tables[c]) >= 0);
    history_close(&history);
}
