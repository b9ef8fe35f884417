/* What the parts of the OpenEXR format share. Without OPENEXR_SONAME, the build has no OpenEXR. */
#ifndef IO_FORMATS_EXR_H
#define IO_FORMATS_EXR_H

#include "tools/io/samples.h"

read_result exr_file_read(frame_reader *reader, io_image *image, bool skip);
bool exr_file_write(frame_writer *writer, const io_image *image);

enum { EXR_MAX_CHOSEN = 4, EXR_NAMES_SIZE = 600 };

typedef struct {
    char names[EXR_NAMES_SIZE]; /* of the channels, for messages */
} exr_reader;

#ifdef OPENEXR_SONAME
#include <openexr.h>

/* clang-format off */
#define EXR_FUNCTIONS(X) \
    X(start_read) X(start_write) X(finish) X(get_count) X(get_name) X(get_storage) X(get_channels) \
    X(get_data_window) X(get_display_window) X(get_scanlines_per_chunk) X(get_tile_sizes) \
    X(read_scanline_chunk_info) X(read_tile_chunk_info) X(decoding_initialize) \
    X(decoding_update) X(decoding_choose_default_routines) X(decoding_run) X(decoding_destroy) \
    X(add_part) X(initialize_required_attr) X(add_channel) X(set_longname_support) X(write_header) \
    X(write_scanline_chunk_info) X(encoding_initialize) X(encoding_update) \
    X(encoding_choose_default_routines) X(encoding_run) X(encoding_destroy)
/* clang-format on */

/* OpenEXRCore's functions, without their prefix. */
typedef struct {
#define EXR_POINTER(name) __typeof__(exr_##name) *(name);
    EXR_FUNCTIONS(EXR_POINTER)
} exr_library;

/* Loads the library on first use. Returns NULL if that fails, and `name` is for that message. */
const exr_library *exr_load(const char *name);

/* Settings under which exr_first_error is this thread's first failure from here on. */
exr_context_initializer_t exr_settings(void *user_data);
const char *exr_first_error(void);

/* The channels of one part that are read, in the image's order. */
typedef struct {
    int part, count;
    const exr_attr_chlist_entry_t *channels[EXR_MAX_CHOSEN];
} exr_choice;

/* Finds the depth or the colour, or refuses with a list of the channels. */
bool exr_choose(frame_reader *reader, const exr_library *exr, exr_const_context_t file,
                exr_choice *choice);
#endif

#endif
