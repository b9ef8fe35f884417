/* The codecs that rdcurve can run. */
#ifndef RDCURVE_CODECS_H
#define RDCURVE_CODECS_H

#include "common/terrace.h"

/* In the order of a report: terrace's variants, and then the anchors. */
typedef enum {
    CODEC_TERRACE,
    CODEC_TERRACE_PSNR,
    CODEC_TERRACE_JPEG2000,
    CODEC_PAPER_JOINT,
    CODEC_PAPER_DEPTH,
    CODEC_PAPER_Z,
    CODEC_JPEG2000,
    CODEC_HEVC,
    CODEC_AV1,
    CODEC_COUNT
} codec_id;

static inline bool codec_is_terrace(codec_id codec) {
    return codec < CODEC_JPEG2000;
}

static inline bool codec_is_paper(codec_id codec) {
    return codec >= CODEC_PAPER_JOINT && codec <= CODEC_PAPER_Z;
}

const char *codec_name(codec_id codec);

/* What this build lacks to run the codec, or NULL. */
const char *codec_missing(codec_id codec);

/* The user's settings, as one of terrace's variants changes them. */
terrace_settings codec_settings(codec_id codec, terrace_settings settings, bool scores_views);

#endif
