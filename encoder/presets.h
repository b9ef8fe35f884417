/* What each effort buys. No other code looks at the effort. */
#ifndef TRC_PRESETS_H
#define TRC_PRESETS_H

#include "encoder/exact/exact.h"

enum { TRC_MAX_EFFORT = 9 };

/* In place of the pyramid's skip grade: the wavelet codes the samples. */
enum { TRC_WAVELET = -1 };

/* The search for a surface's region map and quantiser step. */
typedef struct {
    int skip_grade;   /* higher sends fewer of the pyramid's nodes through the network */
    int beam;         /* paths tried side by side along each boundary */
    int thresholds;   /* boundary thresholds tried after the first */
    int passes;       /* to close in on the goal, once it is met */
    double tolerance; /* the share of the goal that may go unused */
    int variants;     /* of the best threshold, each taken to the goal */
    enum {
        TRC_SEARCH_FAST,    /* region maps are coded with adaptive counts, not the networks */
        TRC_SEARCH_CAREFUL, /* the wavelet finds the step first; predicted frames skip fewer nodes
                             */
        TRC_SEARCH_THOROUGH /* and so do frames of soft depth */
    } depth;
} trc_search_preset;

typedef struct {
    trc_exact_preset exact;
    trc_search_preset search;
    int residual_passes; /* of JPEG2000, to meet an error */
    enum {
        TRC_MASK_FAST,    /* the hole mask is coded with adaptive counts */
        TRC_MASK_BY_TIME, /* short outlines are traced, and a lossy frame tries that on long ones */
        TRC_MASK_SMALLEST
    } holes;
    enum {
        TRC_NO_SEGMENTS,
        TRC_COLOR_SEGMENTS, /* k-means offers its boundaries if there is colour */
        TRC_ANY_SEGMENTS    /* and otherwise the plane segmenter its creases */
    } segments;
    enum {
        TRC_ONE_MODE,
        TRC_LIKELY_MODES, /* surfaces and the exact coder compete where no estimate decides */
        TRC_MAIN_MODES,   /* they compete for each frame */
        TRC_ALL_MODES     /* and a JPEG2000 residual, which seldom wins and takes several passes */
    } modes;
    enum {
        TRC_MOTION_LIVE,    /* a short search for the camera's, in lossy frames that are small */
        TRC_MOTION_CAMERA,  /* in all lossy frames */
        TRC_MOTION_BLOCKS,  /* and that of blocks */
        TRC_MOTION_BOUNDED, /* in error-bounded frames too */
        TRC_MOTION_LOSSLESS /* it gains the exact coder little, for as much time again */
    } motion;
    int intra_interval; /* inter frames from one that is also coded intra to the next; 0 is never */
    int slice_pixels;   /* each slice learns its statistics anew, which stronger models feel more */
    double
        label_growth; /* of lambda from one round of simplifying labels to the next; 0 tries none */
} trc_preset;

const trc_preset *trc_preset_for(int effort);

/* Searches that serve another one, or cannot use the wavelet, take a neighbouring row. */
typedef enum {
    TRC_FOR_ESTIMATES,  /* of sizes and errors, by the wavelet */
    TRC_FOR_FIRST_PASS, /* that only finds the quantiser step */
    TRC_FOR_LONG_SHOT,  /* a candidate that seldom wins */
    TRC_FOR_VIEWS,      /* only the exact coder's large model looks at a prediction */
    TRC_FOR_PYRAMID     /* coarse grids and weights, which the wavelet lacks */
} trc_preset_purpose;

const trc_preset *trc_preset_variant(const trc_preset *preset, trc_preset_purpose purpose);

/* The effort at which previewed frames are coded, to estimate their lossless size. */
int trc_preview_effort(int effort);

#endif
