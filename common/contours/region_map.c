/* Says whether a region map has any cracks, and traces them. */
#include "common/contours/region_map.h"

#include <stdlib.h>
#include <string.h>

#include "common/contours/tracer.h"

struct trc_region_coder {
    size_t pixels;
    trc_tracer tracer;
};

trc_region_coder *trc_region_coder_create(const trc_model *model, int width, int height) {
    trc_region_coder *c = malloc(sizeof *c);
    if (!c)
        return NULL;
    c->pixels = (size_t)width * (size_t)height;
    if (trc_tracer_allocate(&c->tracer, model, width, height))
        return c;
    trc_region_coder_destroy(c);
    return NULL;
}

void trc_region_coder_destroy(trc_region_coder *region_coder) {
    if (region_coder)
        trc_tracer_free(&region_coder->tracer);
    free(region_coder);
}

void trc_code_region_map(trc_region_coder *region_coder, trc_coder *coder, uint8_t *cracks,
                         const uint8_t *holes, const uint8_t *predicted, bool adaptive,
                         int32_t *scratch) {

    bool writes = trc_coder_writes(coder);
    /* The first pixel has no cracks, so a map with any is not the same as itself moved by one. */
    bool any = writes && memcmp(cracks, cracks + 1, region_coder->pixels - 1) != 0;
    if (trc_code_bits(coder, any, 1)) {
        adaptive = trc_code_bits(coder, adaptive, 1);
        trc_trace_regions(&region_coder->tracer, coder, cracks, holes, predicted, adaptive,
                          scratch);
    } else if (!writes) {
        memset(cracks, 0, region_coder->pixels);
    }
}
