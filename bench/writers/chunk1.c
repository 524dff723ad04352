/* libhdf5, extending by one value at a time, with chunks of one value. */
#include "history.h"

static struct history history;

void writer_open(const char *path, int channels, int single_values) {
    history = history_create(path, channels, single_values, 1, 0);
}

void writer_row(const double *values) {
    for (int c = 0; c < history.channels; c++) history_append(&history, c, &values[c], 1);
}

void writer_put(int channel, float value) { history_append(&history, channel, &value, 1); }

void writer_drain(void) {}

void writer_close(void) { history_close(&history); }
