/* The coding tools of one encoder, with their memory. */
#ifndef TRC_TOOLS_H
#define TRC_TOOLS_H

#include "common/bitstream/packet.h"
#include "encoder/merge/region_merging.h"
#include "encoder/motion/predict.h"
#include "encoder/scene.h"
#include "encoder/segment/segment.h"
#include "encoder/slices.h"
#include "encoder/surface/search.h"
#include "encoder/synthesis/simplify.h"

/* A hole mask between trc_encode_holes and trc_finish_mask. */
typedef struct {
    trc_task task;
    const trc_plane *plane, *prediction; /* the plane is NULL when there is none */
    int32_t *scratch;
    terrace_status status;
} trc_pending_mask;

/* Tools behind a pointer are made when a frame first needs them. */
typedef struct {
    const terrace_stream_info *info; /* with the markers of the frame in hand */
    const terrace_settings *settings;
    const trc_preset *preset;
    const trc_scene *scene;
    int slices; /* of exact sections; surfaces have either as many or 1 */
    bool large; /* every lossy frame is sliced too */

    trc_pending_mask mask;
    trc_pool pool;
    trc_sliced_encoder sliced;
    trc_surface_encoder surfaces;
    trc_segmenter *segmenter;
    trc_region_merger *merger;
    trc_predictor *predictor;
    trc_synthesis synthesis;
    trc_region_map regions;
    trc_buffer label_memory;
    trc_buffer sections[TRC_SECTION_COUNT], spare;
} trc_tools;

/* Keeps both pointers. The object must not move afterwards. */
void trc_tools_init(trc_tools *tools, const terrace_stream_info *info,
                    const terrace_settings *settings);
void trc_tools_free(trc_tools *tools);

/* Whether a thread that slices leave idle is worth starting for one stage of exact coding. */
bool trc_has_spare_thread(const trc_tools *tools);

#endif
