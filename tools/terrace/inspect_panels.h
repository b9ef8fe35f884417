/* The pictures of one inspected frame, each with the caption that the page gives it. */
#ifndef TERRACE_INSPECT_PANELS_H
#define TERRACE_INSPECT_PANELS_H

#include "tools/io/image.h"
#include "tools/terrace/inspect_scale.h"

typedef struct {
    const terrace_stream_info *info; /* says which samples of either image are holes */
    const io_image *depth;
    const io_image *original;     /* or NULL; it has the depth's size */
    const terrace_reader *reader; /* that has just decoded the frame with its layers, or NULL */
    size_t packet_size;
    double flying_step;
    value_range range; /* of the depth's scale, or zeros for the frame's own */
} inspected_frame;

typedef struct {
    const char *name, *title; /* the first is for its file */
    color_scale scale;        /* if it has a ramp */
    char note[256];
} panel_caption;

/* Takes a finished picture. Returning false ends the drawing. */
typedef bool panel_sink(void *context, const panel_caption *caption, const io_image *picture);

/* Draws each panel that the frame has, at the frame's size. */
bool draw_panels(const inspected_frame *frame, panel_sink *sink, void *context);

#endif
