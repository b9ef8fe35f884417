/* The error that a view's depth causes in rendered views. The viewer renders each viewpoint from
 * the depth in question and the colour that the receiver will have, blended with the other views,
 * and compares its luma with what the originals render. Depth is given as disparity (see rig.h). */
#ifndef TRC_SYNTHESIS_VIEWER_H
#define TRC_SYNTHESIS_VIEWER_H

#include "common/buffer.h"
#include "encoder/synthesis/kernels.h"

/* A source view. Luma rows have TRC_LUMA_MARGIN more pixels at each end. */
enum { TRC_LUMA_MARGIN = 2, TRC_OCCLUSIONS = 8 };
typedef struct {
    uint8_t *luma, *coded_luma; /* the same array if the colour is not coded */
    float *disparity;           /* the original's */
    float *decoded;             /* a partner's, or NULL if it is still to be coded */
} trc_source_view;

/* A source view's row, ready to be warped. */
typedef struct {
    trc_subpixel *fine;
    uint8_t *orders;
    int16_t *moves; /* in the viewpoint that was last rendered */
    const float *disparity;
} trc_source_row;

typedef struct {
    trc_source_row own, partners[TRC_MAX_PARTNERS];
    float *followed[TRC_MAX_PARTNERS];
    trc_subpixel *layers[2], *empty; /* the view's own layer, its partner's, and that of none */
    trc_blended_row blended;
    int16_t *pixels;
    float *claims, *stakes;
    int32_t *claimed[2];
} trc_viewer_rows;

typedef struct {
    int width, height;
    trc_rig rig;
    trc_source_view own, partners[TRC_MAX_PARTNERS];
    float min_disparity, max_disparity; /* of all these views */
    trc_shift order_scale;              /* from disparity to depth order */
    int16_t occlusions[TRC_OCCLUSIONS]; /* in depth order; the rows take them in turn */
    int16_t *references[TRC_MAX_VIEWPOINTS];
    int16_t *baselines[TRC_MAX_VIEWPOINTS]; /* as rendered from the baseline */
    const float *baseline;

    const trc_synthesis_kernels *kernels;
    trc_viewer_rows *rows;
    trc_buffer memory;
} trc_viewer;

/* Reads the scene's views and renders the references. All zeros is
 * a viewer that has not seen a frame. Returns false for lack of memory. */
bool trc_viewer_start(trc_viewer *viewer, const trc_scene *scene, const terrace_settings *settings);
void trc_viewer_free(trc_viewer *viewer);

/* Writes the original disparity with the errors of the decoded partners added, which cancels them
 * in the blend. */
void trc_follow_partners(const trc_viewer *viewer, float *disparity);

/* Sets the depth from which blame is counted. The array must stay as it is. */
void trc_set_baseline(trc_viewer *viewer, const float *disparity);

/* Returns the squared error of the rendered luma, summed over pixels and viewpoints. Unless `blame`
 * is NULL, it receives each pixel's part in the excess over the baseline's error. */
double trc_rendered_error(const trc_viewer *viewer, const float *disparity, float *blame);

/* Renderers round positions at different phases. Each row here takes another, by the golden ratio,
 * so that no choice comes to rely on one. Views on either side differ too. */
static inline trc_shift trc_dithered(trc_shift shift, int y) {
    uint32_t index = (uint32_t)y + (shift.gain < 0 ? 0 : 1000);
    shift.offset += ((float)(index * 40503U % 65536) / 65536 - 0.5F) / TRC_SUBPIXELS;
    return shift;
}

static inline trc_blend trc_blend_for(const trc_viewer *viewer, int viewpoint, int y) {
    return (trc_blend){(int16_t)(viewer->rig.viewpoints[viewpoint].share * TRC_SHARE_ONE + 0.5F),
                       viewer->occlusions[y * 3 % TRC_OCCLUSIONS]};
}

/* The steps of a rendering, which work in the viewer's rows. The first loads what the receiver will
 * have of row y, or without `disparity` the originals. */
void trc_load_rows(const trc_viewer *viewer, int y, const float *disparity);
void trc_render_row(const trc_viewer *viewer, int index, int y, int16_t *pixels);

#endif
