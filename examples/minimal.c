/* cc minimal.c $(pkg-config --cflags --libs simrec) */
#include <simrec.h>

int main(void)
{
    simrec_run *run;
    simrec_stream *spring;
    if (simrec_open("spring.h5", NULL, &run) || simrec_define(run, "spring", "time,x,v", "s,m,m/s", &spring))
        simrec_warn();

    double dt = 0.01, x = 1, v = 0;
    for (int step = 1; step <= 1000; step++) {
        v -= dt * (x + 0.2 * v);
        x += dt * v;
        if (simrec_append(spring, (double[]){step * dt, x, v}, 3) || simrec_put(run, "energy", (x * x + v * v) / 2))
            simrec_warn();
    }
    if (simrec_close(run))
        simrec_warn();
}
