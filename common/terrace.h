/* libterrace: a codec for depth maps. This header is the whole public interface.
 *
 * One frame goes in and one packet comes out, or one for each of several views; a stream is its
 * packets laid end to end. The library does no file I/O, never prints or exits, and keeps no
 * mutable global state. An encoder or decoder serves one thread at a time; separate objects are
 * independent. No call keeps a pointer that it was given, but for a reader's source. Strides are in
 * bytes and at least a row long; samples are in the machine's byte order, at any alignment. Calls
 * expect C's default floating-point environment.
 *
 * A program built with this header runs with any later libterrace.so.1. Structs keep their sizes
 * and enumerators their values; new fields take the place of `reserved`, with zero meaning what
 * happens today. So start each struct from its _defaults call or from all zeros: input whose
 * `reserved` is not zero is refused. Expect enumerators that are not listed here, statuses among
 * them. */
#ifndef TERRACE_H
#define TERRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TERRACE_API __attribute__((visibility("default")))

#define TERRACE_VERSION_MAJOR 1
#define TERRACE_VERSION_MINOR 1
#define TERRACE_VERSION_PATCH 0

/* The running library's version, as a static "MAJOR.MINOR.PATCH". */
TERRACE_API const char *terrace_version(void);

/* ---- Errors ---- */

typedef enum {
    TERRACE_OK = 0,
    TERRACE_ERROR_ARGUMENT,          /* a setting or argument is invalid, or two conflict */
    TERRACE_ERROR_MEMORY,            /* an allocation failed */
    TERRACE_ERROR_LIMIT,             /* the frame is larger than the limits allow */
    TERRACE_ERROR_RANGE,             /* a sample lies above the format's max_value */
    TERRACE_ERROR_RATE,              /* the rate ceiling is too low for any usable frame */
    TERRACE_ERROR_NOT_A_STREAM,      /* the bytes do not start a packet */
    TERRACE_ERROR_TRUNCATED,         /* the bytes end inside a packet */
    TERRACE_ERROR_DAMAGED,           /* a wrong checksum or impossible content */
    TERRACE_ERROR_UNSUPPORTED,       /* a later format version, coding tool or model */
    TERRACE_ERROR_MISSING_REFERENCE, /* the frame is predicted from one that was not decoded */
    TERRACE_ERROR_READ               /* the caller's read function failed */
} terrace_status;

/* A static line on what a status means. */
TERRACE_API const char *terrace_status_text(terrace_status status);

/* Calls that take one of these fill it on failure with the cause, values included, and a closing
 * NUL. The wording may change. It may be NULL; other pointers may only where that is stated. */
typedef struct {
    char message[200];
} terrace_error;

/* ---- What a stream holds ---- */

typedef enum {
    TERRACE_U8,
    TERRACE_U16,
    TERRACE_F32,
    TERRACE_I16,
    TERRACE_I32,
    TERRACE_U32
} terrace_sample_type;

typedef enum {
    TERRACE_HOLES_ZERO, /* the set of zero pixels is kept exactly, but under hole_error */
    TERRACE_HOLES_NONE  /* zero is an ordinary depth; non-finite floats are still holes */
} terrace_holes;

typedef struct {
    int width, height;
    terrace_sample_type type;
    uint32_t max_value; /* largest legal U8 or U16 sample, such as 1023; 0 means the type's own */
    terrace_holes holes;
} terrace_format;

/* What a stored value v means. */
typedef enum {
    TERRACE_MEANING_UNKNOWN,
    TERRACE_MEANING_LINEAR,   /* z = v * unit */
    TERRACE_MEANING_INVERSE,  /* 1/z = v / max_value * (1/znear - 1/zfar) + 1/zfar */
    TERRACE_MEANING_DISPARITY /* z = baseline * fx / (v * unit + disparity_offset) */
} terrace_meaning;

/* Camera to world: world = rotation * point + position, with the camera's x right, y down and z
 * forward. The rotation is row-major. */
typedef struct {
    double rotation[9];
    double position[3];
} terrace_pose;

/* All zeros is a camera of which nothing is known. Every field returns from a stream exactly,
 * but for a pose without has_pose. */
