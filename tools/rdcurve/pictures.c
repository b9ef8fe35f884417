/* Rendered views side by side, each over a map of its errors. */
#include "tools/rdcurve/report.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The bar over a view has its curve's colour. An error of 255 / ERROR_GAIN or more is black. */
enum { BAR = 8, GUTTER = 8, ERROR_GAIN = 6 };

static void draw_column(io_image *sheet, int column, const io_image *view, const io_image *original,
                        unsigned color) {
    size_t stride = image_stride(sheet), row_size = image_stride(view);
    uint8_t *to = (uint8_t *)sheet->data + column * (row_size + (size_t)3 * GUTTER);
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

bool write_pictures(const char *report, bool force, const test_clip *clip, const curve_set *set,
                    const rd_curve *baseline) {
    const io_image *original = &clip->frames[0].view;
    const rd_curve *curve = set->curves;
    io_image sheet = {0};
    bool ok = image_allocate(&sheet, 3 * original->width + 2 * GUTTER,
                             2 * original->height + BAR + GUTTER, 3, TERRACE_U8);
    for (int i = 0; ok && i < curve->count; i++) {
        const rd_point *ours = &curve->points[i], *theirs = nearest_in_size(baseline, ours->bytes);
        memset(sheet.data, UINT8_MAX, image_bytes(&sheet));
        draw_column(&sheet, 0, original, original, 0xFFFFFF);
        draw_column(&sheet, 1, &ours->view, original, curve_color(0));
        draw_column(&sheet, 2, &theirs->view, original, curve_color((int)(baseline - curve)));
        char *path = NULL;
        if (asprintf(&path, "%s-%d.png", report, i + 1) < 0) {
            ok = cli_out_of_memory();
            break;
        }
        ok = image_write(path, &sheet, force);
        if (ok)
            cli_note("%s: original | %s, %.0f bytes, %.2f dB | %s, %.0f bytes, %.2f dB", path,
                     curve->name, ours->bytes, ours->psnr, baseline->name, theirs->bytes,
                     theirs->psnr);
        free(path);
    }
    image_free(&sheet);
    return ok;
}
