/* Records 100 rows a second to the run that it is given, until standard input ends. */
#include <poll.h>
#include <simrec.h>
#include <stdio.h>

int main(int argc, char **argv) {
    simrec_run *run;
    simrec_stream *forces;
    struct pollfd input = {0, POLLIN, 0};
    int failed = argc != 2 || simrec_open(argv[1], NULL, &run) ||
                 simrec_define(run, "forces", "step,Fx,Fy,Fz", NULL, &forces);
    for (double step = 0; !failed && poll(&input, 1, 10) == 0; step++)
        failed = simrec_append(forces, (double[]){step, step / 3, step / 7, step / 11}, 4);
    if (!failed && !simrec_close(run)) return 0;
    fprintf(stderr, "%s\n", simrec_message());
    return 1;
}