typedef struct {
    bool has_intrinsics;
    double fx, fy, cx, cy, skew; /* pixels, from the centre of the top left one */
    terrace_meaning meaning;
    double unit; /* metres (linear) or pixels (disparity) per stored unit */
    double znear, zfar;
    double baseline, disparity_offset;
    bool world_z; /* z is the world's Z coordinate, as in MSR 3D Video, not the camera's */
    bool has_pose;
    terrace_pose pose; /* of frames that bring none of their own */
} terrace_camera;

typedef enum {
    TERRACE_PROJECTION_PERSPECTIVE,
    TERRACE_PROJECTION_EQUIRECTANGULAR
} terrace_projection;

#define TERRACE_MAX_NODATA 6
#define TERRACE_MAX_VIEWS 32

/* Carried by every key frame. */
typedef struct {
    terrace_format format;
    terrace_camera camera;
    uint32_t fps_numerator, fps_denominator; /* 0/0 when unknown */

    /* No-data markers: finite values of the sample type, such as 65535 or -9999, that mark holes
     * too. Each returns as itself at every quality, and no valid sample becomes one. Unless told
     * not to, an encoder adds those that terrace_find_nodata finds, from the frame that shows them
     * to the end of its key-frame group. */
    int nodata_count;
    double nodata[TERRACE_MAX_NODATA];

    /* An equirectangular camera has no intrinsics, and its z is the distance along the ray. The
     * ranges are {min, max} in degrees, of the image's outer edges, and are 0 for other cameras.
     * Longitude grows to the left and latitude upward, from the camera's z. */
    terrace_projection projection;
    double longitude_range[2], latitude_range[2];
    uint64_t reserved[4];
} terrace_stream_info;

#define TERRACE_MAX_NAME 255
#define TERRACE_MAX_METADATA (1 << 20)

/* What travels with one frame. All zeros is none of it. */
typedef struct {
    bool has_timestamp;
    int64_t timestamp; /* nanoseconds */
    bool has_pose;
    terrace_pose pose;
    char name[TERRACE_MAX_NAME + 1]; /* ends with a NUL; any bytes, so untrusted when decoded */
    uint64_t reserved[4];
} terrace_frame_tags;

#define TERRACE_DEFAULT_MAX_SIDE 16384
#define TERRACE_DEFAULT_MAX_PIXELS 128000000

/* Frames beyond these are refused before any large allocation. Zero means the default. The format
 * itself stops at 65,535 pixels a side and 2^30 pixels. */
typedef struct {
    int max_side;
    int64_t max_pixels;
    uint64_t reserved[2];
} terrace_limits;

/* One depth image and its optional colour: 8-bit sRGB, R G B interleaved, of the depth's size. */
typedef struct {
    const void *depth;
    size_t depth_stride;
    const uint8_t *color; /* or NULL */
    size_t color_stride;
} terrace_image;

/* ---- Segmentation ---- */

typedef enum {
    TERRACE_METHOD_AUTO,   /* joint with colour and depth without; the encoder may try others */
    TERRACE_METHOD_JOINT,  /* k-means on CIELab and xyz; without colour, on xyz alone */
    TERRACE_METHOD_COLOR,  /* k-means on CIELab */
    TERRACE_METHOD_DEPTH,  /* k-means on xyz */
    TERRACE_METHOD_PLANES, /* planar faces, by region growing and Bayesian relabelling */
    TERRACE_METHOD_Z       /* k-means on z alone */
} terrace_method;

typedef struct {
    terrace_method method;
    uint32_t seed;  /* the same seed gives the same map */
    int clusters;   /* k of k-means */
    double lambda;  /* weight of geometry against colour */
    int min_region; /* detached pieces under this many pixels join a neighbour; 0 keeps them */

    /* The plane segmenter's six parameters. Zero takes each from the image's own noise. */
    double max_angle;       /* degrees between a pixel's tangent plane and its region's */
    double max_distance;    /* stored units between a pixel and its region's plane */
    int window;             /* side of the seed and candidate window, odd */
    double seed_quality;    /* 0 to 1: how planar a seed's window must be */
    double zeta, kappa;     /* strength of the surface and edge priors; negative turns one off */
    bool no_bayesian_stage; /* stop after region growing */
    uint64_t reserved[4];
} terrace_segment_settings;

