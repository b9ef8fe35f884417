/* Decodes hole masks, surfaces and exact parts, slice by slice. */
#ifndef TRC_SLICED_DECODER_H
#define TRC_SLICED_DECODER_H

#include "common/contours/hole_mask.h"
#include "common/contours/region_map.h"
#include "common/exact/exact.h"
#include "common/samples.h"
#include "common/slices.h"

/* For frames of one size. All zeros needs only to be given a model. */
typedef struct {
    const trc_model *model; /* the objects below were made for this, and for so many slices */
    int slices;
    trc_hole_coder *holes[TRC_SLICE_SLOTS];
    trc_region_coder *regions[TRC_SLICE_SLOTS];
    trc_samples *samples[TRC_SLICE_SLOTS];
    trc_exact *exact[TRC_SLICE_SLOTS];
} trc_sliced_decoder;

typedef struct {
    trc_bytes section;
    int slices, threads;
    trc_plane *prediction; /* or NULL; the samples section uses up its samples */
    trc_plane *plane;
    uint8_t *cracks;                 /* these two for a surface's sections only */
    const uint8_t *predicted_cracks; /* or NULL */
    trc_meter *meter; /* or NULL; each slice is charged to a copy, over its own rows */
} trc_sliced_section;

void trc_sliced_decoder_use(trc_sliced_decoder *decoder, const trc_model *model);
void trc_sliced_decoder_free(trc_sliced_decoder *decoder);

/* The first two overwrite the plane's samples, which are still to come. */
terrace_status trc_decode_sliced_holes(trc_sliced_decoder *decoder, trc_sliced_section section);
terrace_status trc_decode_sliced_regions(trc_sliced_decoder *decoder, trc_sliced_section section);
terrace_status trc_decode_sliced_samples(trc_sliced_decoder *decoder, trc_sliced_section section);
terrace_status trc_decode_sliced_exact(trc_sliced_decoder *decoder, trc_sliced_section section);
terrace_status trc_decode_sliced_joint(trc_sliced_decoder *decoder, trc_sliced_section section);

#endif
