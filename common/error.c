/* Status texts and error messages. */
#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

const char *terrace_status_text(terrace_status status) {
    switch (status) {
    case TERRACE_OK:
        return "no error";
    case TERRACE_ERROR_ARGUMENT:
        return "invalid setting or argument";
    case TERRACE_ERROR_MEMORY:
        return "out of memory";
    case TERRACE_ERROR_LIMIT:
        return "frame larger than the limits allow";
    case TERRACE_ERROR_RANGE:
        return "sample beyond the declared range";
    case TERRACE_ERROR_RATE:
        return "rate ceiling too low";
    case TERRACE_ERROR_NOT_A_STREAM:
        return "not a terrace stream";
    case TERRACE_ERROR_TRUNCATED:
        return "data ends inside a packet";
    case TERRACE_ERROR_DAMAGED:
        return "damaged packet";
    case TERRACE_ERROR_UNSUPPORTED:
        return "stream needs a newer terrace";
    case TERRACE_ERROR_MISSING_REFERENCE:
        return "missing reference frame";
    case TERRACE_ERROR_READ:
        return "reading failed";
    }
    return "unknown status";
}

terrace_status trc_fail(terrace_error *error, terrace_status status, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}
