// The order of decoding, and what is kept between packets.
#include "tests/plain/frame.h"

#include "tests/plain/contours/contours.h"
#include "tests/plain/exact.h"
#include "tests/plain/residual.h"
#include "tests/plain/samples.h"
#include "tests/plain/slices.h"
#include "tests/plain/sparse_residual.h"

#include <string.h>

// The limits that streams/README.md asks for.
enum { LONGEST_SIDE = 65535, MOST_PIXELS = 128000000 };

integer bytes_per_pixel(const stream_fields *stream) {
    return shl(1, stream->type);
}

static plane *blank_plane(const stream_fields *s, const float_map *map) {
    if (s->type == TYPE_FLOAT)
        return new_plane(s->width, s->height, lowest_of(map), highest_of(map));
    integer maximum = s->maximum ? s->maximum : s->type == TYPE_8 ? 255 : 65535;
    return new_plane(s->width, s->height, 1 - s->hole_rule, maximum);
}

// A plane with the holes of `p`, and no samples yet.
static plane *with_holes_of(const plane *p, integer lowest, integer highest) {
    plane *blank = new_plane(p->width, p->height, lowest, highest);
    memcpy(blank->hole, p->hole, p->width * p->height * sizeof(bool));
    return blank;
}

static plane *blank_fills(const plane *values) {
    plane *fills = new_plane(values->width, values->height, INT32_MIN, INT32_MAX);
    for (integer i = 0; i < values->width * values->height; i++)
        fills->hole[i] = !values->hole[i];
    return fills;
}

static bool is_narrow(const plane *p) {
    return p->lowest >= 0 && p->highest < shl(1, 20);
}

static decoded_frame copy_frame(const decoded_frame *from) {
    return (decoded_frame){copy_plane(from->values), from->fills ? copy_plane(from->fills) : NULL,
                           from->regions ? copy_region_map(from->regions) : NULL, from->map};
}

static uint32_t little_endian(bytes data, integer i, integer size) {
    uint32_t v = 0;
    for (integer k = size - 1; k >= 0; k--)
        v = v << 8 | data.data[i * size + k];
    return v;
}

static decoded_frame decode_raw(const stream_fields *s, bytes section) {
    decoded_frame frame = {0};
    plane *p = frame.values = blank_plane(s, &frame.map);
    integer size = bytes_per_pixel(s), pixels = s->width * s->height;
    require(section.size == pixels * size, "the raw samples have the wrong size");
    if (s->type != TYPE_FLOAT) {
        for (integer i = 0; i < pixels; i++) {
            p->sample[i] = little_endian(section, i, size);
            p->hole[i] = p->sample[i] == 0 && s->hole_rule == 0;
            require(p->sample[i] <= p->highest, "a raw sample is above the maximum");
        }
        return frame;
    }
    for (integer i = 0; i < pixels; i++) {
        uint32_t magnitude = little_endian(section, i, size) & 0x7FFFFFFF;
        p->hole[i] = magnitude > 0x7F7FFFFF || (magnitude == 0 && s->hole_rule == 0);
    }
    frame.fills = blank_fills(p);
    for (integer i = 0; i < pixels; i++)
        (p->hole[i] ? frame.fills : p)->sample[i] = rank_of(little_endian(section, i, size));
    return frame;
}

// Step 2.
static prediction predict(decoder_state *state, const header *h) {
    if (!h->predicted)
        return (prediction){0};
    require(same_float_map(&h->map, &state->last.map), "the float map has changed");
    prediction last = {state->last.values, state->last.regions};
    if (h->section[MOTION].size == 0)
        return last;
    require(is_narrow(last.values), "a plane that is not narrow has motion");
    return decode_motion(h->section[MOTION], &state->camera, last);
}

// Step 3.
static void decode_holes(const header *h, plane *values, const plane *predicted) {
    slice_list slices = split_slices(h->section[HOLES], h->sliced_holes, h->slices, values->height);
    for (const slice *b = slices.each; b < slices.each + slices.count; b++)
        decode_hole_mask(b->part, plane_rows(values, b->first, b->rows),
                         plane_rows(predicted, b->first, b->rows));
}

// Step 4.
static plane *decode_fills(const header *h, const plane *values) {
    plane *fills = blank_fills(values);
    if (h->mixed_fills)
        decode_exact(h->section[FILLS], fills, NULL);
    else
        for (integer i = 0; i < values->width * values->height; i++)
            fills->sample[i] = values->hole[i] ? rank_of(h->fill) : 0;
    return fills;
}

