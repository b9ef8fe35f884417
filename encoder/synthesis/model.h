/* Distortion under tuning for synthesis: the viewer's rendered error, and a quadratic model of it
 * with which the coding tools propose. The model gives each pixel a target and a weight. */
#ifndef TRC_SYNTHESIS_MODEL_H
#define TRC_SYNTHESIS_MODEL_H

#include "encoder/synthesis/viewer.h"

typedef struct {
    /* For the tools, in the units of the picture's samples. Weights are relative to `scale`. */
    float *targets, *weights;
    float *edge_weights; /* for errors that put a pixel on the other side of a depth edge */
    double scale;        /* the rendered error of a weighted squared error of 1 */

    /* The rest is in disparity. */
    trc_viewer viewer;
    const trc_picture *picture;
    terrace_sample_type type;
    float *best;        /* each pixel's best disparity */
    float *curvature;   /* rendered error over squared distance from the best */
    float *unseen;      /* the same for what the viewer leaves out: chroma and vertical motion */
    float *silhouettes; /* the weights of silhouettes.h */
    float *slopes;      /* disparity for each unit of a sample */
    float min_weight;   /* in the units of samples */
    float *work[3];
    trc_buffer memory;
} trc_synthesis;

/* Analyses the scene's current view, whose picture must suit the surface tools and last as long as
 * the model is used. All zeros has seen no frame yet. Returns false for lack of memory. */
bool trc_synthesis_start(trc_synthesis *synthesis, const trc_scene *scene,
                         const terrace_settings *settings, const trc_picture *picture);
void trc_synthesis_free(trc_synthesis *synthesis);

/* The error that these samples cause in the rendered views. */
double trc_synthesis_error(trc_synthesis *synthesis, const int32_t *decoded);

/* Returns the same, and corrects the weights to what errors of this size and shape really cost. */
double trc_synthesis_learn(trc_synthesis *synthesis, const int32_t *decoded);

#endif
