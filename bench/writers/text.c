/* fprintf, with enough digits to read back exactly: a line a row, or a line
   with channel and value. */
#include <stdio.h>

#include "writer.h"

static FILE *file;
static int width;

void writer_open(const char *path, int channels, int single_values) {
    (void)single_values;
    static char buffer[1 << 16];
    REQUIRE((file = fopen(path, "w")) != NULL && setvbuf(file, buffer, _IOFBF, sizeof buffer) == 0);
    width = channels;
}

void writer_row(const double *values) {
    for (int c = 0; c < width; c++) fprintf(file, c + 1 < width ? "%.17g " : "%.17g\n", values[c]);
}

void writer_put(int channel, float value) { fprintf(file, "%d %.9g\n", channel, value); }

void writer_drain(void) {}

void writer_close(void) { REQUIRE(!ferror(file) && fclose(file) == 0); }
