/* The frames under test, and how a decoded copy of them is scored. */
#ifndef RDCURVE_CLIP_H
#define RDCURVE_CLIP_H

#include "tools/io/holes.h"
#include "tools/io/source.h"
#include "tools/render/render.h"

#include <math.h>

typedef struct {
    io_image depth, color;
    terrace_frame_tags tags;
    io_image view; /* rendered from the original depth */
} clip_frame;

typedef struct {
    terrace_stream_info info;
    clip_frame *frames;
    int count;
    char name[TERRACE_MAX_NAME + 1];
    double peak;

    /* When views are scored: for the target camera if it has intrinsics, else for the shift. */
    bool has_views;
    terrace_camera target;
    double shift;
} test_clip;

/* Reads every frame into memory. The no-data markers of any frame hold for all. */
bool clip_load(test_clip *clip, const source_options *options);

/* Sets the peak, if it is still 0, to the one that the encoder would choose. */
bool clip_find_peak(test_clip *clip);

/* For one thread to render with; NULL on failure. */
renderer *clip_viewer(const test_clip *clip);

/* Renders the views that decoded depth will be compared with. */
bool clip_render_originals(test_clip *clip);
void clip_free(test_clip *clip);

static inline double clip_pixels(const test_clip *clip) {
    return (double)clip->info.format.width * clip->info.format.height * clip->count;
}

/* Sums over frames. Views are counted in samples of R, G and B. */
typedef struct {
    double depth_error, valid_pixels, worst_error;
    double view_error, view_samples;
} error_sums;

/* Adds a decoded frame's errors. With a viewer, returns the frame's view, which is the viewer's,
 * or NULL if it cannot be rendered. */
const io_image *clip_score(const test_clip *clip, renderer *viewer, int index,
                           const io_image *decoded, error_sums *sums);

#endif