TERRACE_API void terrace_segment_defaults(terrace_segment_settings *settings);

/* Writes width * height packed labels: 0 for no region, else 1 to *region_count. Without
 * intrinsics a 60 degree view is assumed. */
TERRACE_API terrace_status terrace_segment(const terrace_segment_settings *settings,
                                           const terrace_stream_info *info,
                                           const terrace_image *image, uint16_t *labels,
                                           int *region_count, terrace_error *error);

/* ---- Encoding ---- */

typedef enum {
    TERRACE_PROFILE_BEST, /* every choice by rate and distortion */
    TERRACE_PROFILE_PAPER /* k-means regions, one fixed sample grid, a JPEG2000 residual */
} terrace_profile;

typedef enum {
    TERRACE_RESIDUAL_AUTO,    /* JPEG2000 when that is smaller than refining the grid */
    TERRACE_RESIDUAL_JPEG2000 /* always, over a grid coarse enough to leave it the detail */
} terrace_residual;

typedef enum { TERRACE_TUNE_PSNR, TERRACE_TUNE_SYNTHESIS } terrace_tune;

/* With max_error, psnr, rms_error, bpp and bitrate all zero, coding is lossless. Each is a
 * guarantee, measured on the encoder's own reconstruction. max_error combines with psnr or
 * rms_error; a rate stands alone. */
typedef struct {
    double max_error;    /* no valid sample moves further, in stored units */
    bool relative_error; /* max_error is a fraction of each sample instead */
    double psnr;         /* dB over valid pixels, pooled over each key-frame group */
    double peak;         /* 0: 255 for 8 bits, else the first frame's 99th percentile */
    double bpp;          /* ceiling on bits per pixel, all bytes counted */
    double bitrate;      /* ceiling in kilobits per second; needs a frame rate */
    int64_t frame_count; /* frames to come, or 0 if unknown; lets bpp land close to its ceiling */
    int64_t first_frame; /* the first frame's number, where other encoders code those before it */

    int effort;  /* 1 for live capture to 9 for the smallest */
    int keyint;  /* longest key-frame interval; 0 is 32, and lets a lossless frame be a key frame
                    unless prediction saves over 3% */
    int threads; /* the most to use, 0 being 1; the bytes do not depend on it */
    terrace_profile profile;
    terrace_residual residual;
    int grid; /* finest sample spacing, a power of two up to 128; 0 lets the profile choose */
    terrace_segment_settings segmentation;
    terrace_tune tune;
    double shift; /* pixels that one stored unit moves a point in the farthest rendered view */
    terrace_limits limits;
    bool only_named_nodata; /* do not look for markers beyond those in the stream info */
    double rms_error;       /* in place of psnr: the root mean square error, in stored units */
    /* The cameras whose rendered views count when tuning for synthesis, as terrace_render takes
     * them, in place of `shift`. With neither, several views are tuned for those between their
     * cameras. */
    const terrace_stream_info *targets;
    int target_count;
    /* The share of each frame's pixels that may change between hole and valid; 0 keeps holes exact.
     * Errors then count where a pixel is valid on both sides. */
    double hole_error;
    uint64_t reserved[11];
} terrace_settings;

/* Lossless, on one thread. A later library may make other bytes from the same settings. */
TERRACE_API void terrace_settings_defaults(terrace_settings *settings);

/* Whether an encoder with these settings looks at colour. If not, it need not be read. */
TERRACE_API bool terrace_settings_use_color(const terrace_settings *settings);

/* Adds to info->nodata the markers that are plain to see in this frame: extreme values that lie far
 * outside all the others. docs/library.md gives the rule. */
TERRACE_API terrace_status terrace_find_nodata(terrace_stream_info *info, const void *depth,
                                               size_t depth_stride);

/* The peak that an encoder takes from this first frame when given none: 255 for 8 bits, else the
 * 99th percentile of the valid samples' magnitudes, less any float sky. 0 if the frame is blank.
 * The first call leaves out the markers that terrace_find_nodata finds; the second, just those that
 * info names. */
TERRACE_API terrace_status terrace_default_peak(const terrace_format *format, const void *depth,
                                                size_t depth_stride, double *peak);
TERRACE_API terrace_status terrace_stream_peak(const terrace_stream_info *info, const void *depth,
                                               size_t depth_stride, double *peak);

