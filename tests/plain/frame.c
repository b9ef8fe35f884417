// The steps that decode a frame.
#include "tests/plain/frame.h"

#include "tests/plain/contours/contours.h"
#include "tests/plain/exact.h"
#include "tests/plain/labels.h"
#include "tests/plain/residual.h"
#include "tests/plain/samples.h"
#include "tests/plain/slices.h"
#include "tests/plain/sparse_residual.h"

#include <string.h>

static plane *blank_plane(const stream_fields *s, const value_map *map) {
    range r = {1 - s->hole_rule, s->maximum ? s->maximum : ranks_of(s->type).highest};
    if (is_mapped(s->type))
        r = mapped_range(s->type, map);
    return new_plane(s->width, s->height, r.lowest, r.highest);
}

// A plane with the holes of `p`, and no samples yet.
static plane *with_holes_of(const plane *p, integer lowest, integer highest) {
    plane *blank = new_plane(p->width, p->height, lowest, highest);
    memcpy(blank->hole, p->hole, p->width * p->height * sizeof(bool));
    return blank;
}

static plane *blank_fills(const plane *values, pixel_type type) {
    range ranks = ranks_of(type);
    plane *fills = new_plane(values->width, values->height, ranks.lowest, ranks.highest);
    for (integer i = 0; i < values->width * values->height; i++)
        fills->hole[i] = !values->hole[i];
    return fills;
}

static bool is_narrow(const plane *p) {
    return p->lowest >= 0 && p->highest < shl(1, 20);
}

decoded_frame copy_frame(const decoded_frame *from) {
    return (decoded_frame){copy_plane(from->values), copy_plane(from->fills),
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
    integer size = bytes_per_pixel(s->type), pixels = s->width * s->height;
    require(section.size == pixels * size, "the raw samples have the wrong size");
    for (integer i = 0; i < pixels; i++) {
        uint32_t v = little_endian(section, i, size);
        require(s->maximum == 0 || v <= s->maximum, "a raw sample is above the maximum");
        if (s->type == TYPE_FLOAT)
            v &= 0x7FFFFFFF;
        p->hole[i] = (v == 0 && s->hole_rule == 0) || (s->type == TYPE_FLOAT && v > 0x7F7FFFFF);
    }
    frame.fills = blank_fills(p, s->type);
    for (integer i = 0; i < pixels; i++)
        (p->hole[i] ? frame.fills : p)->sample[i] =
            rank_of(s->type, little_endian(section, i, size));
    return frame;
}

// Step 2.
static prediction predict(const header *h, const decoded_frame *reference, camera_motion *camera) {
    if (!h->predicted)
        return (prediction){0};
    require(same_value_map(&h->map, &reference->map), "the value map has changed");
    prediction still = {reference->values, reference->regions};
    if (h->base == 0 && h->section[MOTION].size == 0)
        return still;
    require(is_narrow(still.values), "a plane that is not narrow has motion");
    return h->base == 0 ? decode_motion(h->section[MOTION], camera, still)
                        : decode_view_motion(h->section[MOTION], still);
}

// Step 3.
static void decode_holes(const header *h, plane *values, const plane *predicted) {
    slice_list slices = split_slices(h->section[HOLES], h->sliced_holes, h->slices, values->height);
    for (const slice *b = slices.each; b < slices.each + slices.count; b++)
        decode_hole_mask(b->part, plane_rows(values, b->first, b->rows),
                         plane_rows(predicted, b->first, b->rows));
}

// Step 3 with the joint tool.
static void decode_joint_section(const header *h, plane *values) {
    slice_list slices = split_slices(h->section[EXACT], h->sliced_exact, h->slices, values->height);
    for (const slice *b = slices.each; b < slices.each + slices.count; b++)
        decode_joint(b->part, plane_rows(values, b->first, b->rows));
}

// Step 4.
static plane *decode_fills(const header *h, const plane *values, pixel_type type) {
    plane *fills = blank_fills(values, type);
    require(h->fill >= fills->lowest && h->fill <= fills->highest, "the fill is outside the type");
    if (h->mixed_fills)
        decode_exact(h->section[FILLS], fills, NULL);
    else
        for (integer i = 0; i < values->width * values->height; i++)
            fills->sample[i] = values->hole[i] ? h->fill : 0;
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

// Steps 6 to 10.
static void decode_surface_tool(const header *h, decoded_frame *frame, prediction predicted) {
    region_map *regions = decode_regions(h, frame->values, predicted.regions);
    if (h->section[REGIONS].size > 0)
        frame->regions = regions;
    decode_surface(h, frame->values, regions, predicted);
    if (h->sparse)
        apply_sparse_residual(h->section[EXACT], frame->values);
    else if (h->corrected)
        frame->values = decode_exact_section(h, frame->values, frame->values);
}

static bool is_allowed(const header *h, const plane *p, integer v) {
    for (integer i = 0; i < h->avoided_count; i++)
        if (v == h->avoided[i])
            return false;
    return v >= p->lowest && v <= p->highest;
}

// Step 11. If any value is allowed, one is no further away than the number of avoided values.
static integer nearest_allowed(const header *h, const plane *p, integer v) {
    for (integer distance = 0; distance <= h->avoided_count; distance++) {
        if (is_allowed(h, p, v + distance))
            return v + distance;
        if (is_allowed(h, p, v - distance))
            return v - distance;
    }
    return v;
}

decoded_frame decode_frame(const header *h, const stream_fields *stream,
                           const decoded_frame *reference, camera_motion *camera) {
    if (h->tool == TOOL_RAW)
        return decode_raw(stream, h->section[EXACT]);
    require(h->mapped == is_mapped(stream->type), "the type has changed");
    decoded_frame frame = {.values = blank_plane(stream, &h->map), .map = h->map};
    prediction predicted = predict(h, reference, camera);
    if (h->tool == TOOL_JOINT)
        decode_joint_section(h, frame.values);
    else
        decode_holes(h, frame.values, predicted.values);
    frame.fills = decode_fills(h, frame.values, stream->type);
    if (h->tool == TOOL_EXACT)
        frame.values = decode_exact_section(h, frame.values, predicted.values);
    else if (h->tool == TOOL_LABELS)
        decode_labels(h->section[EXACT], frame.values, predicted.values);
    else if (h->tool == TOOL_SURFACE)
        decode_surface_tool(h, &frame, predicted);
    plane *p = frame.values;
    for (integer i = 0; i < p->width * p->height; i++)
        if (!p->hole[i])
            p->sample[i] = nearest_allowed(h, p, p->sample[i]);
    return frame;
}

uint32_t output_pixel(const decoded_frame *frame, pixel_type type, integer i) {
    return frame->values->hole[i] ? pattern_of(type, frame->fills->sample[i])
                                  : sample_pattern(type, &frame->map, frame->values->sample[i]);
}
