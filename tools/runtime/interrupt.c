/* Ctrl-C as a request to stop after the current frame. */
#include "tools/runtime/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

/* Supervisors such as timeout(1) send one signal twice in quick succession. */
enum { REPEAT_MILLISECONDS = 1000 };

static atomic_int caught;
static atomic_llong caught_at;

static void on_signal(int number) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long long now = time.tv_sec * 1000LL + time.tv_nsec / 1000000;
    if (!caught) {
        caught_at = now;
        caught = number;
    } else if (now - caught_at >= REPEAT_MILLISECONDS) {
        interrupt_pass_on();
    }
}

void interrupt_catch(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
}

bool interrupted(void) {
    return caught != 0;
}

void interrupt_pass_on(void) {
    signal(caught, SIG_DFL);
    raise(caught);
}
