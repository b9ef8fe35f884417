// The annex's records.
#include "tests/plain/annex.h"

#include <math.h>
#include <string.h>

enum { DROPPED = 1, PEAK, MARKERS, EQUIRECTANGULAR, METADATA };

static void read_peak(fields *f, bool key, annex_state *state) {
    double peak = read_real(f);
    if (!key && isfinite(peak) && peak > 0)
        state->peak = peak;
}

// `before` is the state that the packet found, since only its last record of markers counts.
static void read_markers(fields *f, pixel_type type, const annex_state *before,
                         annex_state *state) {
    state->marker_count = read_g(f, 1, MAX_MARKERS);
    bool usable = state->marker_count > 0;
    for (integer i = 0; i < state->marker_count; i++) {
        state->markers[i] = read_real(f);
        usable = usable && is_value_of(type, state->markers[i]);
    }
    if (!usable) {
        state->marker_count = before->marker_count;
        memcpy(state->markers, before->markers, sizeof state->markers);
    }
}

static void read_equirectangular(fields *f, bool key, annex_state *state) {
    annex_state changed = *state;
    double *d = changed.degrees;
    for (int i = 0; i < 4; i++)
        d[i] = read_real(f);
    check_field(f, -360 <= d[0] && d[0] < d[1] && d[1] <= 360 && d[1] - d[0] <= 360,
                "the longitudes are impossible");
    check_field(f, -90 <= d[2] && d[2] < d[3] && d[3] <= 90, "the latitudes are impossible");
    changed.equirectangular = true;
    if (key)
        *state = changed;
}

static void read_metadata(fields *f, annex_state *state) {
    integer size = read_g(f, 4, shl(1, 20));
    read_u(f, (8 - f->bits_read % 8) % 8);
    state->metadata = (bytes){f->data.data + f->bits_read / 8, size};
    for (integer i = 0; i < size && !f->failed; i++)
        read_u(f, 8);
}

void read_annex(fields annex, bool key, pixel_type type, annex_state *state) {
    state->dropped = false;
    state->metadata = (bytes){0};
    annex_state before = *state;
    annex.lenient = true;
    while (true) {
        annex_state changed = *state;
        integer record = read_u(&annex, 4);
        if (record == DROPPED)
            changed.dropped = true;
        else if (record == PEAK)
            read_peak(&annex, key, &changed);
        else if (record == MARKERS)
            read_markers(&annex, type, &before, &changed);
        else if (record == EQUIRECTANGULAR)
            read_equirectangular(&annex, key, &changed);
        else if (record == METADATA)
            read_metadata(&annex, &changed);
        else
            return;
        if (annex.failed)
            return;
        *state = changed;
    }
}
