/* Checks the arguments of the renderer's public calls. */
#ifndef TRC_RENDER_CHECK_H
#define TRC_RENDER_CHECK_H

#include "common/terrace.h"

/* A view's depth and, with `needs_camera`, that its pixels can be placed in space. */
terrace_status trc_check_view_depth(const terrace_view *view, bool needs_camera,
                                    terrace_error *error);

terrace_status trc_check_render(const terrace_limits *limits, const terrace_view *views, int count,
                                const terrace_stream_info *target, const terrace_picture *picture,
                                terrace_error *error);

#endif
