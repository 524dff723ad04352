/* Stands in for the simrec binary, to learn what the agent uses. The solver
   cannot: a child's peak memory starts at its parent's, which holds the table.

   Runs $METER_PROGRAM with the same arguments. $METER_REPORT gets a line with
   its process id and, once it has ended, a line of JSON. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *program = getenv("METER_PROGRAM"), *path = getenv("METER_REPORT");
    if (argc < 1 || !program || !path) return 2;
    pid_t agent = fork();
    if (agent == 0) {
        execv(program, argv);
        _exit(127);
    }
    close(3); /* the control socket and the ring are the agent's alone */
    close(4);
    FILE *report = fopen(path, "a");
    if (agent < 0 || !report) return 1;
    fprintf(report, "%ld\n", (long)agent);
    fflush(report);

    int status;
    struct rusage u;
    if (wait4(agent, &status, 0, &u) != agent) return 1;
    double cpu = (double)(u.ru_utime.tv_sec + u.ru_stime.tv_sec) + 1e-6 * (double)(u.ru_utime.tv_usec + u.ru_stime.tv_usec);
    fprintf(report, "{\"cpu\": %.6f, \"memory\": %ld, \"written\": %ld}\n", cpu, u.ru_maxrss * 1024, u.ru_oublock * 512);
    return fclose(report) == 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
