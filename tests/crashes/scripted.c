/* A solver that does as its standard input says, and answers each line with "CODE STEP MESSAGE". */
#define _GNU_SOURCE
#include <simrec.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static simrec_run *run;
static simrec_stream *forces;
static int64_t step;

/* As value() in steering.py: noise, so that it cannot be compressed. */
static double value(int64_t i) { return (double)(((uint64_t)i * 0x9e3779b97f4a7c15u) >> 11); }

/* A step that the ring refuses is taken again next time, so the steps that are kept have no gap. */
static int take_steps(long count, int with_puts) {
    for (; count > 0; count--, step++) {
        int code = simrec_append(forces, (double[]){(double)step, value(step)}, 2);
        if (!code && with_puts)
            code = simrec_put(run, "residuals/p", value(step));
        if (code)
            return code;
    }
    return 0;
}

static int open_run(int resume) {
    simrec_options options = SIMREC_OPTIONS_INIT;
    options.resume = resume;
    int code = simrec_open("run.h5", &options, &run);
    return code ? code : simrec_define(run, "forces", "step:i64,Fx", ",N", &forces);
}

static int obey(const char *word, long number) {
    if (!strcmp(word, "open") || !strcmp(word, "resume"))
        return open_run(word[0] == 'r');
    if (!strcmp(word, "steps") || !strcmp(word, "rows"))
        return take_steps(number, word[0] == 's');
    if (!strcmp(word, "at"))
        return step = number, 0;
    if (!strcmp(word, "late"))
        return simrec_put_i64(run, "late", number);
    if (!strcmp(word, "sync"))
        return simrec_sync(run);
    if (!strcmp(word, "status"))
        return simrec_status(run);
    if (!strcmp(word, "checkpoint"))
        return simrec_checkpoint(run, number);
    if (!strcmp(word, "rewind"))
        return step = number, simrec_rewind(run, number);
    if (!strcmp(word, "close"))
        return simrec_close(run);
    if (!strcmp(word, "signal"))
        raise((int)number);
    exit((int)number);
}

int main(void) {
    char line[100], word[100];
    while (fgets(line, sizeof line, stdin)) {
        long number = 0;
        sscanf(line, "%99s %ld", word, &number);
        int code = obey(word, number);
        printf("%d %lld %s\n", code, (long long)step, code ? simrec_message() : "");
        fflush(stdout);
    }
    return 0;
}
