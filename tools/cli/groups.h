/* The options that several commands share. Each call sets its target to the defaults. */
#ifndef CLI_GROUPS_H
#define CLI_GROUPS_H

#include "common/terrace.h"
#include "tools/cli/options.h"
#include "tools/io/sink.h"
#include "tools/io/source.h"

/* --size, --pix-fmt, --channel, --packing, --bits, --holes, --nodata, --frames, --view. Pass
 * &options->depth to cli_parse as operands. */
cli_group cli_input_group(source_options *options);

/* --color, --color-size, --color-pix-fmt, --max-time-gap. Sets no defaults of its own. */
cli_group cli_color_group(source_options *options);

/* --max-side, --max-pixels. */
cli_group cli_limits_group(terrace_limits *limits);

/* -o, --force. */
cli_group cli_output_group(sink_options *options);

/* --threads, by default all cores. */
cli_group cli_threads_group(int *threads);

/* --clusters, --lambda, --min-region, --seed and the plane segmenter's parameters; not the method.
 * Sets no defaults of its own. */
cli_group cli_segmentation_group(terrace_segment_settings *settings);

/* --effort, --keyint, --peak, --profile, --residual, --segmenter, --grid, --tune, --shift: all but
 * the quality. The defaults are those of terrace_settings_defaults. */
cli_group cli_encoder_group(terrace_settings *settings);

typedef struct {
    const char *file;      /* FILE[:NAME], or NULL */
    terrace_camera camera; /* what single options gave */
    uint32_t fps[2];
    bool shared; /* the single options are for several views, and yield to what the file gives */
} camera_options;

/* --intrinsics, --camera, --unit, --znear, --zfar, --fps. */
cli_group cli_camera_group(camera_options *options);

/* Lays the camera file and then the single options over info, whose format is already filled. */
bool camera_options_apply(const camera_options *options, terrace_stream_info *info);

cli_parser cli_frames; /* frame_range: A:B, A:, :B or one frame's number */
cli_parser cli_view;   /* view_choice */
cli_parser cli_track;  /* track_choice */

#endif
