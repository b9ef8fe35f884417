/* The syntax of the samples section's header. */
#include "common/samples_header.h"

void trc_code_samples_header(trc_coder *coder, trc_samples_header *header) {
    enum { RARELY = TRC_PROBABILITY_ONE / 8 };
    header->wavelet = trc_code_bit(coder, header->wavelet, RARELY);
    header->step_code = (int)trc_code_bits(coder, (uint32_t)header->step_code, 9);
    if (header->wavelet)
        return;
    header->skip_grade = (int)trc_code_bits(coder, (uint32_t)header->skip_grade, 3);
    header->bridged = trc_code_bit(coder, header->bridged, RARELY);
    bool stops = trc_code_bit(coder, header->finest > 0, RARELY);
    header->finest = stops ? (int)trc_code_bits(coder, (uint32_t)header->finest, 3) : 0;
}

int trc_step_code_near(double step) {
    int code = 0;
    while (code + 1 < TRC_STEP_CODES &&
           (double)(trc_step_of(code) + trc_step_of(code + 1)) < 2 * step)
        code++;
    return code;
}
