/* Each thread's last failure. */
#include "names.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

enum { CODES = 32, WARNINGS_PER_CODE = 16 };

static _Thread_local struct {
    int code;
    char text[2048];
} last;

static _Atomic uint64_t warned[CODES][WARNINGS_PER_CODE]; /* hashes of messages */

int srec_fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last.text, sizeof last.text, format, arguments);
    va_end(arguments);
    return last.code = code;
}

int srec_fail_handle(const simrec_run *run)
{
    if (!run)
        return srec_fail(SIMREC_ERR_HANDLE, "the run or stream is null: check that open and define have succeeded");
    switch (atomic_load(&run->state)) {
    case SIMREC_ERR_HANDLE:
        return srec_fail(SIMREC_ERR_HANDLE, "the run is closed: record before close, or open it again with resume");
    case SIMREC_ERR_FORKED:
        return srec_fail(SIMREC_ERR_FORKED, "the run belongs to the parent process: open another in a forked child");
    default:
        return srec_fail(SIMREC_ERR_BUSY, "a signal handler has interrupted another call on this run: "
                                          "set a flag in the handler, and record from the main loop");
    }
}

int srec_fail_null(const char *argument)
{
    return srec_fail(SIMREC_ERR_ARGUMENT, "the argument `%s` is NULL: pass a valid pointer", argument);
}

int srec_fail_memory(void) { return srec_fail(SIMREC_ERR_MEMORY, "out of memory: free some, or raise ulimit -v"); }

const char *simrec_message(void) { return last.text; }

static bool is_first_warning(uint64_t hash)
{
    _Atomic uint64_t *slots = warned[(unsigned)last.code % CODES];
    for (int i = 0; i < WARNINGS_PER_CODE; i++) {
        uint64_t seen = 0;
        if (atomic_compare_exchange_strong(&slots[i], &seen, hash))
            return true;
        if (seen == hash)
            break;
    }
    return false;
}

void simrec_warn(void)
{
    static char prefix[] = "simrec: ", newline[] = "\n";
    size_t size = strlen(last.text);
    if (size == 0 || !is_first_warning(hash_of((struct bytes){last.text, size}) | 1))
        return;
    /* One write keeps the lines of several ranks apart, and needs no lock of stdio's. */
    struct iovec line[] = {{prefix, sizeof prefix - 1}, {last.text, size}, {newline, 1}};
    ssize_t ignored = writev(STDERR_FILENO, line, COUNT(line));
    (void)ignored;
}

const char *simrec_version(void) { return SIMREC_VERSION; }
