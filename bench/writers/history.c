#include "history.h"

#include <stdio.h>

struct history history_create(const char *path, int channels, int single_values, int chunk_rows, int flags) {
    struct history h = {
        .file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT),
        .type = single_values ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE,
        .channels = channels,
        .datasets = allocate(channels, sizeof(hid_t)),
        .lengths = allocate(channels, sizeof(hsize_t)),
    };
    REQUIRE(H5Gclose(H5Gcreate2(h.file, "history", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)) >= 0);
    const hsize_t empty = 0, unlimited = H5S_UNLIMITED, chunk = chunk_rows;
    hid_t space = H5Screate_simple(1, &empty, &unlimited);
    hid_t creation = H5Pcreate(H5P_DATASET_CREATE), access = H5Pcreate(H5P_DATASET_ACCESS);
    REQUIRE(H5Pset_chunk(creation, 1, &chunk) >= 0);
    if (flags & COMPRESSED) REQUIRE(H5Pset_shuffle(creation) >= 0 && H5Pset_deflate(creation, 1) >= 0);
    if (flags & UNCACHED) REQUIRE(H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT) >= 0);
    for (int c = 0; c < channels; c++) {
        char name[CHANNEL_PATH_SIZE];
        snprintf(name, sizeof name, CHANNEL_PATH, c);
        h.datasets[c] = H5Dcreate2(h.file, name, h.type, space, H5P_DEFAULT, creation, access);
        REQUIRE(h.datasets[c] >= 0);
    }
    REQUIRE(H5Pclose(access) >= 0 && H5Pclose(creation) >= 0 && H5Sclose(space) >= 0);
    return h;
}

void history_append(struct history *h, int channel, const void *values, hsize_t count) {
    const hid_t dataset = h->datasets[channel];
    const hsize_t start = h->lengths[channel];
    h->lengths[channel] += count;
    REQUIRE(H5Dset_extent(dataset, &h->lengths[channel]) >= 0);
    hid_t file_space = H5Dget_space(dataset), memory_space = H5Screate_simple(1, &count, NULL);
    REQUIRE(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, &start, NULL, &count, NULL) >= 0);
    REQUIRE(H5Dwrite(dataset, h->type, memory_space, file_space, H5P_DEFAULT, values) >= 0);
    REQUIRE(H5Sclose(memory_space) >= 0 && H5Sclose(file_space) >= 0);
}

void history_close(struct history *h) {
    for (int c = 0; c < h->channels; c++) REQUIRE(H5Dclose(h->datasets[c]) >= 0);
    REQUIRE(H5Fclose(h->file) >= 0);
}
