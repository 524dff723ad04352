/* Waiting for a lock. Waiters poll, so that releasing one is a plain store. */
#include "internal.h"

#include <sched.h>
#include <time.h>

enum { SPINS = 200, YIELDS = 20, NAP_NS = 100000 };

int64_t srec_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Sleeps twice as long each round, up to 1.6 ms. */
void srec_back_off(int round) { nanosleep(&(struct timespec){.tv_nsec = NAP_NS << (round < 4 ? round : 4)}, NULL); }

void srec_nap(void) { srec_back_off(0); }

static bool take_if_free(struct lock *lock)
{
    return atomic_load_explicit(&lock->owner, memory_order_relaxed) == 0 && try_lock(lock);
}

bool srec_lock_slowly(struct lock *lock)
{
    if (holds(lock))
        return false;
    for (int tries = 0; tries < SPINS + YIELDS; tries++) {
        if (take_if_free(lock))
            return true;
        if (tries >= SPINS)
            sched_yield();
    }
    atomic_fetch_add(&lock->sleepers, 1);
    for (int round = 0; !take_if_free(lock); round++)
        srec_back_off(round);
    atomic_fetch_sub(&lock->sleepers, 1);
    return true;
}

/* Lets a sleeper have a free lock first, or a thread that syncs in a loop would starve the others. */
void srec_give_way(struct lock *lock)
{
    for (int naps = 0; naps < 100 && atomic_load(&lock->sleepers) && !atomic_load(&lock->owner); naps++)
        srec_nap();
}

/* For exit: a lock that this thread holds belongs to a call that will never go on. */
bool srec_seize(struct lock *lock, int timeout_ms)
{
    for (int64_t deadline = srec_now_ms() + timeout_ms; !holds(lock) && !take_if_free(lock); srec_nap())
        if (srec_now_ms() >= deadline)
            return false;
    return true;
}
