/* The table on standard output. */
#include "tools/rdcurve/report.h"
#include "tools/runtime/progress.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static void print_name(FILE *file, const char *name, int width) {
    for (; *name; name++, width--)
        fputc(iscntrl((unsigned char)*name) ? '?' : *name, file);
    fprintf(file, "%*s", width, "");
}

static void print_figure(FILE *file, int width, int decimals, double value) {
    if (isfinite(value))
        fprintf(file, " %*.*f", width, decimals, value);
    else
        fprintf(file, " %*s", width, isnan(value) ? "-" : "exact");
}

static void print_deltas(FILE *file, const curve_set *set, const rd_curve *anchor, int width) {
    fprintf(file, "\n%-*s %11s %11s %11s   against ", width, "codec", "BD-rate %", "size ratio",
            "BD-PSNR dB");
    print_name(file, anchor->name, (int)strlen(anchor->name));
    fputc('\n', file);
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        if (curve == anchor)
            continue;
        double ratio = bd_ratio(curve, anchor), gain = bd_psnr(curve, anchor);
        print_name(file, curve->name, width);
        print_figure(file, 11, 1, 100 * (ratio - 1));
        print_figure(file, 11, 3, ratio);
        print_figure(file, 11, 2, gain);
        fputs(isnan(ratio + gain) ? "   the curves do not overlap\n" : "\n", file);
    }
}

void print_heading(FILE *file, const test_clip *clip) {
    print_name(file, clip->name, (int)strlen(clip->name));
    fprintf(file, ": %d frame%s of %dx%d", clip->count, plural(clip->count),
            clip->infos->format.width, clip->infos->format.height);
    if (clip->view_count > 1)
        fprintf(file, " in %d views", clip->view_count);
    fprintf(file, ", depth PSNR over valid pixels with peak %g\n\n", clip->peak);
}

void print_table(FILE *file, const curve_set *set, const rd_curve *anchor) {
    int width = (int)strlen("codec");
    for (int i = 0; i < set->count; i++)
        width = (int)fmax(width, (double)strlen(set->curves[i].name));
    bool views = set->quality >= QUALITY_RGB;
    fprintf(file, "%-*s %10s %8s%s %9s %10s %10s %10s%s\n", width, "codec", "bytes", "bpp",
            !views                         ? ""
            : set->quality == QUALITY_LUMA ? "   luma dB"
                                           : "   view dB",
            "depth dB", "encode ms", "decode ms", "residual %",
            set->total_rate ? "   colour %" : "");
    for (const rd_curve *curve = set->curves; curve < set->curves + set->count; curve++) {
        for (const rd_point *point = curve->points; point < curve->points + curve->count; point++) {
            print_name(file, curve->name, width);
            print_figure(file, 10, 0, point->bytes);
            print_figure(file, 8, 4, point->bpp);
            print_figure(file, 9, 2, point->psnr);
            if (views)
                print_figure(file, 9, 2, point->depth_psnr);
            print_figure(file, 10, 1, point->encode_ms);
            print_figure(file, 10, 1, point->decode_ms);
            print_figure(file, 10, 1, 100 * point->residual_bytes / point_depth_bytes(point));
            if (set->total_rate)
                print_figure(file, 10, 1, 100 * point->color_bytes / point->bytes);
            fputc('\n', file);
        }
    }
    if (anchor && set->count > 1)
        print_deltas(file, set, anchor, width);
}
