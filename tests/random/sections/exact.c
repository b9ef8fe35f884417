/* Random exact sections: any method, training level and level table. */
#include <stdlib.h>
#include <string.h>

#include "common/exact/exact.h"
#include "common/exact/joint.h"
#include "common/exact/learner.h"
#include "common/exact/levels.h"
#include "common/exact/residual.h"
#include "tests/random/sections/sections.h"

/* Lists levels from 0, with gaps that are mostly one of two sizes. Returns the last. */
static uint32_t list_levels(choices *c, trc_levels *levels, uint32_t widest) {
    uint32_t usual[2], level = 0;
    for (int i = 0; i < 2; i++)
        usual[i] = (uint32_t)any_size(c, widest - 1);
    for (uint32_t rank = 0; rank <= levels->max_rank; rank++) {
        uint32_t gap = one_in(c, 6) ? (uint32_t)any_size(c, widest - 1) : usual[one_in(c, 3)];
        level += rank ? 1 + gap : 0;
        levels->list[rank] = (int32_t)level;
    }
    return level;
}

static void choose_levels(choices *c, const trc_plane *range, trc_exact_mode mode,
                          trc_levels *levels) {
    uint32_t span = (uint32_t)range->highest - (uint32_t)range->lowest;
    bool listed = one_in(c, 3), few = listed || !one_in(c, mode.method == TRC_EXACT_RAW ? 8 : 3);
    uint32_t max = few && span > 100 ? 100 : span;
    levels->max_rank = c->study >= 0 || one_in(c, 2) ? max : (uint32_t)any_size(c, max);
    if (allows(c, USE_LOUD)) {
        listed = false;
        levels->max_rank = span;
    }
    uint32_t widest = levels->max_rank ? span / levels->max_rank : 1;
    levels->spacing = listed ? 0 : 1 + (uint32_t)any_size(c, widest - 1);
    uint32_t reach = listed ? list_levels(c, levels, widest) : levels->max_rank * levels->spacing;
    uint32_t offset = (uint32_t)(roll(&c->dice) * (span - reach + UINT64_C(1)) >> 32);
    if (mode.residual && !one_in(c, 4))
        offset = (span - reach) / 2;
    levels->first = (int32_t)((uint32_t)range->lowest + offset);
    for (uint32_t rank = 0; listed && rank <= levels->max_rank; rank++)
        levels->list[rank] = (int32_t)((uint32_t)levels->list[rank] + (uint32_t)levels->first);
}

static void write_exact(choices *c, canvas *on, trc_buffer *out) {
    trc_exact *exact =
        must(trc_exact_create(trc_latest_model(), on->plane.width, on->plane.height));
    trc_exact_mode mode = {.method =
                               (trc_exact_method)(pick(c, USE_UNIFORM, USE_LARGE) - USE_UNIFORM)};
    mode.training = c->study >= 0 ? c->study : one_in(c, 4) ? 0 : from_to(c, 0, TRC_MAX_TRAINING);
    mode.residual = on->prediction && one_in(c, 2);
    trc_plane ranks = mode.residual ? trc_with_residual_range(&on->plane) : on->plane;
    trc_levels *levels = trc_exact_levels(exact);
    choose_levels(c, &ranks, mode, levels);
    ranks.samples = new_values(&ranks);
    paint_values(c, on, levels->max_rank, ranks.samples);
    uint32_t grid = one_in(c, 4) ? UINT32_MAX << any_size(c, 12) : UINT32_MAX;
    for (size_t i = 0; levels->max_rank > UINT8_MAX && i < trc_plane_pixels(&ranks); i++)
        ranks.samples[i] = (int32_t)((uint32_t)ranks.samples[i] & grid);
    if (on->prediction && !mode.residual && one_in(c, 2)) {
        int32_t *reference = new_values(&ranks);
        trc_levels_rank(levels, on->prediction, reference);
        for (size_t i = 0; i < trc_plane_pixels(&ranks); i++)
            ranks.samples[i] = ranks.holes[i] || one_in(c, 20) ? ranks.samples[i] : reference[i];
        free(reference);
    }
    trc_exact_write(exact, mode, &ranks, on->prediction, SIZE_MAX, out);
    memcpy(on->plane.samples, ranks.samples, trc_plane_pixels(&ranks) * sizeof *ranks.samples);
    trc_exact_reconstruct(exact, mode, on->prediction, &on->plane);
    free(ranks.samples);
    trc_exact_destroy(exact);
}

static bool read_exact(const choices *c, trc_bytes section, canvas *on) {
    trc_exact *exact =
        must(trc_exact_create(trc_latest_model(), on->plane.width, on->plane.height));
    terrace_status status =
        trc_exact_decode(exact, section.data, section.size, on->prediction, &on->plane);
    trc_exact_destroy(exact);
    return !status && allows(c, USE_UNIFORM + (section.data[0] & 3));
}

const section_tool EXACT_TOOL = {write_exact, read_exact};

/* A wide column of holes makes blocks that are skipped. */
static void write_joint(choices *c, canvas *on, trc_buffer *out) {
    trc_plane *plane = &on->plane;
    trc_exact *exact = must(trc_exact_create(trc_latest_model(), plane->width, plane->height));
    memset(plane->holes, 0, trc_plane_pixels(plane));
    if (takes(c, USE_HOLES))
        paint_holes(c, on);
    int from = from_to(c, 0, plane->width),
        gap = one_in(c, 3) ? from_to(c, 0, plane->width - from) : 0;
    for (int y = 0; y < plane->height; y++)
        memset(plane->holes + (size_t)y * (size_t)plane->width + from, 1, (size_t)gap);
    trc_levels *levels = trc_exact_levels(exact);
    trc_exact_mode mode = {.method = TRC_EXACT_FAST};
    choose_levels(c, plane, mode, levels);
    paint_values(c, on, levels->max_rank < UINT16_MAX ? levels->max_rank : UINT16_MAX,
                 plane->samples);
    trc_exact_write_joint(exact, plane, 1 + (uint32_t)any_size(c, TRC_JOINT_RARITY), out);
    trc_exact_reconstruct(exact, mode, NULL, plane);
    trc_exact_destroy(exact);
}

static bool read_joint(const choices *c, trc_bytes section, canvas *on) {
    (void)c;
    trc_exact *exact =
        must(trc_exact_create(trc_latest_model(), on->plane.width, on->plane.height));
    terrace_status status = trc_exact_decode_joint(exact, section.data, section.size, &on->plane);
    trc_exact_destroy(exact);
    return !status;
}

const section_tool JOINT_TOOL = {write_joint, read_joint};
