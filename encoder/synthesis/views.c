/* Reads a scene's views as luma and disparity. */
#include "encoder/synthesis/views.h"

#include "common/dsp/minmax.h"
#include "encoder/distortion.h"

/* Pixels. A point that moves further leaves every frame. */
#define MAX_DISPARITY 65536.0F

static inline float disparity_of(depth_law law, double value) {
    float disparity = (float)(law.a * value + law.b) / (float)(law.c * value + law.d);
    return disparity > 0 ? trc_minf(disparity, MAX_DISPARITY) : 0;
}

static bool is_valid(const terrace_stream_info *info, double value) {
    bool valid = isfinite(value) && (value != 0 || info->format.holes == TERRACE_HOLES_NONE);
    for (int i = 0; i < info->nodata_count; i++)
        valid &= (float)value != (float)info->nodata[i];
    return valid;
}

static inline float disparity_at(const trc_scene_view *view, depth_law law, int x, int y) {
    double value =
        trc_stored_value(&view->frame->image, view->info->format.type, (size_t)x, (size_t)y);
    return is_valid(view->info, value) ? disparity_of(law, value) : TRC_NO_DISPARITY;
}

double trc_mean_value(const trc_scene_view *view) {
    const terrace_format *format = &view->info->format;
    double sum = 0, count = 0;
    for (size_t y = 0; y < (size_t)format->height; y++) {
        for (size_t x = 0; x < (size_t)format->width; x++) {
            double value = trc_stored_value(&view->frame->image, format->type, x, y);
            if (is_valid(view->info, value)) {
                sum += value;
                count++;
            }
        }
    }
    return count > 0 ? sum / count : 0;
}

/* By BT.601's weights. */
static void read_luma(const uint8_t *color, size_t stride, const terrace_format *format,
                      uint8_t *luma) {
    size_t width = (size_t)format->width;
    for (int y = 0; y < format->height; y++, color += stride) {
        uint8_t *row = luma + TRC_LUMA_MARGIN;
        for (size_t x = 0; x < width; x++)
            row[x] = (uint8_t)((77 * color[3 * x] + 150 * color[3 * x + 1] + 29 * color[3 * x + 2] +
                                128) >>
                               8);
        memset(luma, row[0], TRC_LUMA_MARGIN);
        memset(row + width, row[width - 1], TRC_LUMA_MARGIN);
        luma = row + width + TRC_LUMA_MARGIN;
    }
}

void trc_read_view(const trc_scene_view *view, depth_law law, trc_source_view *out) {
    const terrace_format *format = &view->info->format;
    const terrace_image *image = &view->frame->image;
    read_luma(image->color, image->color_stride, format, out->luma);
    if (view->frame->coded_color)
        read_luma(view->frame->coded_color, image->color_stride, format, out->coded_luma);
    for (size_t y = 0, at = 0; y < (size_t)format->height; y++) {
        for (size_t x = 0; x < (size_t)format->width; x++, at++) {
            out->disparity[at] = disparity_at(view, law, (int)x, (int)y);
        }
    }
    if (out->decoded)
        trc_to_disparity(view->decoded, format->type, law, view->decoded->plane.samples,
                         out->decoded);
}

void trc_to_disparity(const trc_picture *picture, terrace_sample_type type, depth_law law,
                      const int32_t *samples, float *restrict disparity) {
    const uint8_t *holes = picture->plane.holes;
    size_t pixels = trc_plane_pixels(&picture->plane);
    double spacing = trc_float_map_spacing(&picture->map);
    if (trc_is_mapped(type))
        for (size_t i = 0; i < pixels; i++)
            disparity[i] =
                disparity_of(law, trc_sample_value(type, &picture->map, spacing, samples[i]));
    else
        for (size_t i = 0; i < pixels; i++)
            disparity[i] = disparity_of(law, samples[i]);
    for (size_t i = 0; i < pixels; i++)
        disparity[i] = holes[i] ? TRC_NO_DISPARITY : disparity[i];
}

double trc_views_agreement(const trc_scene *scene, const terrace_settings *settings) {
    enum { STRIDE = 7 };
    static const float TOLERANCE = 0.5F; /* pixels of disparity */
    const trc_scene_view *own = &scene->views[scene->current];
    const terrace_format *format = &own->info->format;
    trc_rig rig = trc_rig_for(scene, settings, 0);
    double agreed = 0, count = 0;
    for (const trc_partner *p = rig.partners; p < rig.partners + rig.partner_count; p++) {
        for (int y = 0; y < format->height; y += STRIDE) {
            for (int x = 0; x < format->width; x += STRIDE) {
                float theirs = disparity_at(&scene->views[p->view], p->law, x, y);
                float place = (float)x + p->to_own.gain * theirs + p->to_own.offset + 0.5F;
                if (theirs < 0 || !(place >= 0 && place < (float)format->width))
                    continue;
                agreed += fabsf(disparity_at(own, rig.law, (int)place, y) - theirs) < TOLERANCE;
                count++;
            }
        }
    }
    return count > 0 ? agreed / count : 0;
}
