/* Previews frames by coding them losslessly. Those that need less than an even share get just what
 * they need, and the share of the others rises until the ceiling is spent. */
#include "encoder/preview.h"

#include <math.h>
#include <stdlib.h>
#include <zlib.h>

#include "common/format.h"
#include "common/steps.h"
#include "encoder/presets.h"
#include "encoder/settings.h"

enum {
    MARGIN_BYTES = 8, /* a lossy stream's header may be so much longer */
    BISECTIONS = 50
};

typedef struct {
    double intra_bytes;
    double repeat_bytes; /* if it is the frame before again; else as the first */
} previewed_frame;

void trc_preview_free(trc_preview *preview) {
    terrace_encoder_destroy(preview->lossless);
    trc_buffer_free(&preview->frames);
    *preview = (trc_preview){0};
}

terrace_status trc_preview_frame(trc_preview *preview, const terrace_stream_info *infos, int views,
                                 const terrace_settings *settings, const terrace_frame *frames,
                                 terrace_error *error) {
    if (!preview->lossless) {
        terrace_settings lossless = *settings;
        lossless.bpp = 0;
        lossless.keyint = 1;
        lossless.effort = trc_preview_effort(settings->effort);
        lossless.profile = TERRACE_PROFILE_BEST;
        lossless.residual = TERRACE_RESIDUAL_AUTO;
        TRC_TRY(terrace_encoder_create_views(infos, views, &lossless, &preview->lossless, error));
    }
    terrace_packet packets[TERRACE_MAX_VIEWS];
    TRC_TRY(terrace_encode_views(preview->lossless, frames, packets, error));
    size_t index = preview->frames.size / sizeof(previewed_frame);
    bool may_repeat = index % (size_t)(settings->keyint ? settings->keyint : TRC_AUTO_KEYINT) > 0;
    previewed_frame seen = {0};
    uint32_t checksum = 0;
    for (int i = 0; i < views; i++) {
        const terrace_image *image = &frames[i].image;
        for (int y = 0; y < infos->format.height; y++)
            checksum =
                (uint32_t)crc32_z(checksum, (const uint8_t *)image->depth + y * image->depth_stride,
                                  trc_row_bytes(&infos->format));
        seen.intra_bytes += (double)packets[i].size + MARGIN_BYTES;
        trc_packet repeat = {.frame_number = (uint64_t)settings->frame_count,
                             .view = i,
                             .later_views = views - 1,
                             .coding = TRC_CODING_REPEAT,
                             .tags = frames[i].tags,
                             .metadata = {frames[i].metadata, frames[i].metadata_size}};
        seen.repeat_bytes += (double)trc_rate_charge(&(trc_rate_control){0}, &repeat);
        may_repeat &= !frames[i].force_key;
    }
    if (!may_repeat || checksum != preview->checksum)
        seen.repeat_bytes = seen.intra_bytes;
    preview->checksum = checksum;
    trc_buffer_append(&preview->frames, &seen, sizeof seen);
    return preview->frames.failed ? TERRACE_ERROR_MEMORY : TERRACE_OK;
}

/* 0 for a frame that cannot be exact in this share. */
static double exact_bytes(const previewed_frame *frame, double share) {
    return frame->intra_bytes <= share ? frame->repeat_bytes : 0;
}

static double total_bytes(const previewed_frame *frames, size_t count, double share) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += frames[i].intra_bytes <= share ? frames[i].repeat_bytes : share;
    return total;
}

terrace_status trc_finish_preview(trc_preview *preview, trc_rate_control *rate) {
    const previewed_frame *frames = (const previewed_frame *)preview->frames.data;
    size_t count = preview->frames.size / sizeof *frames;
    if (count > 0 && (int64_t)count == rate->frame_count - rate->first_frame) {
        rate->plan = calloc(count + 1, sizeof *rate->plan);
        if (!rate->plan)
            return TERRACE_ERROR_MEMORY;
        double ceiling = rate->share * (double)count, too_much = ceiling;
        for (int i = 0; i < BISECTIONS; i++) {
            double share = (rate->share + too_much) / 2;
            *(total_bytes(frames, count, share) <= ceiling ? &rate->share : &too_much) = share;
        }
        rate->stream_credit = floor(ceiling - total_bytes(frames, count, rate->share));
        for (size_t i = count; i-- > 0;) {
            rate->plan[i].exact_bytes = exact_bytes(&frames[i], rate->share);
            rate->plan[i].sharing = rate->plan[i + 1].sharing + (rate->plan[i].exact_bytes == 0);
        }
    }
    trc_preview_free(preview);
    return TERRACE_OK;
}
