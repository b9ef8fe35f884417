/* The plot, as an SVG that stays legible at one column's width and in grey. */
#include "tools/rdcurve/report.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

enum { WIDTH = 640, LEFT = 68, RIGHT = 616, TOP = 42, BOTTOM = 402, LEGEND_TOP = 474, LINE = 22 };

/* Rate is held as its logarithm. */
typedef struct {
    double left, right, bottom, top;
    double psnr_step;
} axes;

/* Okabe and Ito's palette, whose colours most colour-blind readers tell apart. */
unsigned curve_color(int index) {
    static const unsigned colors[] = {0x0072B2, 0xD55E00, 0x009E73, 0x333333,
                                      0xCC79A7, 0xE69F00, 0x56B4E9};
    return colors[index % 7];
}

/* Bytes that are not UTF-8, or that XML forbids, become '?'. */
static void write_text(FILE *file, const char *text) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    while (*text) {
        wchar_t letter = 0;
        size_t size = mbrtowc(&letter, text, strlen(text), &(mbstate_t){0});
        if (size > 4 || letter < ' ' || letter > 0x10FFFF || (letter | 1) == 0xFFFF) {
            letter = '?';
            size = 1;
        }
        fprintf(file, letter > '~' || strchr("<>&", letter) ? "&#%d;" : "%c", (int)letter);
        text += size;
    }
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

static axes fit_axes(const curve_set *set) {
    axes fit = {INFINITY, -INFINITY, INFINITY, -INFINITY, 0};
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (const rd_point *point = curve->points; point < curve->points + curve->count; point++) {
            fit.left = fmin(fit.left, log10(point->bpp));
            fit.right = fmax(fit.right, log10(point->bpp));
            if (isfinite(point->psnr)) {
                fit.bottom = fmin(fit.bottom, point->psnr);
                fit.top = fmax(fit.top, point->psnr);
            }
        }
    }
    if (fit.bottom > fit.top)
        fit.bottom = fit.top = 50;
    if (fit.left > fit.right)
        fit.left = fit.right = 0;
    double margin = fmax(0.06, (0.9 - (fit.right - fit.left)) / 2), span = fit.top - fit.bottom;
    fit.left -= margin;
    fit.right += margin;
    fit.psnr_step = span < 7 ? 1 : span < 16 ? 2 : 5 * ceil(span / 45);
    fit.bottom = fit.psnr_step * floor((fit.bottom - 0.2) / fit.psnr_step);
    fit.top = fit.psnr_step * ceil((fit.top + 0.2) / fit.psnr_step);
    return fit;
}

static double x_of(const axes *fit, double bpp) {
    return LEFT + (RIGHT - LEFT) * (log10(bpp) - fit->left) / (fit->right - fit->left);
}

/* An exact point sits on the frame's top. */
static double y_of(const axes *fit, double psnr) {
    return BOTTOM -
           (BOTTOM - TOP) * (fmin(psnr, fit->top) - fit->bottom) / (fit->top - fit->bottom);
}

