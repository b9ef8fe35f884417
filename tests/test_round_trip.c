/* Seeded round trips over random sizes, depths, holes, modes and profiles. The trip checks every
 * promise. ROUNDS=N runs more of them, and FIRST_ROUND=N starts at one that failed. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/format.h"
#include "tests/support/clip.h"

typedef unsigned short seed[3];

static int pick(seed random, int count) {
    return (int)(erand48(random) * count);
}

static double between(seed random, double low, double high) {
    return low * pow(high / low, erand48(random));
}

static terrace_format random_format(seed random) {
    terrace_format format = {.width = (int)between(random, 1, 90),
                             .height = (int)between(random, 1, 70),
                             .type = (terrace_sample_type)pick(
                                 random, pick(random, 2) ? TERRACE_F32 + 1 : TERRACE_U32 + 1),
                             .holes = (terrace_holes)pick(random, 2)};
    if (!trc_is_mapped(format.type) && pick(random, 2))
        format.max_value = (uint32_t)between(random, 1, trc_max_value(&format));
    return format;
}

/* Two moving slopes with an edge between them, from 0 to 1, with more or less noise. */
static double terrain(int x, int y, int frame, double noise, seed random) {
    double u = (x + 1.5 * frame) / 90, v = y / 70.0;
    double value = u + 0.4 * v > 0.3 ? 0.2 + 0.2 * u * u + 0.1 * v : 0.9 - 0.3 * v - 0.01 * frame;
    return fmin(fmax(value + noise * (erand48(random) - 0.5), 0), 1);
}

/* Names up to three markers: values from the first frame, or the type's greatest. Some pixels of
 * every frame get them, and others come close. */
static void add_markers(clip *made, seed random) {
    terrace_stream_info *info = &made->info;
    size_t pixels = clip_pixels(made);
    for (int left = pick(random, 4); left > 0; left--) {
        double marker = pick(random, 3) ? clip_get(made, (size_t)pick(random, (int)pixels))
                                        : trc_type_max(info->format.type);
        if (!isnormal(marker))
            continue;
        info->nodata[info->nodata_count++] = marker;
        for (size_t at = 0; at < pixels * (size_t)made->frames; at += 1 + (size_t)pick(random, 40))
            clip_set(made, at, marker);
    }
}

static clip random_clip(seed random) {
    static const double oddities[] = {0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 1e10, -3e38, 1e-44};
    terrace_format format = random_format(random);
    clip made = clip_blank(format, 1 + pick(random, 4));
    bool floats = format.type == TERRACE_F32;
    double scale = floats ? between(random, 1e-3, 1e5) : trc_max_value(&format);
    double offset = floats && !pick(random, 3) ? scale * (erand48(random) * 40 - 20) : 0;
    if (format.type > TERRACE_F32) {
        double min = trc_type_min(format.type), span = trc_type_max(format.type) - min;
        scale = between(random, 10, span);
        offset = pick(random, 2) ? min + (span - scale) * erand48(random) : fmax(min, -scale / 2);
    }
    double noise = pick(random, 3) ? between(random, 1e-4, 4) : 0;
    double holes = pick(random, 2) ? between(random, 0.002, 2) : 0;
    int kinds = floats ? 1 + pick(random, sizeof oddities / sizeof *oddities) : 1;
    size_t at = 0, bytes = clip_frame_bytes(&made);
    for (int frame = 0; frame < made.frames; frame++) {
        for (int y = 0; y < format.height; y++)
            for (int x = 0; x < format.width; x++)
                clip_set(&made, at++,
                         erand48(random) < holes
                             ? oddities[kinds - 1 - pick(random, kinds) * (kinds % 2)]
                             : offset + scale * terrain(x, y, frame, noise, random));
        if (frame && !pick(random, 5))
            memcpy(made.depth + frame * bytes, made.depth + (frame - 1) * bytes, bytes);
    }
    if (!pick(random, 3))
        add_markers(&made, random);
    if (pick(random, 2))
        clip_add_color(&made);
    for (size_t i = 0; made.color && i < 3 * at; i++)
        made.color[i] = (uint8_t)(i / 3 % (size_t)format.width / 8 * 50 + (size_t)pick(random, 9));
    return made;
}

static terrace_settings random_settings(const clip *source, seed random) {
    terrace_settings settings = trip_settings(source);
    int mode = pick(random, 7);
    if (mode == 1 || mode == 2 || mode == 3) {
        settings.relative_error = pick(random, 2);
        settings.max_error = settings.relative_error
                                 ? between(random, 1e-7, 2)
                                 : between(random, 1e-3, pick(random, 8) ? 3000 : 1e40);
    }
    if (mode == 3 || mode == 4)
        settings.psnr = between(random, 15, 130);
    double bpp = between(random, 0.2, 30) + 240.0 / (double)clip_pixels(source);
    settings.bpp = mode == 5 ? bpp : 0;
    settings.bitrate = mode == 6 ? bpp * (double)clip_pixels(source) * 30 / 1000 : 0;
    settings.frame_count *= pick(random, 2);
    settings.effort = 1 + pick(random, 9);
    settings.keyint = pick(random, 6);
    settings.threads = 1 + pick(random, 2);
    settings.profile = pick(random, 5) ? TERRACE_PROFILE_BEST : TERRACE_PROFILE_PAPER;
    settings.residual = pick(random, 5) ? TERRACE_RESIDUAL_AUTO : TERRACE_RESIDUAL_JPEG2000;
    settings.grid = pick(random, 5) ? 0 : 4 << pick(random, 6);
    if (source->color && !pick(random, 6)) {
        settings.tune = TERRACE_TUNE_SYNTHESIS;
        settings.shift = between(random, 0.01, 2);
    }
    return settings;
}

static int number_from(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static int current_round;

static void every_promise_holds(void **state) {
    (void)state;
    int first = number_from("FIRST_ROUND", 0), rounds = number_from("ROUNDS", 250), refused = 0;
    for (current_round = first; current_round < first + rounds; current_round++) {
        uint32_t mixed = (uint32_t)current_round * 2654435761u;
        seed random = {7, (unsigned short)mixed, (unsigned short)(mixed >> 16)};
        clip source = random_clip(random);
        terrace_settings settings = random_settings(&source, random);
        trip result;
        terrace_error error;
        terrace_status status = trip_try(&source, &settings, &result, &error);
        if (status == TERRACE_ERROR_RATE && (settings.bpp || settings.bitrate))
            refused++;
        else if (status)
            fail_msg("%s", error.message);
        trip_free(&result);
        clip_free(&source);
    }
    assert_in_range(refused, 0, 1 + rounds / 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_promise_holds)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    if (failed)
        print_error("in round %d\n", current_round);
    return failed;
}
