/* What becomes of open runs when the solver forks or exits. */
#include "internal.h"

#include <stdlib.h>
#include <unistd.h>

enum { APPEND_WAIT_MS = 1000, REQUEST_WAIT_MS = 10000 };

static simrec_run *_Atomic runs; /* every run that was ever open */
static atomic_int exit_status;

static void disown_in_child(void)
{
    for (simrec_run *run = atomic_load(&runs); run; run = run->next)
        if (is_open(run)) {
            atomic_store(&run->state, SIMREC_ERR_FORKED);
            srec_close_descriptors(&run->agent);
        }
}

static void note_exit_status(int status, void *unused)
{
    (void)unused;
    atomic_store(&exit_status, status & 0xff);
}

static void install_hooks(void)
{
    srec_stay_loaded();
    pthread_atfork(NULL, NULL, disown_in_child);
    on_exit(note_exit_status, NULL);
}

void srec_register(simrec_run *run)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_hooks);
    run->next = atomic_load(&runs);
    while (!atomic_compare_exchange_weak(&runs, &run->next, run))
        continue;
}

/* exit may come from a signal handler in the middle of any call, so this waits
   for no lock without a limit and frees nothing. Where it gives up, the agent
   sees the solver die, and saves the rows as an aborted run. */
static void close_in_exit(simrec_run *run, uint8_t aborted)
{
    if (!is_open(run) || run->solver_pid != getpid())
        return;
    atomic_store(&run->state, SIMREC_ERR_HANDLE);
    if (srec_seize(&run->writing, APPEND_WAIT_MS))
        unlock(&run->writing);
    if (holds(&run->sending) && !atomic_load(&run->agent.unsettled))
        unlock(&run->sending);
    if (!srec_seize(&run->control, REQUEST_WAIT_MS) || atomic_load(&run->agent.unsettled) ||
        !srec_seize(&run->sending, APPEND_WAIT_MS))
        return;
    unlock(&run->sending);
    /* Another thread's close may have been under way. */
    if (run->agent.memory >= 0 && srec_ask(run, OP_CLOSE, &(struct bytes){&aborted, 1}, 1, NULL))
        simrec_warn();
    srec_dismiss_agent(&run->agent);
    unlock(&run->control);
}

/* Destructors run after the atexit handlers, and 101 is the last priority that a program may use. */
__attribute__((destructor(101))) static void close_all(void)
{
    for (simrec_run *run = atomic_load(&runs); run; run = run->next)
        close_in_exit(run, atomic_load(&exit_status) != 0);
}
