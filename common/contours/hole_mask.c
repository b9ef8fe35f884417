/* Codes the hole mask's mode, and runs that mode's coder. */
#include "common/contours/hole_mask.h"

#include <stdlib.h>
#include <string.h>

#include "common/contours/raster.h"
#include "common/contours/tracer.h"

typedef enum { NO_HOLES, AS_PREDICTED, TRACED, MIXED, ADAPTIVE, MODE_COUNT } mask_mode;

struct trc_hole_coder {
    size_t pixels;
    trc_tracer tracer;
    trc_raster *raster;
};

trc_hole_coder *trc_hole_coder_create(const trc_model *model, int width, int height) {
    trc_hole_coder *c = calloc(1, sizeof *c);
    if (!c)
        return NULL;
    c->pixels = (size_t)width * (size_t)height;
    c->raster = trc_raster_create(width, height);
    if (trc_tracer_allocate(&c->tracer, model, width, height) && c->raster)
        return c;
    trc_hole_coder_destroy(c);
    return NULL;
}

void trc_hole_coder_destroy(trc_hole_coder *hole_coder) {
    if (!hole_coder)
        return;
    trc_tracer_free(&hole_coder->tracer);
    free(hole_coder->raster);
    free(hole_coder);
}

static mask_mode choose(const trc_hole_coder *c, const uint8_t *holes, const uint8_t *predicted,
                        trc_hole_mode mode) {
    if (!memchr(holes, 1, c->pixels))
        return NO_HOLES;
    if (predicted && !memcmp(holes, predicted, c->pixels))
        return AS_PREDICTED;
    return (mask_mode)(TRACED + mode);
}

/* Truncated unary, without AS_PREDICTED if there is no prediction. */
static mask_mode code_mode(trc_coder *coder, mask_mode chosen, bool predicted) {
    mask_mode m = NO_HOLES;
    while (m + 1 < MODE_COUNT &&
           ((m == AS_PREDICTED && !predicted) || trc_code_bits(coder, m != chosen, 1)))
        m++;
    return m;
}

void trc_code_hole_mask(trc_hole_coder *hole_coder, trc_coder *coder, uint8_t *holes,
                        const uint8_t *predicted, trc_hole_mode mode, int32_t *scratch) {

    bool writes = trc_coder_writes(coder);
    mask_mode m = writes ? choose(hole_coder, holes, predicted, mode) : NO_HOLES;
    m = code_mode(coder, m, predicted != NULL);
    if (m == TRACED)
        trc_trace_outline(&hole_coder->tracer, coder, holes, predicted, scratch);
    else if (m == MIXED || m == ADAPTIVE)
        trc_code_raster(hole_coder->raster, coder, holes, predicted, m == MIXED);
    else if (!writes && predicted && m == AS_PREDICTED)
        memmove(holes, predicted, hole_coder->pixels);
    else if (!writes)
        memset(holes, 0, hole_coder->pixels);
}
