/* All views of the frame in hand, for the tools that look beyond the one being coded. */
#ifndef TRC_SCENE_H
#define TRC_SCENE_H

#include "common/picture.h"

typedef struct {
    const terrace_stream_info
        *info;                  /* with this frame's markers, once the view has been analysed */
    const terrace_frame *frame; /* its original depth, its colour and its tags */
    terrace_pose pose;          /* the frame's, else the camera's, else the origin */
    const trc_picture *decoded; /* its latest coding in this frame, or NULL if there is none */
} trc_scene_view;

typedef struct {
    int count, current;
    trc_scene_view views[TERRACE_MAX_VIEWS];
} trc_scene;

#endif
