/* The data loader: an endless, seeded supply of recorded frames, augmented, and generated ones. */
#ifndef TRAIN_FRAMES_H
#define TRAIN_FRAMES_H

#include <stdlib.h>

#include "common/motion/views.h"
#include "tools/io/image.h"
#include "tools/scene/scene.h"

/* What a table learns from. */
typedef struct {
    double recorded_share;              /* of the frames; the rest are generated */
    double pair_share;                  /* of the frames, which come with the frame before them */
    int max_stride;                     /* recorded frames may be subsampled by up to this */
    bool imitate_estimates;             /* see estimate.h */
    int look_weights[SCENE_LOOK_COUNT]; /* how often each look is generated */
} frame_mix;

typedef struct {
    io_image depth;
    io_image color; /* or empty */
    bool has_next;  /* the next frame is of the same scene and format */
} recorded_frame;

typedef struct {
    recorded_frame *recorded;
    size_t recorded_count;
    size_t *scene_starts; /* each scene's first frame, and then recorded_count */
    size_t scene_count;
    unsigned short *random;
    trc_plane frame, previous; /* the last that were drawn */
    bool paired;               /* `previous` is set */
    bool views;                /* pairs are two views, and not two frames */
    trc_view_warp warp;        /* from `previous` to `frame`, if those are views */
} frame_loader;

/* Reads FOLDER/SCENE/depth*.png. Without a folder, all frames are generated. Call frames_close
 * whether or not this succeeds. */
bool frames_open(frame_loader *loader, const char *folder, bool views, unsigned short random[3]);
void frames_close(frame_loader *loader);

bool frames_draw(frame_loader *loader, const frame_mix *mix);

/* The mean valid sample, or 0 if there is none. */
double frame_mean(const trc_plane *frame);

static inline size_t random_below(unsigned short random[3], size_t bound) {
    return (size_t)(erand48(random) * (double)bound);
}

#endif
