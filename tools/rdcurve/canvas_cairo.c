/* Draws through cairo: into a PDF file with its fonts embedded, and text into pictures. */
#include "tools/rdcurve/canvas.h"

#ifdef HAVE_CAIRO

#include "tools/runtime/message.h"

#include <cairo-pdf.h>
#include <math.h>

#define POINTS_PER_UNIT 0.75 /* as for the pixels of an SVG */
#define LINE_HEIGHT 1.4      /* of a label, over its font size */

/* Takes over the surface. */
static cairo_t *start_drawing(cairo_surface_t *surface) {
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_select_font_face(cairo, "Helvetica", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    return cairo;
}

static bool finish_drawing(cairo_t *cairo) {
    cairo_surface_t *surface = cairo_get_target(cairo);
    cairo_status_t status = cairo_status(cairo);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_destroy(cairo);
    return !status || cli_fail("cannot draw: %s", cairo_status_to_string(status));
}

static void set_color(cairo_t *cairo, unsigned color) {
    cairo_set_source_rgb(cairo, (color >> 16) / 255.0, (color >> 8 & 255) / 255.0,
                         (color & 255) / 255.0);
}

static double text_width(cairo_t *cairo, const char *text, double size) {
    cairo_text_extents_t extents;
    cairo_set_font_size(cairo, size);
    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

/* Errors stay on the file, and are reported when it is closed. */
static cairo_status_t write_bytes(void *file, const unsigned char *data, unsigned size) {
    fwrite(data, 1, size, file);
    return CAIRO_STATUS_SUCCESS;
}

static void begin(canvas *page, double width, double height) {
    page->state = start_drawing(cairo_pdf_surface_create_for_stream(
        write_bytes, page->file, POINTS_PER_UNIT * width, POINTS_PER_UNIT * height));
    cairo_scale(page->state, POINTS_PER_UNIT, POINTS_PER_UNIT);
}

static void draw_path(canvas *page, const canvas_point *points, int count,
                      const path_style *style) {
    cairo_t *cairo = page->state;
    cairo_new_path(cairo);
    for (int i = 0; i < count; i++)
        cairo_line_to(cairo, points[i].x, points[i].y);
    if (style->filled) {
        cairo_close_path(cairo);
        set_color(cairo, style->fill);
        cairo_fill_preserve(cairo);
    }
    int dash_count = 0;
    while (style->dashes[dash_count] > 0)
        dash_count++;
    cairo_set_dash(cairo, style->dashes, dash_count, 0);
    cairo_set_line_width(cairo, style->width);
    set_color(cairo, style->color);
    cairo_stroke(cairo);
}

static void draw_text(canvas *page, canvas_point at, const char *text, text_style style) {
    cairo_t *cairo = page->state;
    cairo_save(cairo);
    cairo_translate(cairo, at.x, at.y);
    cairo_rotate(cairo, style.upward ? -M_PI_2 : 0);
    cairo_move_to(cairo, -text_width(cairo, text, style.size) * style.align / ALIGN_RIGHT, 0);
    set_color(cairo, style.color);
    cairo_show_text(cairo, text);
    cairo_restore(cairo);
}

static void clip(canvas *page, const canvas_point *corners) {
    cairo_t *cairo = page->state;
    cairo_reset_clip(cairo);
    if (corners) {
        cairo_new_path(cairo);
        cairo_rectangle(cairo, corners[0].x, corners[0].y, corners[1].x - corners[0].x,
                        corners[1].y - corners[0].y);
        cairo_clip(cairo);
    }
}

static bool end(canvas *page) {
    return finish_drawing(page->state);
}

const canvas_format *canvas_pdf(void) {
    static const canvas_format format = {begin, draw_path, draw_text, clip, end};
    return &format;
}

bool label_picture(io_image *picture, int x, int y, int width, int height, const char *text) {
    cairo_t *cairo = start_drawing(cairo_image_surface_create(CAIRO_FORMAT_A8, width, height));
    double size = height / LINE_HEIGHT;
    cairo_set_font_size(cairo, size * fmin(1, width / text_width(cairo, text, size)));
    cairo_move_to(cairo, 0, size);
    cairo_show_text(cairo, text);
    cairo_surface_t *surface = cairo_get_target(cairo);
    cairo_surface_flush(surface);
    const uint8_t *ink = cairo_image_surface_get_data(surface);
    for (int row = 0; ink && row < height; row++, ink += cairo_image_surface_get_stride(surface)) {
        uint8_t *to = (uint8_t *)picture->data + (y + row) * image_stride(picture) + (size_t)3 * x;
        for (int i = 0; i < 3 * width; i++)
            to[i] = (uint8_t)(to[i] * (UINT8_MAX - ink[i / 3]) / UINT8_MAX);
    }
    return finish_drawing(cairo);
}

#else

const canvas_format *canvas_pdf(void) {
    return NULL;
}

bool label_picture(io_image *picture, int x, int y, int width, int height, const char *text) {
    (void)picture, (void)x, (void)y, (void)width, (void)height, (void)text;
    return true;
}

#endif
