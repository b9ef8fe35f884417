/* A view's depth as points in the world. */
#include "common/error.h"
#include "common/render/check.h"
#include "common/render/layer.h"

#include <math.h>
#include <stdlib.h>

static void place_row(const trc_lens *lens, double mirror, int y, const float *inverse_depth,
                      float *points) {
    double latitude = lens->equirectangular ? ((double)y - lens->cy) / lens->fy : 0;
    double level = cos(latitude), down = sin(latitude);
    for (int x = 0; x < lens->width; x++) {
        double ray[3] = {x, y, 1};
        if (lens->equirectangular) {
            ray[0] = level * lens->sines[x];
            ray[1] = down;
            ray[2] = level * lens->cosines[x];
        }
        matrix_apply(lens->rays, ray, ray);
        double z = inverse_depth[x] > 0 ? 1.0 / inverse_depth[x] : NAN;
        for (int i = 0; i < 3; i++)
            *points++ = (float)(mirror * lens->position[i] + ray[i] * z);
    }
}

terrace_status terrace_view_points(const terrace_view *view, float *points, terrace_error *error) {
    terrace_status status = trc_check_view_depth(view, true, error);
    if (status)
        return status;
    size_t width = (size_t)view->info.format.width;
    float *row = calloc(3 * (width + 1), sizeof *row); /* followed by the lens's tables */
    if (!row)
        return trc_fail(error, TERRACE_ERROR_MEMORY, "out of memory");
    trc_lens lens = trc_lens_for(&view->info, view->info.format.width, view->info.format.height);
    trc_lens_fill_tables(&lens, row + width);
    trc_depth_map depth = trc_depth_map_for(view);
    const trc_view_kernels *kernels = trc_view_kernels_for(trc_simd_best());
    for (int y = 0; y < lens.height; y++) {
        kernels->inverse_depth_row(&depth, y, 0, row);
        place_row(&lens, camera_mirror(&view->info.camera), y, row, points + 3 * width * y);
    }
    free(row);
    return TERRACE_OK;
}
