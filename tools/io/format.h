/* What a file format provides, and one open file of any format. Internal to tools/io. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include "common/buffer.h"
#include "tools/io/channels.h"
#include "tools/io/file_metadata.h"
#include "tools/io/input.h"
#include "tools/io/output.h"
#include "tools/io/sink.h"
#include "tools/io/source.h"

typedef struct file_format file_format;

/* ---- Reading ---- */

typedef enum { ROLE_DEPTH, ROLE_COLOR } frame_role;

typedef struct {
    frame_role role;
    raw_layout raw;          /* overrides a raw file's name */
    raw_layout raw_fallback; /* for what the name does not say */
    terrace_limits limits;
    const file_format *format; /* or NULL to go by content and name */
    int threads;               /* for a terrace stream or a video */
    view_choice view;          /* likewise */
    int depth_size[2];         /* that colour is brought to, or zeros */
    channel_options channels;  /* of depth; a terrace stream has no use for them */
    bool keep_yuv;             /* give planar colour as it is stored, and not as RGB */
    bool conceal;              /* a terrace stream repeats the last good frame for a lost one */
    bool keep_names;           /* refuse a file that could not be restored under its name */
} read_options;

typedef struct {
    io_input input;
    const read_options *options;
    const file_format *format;
    void *state;      /* the format's state_size bytes, at first zero */
    io_image scratch; /* for the format's use */
    bool alone;       /* a PNG or JPEG file under that name, and so one image */
    int64_t frames_read;
    terrace_stream_info info;  /* what the file says of frame rate, camera, holes and no-data */
    double peak;               /* of a terrace stream's PSNR, or 0 */
    terrace_frame_tags tags;   /* of the latest frame */
    trc_buffer metadata;       /* of the latest frame, as file_metadata.h describes it */
    bool dropped;              /* the latest frame, by a terrace stream's encoder */
    bool concealed;            /* the latest frame stands in for a lost one */
    bool in_container;         /* the frames, or a terrace stream's packets, are a track of one */
    track_position position;   /* of the latest frame */
    bool has_alpha;            /* the image's last channel is alpha */
    const char *channel_names; /* for messages, where channels have names; else NULL */
    unsigned warned;           /* a bit for each unread_kind */
} frame_reader;

/* Keeps both pointers. After a failure there is nothing to close. */
bool reader_open(frame_reader *reader, const char *path, const read_options *options);
void reader_close(frame_reader *reader);

/* Gives depth or colour, by the role. With skip, only the image's width and height are to be used.
 * A file with no frame at all fails. */
read_result reader_read(frame_reader *reader, io_image *image, bool skip);

/* For formats: checks a frame's shape against the limits and gives it to the image, with memory
 * unless the frame is skipped. */
bool reader_shape(frame_reader *reader, io_image *image, int64_t width, int64_t height,
                  int channels, terrace_sample_type type, bool skip);
int64_t reader_max_pixels(const frame_reader *reader);

/* For formats: the value that the file declares to mean no data. It must be one of the sample type.
 */
void reader_declare_nodata(frame_reader *reader, double value);

typedef enum {
    UNREAD_BYTES,
    UNREAD_CHROMA,
    UNREAD_CHANNELS,
    UNREAD_IMAGES,
    UNREAD_MASK,
    UNREAD_FRAMES,
    UNREAD_TAG,
    UNREAD_KINDS
} unread_kind;

/* For formats: says that a depth file holds more than is read. Each kind is said once for a file,
 * and only for the first few files. */
__attribute__((format(printf, 3, 4))) void reader_warn(frame_reader *reader, unread_kind kind,
                                                       const char *format, ...);

/* For formats: ends a file that has more bytes after its image, and says so. Where images may
 * follow one another, the bytes could hide frames, and the file is refused. */
read_result reader_end_early(frame_reader *reader);

/* For formats: refuses --keep-names. The obstacle is a clause, such as "it holds several images".
 */
bool reader_fail_restoring(frame_reader *reader, const char *obstacle);

/* Brings the channels that a format gave down to depth, as the options say, or refuses. */
bool reader_select_depth(frame_reader *reader, io_image *image);

/* ---- Writing ---- */

/* A frame compressed for its file. All zeros is empty. */
typedef struct {
    trc_buffer bytes, scratch;
} packed_image;

static inline void packed_image_free(packed_image *packed) {
    trc_buffer_free(&packed->bytes);
    trc_buffer_free(&packed->scratch);
}

typedef struct {
    io_output output;
    const sink_options *options;
    io_image scratch;
    const sink_frame *frame;    /* being written */
    const packed_image *packed; /* the frame being written, if its format packs */
    byte_span metadata;         /* of that frame */
    bool restoring;             /* the file has the name and the format that the frame came from */
    void *state;                /* the format's, for the open file; at first NULL */
    char layout[24]; /* the pixel format chosen for raw output, which cannot state it itself */
} frame_writer;

/* ---- Formats ---- */

enum {
    HOLDS_INTEGERS = 1, /* unsigned, of 8 and 16 bits */
    HOLDS_FLOATS = 2,
    HOLDS_COLOR = 4,
    HOLDS_SEQUENCE = 8,
    HOLDS_WIDE = 16 /* int16, int32 and uint32 */
};
enum { MAGIC_SIZE = 12, MAX_CHANNELS = 64 };

struct file_format {
    const char *name;
    const char *extensions; /* lower case, with spaces between; the first is written */

    /* Given the first MAGIC_SIZE bytes, padded with zeros. */
    bool (*recognise)(const uint8_t *magic);
    size_t state_size;
    /* Gives channels of any type, as stored. Colour has at most 4. */
    read_result (*read)(frame_reader *reader, io_image *image, bool skip);
    /* Or NULL. Counts an unread file's frames sooner than skipping would; -1 is a fault. */
    int64_t (*count)(frame_reader *reader);
    void (*close)(frame_reader *reader); /* or NULL */
    bool one_frame;                      /* in a named file, so counting need not open it */

    unsigned holds;                                             /* when written */
    bool (*write)(frame_writer *writer, const io_image *image); /* or NULL */
    /* Or NULL. The slow half of writing, which comes first and may run on any thread. */
    bool (*pack)(const io_image *image, packed_image *packed);
    /* Or NULL. Ends a file that has frames. It is not `whole` if the input has more. */
    bool (*finish)(frame_writer *writer, bool whole);
    void (*release)(void *state); /* a writer's state, if it sets one */
};

extern const file_format png_format, jpeg_format, pnm_format, pfm_format, npy_format, tiff_format,
    y4m_format, raw_format, stream_format, foreign_format, colmap_format, sintel_format, exr_format,
    video_format, matroska_format;

/* Whether a file starts with COLMAP's header and has just the length that it states. */
bool colmap_fills_file(io_input *input);

/* By a name or an extension in any case, such as "TIF"; NULL if there is none. */
const file_format *format_named(const char *word);
const file_format *format_of_path(const char *path);

/* For writers: the metadata that says how the frame's file was stored, if it is being restored. */
static inline byte_span writer_storage(const frame_writer *writer) {
    return writer->restoring ? writer->metadata : (byte_span){0};
}

/* Refuses an output whose extension promises another format or a container. */
bool format_check_name(const file_format *written, const char *path);

#endif
