/* Frames of bare samples in the layouts that ffmpeg names, as raw files and Y4M hold them. */
#ifndef IO_PIXEL_FORMAT_H
#define IO_PIXEL_FORMAT_H

#include "tools/io/format.h"

typedef enum {
    PLANES_GRAY,
    PLANES_420,
    PLANES_422,
    PLANES_444,
    PACKED_RGB,
    PACKED_BGR
} pixel_layout;

enum { WORD_BITS = 32 }; /* of floats and uint32, which are only grey */

typedef struct {
    pixel_layout layout;
    int bits; /* 8 to 16, or WORD_BITS */
    bool big_endian;
    bool full_range; /* of YUV colour */
    bool floats;
} pixel_format;

/* Returns false, silently, for an unknown name. */
bool pixel_format_parse(const char *name, pixel_format *format);

/* As above, for a name that the user typed. */
bool pixel_format_from_option(const char *name, pixel_format *format);
void pixel_format_name(const pixel_format *format, char *name, size_t size);

bool pixel_format_is_packed(const pixel_format *format);
terrace_sample_type pixel_format_type(const pixel_format *format);

/* The samples in one of the two planes that follow the luma. */
size_t pixel_format_chroma_samples(const pixel_format *format, int width, int height);

/* All zeros unless the format has planes of up to 16 bits. */
yuv_layout pixel_format_yuv(const pixel_format *format);

/* The narrowest format of this layout that holds the image's declared range. Planar colour keeps
 * its own format, unless the layout is packed. */
pixel_format pixel_format_for(const io_image *image, pixel_layout layout);
uint64_t pixel_format_frame_size(const pixel_format *format, int width, int height);

/* The format in which each writer stores this image. */
bool raw_output_format(const sink_options *options, const char *path, const io_image *image,
                       pixel_format *format);
bool y4m_output_format(const sink_options *options, const char *path, const io_image *image,
                       pixel_format *format);

/* Lays --pix-fmt, if it is given, over a writer's own choice. */
bool pixel_format_override(const sink_options *options, const io_image *image,
                           pixel_format *format);

/* Whether the file is being restored, and its frame brings the format that it had. */
bool pixel_format_restored(const frame_writer *writer, pixel_format *format);

/* Depth is the luma as stored. Colour goes to and from RGB by BT.601. */
bool pixels_read(frame_reader *reader, const pixel_format *format, int width, int height,
                 io_image *image, bool skip);
bool pixels_can_hold(const io_output *output, const pixel_format *format, const io_image *image);
bool pixels_write(frame_writer *writer, const pixel_format *format, const io_image *image);

#endif
