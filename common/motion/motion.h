/* Inter prediction: the reference is reprojected by the camera's rigid motion, and then blocks that
 * moved on their own are replaced. It is all in integers, for samples of up to TRC_SURFACE_BITS. */
#ifndef TRC_MOTION_H
#define TRC_MOTION_H

#include "common/dsp/cpu.h"
#include "common/entropy/coder.h"
#include "common/picture.h"

enum {
    TRC_FOCAL_UNIT = 128,    /* the focal length is in this fraction of the frame's longer side */
    TRC_DEFAULT_FOCAL = 111, /* a 60 degree view */
    TRC_MIN_FOCAL = 24,
    TRC_MAX_FOCAL = 1024,
    TRC_ROTATION_BITS = 22, /* fractional bits of a rotation */
    TRC_MAX_ROTATION = 1 << (TRC_ROTATION_BITS - 1),
    TRC_DEPTH_BITS = 6,          /* fractional bits of a translation, where samples measure z */
    TRC_INVERSE_DEPTH_BITS = 38, /* the same, where they measure 1/z */
    TRC_MAX_TRANSLATION = 1 << 30,
    TRC_MAX_OFFSET = 1 << 21,
    TRC_MAX_PRECISION = 28
};

/* A pinhole camera that looks through the frame's centre, and how it moved. All zeros is the state
 * at a key frame. */
typedef struct {
    bool inverse; /* sample + offset is proportional to 1/z, and not to z */
    int32_t offset;
    int32_t focal;          /* minus TRC_DEFAULT_FOCAL */
    int32_t rotation[3];    /* the axis times the tangent of half the angle */
    int32_t translation[3]; /* added to each point after rotating it */
    int32_t rotation_precision, translation_precision; /* changes are multiples of 2^this */
} trc_camera_motion;

/* Codes the motion as a change from the one in *last, and leaves it there. A reader passes `last`
 * twice. */
void trc_code_camera_motion(trc_coder *coder, const trc_camera_motion *motion,
                            trc_camera_motion *last);

/* Draws the reference, with its holes and cracks, as the moved camera sees it. It needs only the
 * motion, however that was found. */
void trc_reproject(const trc_camera_motion *motion, const trc_picture *reference,
                   trc_picture *prediction, trc_simd simd);

/* The prediction of a camera that stood still. */
void trc_copy_prediction(const trc_picture *reference, trc_picture *prediction);

enum { TRC_BLOCK_SIDE = 16, TRC_MAX_BLOCK_SHIFT = 255 };

/* A block that is taken from elsewhere in the reference, with a change of depth. */
typedef struct {
    int32_t index; /* in raster order */
    int32_t x, y, offset;
} trc_block_motion;

/* All zeros starts a list of blocks, in rising order. */
typedef struct {
    trc_block_motion last;
    int32_t next_index;
    trc_bit_model more, adjacent, same_shift;
} trc_block_list;

static inline int trc_blocks_across(int side) {
    return (side + TRC_BLOCK_SIDE - 1) / TRC_BLOCK_SIDE;
}

/* Codes the next block into list->last, or returns false at the list's end, which a writer asks for
 * with NULL. */
bool trc_code_block_motion(trc_coder *coder, trc_block_list *list, const trc_block_motion *block,
                           const trc_plane *frame);
void trc_move_block(const trc_block_motion *block, const trc_picture *reference,
                    trc_picture *prediction);

/* Reads a packet's motion section and makes its prediction. Any bytes make some prediction. */
void trc_decode_motion(const uint8_t *data, size_t size, trc_camera_motion *last,
                       const trc_picture *reference, trc_picture *prediction);

#endif
