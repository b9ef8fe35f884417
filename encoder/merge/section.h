/* Codes a label map without loss. */
#ifndef TRC_ENCODER_MERGE_SECTION_H
#define TRC_ENCODER_MERGE_SECTION_H

#include "encoder/merge/label_map.h"
#include "encoder/merge/region_merging.h"

/* All zeros is the initial state. */
typedef struct {
    trc_buffer plane, labels;
} trc_writer_memory;

typedef struct {
    const trc_label_map *map;
    const trc_plane *frame; /* the map's source */
    const trc_merge_request *request;
    trc_exact_encoder *exact;
    trc_writer_memory *memory;
} trc_map_writer;

/* The labels tool is the smaller and faster of the two, but has few levels, which are evenly
 * spaced, and codes no residual. The exact coder takes all other maps. */
trc_coding trc_map_coding(const trc_map_writer *writer);

/* Appends a section in that coding, and otherwise acts as trc_exact_encode. */
bool trc_write_map(const trc_map_writer *writer, trc_coding coding, size_t byte_limit,
                   trc_buffer *out, int32_t *reconstruction);

#endif
