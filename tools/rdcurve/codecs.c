/* The codecs' names, and what sets terrace's variants apart. */
#include "tools/rdcurve/codecs.h"

#include "tools/rdcurve/video.h"

static const struct {
    const char *name;
    terrace_method method; /* of the paper profile */
} CODECS[CODEC_COUNT] = {[CODEC_TERRACE] = {.name = "terrace"},
                         [CODEC_TERRACE_PSNR] = {.name = "terrace-psnr"},
                         [CODEC_TERRACE_JPEG2000] = {.name = "terrace-jpeg2000"},
                         [CODEC_PAPER_JOINT] = {"paper-joint", TERRACE_METHOD_JOINT},
                         [CODEC_PAPER_DEPTH] = {"paper-depth", TERRACE_METHOD_DEPTH},
                         [CODEC_PAPER_Z] = {"paper-z", TERRACE_METHOD_Z},
                         [CODEC_JPEG2000] = {.name = "jpeg2000"},
                         [CODEC_HEVC] = {.name = "hevc"},
                         [CODEC_AV1] = {.name = "av1"}};

const char *codec_name(codec_id codec) {
    return CODECS[codec].name;
}

const char *codec_missing(codec_id codec) {
    return codec == CODEC_HEVC  ? video_missing(VIDEO_HEVC)
           : codec == CODEC_AV1 ? video_missing(VIDEO_AV1)
                                : NULL;
}

terrace_settings codec_settings(codec_id codec, terrace_settings settings, bool scores_views) {
    if (codec != CODEC_TERRACE)
        settings.tune = TERRACE_TUNE_PSNR;
    else if (scores_views)
        settings.tune = TERRACE_TUNE_SYNTHESIS;
    if (codec == CODEC_TERRACE_JPEG2000)
        settings.residual = TERRACE_RESIDUAL_JPEG2000;
    if (codec_is_paper(codec)) {
        settings.profile = TERRACE_PROFILE_PAPER;
        settings.segmentation.method = CODECS[codec].method;
    }
    return settings;
}
