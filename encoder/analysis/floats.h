/* Turns float depth into integer samples that are just fine enough for a lossy request. */
#ifndef TRC_FLOATS_H
#define TRC_FLOATS_H

#include "encoder/bounds.h"

/* Picks the map for a plane as trc_picture_import leaves it. `usual_error` is the RMS error that
 * the stream's PSNR allows, or 0. Like frames get the same map, which prediction needs. A PSNR too
 * high for the surface tools becomes a bound in *quality, which the caller must check was enough.
 */
trc_float_map trc_choose_float_map(const trc_plane *plane, trc_quality *quality, double usual_error,
                                   const trc_markers *markers);

/* Converts that picture. Floats that the map cannot bring within the bound become holes, so they
 * are kept exactly once the caller has taken the fills again. If there is a bound, writes each
 * sample's interval. */
void trc_apply_float_map(trc_picture *picture, const terrace_format *format,
                         const trc_float_map *map, const trc_quality *quality, int32_t *min,
                         int32_t *max);

#endif
