/* A reader's position in bits, and the maps that its charges add up in. */
#include "common/entropy/meter.h"

#include <math.h>
#include <string.h>

#include "common/dsp/minmax.h"

void trc_meter_add(const trc_meter *meter, int x, int y, int width, int height, double bits) {
    y += meter->top;
    int left = trc_clamp32(x, 0, meter->width - 1), top = trc_clamp32(y, 0, meter->height - 1);
    int right = trc_clamp32(x + width, left + 1, meter->width);
    int bottom = trc_clamp32(y + height, top + 1, meter->height);
    float share = (float)(bits / ((double)(right - left) * (bottom - top)));
    for (ptrdiff_t row = top; share > 0 && row < bottom; row++)
        for (int column = left; column < right; column++)
            meter->bits[row * meter->width + column] += share;
}

/* A bin of probability p narrows the range by p, and each byte that is read widens it by 256. */
double trc_meter_take(const trc_coder *coder) {
    size_t bytes = coder->padded_size - (size_t)(coder->end - coder->next);
    double position = 8 * (double)bytes - log2((double)coder->range);
    double bits = position - coder->meter->charged;
    coder->meter->charged = position;
    return bits;
}

/* Levels are coded from coarse to fine, so the last note at a pixel is the finest. */
void trc_meter_refine(const trc_meter *meter, int x, int y, int k) {
    int side = 1 << k, left = x & -side, top = y & -side;
    size_t width = (size_t)trc_min(side, meter->width - left);
    for (ptrdiff_t row = top; row < trc_min(top + side, meter->height); row++)
        memset(meter->grid + row * meter->width + left, trc_max(k, 1), width);
}
