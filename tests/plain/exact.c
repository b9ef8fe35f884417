// The layout of an exact part, and the way from its ranks to samples.
#include "tests/plain/exact.h"

#include "tests/plain/exact/parts.h"

enum { RAW_METHOD, FAST_METHOD, SMALL_METHOD, LARGE_METHOD };

static bytes take(bytes *rest, integer size) {
    require(size <= rest->size, "an exact part is too short");
    bytes taken = {rest->data, size};
    *rest = (bytes){rest->data + size, rest->size - size};
    return taken;
}

static bytes take_body(bytes *rest) {
    bytes field = take(rest, 4);
    integer size = 0;
    for (int i = 0; i < 4; i++)
        size += shl(field.data[i], 8 * i);
    return take(rest, size);
}

static level_table read_part_levels(exact_part *part) {
    const plane *frame = part->frame;
    integer s = frame->highest - frame->lowest, pixels = frame->width * frame->height;
    if (!part->residual)
        return read_levels(&part->message, frame->lowest, frame->highest, pixels);
    if (s >= shl(1, 29))
        return read_levels(&part->message, INT32_MIN, INT32_MAX, pixels);
    return read_levels(&part->message, -2 * s, 2 * s, pixels);
}

static void decode_raw_ranks(exact_part *part) {
    for (integer i = 0; i < part->frame->width * part->frame->height; i++)
        if (!part->frame->hole[i])
            part->ranks[i] = s32(uniform(&part->message, part->levels.top));
}

static void add_prediction(plane *frame, const plane *prediction) {
    integer base = frame->lowest;
    for (integer i = 0; i < frame->width * frame->height; i++) {
        if (!prediction->hole[i])
            base = prediction->sample[i];
        if (!frame->hole[i])
            frame->sample[i] = clamp(s32(base + frame->sample[i]), frame->lowest, frame->highest);
    }
}

void decode_exact(bytes data, plane *frame, const plane *prediction) {
    integer mode = take(&data, 1).data[0], method = mode & 3;
    if (mode >> 6)
        refuse(UNSUPPORTED, "an exact part has an unknown mode");
    bool residual = mode >> 5 & 1;
    require(!residual || prediction, "an exact part has a residual but no prediction");
    bytes body = method == FAST_METHOD ? take_body(&data) : (bytes){0};

    integer pixels = frame->width * frame->height;
    exact_part part = {.frame = frame,
                       .prediction = prediction,
                       .training = mode >> 2 & 7,
                       .residual = residual,
                       .message = start_message(data),
                       .ranks = ALLOCATE(integer, pixels)};
    part.levels = read_part_levels(&part);

    if (method == FAST_METHOD)
        decode_fast_ranks(&part, body);
    else if (method == RAW_METHOD || part.levels.top == 0)
        decode_raw_ranks(&part);
    else
        decode_neural_ranks(&part, method == LARGE_METHOD ? LARGE
                                   : part.training > 0    ? SMALL
                                                          : TINY);

    for (integer i = 0; i < pixels; i++)
        if (!frame->hole[i])
            frame->sample[i] = level_of(&part.levels, min(u32(part.ranks[i]), part.levels.top));
    if (residual)
        add_prediction(frame, prediction);
}

void decode_joint(bytes data, plane *frame) {
    bytes body = take_body(&data);
    message m = start_message(data);
    level_table levels =
        read_levels(&m, frame->lowest, frame->highest, frame->width * frame->height);
    decode_joint_plane(frame, &levels, &m, body);
}
