/* An error as the user gives it: in stored units, as a length such as 5mm, or as a percentage. */
#ifndef CLI_ERROR_AMOUNT_H
#define CLI_ERROR_AMOUNT_H

#include "common/terrace.h"
#include "tools/cli/options.h"

typedef enum { AMOUNT_STORED, AMOUNT_METRES, AMOUNT_FRACTION } amount_kind;

/* All zeros is an option that was not given. */
typedef struct {
    const char *option, *text; /* for messages */
    amount_kind kind;
    double value;
} error_amount;

cli_parser cli_error_amount; /* error_amount: above 0, and not a percentage */
cli_parser cli_error_bound;  /* error_amount: 0 or more, or a percentage under 100 */

/* Gives a length in stored units, and any other amount as it is. A length fails unless the camera
 * says that depth is linear, and in what unit. `path` names the depth in messages. */
bool error_amount_resolve(const error_amount *amount, const terrace_camera *camera,
                          const char *path, double *value);

#endif
