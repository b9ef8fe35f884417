/* Codes a hole mask in raster order: in run mode where the neighbourhood is uniform, and elsewhere
 * pixel by pixel. */
#ifndef TRC_CONTOURS_RASTER_H
#define TRC_CONTOURS_RASTER_H

#include "common/entropy/coder.h"

typedef struct trc_raster trc_raster;

/* Free it with free. */
trc_raster *trc_raster_create(int width, int height);

/* A pixel has one small context or, if `mixed`, several that are mixed, at five times the cost. */
void trc_code_raster(trc_raster *raster, trc_coder *coder, uint8_t *holes, const uint8_t *predicted,
                     bool mixed);

#endif
