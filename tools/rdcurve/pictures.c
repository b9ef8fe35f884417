/* Rendered views side by side, each under a label and over a map of its errors. */
#include "tools/rdcurve/report.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The bar over a view has its curve's colour. An error of 255 / ERROR_GAIN or more is black. */
enum { BAR = 8, GUTTER = 8, ERROR_GAIN = 6 };
enum { MIN_LINE = 14, LINES_IN_WIDTH = 20 }; /* the height of a line of text */

static int line_height(const io_image *view) {
    return view->width > MIN_LINE * LINES_IN_WIDTH ? view->width / LINES_IN_WIDTH : MIN_LINE;
}

static void draw_column(io_image *sheet, int column, const io_image *view, const io_image *original,
                        unsigned color) {
    size_t stride = image_stride(sheet), row_size = image_stride(view);
    uint8_t *to = (uint8_t *)sheet->data + 2 * stride * line_height(view) +
                  column * (row_size + (size_t)3 * GUTTER);
    for (int y = 0; y < BAR; y++, to += stride)
        for (size_t i = 0; i < row_size; i++)
            to[i] = (uint8_t)(color >> (16 - i % 3 * 8));
    const uint8_t *ours = view->data, *theirs = original->data;
    for (int y = 0; y < view->height; y++, to += stride, ours += row_size, theirs += row_size) {
        memcpy(to, ours, row_size);
        uint8_t *map = to + (view->height + GUTTER) * stride;
        for (size_t i = 0; i < row_size; i += 3) {
            int error = 0;
            for (size_t channel = i; channel < i + 3; channel++)
                error += ERROR_GAIN / 3 * abs(ours[channel] - theirs[channel]);
            memset(map + i, error < UINT8_MAX ? UINT8_MAX - error : 0, 3);
        }
    }
}

static const rd_point *nearest_in_size(const rd_curve *curve, double bytes) {
    const rd_point *best = curve->points;
    for (int i = 1; i < curve->count; i++)
        if (fabs(curve->points[i].bytes - bytes) < fabs(best->bytes - bytes))
            best = &curve->points[i];
    return best;
}

static bool draw_labels(io_image *sheet, int column, const io_image *view, const char *name,
                        const char *detail) {
    int x = column * (view->width + GUTTER), line = line_height(view);
    return label_picture(sheet, x, 0, view->width, line, name) &&
           label_picture(sheet, x, line, view->width, line, detail);
}

/* The first curve is set beside the anchors, or beside the other curves if there is no anchor. */
static int choose_curves(const rd_options *options, const curve_set *set, int shown[CODEC_COUNT]) {
    bool has_anchor = options->codecs >> CODEC_JPEG2000;
    int count = 0, index = 0;
    for (codec_id codec = 0; codec < CODEC_COUNT; codec++) {
        if (!options_have_codec(options, codec))
            continue;
        if (set->curves[index].count && (!count || !has_anchor || !codec_is_terrace(codec)))
            shown[count++] = index;
        index++;
    }
    return count;
}

static bool draw_sheet(io_image *sheet, const io_image *original, const curve_set *set,
                       const int *shown, int count, double bytes, const char *path) {
    memset(sheet->data, UINT8_MAX, image_bytes(sheet));
    draw_column(sheet, 0, original, original, 0xFFFFFF);
    int line = line_height(original);
    bool ok = draw_labels(sheet, 0, original, "original", "") &&
              label_picture(sheet, 0, 2 * line + BAR + original->height + GUTTER, original->width,
                            line < original->height ? line : original->height,
                            "Errors, darker where larger:");
    for (int i = 0; ok && i < count; i++) {
        const rd_curve *curve = &set->curves[shown[i]];
        const rd_point *point = nearest_in_size(curve, bytes);
        char detail[64];
        snprintf(detail, sizeof detail, "%.0f bytes, %.2f dB", point->bytes, point->psnr);
        draw_column(sheet, i + 1, &point->view, original, curve_color(shown[i]));
        ok = draw_labels(sheet, i + 1, original, curve->name, detail);
        cli_note("%s: column %d is %s, %s", path, i + 2, curve->name, detail);
    }
    return ok;
}

bool write_pictures(const rd_options *options, const score_rule *rule, const curve_set *set) {
    int shown[CODEC_COUNT] = {0}, count = choose_curves(options, set, shown);
    const rd_curve *first = &set->curves[shown[0]];
    io_image original = {0}, sheet = {0};
    bool ok =
        copy_in_layout(&rule->references[rule_pictured_target(rule)], (yuv_layout){0}, &original) &&
        image_allocate(&sheet, (count + 1) * (original.width + GUTTER) - GUTTER,
                       2 * (line_height(&original) + original.height) + BAR + GUTTER, 3,
                       TERRACE_U8);
    for (int i = 0; ok && i < first->count; i++) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%s-%d.png", options->report, i + 1);
        ok = draw_sheet(&sheet, &original, set, shown, count, first->points[i].bytes, path) &&
             image_write(path, &sheet, options->output.force);
    }
    image_free(&original);
    image_free(&sheet);
    return ok;
}