// Steps 5 and 10.
static plane *decode_exact_section(const header *h, const plane *holes, const plane *predicted) {
    plane *values = with_holes_of(holes, holes->lowest, holes->highest);
    slice_list slices = split_slices(h->section[EXACT], h->sliced_exact, h->slices, values->height);
    for (const slice *b = slices.each; b < slices.each + slices.count; b++)
        decode_exact(b->part, plane_rows(values, b->first, b->rows),
                     plane_rows(predicted, b->first, b->rows));
    return values;
}

// Step 6.
static region_map *decode_regions(const header *h, const plane *holes,
                                  const region_map *predicted) {
    region_map *regions = new_region_map(holes->width, holes->height);
    slice_list slices =
        split_slices(h->section[REGIONS], h->sliced_surface, h->slices, holes->height);
    for (const slice *b = slices.each; b < slices.each + slices.count; b++)
        decode_region_map(b->part, region_map_rows(regions, b->first, b->rows),
                          plane_rows(holes, b->first, b->rows),
                          region_map_rows(predicted, b->first, b->rows));
    return regions;
}

// Steps 7 to 9.
static void decode_surface(const header *h, plane *values, const region_map *regions,
                           prediction predicted) {
    plane working = *values;
    integer shift = max(0, bitlength(values->highest - values->lowest) - 20);
    if (!is_narrow(values)) {
        working.lowest = 0;
        working.highest = shr(values->highest - values->lowest, shift);
        predicted.values = NULL;
    }
    slice_list slices =
        split_slices(h->section[SAMPLES], h->sliced_surface, h->slices, values->height);
    for (const slice *b = slices.each; b < slices.each + slices.count; b++)
        decode_samples(b->part, plane_rows(&working, b->first, b->rows),
                       region_map_rows(regions, b->first, b->rows),
                       plane_rows(predicted.values, b->first, b->rows),
                       region_map_rows(predicted.regions, b->first, b->rows));
    if (h->section[RESIDUAL].size > 0)
        add_residual(h->section[RESIDUAL], &working);
    if (!is_narrow(values))
        for (integer i = 0; i < values->width * values->height; i++)
            if (!values->hole[i])
                values->sample[i] = values->lowest + shl(working.sample[i], shift);
}

static decoded_frame decode_coded(decoder_state *state, const header *h) {
    require(h->floats == (state->stream.type == TYPE_FLOAT), "the type has changed");
    prediction predicted = predict(state, h);
    decoded_frame frame = {.values = blank_plane(&state->stream, &h->map), .map = h->map};
    decode_holes(h, frame.values, predicted.values);
    if (h->floats)
        frame.fills = decode_fills(h, frame.values);
    if (h->tool == TOOL_EXACT) {
        frame.values = decode_exact_section(h, frame.values, predicted.values);
        return frame;
    }
    region_map *regions = decode_regions(h, frame.values, predicted.regions);
    if (h->section[REGIONS].size > 0)
        frame.regions = regions;
    decode_surface(h, frame.values, regions, predicted);
    if (h->sparse_residual)
        apply_sparse_residual(h->section[EXACT], frame.values);
    else if (h->corrected)
        frame.values = decode_exact_section(h, frame.values, frame.values);
    return frame;
}

void decode_frame(decoder_state *state, const header *h, integer mark) {
    if (h->key) {
        const stream_fields *s = &h->stream;
        if (max(s->width, s->height) > LONGEST_SIDE || s->width * s->height > MOST_PIXELS)
            refuse(LIMIT, "the frame is too large");
        *state = (decoder_state){.stream = *s};
    } else if (!state->last.values || h->number != state->number + 1 ||
               h->reference != state->mark) {
        refuse(MISSING_REFERENCE, "the packet does not follow the last frame");
    }
    if (h->tool == TOOL_REPEAT)
        state->last = copy_frame(&state->last);
    else if (h->tool == TOOL_RAW)
        state->last = decode_raw(&state->stream, h->section[EXACT]);
    else
        state->last = decode_coded(state, h);
    state->number = h->number;
    state->mark = mark;
}

uint32_t output_pixel(const decoder_state *state, integer i) {
    const decoded_frame *frame = &state->last;
    if (state->stream.type != TYPE_FLOAT)
        return frame->values->sample[i];
    return frame->values->hole[i] ? pattern_of(frame->fills->sample[i])
                                  : float_for(&frame->map, frame->values->sample[i]);
}
