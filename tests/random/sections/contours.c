/* Random hole masks and region maps. */
#include "common/contours/hole_mask.h"
#include "common/contours/region_map.h"
#include "tests/random/sections/sections.h"

static void code_holes(trc_coder coder, const canvas *on, int effort) {
    trc_hole_coder *holes =
        must(trc_hole_coder_create(trc_latest_model(), on->plane.width, on->plane.height));
    trc_code_hole_mask(holes, &coder, on->plane.holes,
                       on->prediction ? on->prediction->holes : NULL, (trc_hole_model)(effort % 3),
                       NULL);
    trc_coder_finish(&coder);
    trc_hole_coder_destroy(holes);
}

static void write_holes(choices *c, canvas *on, trc_buffer *out) {
    paint_holes(c, on);
    code_holes(trc_coder_writer(out), on, from_to(c, 1, 9));
}

static bool read_holes(const choices *c, trc_bytes section, canvas *on) {
    (void)c;
    code_holes(trc_coder_reader(section.data, section.size), on, 0);
    return true;
}

static void code_regions(trc_coder coder, const canvas *on, int effort) {
    trc_region_coder *regions =
        must(trc_region_coder_create(trc_latest_model(), on->plane.width, on->plane.height));
    trc_code_region_map(regions, &coder, on->cracks, on->plane.holes, on->predicted_cracks,
                        effort < 3, NULL);
    trc_coder_finish(&coder);
    trc_region_coder_destroy(regions);
}

static void write_regions(choices *c, canvas *on, trc_buffer *out) {
    paint_cracks(c, on);
    code_regions(trc_coder_writer(out), on, from_to(c, 1, 5));
}

static bool read_regions(const choices *c, trc_bytes section, canvas *on) {
    (void)c;
    code_regions(trc_coder_reader(section.data, section.size), on, 0);
    return true;
}

const section_tool HOLES_TOOL = {write_holes, read_holes};
const section_tool REGIONS_TOOL = {write_regions, read_regions};
