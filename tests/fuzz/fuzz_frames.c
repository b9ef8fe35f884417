/* Any bytes as a file of frames, in every format but our own: read as depth, as colour and skipped.
 */
#include "tools/io/format.h"
#include "tools/runtime/message.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_FRAMES = 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int count_frames(const char *path, const read_options *options, bool skip) {
    frame_reader reader;
    io_image image = {0};
    int count = 0;
    if (!reader_open(&reader, path, options))
        return 0;
    while (reader.format != &stream_format && count < MOST_FRAMES &&
           reader_read(&reader, &image, skip) == READ_FRAME) {
        count++;
        if (!skip && (image_bytes(&image) > image.capacity ||
                      image.channels != (options->role == ROLE_COLOR ? 3 : 1)))
            abort();
    }
    reader_close(&reader);
    image_free(&image);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const pix_fmts[] = {"gray10be", "grayf32le", "yuvj422p", "yuv420p12be",
                                           "bgr24"};
    char path[32];
    int file = memfd_create("frames", 0);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    cli_mute(true);

    read_options options = {.limits.max_pixels = 1 << 12};
    if (size && data[0] < 5)
        options.raw = (raw_layout){{3, 1 + (int)size % 3}, pix_fmts[data[0]]};
    if (count_frames(path, &options, false) > count_frames(path, &options, true))
        abort();
    options.role = ROLE_COLOR;
    options.depth_size[0] = options.depth_size[1] = size % 2 ? 3 : 0;
    count_frames(path, &options, false);
    close(file);
    return 0;
}
