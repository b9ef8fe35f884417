/* Chooses a frame's level table, and each pixel's rank in it. */
#ifndef TRC_ENCODER_EXACT_RANKING_H
#define TRC_ENCODER_EXACT_RANKING_H

#include "common/exact/levels.h"
#include "encoder/exact/exact.h"

typedef struct trc_ranker trc_ranker;

trc_ranker *trc_ranker_create(void);
void trc_ranker_destroy(trc_ranker *ranker);

/* Picks as few levels as meet the request's bound, then fills the gaps that chance left between
 * them. Ranks at holes are arbitrary. False when memory ran out. */
bool trc_rank(trc_ranker *ranker, const trc_plane *frame, const trc_exact_request *request,
              trc_levels *levels, int32_t *ranks);

/* Ranks, in place, samples that are all multiples of `step`. */
void trc_rank_multiples(trc_plane *plane, uint32_t step, trc_levels *levels);

enum { TRC_HISTOGRAM_SIZE = 1 << 16 };

typedef struct {
    /* Finds the range of the valid samples. If there are none, both ends are plane->lowest. */
    void (*find_range)(const trc_plane *plane, int32_t *min, int32_t *max);
    /* Writes each sample less `min`, or TRC_HISTOGRAM_SIZE at a hole. */
    void (*find_offsets)(const trc_plane *plane, int32_t min, int32_t *offsets);
} trc_ranking_kernels;
TRC_DECLARE_KERNELS(trc_ranking_kernels)

#endif
