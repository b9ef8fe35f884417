/* Writes each kind of section with random choices. They are legal but unwise, and the
 * library's own syntax writes them. */
#ifndef RANDOM_SECTIONS_H
#define RANDOM_SECTIONS_H

#include "common/bitstream/packet.h"
#include "common/motion/motion.h"
#include "tests/random/paint.h"

/* Both leave on the canvas what a decoder must come to. */
typedef struct {
    void (*write)(choices *c, canvas *on, trc_buffer *out);
    /* Fails if the section is refused, or uses a tool that the choices do not allow. */
    bool (*read)(const choices *c, trc_bytes section, canvas *on);
} section_tool;

/* How seldom a quantiser makes a random decision, takes a random index, and heeds a fine detail. */
typedef struct {
    choices *c;
    int wild_flags, wild_indices, heeded;
} whims;

/* For touch-ups, and for an exact section that corrects a surface, that is the prediction. */
/* Of the prediction, whose samples both tools use up. The caller frees them. */
trc_plane working_copy(const canvas *on);

extern const section_tool HOLES_TOOL, REGIONS_TOOL, SAMPLES_TOOL, EXACT_TOOL, JOINT_TOOL,
    LABELS_TOOL, SPARSE_RESIDUAL_TOOL;

/* Keeps a start of the message, and goes on with noise, with ones, or not at all. */
void spoil(choices *c, const trc_buffer *message, trc_buffer *spoilt);

/* Writes the section, and perhaps then spoils it with noise. */
void write_section(choices *c, const section_tool *tool, canvas *on, trc_buffer *out);

/* The two tools of a samples section. The step is in stored units. */
void write_pyramid(whims *w, const trc_plane *source, double step, canvas *on, trc_buffer *out);
void write_wavelet(whims *w, const trc_plane *source, double step, canvas *on, trc_buffer *out);

/* Never noise: JPEG2000 does not say what damaged data decodes to. */
void write_residual(choices *c, canvas *on, trc_buffer *out);

void write_motion(choices *c, trc_camera_motion *last, const trc_picture *reference,
                  trc_picture *prediction, trc_buffer *out);

#endif
