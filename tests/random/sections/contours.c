/* Random hole masks and region maps. */
#include <stdlib.h>

#include "common/contours/hole_mask.h"
#include "common/contours/region_map.h"
#include "tests/random/sections/sections.h"

static int32_t *new_scratch(const canvas *on) {
    return must(calloc(trc_plane_pixels(&on->plane), sizeof(int32_t)));
}

static void code_holes(trc_coder coder, const canvas *on, trc_hole_mode mode) {
    int32_t *scratch = new_scratch(on);
    trc_hole_coder *holes =
        must(trc_hole_coder_create(trc_latest_model(), on->plane.width, on->plane.height));
    trc_code_hole_mask(holes, &coder, on->plane.holes,
                       on->prediction ? on->prediction->holes : NULL, mode, scratch);
    free(scratch);
    trc_coder_finish(&coder);
    trc_hole_coder_destroy(holes);
}

static void write_holes(choices *c, canvas *on, trc_buffer *out) {
    paint_holes(c, on);
    code_holes(trc_coder_writer(out), on, (trc_hole_mode)(from_to(c, 1, 9) % 3));
}

static bool read_holes(const choices *c, trc_bytes section, canvas *on) {
    (void)c;
    code_holes(trc_coder_reader(section.data, section.size), on, 0);
    return true;
}

static void code_regions(trc_coder coder, const canvas *on, bool adaptive) {
    int32_t *scratch = new_scratch(on);
    trc_region_coder *regions =
        must(trc_region_coder_create(trc_latest_model(), on->plane.width, on->plane.height));
    trc_code_region_map(regions, &coder, on->cracks, on->plane.holes, on->predicted_cracks,
                        adaptive, scratch);
    free(scratch);
    trc_coder_finish(&coder);
    trc_region_coder_destroy(regions);
}

static void write_regions(choices *c, canvas *on, trc_buffer *out) {
    paint_cracks(c, on);
    code_regions(trc_coder_writer(out), on, from_to(c, 1, 5) < 3);
}

static bool read_regions(const choices *c, trc_bytes section, canvas *on) {
    (void)c;
    code_regions(trc_coder_reader(section.data, section.size), on, 0);
    return true;
}

const section_tool HOLES_TOOL = {write_holes, read_holes};
const section_tool REGIONS_TOOL = {write_regions, read_regions};
