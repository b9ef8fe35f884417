/* Draws into an SVG file. */
#include "tools/rdcurve/canvas.h"

#include <string.h>

static void begin(canvas *page, double width, double height) {
    fprintf(page->file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%g' height='%g' viewBox='0 0 %g %g' "
            "font-family='Helvetica, Arial, sans-serif'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height);
}

static void draw_path(canvas *page, const canvas_point *points, int count,
                      const path_style *style) {
    FILE *file = page->file;
    fputs("<path d='", file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%c%.1f %.1f", i ? 'L' : 'M', points[i].x, points[i].y);
    if (style->filled)
        fprintf(file, "z' fill='#%06X", style->fill);
    else
        fputs("' fill='none", file);
    for (int i = 0; style->dashes[i] > 0; i++)
        fprintf(file, "%s%g", i ? " " : "' stroke-dasharray='", style->dashes[i]);
    fprintf(file, "' stroke='#%06X' stroke-width='%g'/>\n", style->color, style->width);
}

static void draw_text(canvas *page, canvas_point at, const char *text, text_style style) {
    static const char *const anchors[] = {"start", "middle", "end"};
    fprintf(page->file,
            "<text transform='translate(%.1f %.1f)%s' font-size='%.3g' text-anchor='%s' "
            "fill='#%06X'>",
            at.x, at.y, style.upward ? " rotate(-90)" : "", style.size, anchors[style.align],
            style.color);
    for (; *text; text++)
        fprintf(page->file, strchr("<>&", *text) ? "&#%d;" : "%c", *text);
    fputs("</text>\n", page->file);
}

/* A nested svg element clips to its own box. */
static void clip(canvas *page, const canvas_point *corners) {
    if (!corners) {
        fputs("</svg>\n", page->file);
        return;
    }
    double x = corners[0].x, y = corners[0].y, width = corners[1].x - x, height = corners[1].y - y;
    fprintf(page->file, "<svg x='%g' y='%g' width='%g' height='%g' viewBox='%g %g %g %g'>\n", x, y,
            width, height, x, y, width, height);
}

static bool end(canvas *page) {
    fputs("</svg>\n", page->file);
    return true;
}

const canvas_format *canvas_svg(void) {
    static const canvas_format format = {begin, draw_path, draw_text, clip, end};
    return &format;
}
