/* The sample pyramid: from one mean for the whole frame, each level splits every node of the level
 * above, predicting the split from its neighbours on the same surface. Writing and reading are the
 * same walk, which docs/format/samples.md specifies. */
#ifndef TRC_PYRAMID_H
#define TRC_PYRAMID_H

#include "common/pyramid/index.h"
#include "common/pyramid/split.h"
#include "common/tables/model.h"

enum {
    TRC_ROW_PADDING = 16,
    TRC_LONGEST_RUN = 65, /* of calm cells under one flag */
    TRC_GRADES = 8        /* of how uneven a node's surroundings are */
};

/* One evaluation of the network and what came of it, for training. Signs are the network's. */
typedef struct {
    const int16_t *inputs;
    const trc_split *split;
    const int64_t *errors; /* of the plane: the details, then the mean */
    int32_t scale;
    int first, last; /* the details that this evaluation served; TRC_MEAN if it was the last */
} trc_evaluation;

/* The writer's side of the walk. */
typedef struct trc_chooser trc_chooser;
struct trc_chooser {
    const trc_field *targets;
    /* Of `count` calm nodes in a row, whose children are predicted, the first to flag, or count. */
    int (*flag)(trc_chooser *self, int level, int32_t node, int count, uint32_t probability);
    /* The index for an error of a node of that level, or of its children. */
    int32_t (*quantise)(trc_chooser *self, int level, int32_t node, int64_t error, int32_t step,
                        const trc_expectation *expected);
    void (*observe)(trc_chooser *self, const trc_evaluation *evaluation); /* or NULL */
};

typedef struct {
    trc_shape shape;
    trc_field values;
    trc_field traces;    /* what was coded at each node, as context */
    trc_field reference; /* the predicted frame, averaged over this frame's nodes */
    trc_field changes;   /* values less reference */
    bool predicted;      /* the last two are in use */
    uint8_t *rows;       /* three, each with TRC_ROW_PADDING more bytes */

    const trc_network *networks[2]; /* without and with a prediction */
} trc_pyramid;

/* What is known of a frame before its samples, besides its holes. */
typedef struct {
    const uint8_t *cracks;
    bool bridged;
    trc_plane *prediction; /* or NULL; a working copy, whose samples are transformed in place */
    const uint8_t *predicted_cracks; /* or NULL */
} trc_layout;

/* These return false for lack of memory; trc_pyramid_free is then still due. */
bool trc_pyramid_init(trc_pyramid *pyramid, const trc_model *model, int width, int height);
/* Fits the pyramid to a frame, into whose samples it will decode. */
bool trc_pyramid_prepare(trc_pyramid *pyramid, const trc_plane *frame, const trc_layout *layout);
void trc_pyramid_free(trc_pyramid *pyramid);

/* Writes or, without a chooser, reads what follows the header. Fills the prepared frame. */
void trc_code_pyramid(trc_pyramid *pyramid, trc_coder *coder, const trc_samples_header *header,
                      trc_chooser *chooser, const trc_plane *frame);

#endif
