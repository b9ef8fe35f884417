/* The plot, laid out to stay legible at one column's width and in grey. */
#include "tools/rdcurve/plot.h"

#include "tools/rdcurve/axes.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

enum { WIDTH = 640, LEFT = 68, RIGHT = 616, TOP = 42, BOTTOM = 402, LEGEND_TOP = 474, LINE = 22 };
enum { KEY_LENGTH = 56, KEY_GAP = 8, MAX_TEXT = 512, MAX_CORNERS = 16 };
enum { WHITE = 0xFFFFFF, MAJOR_GRID = 0xD8D8D8, MINOR_GRID = 0xF0F0F0 };

#define FONT_SIZE 14.0
#define TITLE_SIZE 16.0
#define LETTER_WIDTH 0.6 /* over the font size, in a wide font: an SVG's is not known */
#define CURVE_WIDTH 1.8
#define MAX_OVERSHOOT 1e3 /* in axis lengths: a reader may drop a path with huge coordinates */

/* A regular polygon, or a star if every other corner is drawn in. */
typedef struct {
    int corners;
    double radius, turn; /* the first corner is `turn` of a circle from the top */
    bool star;
} marker_shape;

/* Each curve has its own dashes and its own marker, so colour is never the only difference. The
 * hues are Okabe and Ito's, with the pale ones darkened for grey print. */
static const struct {
    path_style line;
    marker_shape marker;
} STYLES[] = {
    {{0x0072B2, CURVE_WIDTH, .dashes = {0}}, {MAX_CORNERS, 3.8, 0, false}},
    {{0xD55E00, CURVE_WIDTH, .dashes = {7, 3}}, {4, 5, 0.125, false}},
    {{0x00805E, CURVE_WIDTH, .dashes = {2, 3}}, {3, 5, 0, false}},
    {{0x000000, CURVE_WIDTH, .dashes = {10, 3, 2, 3}}, {4, 5.2, 0, false}},
    {{0xB0508A, CURVE_WIDTH, .dashes = {15, 4}}, {10, 5.5, 0, true}},
    {{0x9A6A00, CURVE_WIDTH, .dashes = {8, 2, 2, 2, 2, 2}}, {3, 5.5, 0.5, false}},
    {{0x2B4C8C, CURVE_WIDTH, .dashes = {4, 6}}, {8, 6, 0.125, true}},
    {{0x666666, CURVE_WIDTH, .dashes = {2, 2, 2, 8}}, {3, 5.5, 0.25, false}},
    {{0x7A2020, CURVE_WIDTH, .dashes = {12, 2, 5, 2}}, {8, 6, 0, true}},
};
enum { STYLE_COUNT = sizeof STYLES / sizeof *STYLES };

typedef struct {
    canvas page;
    plot_axis rate, psnr;
} plot;

unsigned curve_color(int index) {
    return STYLES[index % STYLE_COUNT].line.color;
}

/* Copies what fits, with '?' for control characters and for bytes that XML or cairo would refuse.
 * Returns the number of letters. */
static int make_printable(const char *text, char printable[MAX_TEXT]) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    int letters = 0;
    char *to = printable;
    for (; *text && to + 4 < printable + MAX_TEXT; letters++) {
        wchar_t letter = 0;
        size_t size = mbrtowc(&letter, text, strlen(text), &(mbstate_t){0});
        bool noncharacter = (letter & 0xFFFE) == 0xFFFE || (letter >= 0xFDD0 && letter <= 0xFDEF);
        bool refused = size > 4 || letter < ' ' || letter > 0x10FFFF || noncharacter;
        size = refused ? 1 : size;
        to = mempcpy(to, refused ? "?" : text, size);
        text += size;
    }
    *to = 0;
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return letters;
}

static double text_width(const char *text, double size) {
    char printable[MAX_TEXT];
    return LETTER_WIDTH * size * make_printable(text, printable);
}

/* Text that would leave the page is made smaller. */
static void draw_text(plot *figure, double x, double y, const char *text, text_style style) {
    char printable[MAX_TEXT];
    double room = style.align == ALIGN_LEFT ? WIDTH - x : RIGHT - LEFT;
    style.size = fmin(style.size, room / (LETTER_WIDTH * fmax(1, make_printable(text, printable))));
    figure->page.format->text(&figure->page, (canvas_point){x, y}, printable, style);
}

static void draw_path(plot *figure, const canvas_point *points, int count, path_style style) {
    if (count > 1)
        figure->page.format->path(&figure->page, points, count, &style);
}

static double position(const plot_axis *axis, double value) {
    return fmax(-MAX_OVERSHOOT, fmin(axis_position(axis, value), MAX_OVERSHOOT));
}

/* An exact point sits on the frame's top. */
static canvas_point place(const plot *figure, double rate, double psnr) {
    double height = isfinite(psnr) ? position(&figure->psnr, psnr) : 1;
    return (canvas_point){LEFT + (RIGHT - LEFT) * position(&figure->rate, rate),
                          BOTTOM - (BOTTOM - TOP) * height};
}

static void draw_ticks(plot *figure, const plot_axis *axis) {
    bool across = axis == &figure->rate;
    for (int i = 0; i < axis->tick_count; i++) {
        double value = axis->ticks[i].value;
        canvas_point from =
            place(figure, across ? value : figure->rate.min, across ? figure->psnr.min : value);
        canvas_point line[] = {from, {across ? from.x : RIGHT, across ? TOP : from.y}};
        bool named = axis->ticks[i].named;
        draw_path(figure, line, 2, (path_style){named ? MAJOR_GRID : MINOR_GRID, .width = 1});
        char number[32];
        snprintf(number, sizeof number, "%g", value);
        if (named)
            draw_text(figure, from.x - (across ? 0 : 8), from.y + (across ? 20 : 5), number,
                      (text_style){FONT_SIZE, .align = across ? ALIGN_CENTRE : ALIGN_RIGHT});
    }
}

