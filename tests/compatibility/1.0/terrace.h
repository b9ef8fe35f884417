/* libterrace: a codec for depth maps. This header is the whole public interface.
 *
 * One frame goes in and one packet comes out; a stream is its packets laid end to end. The library
 * does no file I/O, never prints or exits, and keeps no mutable global state. An encoder or decoder
 * serves one thread at a time; separate objects are independent. No call keeps a pointer that it
 * was given. Strides are in bytes and at least a row long; samples are in the machine's byte order,
 * at any alignment. Calls expect C's default floating-point environment.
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
#define TERRACE_VERSION_MINOR 0
#define TERRACE_VERSION_PATCH 0

/* The running library's version, as a static "MAJOR.MINOR.PATCH". */
TERRACE_API const char *terrace_version(void);

/* ---- Errors ---- */

typedef enum {
    TERRACE_OK = 0,
    TERRACE_ERROR_ARGUMENT,         /* a setting or argument is invalid, or two conflict */
    TERRACE_ERROR_MEMORY,           /* an allocation failed */
    TERRACE_ERROR_LIMIT,            /* the frame is larger than the limits allow */
    TERRACE_ERROR_RANGE,            /* a sample lies above the format's max_value */
    TERRACE_ERROR_RATE,             /* what must be exact does not fit the rate ceiling */
    TERRACE_ERROR_NOT_A_STREAM,     /* the bytes do not start a packet */
    TERRACE_ERROR_TRUNCATED,        /* the bytes end inside a packet */
    TERRACE_ERROR_DAMAGED,          /* a wrong checksum or impossible content */
    TERRACE_ERROR_UNSUPPORTED,      /* a later format version, coding tool or model */
    TERRACE_ERROR_MISSING_REFERENCE /* the frame leans on one that was not decoded */
} terrace_status;

/* A static line on what a status means. */
TERRACE_API const char *terrace_status_text(terrace_status status);

/* Calls that take one of these fill it on failure with the cause, values included, and a closing
 * NUL. The wording may change. It may be NULL; other pointers may only where that is stated. */
typedef struct {
    char message[200];
} terrace_error;

/* ---- What a stream holds ---- */

typedef enum { TERRACE_U8, TERRACE_U16, TERRACE_F32 } terrace_sample_type;

typedef enum {
    TERRACE_HOLES_ZERO, /* the set of zero pixels is kept exactly at every quality */
    TERRACE_HOLES_NONE  /* zero is an ordinary depth; non-finite floats are still holes */
} terrace_holes;

typedef struct {
    int width, height;
    terrace_sample_type type;
    uint32_t max_value; /* largest legal integer sample, such as 1023; 0 means the type's own */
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

/* Carried by every key frame. */
typedef struct {
    terrace_format format;
    terrace_camera camera;
    uint32_t fps_numerator, fps_denominator; /* 0/0 when unknown */
    uint64_t reserved[16];
} terrace_stream_info;

#define TERRACE_MAX_NAME 255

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
    TERRACE_METHOD_AUTO,  /* joint with colour and depth without; the encoder may try others */
    TERRACE_METHOD_JOINT, /* k-means on CIELab and xyz; without colour, on xyz alone */
    TERRACE_METHOD_COLOR, /* k-means on CIELab */
    TERRACE_METHOD_DEPTH, /* k-means on xyz */
    TERRACE_METHOD_PLANES /* planar faces, by region growing and Bayesian relabelling */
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
    TERRACE_RESIDUAL_JPEG2000 /* always, over a grid of spacing 4 or more */
} terrace_residual;

typedef enum { TERRACE_TUNE_PSNR, TERRACE_TUNE_SYNTHESIS } terrace_tune;

/* With max_error, psnr, bpp and bitrate all zero, coding is lossless. Each is a guarantee, measured
 * on the encoder's own reconstruction. max_error and psnr combine; a rate stands alone. */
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
    int keyint;  /* longest key-frame interval */
    int threads; /* the most to use, 0 being 1; the bytes do not depend on it */
    terrace_profile profile;
    terrace_residual residual;
    int grid; /* finest sample spacing, a power of two up to 128; 0 lets the profile choose */
    terrace_segment_settings segmentation;
    terrace_tune tune;
    double shift; /* pixels that one stored unit moves a point in the farthest rendered view */
    terrace_limits limits;
    uint64_t reserved[16];
} terrace_settings;

/* Lossless, on one thread. A later library may make other bytes from the same settings. */
TERRACE_API void terrace_settings_defaults(terrace_settings *settings);

/* Whether an encoder with these settings looks at colour. If not, it need not be read. */
TERRACE_API bool terrace_settings_use_color(const terrace_settings *settings);

/* The peak that an encoder takes from this first frame when given none: 255 for 8 bits, else the
 * 99th percentile of the valid samples' magnitudes, less any float sky. 0 if the frame is blank. */
TERRACE_API terrace_status terrace_default_peak(const terrace_format *format, const void *depth,
                                                size_t depth_stride, double *peak);

typedef struct {
    terrace_image image;
    terrace_frame_tags tags;
    bool force_key;
    uint64_t reserved[4];
} terrace_frame;

typedef struct {
    const uint8_t *data; /* the encoder's, until it next encodes or is destroyed */
    size_t size;
    bool key;
    double peak;          /* of the stream's PSNR; 0 while all frames were blank */
    int64_t valid_pixels; /* the rest is measured on the reconstruction, in stored units */
    double squared_error; /* summed over the valid pixels */
    double worst_error;
    uint64_t reserved[4];
} terrace_packet;

typedef struct terrace_encoder terrace_encoder;

/* Copies info and settings. On failure *encoder is NULL. */
TERRACE_API terrace_status terrace_encoder_create(const terrace_stream_info *info,
                                                  const terrace_settings *settings,
                                                  terrace_encoder **encoder, terrace_error *error);
TERRACE_API void terrace_encoder_destroy(terrace_encoder *encoder); /* takes NULL */

/* Codes the next frame, which has the stream's size and type. Nothing is held back, so there is no
 * flush. After a failure the frame is not part of the stream, and the encoder takes another. */
TERRACE_API terrace_status terrace_encode(terrace_encoder *encoder, const terrace_frame *frame,
                                          terrace_packet *packet, terrace_error *error);

/* Copies out what a decoder makes of the last packet. Before the first packet there is nothing
 * (TERRACE_ERROR_MISSING_REFERENCE). */
TERRACE_API terrace_status terrace_encoder_reconstruction(const terrace_encoder *encoder,
                                                          void *depth, size_t depth_stride);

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
    double peak;                /* key frames only */
    uint64_t reserved[8];
} terrace_packet_info;

/* Reads the header of the packet that starts at data and verifies its checksum, without decoding.
 * Further bytes may follow the packet. On TERRACE_ERROR_TRUNCATED, info->size is how many bytes to
 * call again with, never more than the packet has. Damage can claim gigabytes there, so allocate
 * for the bytes that arrive. After other failures *info means nothing. */
TERRACE_API terrace_status terrace_probe(const uint8_t *data, size_t size,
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
 * it, and the decoder takes further packets. */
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

#ifdef __cplusplus
}
#endif

#endif
