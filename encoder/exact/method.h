/* Chooses the exact coder's method and training level for a plane. */
#ifndef TRC_ENCODER_EXACT_METHOD_H
#define TRC_ENCODER_EXACT_METHOD_H

#include "common/exact/levels.h"
#include "encoder/exact/exact.h"

/* `residual` says that the ranks are those of a residual, and is passed on. */
trc_exact_mode trc_choose_method(const trc_exact_request *request, const trc_plane *ranks,
                                 const trc_levels *levels, bool residual);

#endif