typedef struct {
    terrace_image image;
    terrace_frame_tags tags;
    bool force_key;
    /* Up to TERRACE_MAX_METADATA bytes of the caller's own, which travel in the frame's packet. */
    const void *metadata;
    size_t metadata_size;
    /* Or NULL: the colour as the receiver will decode it, laid out as image.color. Tuning for
     * synthesis then has depth make up for its errors. */
    const uint8_t *coded_color;
    uint64_t reserved[1];
} terrace_frame;

typedef struct {
    const uint8_t *data; /* the encoder's, until it next encodes or is destroyed */
    size_t size;
    bool key;
    double peak;          /* of the stream's PSNR; 0 while all frames were blank */
    int64_t valid_pixels; /* the rest is measured on the reconstruction, in stored units */
    double squared_error; /* summed over the valid pixels */
    double worst_error;
    /* A bitrate had no room for the frame. The packet keeps its place and tags, and decodes as the
     * frame before it, or as all holes if there is none. Its three measures are 0. */
    bool dropped;
    uint64_t reserved[3];
} terrace_packet;

typedef struct terrace_encoder terrace_encoder;

/* Copies info and settings. On failure *encoder is NULL. */
TERRACE_API terrace_status terrace_encoder_create(const terrace_stream_info *info,
                                                  const terrace_settings *settings,
                                                  terrace_encoder **encoder, terrace_error *error);
TERRACE_API void terrace_encoder_destroy(terrace_encoder *encoder); /* takes NULL */

/* Several views in one stream: up to TERRACE_MAX_VIEWS, of one format and frame rate, each with a
 * camera. A frame is then a packet for each view, in order, and a view is predicted from the
 * earlier ones. Each view meets the bounds and the PSNR; a rate counts all views' bytes and, for
 * bpp, pixels. The calls that name no view take one view, or mean the first. */
TERRACE_API terrace_status terrace_encoder_create_views(const terrace_stream_info *infos,
                                                        int view_count,
                                                        const terrace_settings *settings,
                                                        terrace_encoder **encoder,
                                                        terrace_error *error);

/* `frames` and `packets` have an entry for each view. If any frame has force_key, all are key
 * frames. A frame is dropped, or fails, in all views or in none. */
TERRACE_API terrace_status terrace_encode_views(terrace_encoder *encoder,
                                                const terrace_frame *frames,
                                                terrace_packet *packets, terrace_error *error);

/* Shows the encoder a frame ahead of time. Under bpp, one that has seen all frame_count frames in
 * order before it codes the first gives the bytes that blank or simple frames do not need to the
 * others. Otherwise it does nothing. Colour is not read. With several views, `frame` has an entry
 * for each. */
TERRACE_API terrace_status terrace_encoder_preview(terrace_encoder *encoder,
                                                   const terrace_frame *frame,
                                                   terrace_error *error);

/* Codes the next frame, which has the stream's size and type. Nothing is held back, so there is no
 * flush. After a failure the frame is not part of the stream, and the encoder takes another. */
TERRACE_API terrace_status terrace_encode(terrace_encoder *encoder, const terrace_frame *frame,
                                          terrace_packet *packet, terrace_error *error);

/* Copies out what a decoder makes of the last packet. Before the first packet there is nothing
 * (TERRACE_ERROR_MISSING_REFERENCE). */
TERRACE_API terrace_status terrace_encoder_reconstruction(const terrace_encoder *encoder,
                                                          void *depth, size_t depth_stride);

TERRACE_API terrace_status terrace_encoder_view_reconstruction(const terrace_encoder *encoder,
                                                               int view, void *depth,
                                                               size_t depth_stride);

/* The stream info as of the last packet, with the no-data markers that the encoder has found. There
 * is one for each view. They are the encoder's, and change when it next encodes. */
TERRACE_API const terrace_stream_info *terrace_encoder_stream(const terrace_encoder *encoder);

/* Changes the ceiling, from the next frame on, of an encoder that was created with a bitrate. */
TERRACE_API terrace_status terrace_encoder_set_bitrate(terrace_encoder *encoder, double bitrate);

/* ---- Decoding ---- */

