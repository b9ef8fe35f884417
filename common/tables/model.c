/* The list of trained models. */
#include "common/tables/model.h"

extern const trc_network trc_intra_network, trc_inter_network;
extern const trc_network trc_region_walk, trc_region_start, trc_outline_walk, trc_outline_start;
extern const trc_network trc_warped_walk;
extern const struct trc_perceptron trc_exact_tiny, trc_exact_small, trc_exact_large;

static const trc_model MODELS[TRC_LATEST_MODEL] = {{.pyramid_intra = &trc_intra_network,
                                                    .pyramid_inter = &trc_inter_network,
                                                    .region_walk = &trc_region_walk,
                                                    .region_start = &trc_region_start,
                                                    .outline_walk = &trc_outline_walk,
                                                    .outline_start = &trc_outline_start,
                                                    .warped_walk = &trc_warped_walk,
                                                    .exact_tiny = &trc_exact_tiny,
                                                    .exact_small = &trc_exact_small,
                                                    .exact_large = &trc_exact_large}};

const trc_model *trc_model_numbered(int number) {
    return &MODELS[number - 1];
}
