/* The loops that move samples between the caller's rows and a picture. */
#ifndef TRC_ROWS_H
#define TRC_ROWS_H

#include "common/dsp/cpu.h"
#include "common/picture.h"

/* A frame's way in or out. One of the two pointers to the caller's rows is set. */
typedef struct {
    const trc_picture *picture;
    const terrace_format *format;
    const uint8_t *from;
    uint8_t *to;
    size_t stride;
} trc_transfer;

typedef struct {
    /* These two take a trc_transfer, and suit trc_run_rows. */
    void (*import_rows)(void *transfer, int first, int end);
    void (*export_rows)(void *transfer, int first, int end);
    void (*take_fills)(trc_picture *picture, const trc_transfer *rows);
    /* Both change only valid samples of that value. */
    void (*mask_value)(trc_plane *plane, int32_t value);
    void (*replace_value)(trc_plane *plane, int32_t value, int32_t replacement);
} trc_row_kernels;

TRC_DECLARE_KERNELS(trc_row_kernels)

#endif