typedef enum {
    TERRACE_PART_HEADER, /* with the checksum */
    TERRACE_PART_HOLES,
    TERRACE_PART_REGIONS,
    TERRACE_PART_SAMPLES,
    TERRACE_PART_RESIDUAL,
    TERRACE_PART_EXACT,
    TERRACE_PART_COUNT /* never grows: later tools count under the parts above */
} terrace_part;

typedef struct {
    size_t size; /* of the whole packet; the parts add up to it */
    size_t part_sizes[TERRACE_PART_COUNT];
    uint64_t frame_number; /* as its encoder counted, from first_frame */
    bool key;
    terrace_frame_tags tags;
    terrace_stream_info stream; /* key frames only */
    double peak;                /* key frames, and the first frame after blank ones; else 0 */
    bool dropped;               /* as in terrace_packet */
    const uint8_t *metadata;    /* the frame's, inside the packet's own bytes; untrusted */
    size_t metadata_size;
    int view, view_count; /* 0 and 1 for a stream of one view */
    uint64_t reserved[4];
} terrace_packet_info;

/* Reads the header of the packet that starts at data and verifies its checksum, without decoding.
 * Further bytes may follow the packet. On TERRACE_ERROR_TRUNCATED, info->size is how many bytes to
 * call again with, never more than the packet has. Damage can claim gigabytes there, so allocate
 * for the bytes that arrive. After other failures *info means nothing. */
TERRACE_API terrace_status terrace_probe(const uint8_t *data, size_t size,
                                         terrace_packet_info *info, terrace_error *error);

/* A later view's key packet states its stream info by how it differs from the first view's, so
 * terrace_probe leaves that zero. This call fills it in, given the first view's as of that frame.
 * Either leaves a peak that is the first view's at 0. */
TERRACE_API terrace_status terrace_probe_view(const uint8_t *data, size_t size,
                                              const terrace_stream_info *first_view,
                                              terrace_packet_info *info, terrace_error *error);

/* The offset of the first byte at which a packet may start, or size: where to probe next after
 * damage, or to join a stream. */
TERRACE_API size_t terrace_find_packet(const uint8_t *data, size_t size);

typedef struct terrace_decoder terrace_decoder;

/* limits may be NULL. On failure *decoder is NULL. */
TERRACE_API terrace_status terrace_decoder_create(const terrace_limits *limits,
                                                  terrace_decoder **decoder, terrace_error *error);
TERRACE_API void terrace_decoder_destroy(terrace_decoder *decoder); /* takes NULL */

/* Lets large frames use this many threads. The default is 1. */
TERRACE_API void terrace_decoder_set_threads(terrace_decoder *decoder, int threads);

/* Decodes the packet that starts at data, which may be any bytes. On success *info describes it,
 * with stream and peak filled in for every frame. After a failure *info is as terrace_probe leaves
 * it, and the decoder takes further packets.
 *
 * Give it the views of each frame in order, up to the last that is wanted; a view needs all before
 * it, and none after it. */
TERRACE_API terrace_status terrace_decode(terrace_decoder *decoder, const uint8_t *data,
                                          size_t size, terrace_packet_info *info,
                                          terrace_error *error);

/* Copies out the last frame that decoded well, leaving any padding between rows alone. Any key
 * frame may change the size and type, so size `depth` by that frame's own info->stream.format.
 *
 * Lost and damaged packets leave that frame in place. There is none
 * (TERRACE_ERROR_MISSING_REFERENCE) before the first, after memory ran out, or after a packet with
 * a right checksum and wrong content. */
TERRACE_API terrace_status terrace_decoder_frame(const terrace_decoder *decoder, void *depth,
                                                 size_t depth_stride);

/* The same for the last frame of one view, where terrace_decoder_frame gives that of the last
 * packet. */
TERRACE_API terrace_status terrace_decoder_view_frame(const terrace_decoder *decoder, int view,
                                                      void *depth, size_t depth_stride);

