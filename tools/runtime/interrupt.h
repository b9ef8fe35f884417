/* Ctrl-C as a request to stop after the current frame. */
#ifndef RUNTIME_INTERRUPT_H
#define RUNTIME_INTERRUPT_H

#include <stdbool.h>

/* From here on SIGINT, SIGTERM and SIGHUP end every input instead of the program. A second one, a
 * second or more after the first, ends the program at once. */
void interrupt_catch(void);
bool interrupted(void);

/* Ends the program by the signal that was caught, so that a script sees unfinished work. Does
 * nothing if none was. */
void interrupt_pass_on(void);

#endif
