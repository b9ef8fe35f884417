/* Frame numbers in a whole stream: joins, repeats and late packets. */
#include "decoder/reader/numbering.h"

static const int64_t MAX_NUMBER = INT64_MAX / 4;

bool trc_number_fits(const trc_numbering *numbering, uint64_t own) {
    return numbering->next <= MAX_NUMBER && own <= (uint64_t)(MAX_NUMBER - numbering->next);
}

static bool continues_frame(const trc_numbering *numbering, trc_place place) {
    return numbering->base + (int64_t)place.number == numbering->next - 1 &&
           place.view_count == numbering->view_count && place.view > numbering->view;
}

bool trc_is_stale(const trc_numbering *numbering, trc_place place, uint32_t checksum) {
    int64_t number = numbering->base + (int64_t)place.number, age = numbering->next - 1 - number;
    if (age < 0 || age >= TRC_REMEMBERED_FRAMES || continues_frame(numbering, place))
        return false;
    /* Were it of another stream, it could not be decoded without its first view. */
    if (place.view)
        return true;
    if (!place.number && (age || !(numbering->recent & 1) || !trc_frame_is_open(numbering)))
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

int64_t trc_number_packet(trc_numbering *numbering, trc_place place, uint32_t checksum,
                          bool after_loss) {
    int64_t own = (int64_t)place.number;
    /* A loss before a later packet than the first is counted among the new stream's own. */
    if (!continues_frame(numbering, place) && numbering->base + own < numbering->next)
        numbering->base = numbering->next + (after_loss && !own && !place.view);
    int64_t number = numbering->base + own;
    if (place.view)
        trc_skip_to_frame(numbering, number + 1);
    else
        trc_remember_frame(numbering, number, checksum);
    numbering->view = place.view;
    numbering->view_count = place.view_count;
    return number;
}
