/* Optional libraries, which are loaded only when a file needs them. */
#ifndef IO_SHARED_LIBRARY_H
#define IO_SHARED_LIBRARY_H

#include <stdbool.h>

typedef struct {
    const char *name;
    void *pointer; /* to the function pointer that is to be set */
} library_symbol;

enum { LOAD_ERROR_SIZE = 300 };

/* Looks the symbols up in the library and in those that it needs. They end with a NULL name. After
 * a failure, `error` has the system's reason. */
bool shared_library_load(const char *soname, const library_symbol *symbols,
                         char error[LOAD_ERROR_SIZE]);

#endif