/* What a frame was decoded from. Each layer is an image of the frame's size. */
typedef enum {
    TERRACE_LAYER_HOLES,      /* uint8_t: 1 at a hole, else 0 */
    TERRACE_LAYER_BOUNDARIES, /* uint8_t: the region map as it is coded, in TERRACE_BOUNDARY flags
                               */
    /* uint32_t: 0 at a hole, else the region's number, from 1 in raster order. A region is a set of
     * pixels that are connected across no boundary; a boundary may also end inside one. */
    TERRACE_LAYER_REGIONS,

    /* Those below have to be kept while the frame is decoded. */
    TERRACE_LAYER_PREDICTION,       /* samples: what an earlier frame or view predicted */
    TERRACE_LAYER_PREDICTION_HOLES, /* uint8_t: 1 where it predicted no sample, else 0 */
    TERRACE_LAYER_SURFACE,          /* samples: the regions' surface, before any residual */
    /* uint8_t: the least k for which the aligned cell of 2^k pixels a side around this pixel has a
     * nonzero detail, or 0 if none has. The samples there are 2^(k - 1) pixels apart. */
    TERRACE_LAYER_GRID,
    /* float: the bits that were read for each pixel; a cell's are shared among its pixels. Headers,
     * tables, motion, JPEG2000 and raw frames have no place, and are left out. */
    TERRACE_LAYER_BITS
} terrace_layer;

/* A boundary parts the pixel from the one to its left, or from the one above. */
enum { TERRACE_BOUNDARY_LEFT = 1, TERRACE_BOUNDARY_UP = 2 };

/* Keeps all layers from the next packet on, which takes time and 14 bytes a pixel. */
TERRACE_API void terrace_decoder_keep_layers(terrace_decoder *decoder, bool keep);

/* Copies out a layer of the frame that terrace_decoder_frame gives. A frame may lack it
 * (TERRACE_ERROR_MISSING_REFERENCE): one that is not predicted has no prediction, and one from the
 * exact coder alone has no boundaries, regions, surface or grid. A repeat has the holes, boundaries
 * and regions of the frame before, and no bits. A layer that was not kept fails with
 * TERRACE_ERROR_ARGUMENT. */
TERRACE_API terrace_status terrace_decoder_layer(const terrace_decoder *decoder,
                                                 terrace_layer layer, void *data, size_t stride);

/* ---- Reading streams ---- */

/* A reader finds a stream's packets, numbers its frames through joins, and decodes those that are
 * asked for. docs/reading.md gives the rules for damage, loss and repeats. Unlike other objects, a
 * reader keeps the pointers in its source, which must stay valid until it is destroyed. */
typedef struct terrace_reader terrace_reader;

/* Copies up to `size` bytes from `offset` on, and returns how many: 0 at the end, or a negative
 * number for TERRACE_ERROR_READ. It should wait for one byte only. The arguments are pread's. */
typedef ptrdiff_t (*terrace_read_function)(void *context, void *data, size_t size, int64_t offset);

/* A stream's bytes: `data`, which is read in place, or else what `read` gives. */
typedef struct {
    const uint8_t *data;
    terrace_read_function read;
    void *context;
    int64_t size;    /* not used if sequential */
    bool sequential; /* as a pipe: each read starts where the last one ended */
    uint64_t reserved[4];
} terrace_source;

/* All zeros is the default. */
typedef struct {
    terrace_limits limits;
    int threads;       /* as terrace_decoder_set_threads */
    bool packets_only; /* nothing will be decoded, so no packet is kept for later frames */
    /* The view that items, descriptions and decoded frames are of. The views before it are decoded
     * with it, and so are up to `later_views` after it; any others cost nothing if they are lost.
     */
    int view, later_views;
    uint64_t reserved[7];
} terrace_reader_options;

/* Reads nothing yet. options may be NULL. On failure *reader is NULL. */
TERRACE_API terrace_status terrace_reader_create(const terrace_source *source,
                                                 const terrace_reader_options *options,
                                                 terrace_reader **reader, terrace_error *error);
TERRACE_API void terrace_reader_destroy(terrace_reader *reader); /* takes NULL */

typedef enum {
    TERRACE_ITEM_END,    /* `number` is the count of frames, and `offset` that of bytes */
    TERRACE_ITEM_FRAME,  /* a frame's packet, whose checksum is right */
    TERRACE_ITEM_GAP,    /* `count` frames without a packet, `size` damaged bytes, or both */
    TERRACE_ITEM_IGNORED /* a packet of the earlier frame `number`, which came twice or late */
} terrace_item_kind;

