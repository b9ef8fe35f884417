/* Optional libraries, which are loaded only when a file needs them. */
#include "tools/io/shared_library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

bool shared_library_load(const char *soname, const library_symbol *symbols,
                         char error[LOAD_ERROR_SIZE]) {
    void *handle = dlopen(soname, RTLD_LAZY | RTLD_LOCAL), *address = handle;
    for (; address && symbols->name; symbols++) {
        address = dlsym(handle, symbols->name);
        memcpy(symbols->pointer, (const void *)&address, sizeof address);
    }
    if (!address)
        snprintf(error, LOAD_ERROR_SIZE, "%s", dlerror());
    return address;
}
