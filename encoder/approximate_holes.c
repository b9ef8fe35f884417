/* Makes the copy of a frame that has approximate holes, and measures its coding. */
#include "encoder/approximate_holes.h"

#include <stdlib.h>

#include "common/format.h"
#include "common/steps.h"

void trc_approximation_free(trc_approximation *approximation) {
    free(approximation->rows);
    free(approximation->original_holes);
    *approximation = (trc_approximation){0};
}

/* A changed pixel takes another's stored bytes, so a new hole is of the same kind as its neighbour:
 * a zero, a marker or a float that is not finite. Returns the number of new holes. */
static size_t write_rows(const trc_approximation_job *job, const trc_hole_rules *rules,
                         const uint8_t *holes, uint8_t *rows) {
    const uint8_t *depth = job->image->depth, *original = job->plane->holes;
    size_t width = (size_t)job->format->width, stride = job->image->depth_stride;
    size_t size = trc_sample_bytes(job->format->type), new_holes = 0;
    for (int y = 0; y < job->format->height; y++) {
        memcpy(rows, depth + (size_t)y * stride, width * size);
        for (size_t x = 0; x < width; x++) {
            if (holes[x] == original[x])
                continue;
            size_t donor = trc_donor_of(rules, (int)x, y);
            memcpy(rows + x * size, depth + donor / width * stride + donor % width * size, size);
            new_holes += holes[x];
        }
        rows += width * size;
        holes += width;
        original += width;
    }
    return new_holes;
}

terrace_status trc_approximate_holes(trc_approximation *approximation, trc_hole_search *search,
                                     trc_pool *pool, const trc_approximation_job *job) {
    size_t pixels = trc_plane_pixels(job->plane), stride = trc_row_bytes(job->format);
    trc_hole_rules rules = {*job->plane, job->format->type, job->exact,
                            trc_pool_take(pool, TRC_BYTE_PLANE)};
    uint8_t *holes = trc_pool_take(pool, TRC_BYTE_PLANE);
    if (!rules.rim || !holes ||
        !TRC_ENSURE(approximation->rows, malloc(stride * (size_t)job->format->height)) ||
        !TRC_ENSURE(approximation->original_holes, malloc(pixels)))
        return TERRACE_ERROR_MEMORY;
    trc_find_anchors(&rules, holes);
    trc_search_holes(search, &rules, job->previous, (size_t)(job->share * (double)pixels), holes);
    approximation->new_holes = write_rows(job, &rules, holes, approximation->rows);
    memcpy(approximation->original_holes, job->plane->holes, pixels);
    approximation->image = *job->image;
    approximation->image.depth = approximation->rows;
    approximation->image.depth_stride = stride;
    approximation->made = true;
    trc_pool_give(pool, holes);
    trc_pool_give(pool, rules.rim);
    return TERRACE_OK;
}

terrace_status trc_measure_unfilled(const trc_approximation *approximation, trc_tools *tools,
                                    const trc_markers *markers, const trc_picture *decoded,
                                    trc_errors *errors) {
    const terrace_format *format = &tools->info->format;
    trc_picture source;
    if (!trc_pool_take_picture(&tools->pool, &source, false, true))
        return TERRACE_ERROR_MEMORY;
    TRC_TRY(trc_picture_import(&source, format, markers, &approximation->image,
                               tools->settings->threads, NULL));
    /* Mapped types are measured where there is no hole, and the others everywhere. */
    const uint8_t *restrict original_holes = approximation->original_holes;
    const trc_plane got = decoded->plane, plane = source.plane;
    for (size_t i = 0, pixels = trc_plane_pixels(&plane); i < pixels; i++) {
        plane.holes[i] = original_holes[i] | got.holes[i];
        plane.samples[i] = plane.holes[i] ? got.samples[i] : plane.samples[i];
    }
    trc_distortion distortion = {.source = &plane,
                                 .map = trc_is_mapped(format->type) ? &decoded->map : NULL,
                                 .original = &approximation->image,
                                 .markers = markers,
                                 .type = format->type};
    *errors = trc_measure(&distortion, got.samples);
    trc_pool_give_picture(&tools->pool, &source);
    return TERRACE_OK;
}
