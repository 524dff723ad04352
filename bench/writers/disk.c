/* The disk's limit: the bare bytes, sent on their way a megabyte at a time. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "writer.h"

static char buffer[1 << 20];
static size_t filled, row_bytes;
static off_t written;
static int fd;

static void flush(void) {
    REQUIRE(write(fd, buffer, filled) == (ssize_t)filled);
    REQUIRE(sync_file_range(fd, written, (off_t)filled, SYNC_FILE_RANGE_WRITE) == 0);
    written += (off_t)filled;
    filled = 0;
}

static void add(const void *bytes, size_t size) {
    if (filled + size > sizeof buffer) flush();
    memcpy(buffer + filled, bytes, size);
    filled += size;
}

void writer_open(const char *path, int channels, int single_values) {
    (void)single_values;
    row_bytes = (size_t)channels * sizeof(double);
    REQUIRE(row_bytes <= sizeof buffer && (fd = creat(path, 0666)) >= 0);
}

void writer_row(const double *values) { add(values, row_bytes); }

void writer_put(int channel, float value) {
    (void)channel;
    add(&value, sizeof value);
}

void writer_drain(void) {}

void writer_close(void) {
    flush();
    REQUIRE(close(fd) == 0);
}
