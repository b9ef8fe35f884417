/* One source view of terrace render: its frames, each with its colour and its camera. */
#ifndef TERRACE_RENDER_INPUT_H
#define TERRACE_RENDER_INPUT_H

#include "tools/camera/camera.h"
#include "tools/cli/frame_info.h"
#include "tools/render/render.h"
#include "tools/terrace/render_options.h"

/* All zeros is closed. It must not move while it is open. */
typedef struct {
    source_options options;
    camera_options camera;
    cli_words filled_color; /* the colour's names with the view's number for any %v */
    frame_source *source;
    trajectory *poses;
    frame_info info;
    bool calibrated_for_color; /* the intrinsics are in the colour's pixels, not the depth's */

    const source_frame *frame; /* the latest that was read */
    terrace_frame_tags posed;  /* of the latest frame with a pose */
    bool pose_is_lost;         /* other frames have poses, and the latest has none */
    io_image converted;
} render_input;

/* With a leader, the depth is a later view of that input's stream. After a failure the input is
 * still to be closed. */
bool render_input_open(render_input *input, const render_options *options, const view_files *files,
                       const render_input *leader);
void render_input_close(render_input *input);

/* The latest frame's colour. Fails if it has none. */
const io_image *render_input_color(const render_input *input);

/* The latest frame as a view, with any colour in this layout. */
bool render_input_view(render_input *input, yuv_layout layout, render_view *view);

/* Many camera files do not say what size they are for. Given one camera, read for the depth's size
 * and for the colour's, this tells whether its principal point shows the colour's to be meant. */
bool suits_color_better(const terrace_stream_info *for_depth, const terrace_stream_info *for_color);

#endif
