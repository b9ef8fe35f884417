/* Lossy coding for maps of few levels: merges regions so that the lossless stream is small. */
#ifndef TRC_ENCODER_MERGE_REGION_MERGING_H
#define TRC_ENCODER_MERGE_REGION_MERGING_H

#include "common/bitstream/packet.h"
#include "encoder/exact/exact.h"
#include "encoder/merge/estimate.h"

typedef struct trc_region_merger trc_region_merger;

/* One of the two budgets is set, and the other is 0. */
typedef struct {
    const trc_exact_preset *preset;
    double squared_error;        /* the most allowed, summed over the valid pixels */
    size_t bytes;                /* the most allowed */
    const trc_plane *prediction; /* as for trc_exact_encode */
    size_t byte_limit;           /* with squared_error: give up past this size; 0 is no limit */
    bool quick;                  /* with squared_error: take fewer rounds */
} trc_merge_request;

trc_region_merger *trc_region_merger_create(int width, int height);
void trc_region_merger_destroy(trc_region_merger *merger);

/* Appends a section, says its coding, and writes what it decodes to. Returns false as
 * trc_exact_encode does, and also when the budget cannot be met. */
bool trc_encode_merged(trc_region_merger *merger, trc_exact_encoder *exact, const trc_plane *frame,
                       const trc_merge_request *request, trc_buffer *out, trc_coding *coding,
                       int32_t *reconstruction);

#endif
