/* Where the library and the simrec program are. */
#include "internal.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Weak, so that neither a static solver nor an old glibc needs libdl. */
#pragma weak dladdr
#pragma weak dlsym

/* The folder that the program is installed in, if the build knows it. */
#ifndef SIMREC_BINDIR
#define SIMREC_BINDIR ""
#endif

/* Returns the executable or shared object that this code is part of, or "". */
static const char *own_file(void)
{
    static const char anchor = 0;
    Dl_info info;
    return dladdr && dladdr(&anchor, &info) && info.dli_fname ? info.dli_fname : "";
}

/* on_exit cannot be undone, so dlclose must not unload its handler. */
void srec_stay_loaded(void)
{
    const char *file = own_file();
    /* Naming dlopen would draw a warning from every static link. */
    union {
        void *symbol;
        void *(*call)(const char *, int);
    } open_library = {dlsym && *file ? dlsym(RTLD_DEFAULT, "dlopen") : NULL};
    if (open_library.symbol)
        open_library.call(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* The result is absolute, since the solver may change folder before it needs another agent. */
static char *program_in(const char *folder, size_t length, const char *name)
{
    char path[PATH_MAX];
    struct stat file;
    if (length == 0 || snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name) >= (int)sizeof path ||
        stat(path, &file) || !S_ISREG(file.st_mode) || access(path, X_OK))
        return NULL;
    return realpath(path, NULL);
}

static char *beside_shared_library(void)
{
    char path[PATH_MAX];
    const char *name = realpath(own_file(), path) ? strrchr(path, '/') : NULL;
    if (!name || strstr(name, "/libsimrec.so") != name)
        return NULL;
    return program_in(path, (size_t)(name - path), "../bin/simrec");
}

static char *on_path(const char *name)
{
    char *program = NULL;
    for (const char *folder = getenv("PATH"); folder && *folder && !program; folder += *folder == ':') {
        size_t length = strcspn(folder, ":");
        program = program_in(folder, length, name);
        folder += length;
    }
    return program;
}

int srec_find_program(char **program)
{
    const char *named = getenv("SIMREC_BIN");
    if (named && *named) {
        errno = ENOENT;
        if ((*program = strchr(named, '/') ? realpath(named, NULL) : on_path(named)))
            return SIMREC_OK;
        return srec_fail(SIMREC_ERR_AGENT, "SIMREC_BIN is %s: %s: set it to the path of the simrec program", named,
                         strerror(errno));
    }
    if ((*program = beside_shared_library()) ||
        (*program = program_in(SIMREC_BINDIR, strlen(SIMREC_BINDIR), "simrec")) || (*program = on_path("simrec")))
        return SIMREC_OK;
    return srec_fail(SIMREC_ERR_AGENT, "cannot find the simrec program: put it on PATH, or set SIMREC_BIN to its path");
}