static void draw_axes(FILE *file, const axes *fit, bool views) {
    for (int decade = (int)floor(fit->left); decade <= fit->right; decade++) {
        for (int digit = 1; digit < 10; digit++) {
            double bpp = digit * pow(10, decade), x = x_of(fit, bpp);
            bool named = digit == 1 || (fit->right - fit->left < 3 && (digit == 2 || digit == 5));
            if (x < LEFT || x > RIGHT)
                continue;
            fprintf(file, "<path d='M%.1f %dV%d' stroke='%s'/>\n", x, TOP, BOTTOM,
                    named ? "#d8d8d8" : "#f0f0f0");
            if (named)
                fprintf(file, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n", x,
                        BOTTOM + 20, bpp);
        }
    }
    for (int i = 0; fit->bottom + i * fit->psnr_step <= fit->top; i++) {
        double psnr = fit->bottom + i * fit->psnr_step, y = y_of(fit, psnr);
        fprintf(file, "<path d='M%d %.1fH%d' stroke='#d8d8d8'/>\n", LEFT, y, RIGHT);
        fprintf(file, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n", LEFT - 8, y + 5, psnr);
    }
    fprintf(file, "<path d='M%d %dH%dV%dH%dz' fill='none' stroke='black'/>\n", LEFT, TOP, RIGHT,
            BOTTOM, LEFT);
    fprintf(file, "<text x='%d' y='%d' text-anchor='middle'>Depth rate (bits per pixel)</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 44);
    fprintf(file,
            "<text transform='translate(24 %d) rotate(-90)' text-anchor='middle'>%s PSNR "
            "(dB)</text>\n",
            (TOP + BOTTOM) / 2, views ? "Rendered-view" : "Depth");
}

static void draw_marker(FILE *file, int index, double x, double y) {
    static const char *const shapes[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z", "m-3.5-3.5h7v7h-7z",
                                         "m0-5l4.5 8h-9z", "m0-5l4.5 5l-4.5 5l-4.5-5z",
                                         "m0 5l4.5-8h-9z"};
    fprintf(file, "<path d='M%.1f %.1f%s' fill='%s'/>\n", x, y, shapes[index % 5],
            index % 2 ? "white" : "currentColor");
}

static void draw_curve(FILE *file, const axes *fit, const rd_curve *curve, int index, int key_x,
                       int key_y) {
    static const char *const dashes[] = {"none", "7 3", "2 3", "9 3 2 3"};
    const rd_point *end = curve->points + curve->count;
    fprintf(file, "<g color='#%06X' stroke='currentColor' stroke-width='1.8'>\n",
            curve_color(index));
    fprintf(file, "<path fill='none' stroke-dasharray='%s' d='M%d %dh36", dashes[index % 4], key_x,
            key_y);
    char pen = 'M';
    for (const rd_point *point = curve->points; point < end; point++) {
        if (isfinite(point->psnr)) {
            fprintf(file, "%c%.1f %.1f", pen, x_of(fit, point->bpp), y_of(fit, point->psnr));
            pen = 'L';
        }
    }
    fputs("'/>\n", file);
    for (const rd_point *point = curve->points; point < end; point++) {
        draw_marker(file, index, x_of(fit, point->bpp), y_of(fit, point->psnr));
        if (!isfinite(point->psnr))
            fprintf(file,
                    "<text x='%.1f' y='%d' stroke='none' fill='currentColor' font-size='11' "
                    "text-anchor='middle'>exact</text>\n",
                    x_of(fit, point->bpp), TOP + 17);
    }
    draw_marker(file, index, key_x + 18, key_y);
    fprintf(file, "</g>\n<text x='%d' y='%d'>", key_x + 42, key_y + 5);
    write_text(file, curve->name);
    fputs("</text>\n", file);
}

void write_plot(FILE *file, const curve_set *set, const char *title, bool views) {
    /* The legend goes under the plot, where it can hide no point. */
    int key_x[MAX_CURVES] = {0}, key_y[MAX_CURVES] = {0}, x = LEFT, y = LEGEND_TOP;
    for (int i = 0; i < set->count; i++) {
        int width = 58 + 15 * (int)strlen(set->curves[i].name) / 2;
        if (x > LEFT && x + width > WIDTH) {
            x = LEFT;
            y += LINE;
        }
        key_x[i] = x;
        key_y[i] = y;
        x += width;
    }
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='Helvetica, Arial, sans-serif' font-size='14'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='%d' y='26' text-anchor='middle' font-size='16'>",
            WIDTH, y + LINE, WIDTH, y + LINE, (LEFT + RIGHT) / 2);
    write_text(file, title);
    fputs("</text>\n", file);
    axes fit = fit_axes(set);
    draw_axes(file, &fit, views);
    for (int i = set->count - 1; i >= 0; i--)
        draw_curve(file, &fit, &set->curves[i], i, key_x[i], key_y[i]);
    fputs("</svg>\n", file);
}