static void draw_axes(plot *figure, const curve_set *set) {
    static const char *const qualities[] = {[QUALITY_UNSTATED] = "Depth PSNR (dB)",
                                            [QUALITY_DEPTH] = "Depth PSNR (dB)",
                                            [QUALITY_RGB] = "Rendered-view PSNR (dB)",
                                            [QUALITY_LUMA] = "Rendered-view luma PSNR (dB)"};
    static const canvas_point frame[] = {
        {LEFT, TOP}, {RIGHT, TOP}, {RIGHT, BOTTOM}, {LEFT, BOTTOM}, {LEFT, TOP}};
    draw_ticks(figure, &figure->rate);
    draw_ticks(figure, &figure->psnr);
    draw_path(figure, frame, 5, (path_style){.width = 1});
    char rate[64];
    snprintf(rate, sizeof rate, "%s rate (%s)", set->total_rate ? "Colour and depth" : "Depth",
             set->in_bytes ? "bytes" : "bits per pixel");
    text_style style = {FONT_SIZE, .align = ALIGN_CENTRE};
    draw_text(figure, (LEFT + RIGHT) / 2.0, BOTTOM + 44, rate, style);
    style.upward = true;
    draw_text(figure, 22, (TOP + BOTTOM) / 2.0, qualities[set->quality], style);
}

/* Markers are filled and hollow by turns. The number of styles is odd, so one that comes round
 * again has the other. */
static void draw_marker(plot *figure, int index, canvas_point at) {
    marker_shape shape = STYLES[index % STYLE_COUNT].marker;
    canvas_point corners[MAX_CORNERS];
    for (int i = 0; i < shape.corners; i++) {
        double angle = 2 * M_PI * (shape.turn + (double)i / shape.corners);
        double radius = shape.radius * (shape.star && i % 2 ? 0.4 : 1);
        corners[i] = (canvas_point){at.x + radius * sin(angle), at.y - radius * cos(angle)};
    }
    unsigned color = curve_color(index);
    draw_path(figure, corners, shape.corners,
              (path_style){color, 1.3, .filled = true, .fill = index % 2 ? WHITE : color});
}

static void draw_curve(plot *figure, const rd_curve *curve, int index) {
    const rd_point *end = curve->points + curve->count;
    canvas_point line[MAX_POINTS];
    int count = 0;
    for (const rd_point *point = curve->points; point < end; point++)
        if (isfinite(point->psnr))
            line[count++] = place(figure, point_rate(point), point->psnr);
    figure->page.format->clip(&figure->page, (canvas_point[]){{LEFT, TOP}, {RIGHT, BOTTOM}});
    draw_path(figure, line, count, STYLES[index % STYLE_COUNT].line);
    figure->page.format->clip(&figure->page, NULL);
    for (const rd_point *point = curve->points; point < end; point++) {
        bool exact = !isfinite(point->psnr);
        if (!axis_holds(&figure->rate, point_rate(point)) ||
            !(exact || axis_holds(&figure->psnr, point->psnr)))
            continue;
        canvas_point at = place(figure, point_rate(point), point->psnr);
        draw_marker(figure, index, at);
        if (exact)
            draw_text(figure, at.x, TOP + 17, "exact",
                      (text_style){11, ALIGN_CENTRE, .color = curve_color(index)});
    }
}

/* The legend goes under the plot, where it can hide no point, in columns of one width. Returns the
 * page's height. */
static double place_keys(const curve_set *set, canvas_point keys[MAX_CURVES]) {
    double width = 0;
    for (int i = 0; i < set->count; i++)
        width = fmax(width, text_width(set->curves[i].name, FONT_SIZE));
    int columns = (int)fmax(1, (WIDTH - LEFT) / (width + KEY_LENGTH + 2 * KEY_GAP)), row = 0;
    for (int i = 0; i < set->count; i++) {
        row = i / columns;
        keys[i] = (canvas_point){LEFT + (double)(WIDTH - LEFT) / columns * (i % columns),
                                 LEGEND_TOP + LINE * row};
    }
    return LEGEND_TOP + LINE * (row + 1);
}

static void draw_key(plot *figure, const char *name, int index, canvas_point at) {
    draw_path(figure, (canvas_point[]){at, {at.x + KEY_LENGTH, at.y}}, 2,
              STYLES[index % STYLE_COUNT].line);
    draw_marker(figure, index, (canvas_point){at.x + KEY_LENGTH / 2.0, at.y});
    draw_text(figure, at.x + KEY_LENGTH + KEY_GAP, at.y + 5, name, (text_style){.size = FONT_SIZE});
}

bool write_plot(FILE *file, const curve_set *set, const plot_options *options) {
    plot figure = {.page = {options->format, file, NULL}};
    fit_rate_axis(set, options->rate_range, options->rate_axis == AXIS_LOG, &figure.rate);
    fit_psnr_axis(set, options->psnr_range, &figure.rate, &figure.psnr);
    canvas_point keys[MAX_CURVES] = {0};
    options->format->begin(&figure.page, WIDTH, place_keys(set, keys));
    draw_text(&figure, (LEFT + RIGHT) / 2.0, 26, options->title,
              (text_style){TITLE_SIZE, .align = ALIGN_CENTRE});
    draw_axes(&figure, set);
    for (int i = set->count - 1; i >= 0; i--)
        draw_curve(&figure, &set->curves[i], i);
    for (int i = 0; i < set->count; i++)
        draw_key(&figure, set->curves[i].name, i, keys[i]);
    return options->format->end(&figure.page);
}
