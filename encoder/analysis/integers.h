/* Brings signed and 32-bit integer depth into the range of the lossy tools. */
#ifndef TRC_INTEGERS_H
#define TRC_INTEGERS_H

#include "encoder/bounds.h"

/* As trc_choose_float_map. The map drops low bits only where no sample has a bound. */
trc_float_map trc_choose_integer_map(const trc_plane *plane, terrace_sample_type type,
                                     trc_quality *quality, double usual_error);

/* Converts an imported picture. Values that the map does not reach become holes, so they are kept
 * exactly once the caller has taken the fills again. Returns the samples that valid pixels must
 * avoid: those that stand for a marker, or for a zero that is a hole. */
trc_markers trc_apply_integer_map(trc_picture *picture, const terrace_format *format,
                                  const trc_float_map *map, const trc_markers *markers);

#endif
