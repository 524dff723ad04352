"""Runs as wide as the limits promise, and refusals past them."""

import h5py
import pytest

WIDE = r"""
#include <simrec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char names[1 << 18], text[2 << 20];
static double row[20001];

static int define(simrec_run *run, int number, int channels) {
    char name[20], *end = names + sprintf(names, "t");
    for (int i = 1; i < channels; i++)
        end += sprintf(end, ",c%d", i), row[i] = number + i;
    sprintf(name, "s%d", number);
    simrec_stream *stream;
    int code = simrec_define(run, name, names, NULL, &stream);
    return code ? code : simrec_append(stream, row, channels);
}

int main(int argc, char **argv) {
    simrec_run *run;
    simrec_open("run.h5", NULL, &run);
    for (int i = 0; i < atoi(argv[1]); i++)
        printf("%d ", define(run, i, 10000));
    memset(text, 'x', sizeof text - 1);
    printf("%d ", define(run, -1, 20001));
    printf("%d ", simrec_put(run, text + sizeof text - 257, 1));
    printf("%d ", simrec_event(run, text + sizeof text - (1 << 16) - 2));
    printf("%d ", simrec_set_attribute_text(run, "", "a", text + sizeof text - (1 << 20) - 2));
    printf("%d ", simrec_event(run, text + sizeof text - (1 << 16) - 1));
    printf("%d ", simrec_set_attribute_text(run, "", "a", text + sizeof text - (1 << 20) - 1));
    printf("%d", simrec_close(run));
}
"""


@pytest.mark.parametrize("streams", [1, pytest.param(21, marks=pytest.mark.slow)])
def test_limits(build_c, run, streams):
    kept = min(streams, 20)
    codes = run(build_c(WIDE), streams, timeout=600).stdout.split()
    assert codes == ["0"] * kept + ["6"] * (streams - kept + 4) + ["0"] * 3
    with h5py.File("run.h5") as file:
        assert len(file) == kept + 1 and len(file["s0"]) == 10000
        assert list(file[f"s{kept - 1}/c9999"]) == [kept - 1 + 9999]
        assert len(file.attrs["a"]) == 1 << 20 and len(file["events/text"][0]) == 1 << 16