typedef struct {
    terrace_item_kind kind;
    int64_t number, count; /* the frames that it accounts for, numbered through joins */
    int64_t offset, size;  /* its bytes in the source */

    /* Why a gap is there, or TERRACE_ERROR_MISSING_REFERENCE for a frame that follows a gap in its
     * key-frame group and so will not decode. Otherwise TERRACE_OK. */
    terrace_status status;
    terrace_error cause;

    /* Frames only. info.stream is that of the latest key frame, if status is TERRACE_OK, and
     * number - info.frame_number grows at each join. The bytes are valid until the reader moves. */
    const uint8_t *data;
    terrace_packet_info info;
    uint64_t reserved[4];
} terrace_item;

/* Moves to the next item, and decodes nothing of it. Each frame number comes up once, in order, as
 * a frame or in a gap. Memory does not grow with the stream, and an intact packet is given without
 * waiting for any byte after it.
 *
 * Damage is an item and no failure, unless the source ends without one whole packet: the status is
 * then the first damage's, or TERRACE_ERROR_NOT_A_STREAM, and item->size is the source's. After
 * TERRACE_ERROR_READ the call may be repeated. A frame of too few views for options.view fails with
 * TERRACE_ERROR_ARGUMENT, and the reader goes on. */
TERRACE_API terrace_status terrace_reader_next(terrace_reader *reader, terrace_item *item,
                                               terrace_error *error);

/* Makes the items go on from this frame, or from the end if there are fewer. A sequential source
 * cannot go back before its latest packet (TERRACE_ERROR_ARGUMENT). Any other is indexed as far as
 * the frame, from the packets' headers, and read from the key frame before it. */
TERRACE_API terrace_status terrace_reader_seek(terrace_reader *reader, int64_t number,
                                               terrace_error *error);

/* Decodes the latest item, which must be a frame, after any earlier frames that it needs. *info is
 * as from terrace_decode. After a failure the reader goes on to other frames. */
TERRACE_API terrace_status terrace_reader_decode(terrace_reader *reader, terrace_packet_info *info,
                                                 terrace_error *error);

/* Seeks to a frame, moves to it and decodes it. A frame in a gap fails with the gap's status, and
 * one past the end with TERRACE_ERROR_ARGUMENT. */
TERRACE_API terrace_status terrace_reader_read(terrace_reader *reader, int64_t number,
                                               terrace_packet_info *info, terrace_error *error);

/* As terrace_decoder_frame, but there is a frame only if the latest item has been decoded. */
TERRACE_API terrace_status terrace_reader_frame(const terrace_reader *reader, void *depth,
                                                size_t depth_stride);

/* These three are for the other views that are read of the latest item, which must be a frame. The
 * first gives a gap for a view without a packet. No packet is decoded twice. */
TERRACE_API terrace_status terrace_reader_view(const terrace_reader *reader, int view,
                                               terrace_item *item, terrace_error *error);
TERRACE_API terrace_status terrace_reader_decode_view(terrace_reader *reader, int view,
                                                      terrace_packet_info *info,
                                                      terrace_error *error);
TERRACE_API terrace_status terrace_reader_view_frame(const terrace_reader *reader, int view,
                                                     void *depth, size_t depth_stride);

/* As terrace_decoder_keep_layers and terrace_decoder_layer, for the latest item. The layers are of
 * the last of its views that has been decoded. */
TERRACE_API void terrace_reader_keep_layers(terrace_reader *reader, bool keep);
TERRACE_API terrace_status terrace_reader_layer(const terrace_reader *reader, terrace_layer layer,
                                                void *data, size_t stride);

/* The calls below use the index, so they refuse a sequential source (TERRACE_ERROR_ARGUMENT). They
 * do not move the reader. The index takes 32 bytes for a frame of any number of views, and 16 more
 * for a timestamp. */

/* Indexes the whole source and counts its frames, lost ones included. Fails as terrace_reader_next
 * does if there is no packet. */
TERRACE_API terrace_status terrace_reader_count(terrace_reader *reader, int64_t *count,
                                                terrace_error *error);

/* Makes another reader, at frame 0, that shares the source and the whole index. Each may serve its
 * own thread, if the read function allows that, and they may be destroyed in any order. Once a
 * reader has been counted, several threads may clone it at once. On failure *clone is NULL. */
