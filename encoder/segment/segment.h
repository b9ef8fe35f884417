/* The segmenters as the encoder uses them: one object for all the frames of a stream. */
#ifndef TRC_SEGMENT_H
#define TRC_SEGMENT_H

#include "common/plane.h"
#include "common/terrace.h"

typedef struct trc_segmenter trc_segmenter;

/* Refuses settings that are out of range, naming the first. */
terrace_status trc_segment_check(const terrace_segment_settings *settings, terrace_error *error);

/* Copies info, which must be valid. Returns NULL when memory runs out. */
trc_segmenter *trc_segmenter_create(const terrace_stream_info *info, int threads);
void trc_segmenter_destroy(trc_segmenter *segmenter); /* takes NULL */

/* terrace_segment, for settings that passed the check and an image with valid strides. `info` is
 * the one given at creation, but with this frame's no-data markers. `scratch` is two planes of
 * samples, used only during the call. The labels depend on no earlier frame. */
terrace_status trc_segment_frame(trc_segmenter *segmenter, const terrace_segment_settings *settings,
                                 const terrace_stream_info *info, const terrace_image *image,
                                 int32_t *const scratch[2], uint16_t *labels, int *region_count,
                                 terrace_error *error);

/* Writes the region map of `labels`: a crack between any two of the frame's valid pixels whose
 * labels differ. */
void trc_labels_to_cracks(const uint16_t *labels, const trc_plane *frame, uint8_t *cracks);

/* Set with a pixel's TRC_CRACK_* in an offer when they are creases, which have no step in depth. */
enum { TRC_OFFER_CREASE = 4 };

/* Writes the boundaries worth offering to the default profile, from the labels that
 * trc_segment_frame last gave: all those of k-means, but of planes only the creases between large
 * faces. */
void trc_segment_offer(const trc_segmenter *segmenter, const uint16_t *labels,
                       const trc_plane *frame, uint8_t *cracks);

#endif
