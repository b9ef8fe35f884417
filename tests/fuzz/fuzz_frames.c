/* Any bytes as a file of frames, in every format that we parse but our own: read as depth, as
 * colour and skipped. Then the same bytes as a frame's metadata, for every format that writes some.
 */
#include "tools/io/format.h"
#include "tools/runtime/message.h"

#include <stdlib.h>
#include <string.h>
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
    while (reader.format != &stream_format && !reader.in_container && count < MOST_FRAMES &&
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

static void write_with_metadata(byte_span metadata) {
    static const char *const names[] = {"png", "pfm", "npy", "tiff", "y4m", "raw", "exr", NULL};
    static uint32_t samples[6];
    const sink_options options = {0};
    for (const char *const *name = names; *name; name++) {
        const file_format *format = format_named(*name);
        bool floats = format->holds & HOLDS_FLOATS && (metadata.size % 2 || format == &pfm_format);
        const io_image image = {3, 2, 1, floats ? TERRACE_F32 : TERRACE_U16, .data = samples};
        packed_image packed = {0};
        frame_writer writer = {
            .output = {fdopen(memfd_create("out", 0), "wb"), "out", .part_path = "out"},
            .options = &options,
            .packed = &packed,
            .metadata = metadata,
            .restoring = true};
        if (!writer.output.file || (format->pack && !format->pack(&image, &packed)))
            abort();
        format->write(&writer, &image);
        if (writer.state)
            format->release(writer.state);
        fclose(writer.output.file);
        image_free(&writer.scratch);
        packed_image_free(&packed);
    }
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
    options.channels = (channel_options){size % 2 ? "1" : NULL, (depth_packing)(size / 2 % 4)};
    count_frames(path, &options, false);
    options.channels = (channel_options){0};
    options.role = ROLE_COLOR;
    options.depth_size[0] = options.depth_size[1] = size % 2 ? 3 : 0;
    count_frames(path, &options, false);
    close(file);
    if (size > 1 && !memcmp(data, "TF", 2))
        write_with_metadata((byte_span){data, size});
    return 0;
}
