/* Frame numbers in a whole stream: joins, repeats and late packets. */
#include "decoder/reader/numbering.h"

static const int64_t MAX_NUMBER = INT64_MAX / 4;

bool trc_number_fits(const trc_numbering *numbering, uint64_t own) {
    return numbering->next <= MAX_NUMBER && own <= (uint64_t)(MAX_NUMBER - numbering->next);
}

bool trc_is_stale(const trc_numbering *numbering, uint64_t own, uint32_t checksum) {
    int64_t number = numbering->base + (int64_t)own, age = numbering->next - 1 - number;
    if (!own || age < 0 || age >= TRC_REMEMBERED_FRAMES)
        return false;
    return !(numbering->recent >> age & 1) ||
           numbering->checksums[number % TRC_REMEMBERED_FRAMES] == checksum;
}

void trc_skip_to_frame(trc_numbering *numbering, int64_t number) {
    int64_t step = number - numbering->next;
    numbering->recent = step < TRC_REMEMBERED_FRAMES ? numbering->recent << step : 0;
    numbering->next = number;
}

void trc_remember_frame(trc_numbering *numbering, int64_t number, uint32_t checksum) {
    trc_skip_to_frame(numbering, number + 1);
    numbering->recent |= 1;
    numbering->checksums[number % TRC_REMEMBERED_FRAMES] = checksum;
}

int64_t trc_number_packet(trc_numbering *numbering, uint64_t own, uint32_t checksum,
                          bool after_loss) {
    /* A loss before a later frame than 0 is counted among the new stream's own. */
    if (numbering->base + (int64_t)own < numbering->next)
        numbering->base = numbering->next + (after_loss && !own);
    int64_t number = numbering->base + (int64_t)own;
    trc_remember_frame(numbering, number, checksum);
    return number;
}