TERRACE_API terrace_status terrace_reader_clone(terrace_reader *reader, terrace_reader **clone,
                                                terrace_error *error);

/* As terrace_probe of a frame's packet, but with no metadata. Unless `checked`, it reads only the
 * header, which is much quicker and may give damaged values. A frame without a packet fails with
 * TERRACE_ERROR_MISSING_REFERENCE, and one past the end with TERRACE_ERROR_ARGUMENT. */
TERRACE_API terrace_status terrace_reader_describe(terrace_reader *reader, int64_t number,
                                                   bool checked, terrace_packet_info *info,
                                                   terrace_error *error);

/* The number of the last key frame up to this frame, or 0 if there is none. */
TERRACE_API terrace_status terrace_reader_find_key(terrace_reader *reader, int64_t number,
                                                   int64_t *key, terrace_error *error);

/* The number of the intact packet whose timestamp is nearest, the earlier of two as near.
 * Timestamps are the first view's, in any order. Fails with TERRACE_ERROR_ARGUMENT if no such
 * packet has one. */
TERRACE_API terrace_status terrace_reader_find_time(terrace_reader *reader, int64_t timestamp,
                                                    int64_t *number, terrace_error *error);

/* ---- Rendering ---- */

typedef enum {
    TERRACE_LAYOUT_RGB,    /* one plane, R G B interleaved */
    TERRACE_LAYOUT_YUV400, /* one plane */
    TERRACE_LAYOUT_YUV420, /* three planes; chroma has half the width and height, rounded up */
    TERRACE_LAYOUT_YUV422, /* chroma has half the width, rounded up */
    TERRACE_LAYOUT_YUV444
} terrace_layout;

/* Colour in the caller's memory. The renderer never converts between colour spaces or ranges. */
typedef struct {
    int width, height;
    terrace_layout layout;
    int bits;        /* 8 to 16, 0 being 8; samples of over 8 bits are the low bits of a uint16_t */
    void *planes[3]; /* a source view's are only read */
    size_t strides[3];
    uint64_t reserved[4];
} terrace_picture;

/* A source view: depth and colour with the same field of view. Their sizes may differ; depth is
 * then brought to the colour's size, with its edges kept sharp. */
typedef struct {
    /* The depth's format, no-data markers and camera. The intrinsics are in the depth's pixels, and
     * the pose is this frame's; a camera without one stands at the origin. */
    terrace_stream_info info;
    const void *depth;
    size_t depth_stride;
    terrace_picture color;
    /* Without a target camera, the value v moves a point v * shift + offset pixels of the colour to
     * the left. */
    double shift, offset;
    uint64_t reserved[4];
} terrace_view;

/* Holds working memory, which later calls reuse. No picture depends on an earlier call. */
typedef struct terrace_renderer terrace_renderer;

/* limits may be NULL. On failure *renderer is NULL. */
TERRACE_API terrace_status terrace_renderer_create(const terrace_limits *limits,
                                                   terrace_renderer **renderer,
                                                   terrace_error *error);
TERRACE_API void terrace_renderer_destroy(terrace_renderer *renderer); /* takes NULL */

/* Draws what the target sees of one or more views into the planes of `picture`, whose layout and
 * bits must be those of every view's colour. What no view saw is filled from the background.
 *
 * Of the target, only the intrinsics or projection, the pose, and the format's width and height are
 * read. The last two give the size that the intrinsics are for, 0 being the picture's. Every camera
 * needs intrinsics or an equirectangular projection, and every view's depth a known meaning.
 *
 * With a NULL target the views are rectified, hold disparity, and have colour of the picture's
 * size. */
TERRACE_API terrace_status terrace_render(terrace_renderer *renderer, const terrace_view *views,
                                          int view_count, const terrace_stream_info *target,
                                          const terrace_picture *picture, terrace_error *error);

/* Writes the world's x, y and z for each pixel of the view's depth: width * height * 3 packed
 * floats. Holes, and points at infinity or behind the camera, get NaN. Colour is not read. */
TERRACE_API terrace_status terrace_view_points(const terrace_view *view, float *points,
                                               terrace_error *error);

#ifdef __cplusplus
}
#endif

#endif
