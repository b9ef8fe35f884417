/* Codes the hole mask and, for floats, what fills the holes. */
#include "encoder/holes.h"
#include "encoder/presets.h"

#include "common/bitstream/bits.h"
#include "common/steps.h"
#include "encoder/settings.h"

/* From it, a lossy frame's mask, which is a large share of its packet, also tries the best model.
 */
enum { LEARNED_HOLES_EFFORT = 3 };

void trc_hole_encoder_free(trc_hole_encoder *encoder) {
    trc_buffer_free(&encoder->mask);
    trc_buffer_free(&encoder->rival);
    trc_buffer_free(&encoder->fills);
}

static terrace_status encode_fills(trc_hole_encoder *encoder, trc_picture *source,
                                   trc_packet *packet) {
    packet->floats = true;
    packet->map = source->map;
    packet->mixed_fills = source->mixed_fills;
    packet->fill = source->fill;
    if (!packet->mixed_fills)
        return TERRACE_OK;
    trc_plane fills =
        trc_picture_fill_plane(source, &(terrace_format){.type = TERRACE_F32}, source->cracks);
    trc_exact_request request = {.preset = &trc_preset_for(encoder->settings->effort)->exact};
    TRC_TRY(trc_encode_sliced_exact(encoder->sliced, 1, &fills, &request, &encoder->fills, NULL));
    packet->sections[TRC_SECTION_FILLS] = trc_bytes_of(&encoder->fills);
    return TERRACE_OK;
}

terrace_status trc_encode_holes(trc_hole_encoder *encoder, trc_picture *source,
                                const trc_picture *prediction, trc_packet *packet) {
    const trc_plane *plane = &source->plane, *foreseen = trc_picture_plane(prediction);
    bool lossy = trc_is_lossy(encoder->settings);
    int effort = encoder->settings->effort;
    packet->slice_bits = trc_bit_length((uint64_t)encoder->sliced->slices) - 1;
    packet->sliced_holes =
        packet->slice_bits > 0 && (!lossy || encoder->sliced->surface_slices > 1);
    int slices = trc_packet_slices(packet, packet->sliced_holes);
    TRC_TRY(
        trc_encode_sliced_holes(encoder->sliced, slices, plane, foreseen, effort, &encoder->mask));
    if (lossy && effort >= LEARNED_HOLES_EFFORT && effort < 7) {
        TRC_TRY(
            trc_encode_sliced_holes(encoder->sliced, slices, plane, foreseen, 7, &encoder->rival));
        if (encoder->rival.size < encoder->mask.size)
            trc_buffer_swap(&encoder->mask, &encoder->rival);
    }
    packet->sections[TRC_SECTION_HOLES] = trc_bytes_of(&encoder->mask);
    return source->plane.highest > UINT16_MAX || source->map.dropped_bits
               ? encode_fills(encoder, source, packet)
               : TERRACE_OK;
}
