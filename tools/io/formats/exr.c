/* OpenEXR, through its C library, which is loaded only when such a file is met. */
#include "tools/io/formats/exr.h"

#include "tools/io/shared_library.h"
#include "tools/runtime/message.h"

#include <pthread.h>
#include <string.h>

#ifdef OPENEXR_SONAME

static exr_library library;
static char load_error[LOAD_ERROR_SIZE];
static _Thread_local char first_error[200];

static void load(void) {
#define EXR_SYMBOL(name) {"exr_" #name, (void *)&library.name},
    const library_symbol symbols[] = {EXR_FUNCTIONS(EXR_SYMBOL){0}};
    shared_library_load(OPENEXR_SONAME, symbols, load_error);
}

const exr_library *exr_load(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!*load_error)
        return &library;
    cli_fail("%s: OpenEXR's library cannot be loaded: %s; install it", name, load_error);
    return NULL;
}

static void on_error(exr_const_context_t file, exr_result_t code, const char *message) {
    (void)file, (void)code;
    if (!*first_error)
        snprintf(first_error, sizeof first_error, "%s", message);
}

exr_context_initializer_t exr_settings(void *user_data) {
    *first_error = 0;
    return (exr_context_initializer_t){.size = sizeof(exr_context_initializer_t),
                                       .error_handler_fn = on_error,
                                       .user_data = user_data,
                                       .zip_level = -1,
                                       .dwa_quality = -1};
}

const char *exr_first_error(void) {
    return *first_error ? first_error : "damaged";
}

#else

static bool fail_unbuilt(const char *name) {
    return cli_fail("%s: is OpenEXR, which this terrace was built without; run 'make setup' and "
                    "build it again",
                    name);
}

read_result exr_file_read(frame_reader *reader, io_image *image, bool skip) {
    (void)image, (void)skip;
    return frame_if(fail_unbuilt(reader->input.name));
}

bool exr_file_write(frame_writer *writer, const io_image *image) {
    (void)image;
    return fail_unbuilt(writer->output.name);
}

#endif

static bool recognise(const uint8_t *magic) {
    return !memcmp(magic, "\x76\x2f\x31\x01", 4);
}

const file_format exr_format = {.name = "OpenEXR",
                                .extensions = "exr",
                                .recognise = recognise,
                                .state_size = sizeof(exr_reader),
                                .read = exr_file_read,
                                .holds = HOLDS_INTEGERS | HOLDS_FLOATS,
                                .write = exr_file_write};
