/* The sample pyramid: from one mean for each region, each level splits every node of the level
 * above, predicting the split from its neighbours on the same surface. Writing and reading run the
 * same code, which docs/format/samples.md specifies. */
#ifndef TRC_PYRAMID_H
#define TRC_PYRAMID_H

#include "common/pyramid/features.h"
#include "common/tables/model.h"

enum { TRC_MAX_SKIP_RUN = 65 /* cells under one flag */, TRC_GRADES = 8 };

/* One run of the network and the errors that it should have predicted, which make a training
 * example. The errors are multiplied by the features' sign. */
typedef struct {
    const trc_features *features;
    const trc_haar *haar;
    const int64_t *errors; /* of the fitted plane: the details, then the mean */
    int first, last; /* the details that this run served; the node's last run ends at TRC_MEAN */
} trc_evaluation;

/* A detail whose index is about to be chosen. */
typedef struct {
    const trc_parent *parent; /* its children hold the fitted plane */
    const trc_haar *haar;
    int detail;
    int32_t sign;                      /* by which an index is multiplied */
    int64_t details[TRC_DETAILS];      /* as coded before this one, and as predicted from it on */
    int32_t nonzero_odds[TRC_DETAILS]; /* of the later ones, if this index is 0 */
} trc_detail_context;

/* The writer's decisions. */
typedef struct trc_pyramid_chooser trc_pyramid_chooser;
struct trc_pyramid_chooser {
    const trc_field *targets; /* the source, averaged over the nodes */
    /* How many of `count` consecutive nodes of level k to skip, given their predicted children and
     * the probability that any is not skipped. */
    int (*skip)(trc_pyramid_chooser *self, int k, int32_t node, int count, uint32_t probability);
    /* The index for an error in a coefficient of a node. */
    int32_t (*quantise)(trc_pyramid_chooser *self, int k, int32_t node, int64_t error, int32_t step,
                        const trc_index_model *model);
    /* For training: unless NULL, it is called after each run of the network. */
    void (*observe)(trc_pyramid_chooser *self, const trc_evaluation *evaluation);
    void *user; /* for whoever sets `observe` or replaces a decision */
    /* Unless NULL, it is called before `quantise` is asked for a detail. */
    void (*foresee)(trc_pyramid_chooser *self, const trc_detail_context *context);
};

typedef struct {
    trc_shape shape;
    trc_field values;
    trc_field history;     /* what was coded at each node, as features.h packs it */
    trc_field reference;   /* the prediction, averaged over this frame's nodes */
    trc_field differences; /* values less reference */
    bool predicted;        /* the last two are in use */
    bool warped;           /* the prediction is from another view */
    uint8_t *rows;         /* scratch: three rows with margins */
    trc_buffer piece_grades;
    const trc_network *networks[2]; /* for intra and for predicted frames */
} trc_pyramid;

/* These return false for lack of memory; trc_pyramid_free is then still due. */
bool trc_pyramid_init(trc_pyramid *pyramid, const trc_model *model, trc_simd simd, int width,
                      int height);
/* Builds the shape and the reference. The frame's samples and side->reference stay in use until the
 * last trc_code_pyramid. */
bool trc_pyramid_prepare(trc_pyramid *pyramid, const trc_plane *frame, const trc_side_info *side,
                         bool bridged);
void trc_pyramid_free(trc_pyramid *pyramid);

/* Writes or, without a chooser, reads what follows the header. Fills the prepared frame. */
void trc_code_pyramid(trc_pyramid *pyramid, trc_coder *coder, const trc_samples_header *header,
                      trc_pyramid_chooser *chooser, const trc_plane *frame);

#endif
