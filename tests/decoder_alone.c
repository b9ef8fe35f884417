/* The library's decoder behind the command line of streams/README.md. It is linked without the
 * encoder. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/format.h"

enum { REFUSED = 1, FAILED = 2, MOST_STREAM_BYTES = 1 << 24 };

static void print_reals(const double *values, int count) {
    for (int i = 0; i < count; i++) {
        uint64_t pattern;
        memcpy(&pattern, &values[i], sizeof pattern);
        printf(" %" PRIx64, pattern);
    }
}

static void print_bytes(const void *data, size_t size) {
    fputs(size ? " " : " -", stdout);
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const uint8_t *)data)[i]);
}

static void print_pose(bool present, const terrace_pose *pose) {
    if (present) {
        print_reals(pose->rotation, 9);
        print_reals(pose->position, 3);
    } else {
        printf(" -");
    }
}

/* What came with version 2 is printed only where it is there, each after its name. */
static void print_later_fields(const terrace_packet_info *info) {
    const terrace_stream_info *stream = &info->stream;
    if (info->view_count > 1)
        printf(" view %d %d", info->view, info->view_count);
    if (info->dropped)
        printf(" dropped");
    if (stream->nodata_count) {
        printf(" nodata");
        print_reals(stream->nodata, stream->nodata_count);
    }
    if (stream->projection == TERRACE_PROJECTION_EQUIRECTANGULAR) {
        printf(" equirectangular");
        print_reals(stream->longitude_range, 2);
        print_reals(stream->latitude_range, 2);
    }
    if (info->metadata_size) {
        printf(" metadata");
        print_bytes(info->metadata, info->metadata_size);
    }
}

static void print_line(const terrace_packet_info *info) {
    const terrace_format *format = &info->stream.format;
    const terrace_camera *c = &info->stream.camera;
    const terrace_frame_tags *tags = &info->tags;
    printf("%" PRIu64 " %d %d %d %d %d %" PRIu32 " %" PRIu32 " %" PRIu32, info->frame_number,
           info->key, format->width, format->height, format->type, format->holes, format->max_value,
           info->stream.fps_numerator, info->stream.fps_denominator);
    print_reals(&info->peak, 1);
    printf(" %d %d %d", c->has_intrinsics, c->meaning, c->world_z);
    print_reals((double[]){c->fx, c->fy, c->cx, c->cy, c->skew, c->unit, c->znear, c->zfar,
                           c->baseline, c->disparity_offset},
                10);
    print_pose(c->has_pose, &c->pose);
    print_pose(tags->has_pose, &tags->pose);
    if (tags->has_timestamp)
        printf(" %" PRId64, tags->timestamp);
    else
        printf(" -");
    print_bytes(tags->name, strlen(tags->name));
    print_later_fields(info);
    printf("\n");
}

static bool write_frame(const terrace_decoder *decoder, const terrace_format *format, FILE *out) {
    size_t stride = trc_row_bytes(format), height = (size_t)format->height;
    void *frame = malloc(stride * height);
    bool done = frame && !terrace_decoder_frame(decoder, frame, stride) &&
                fwrite(frame, stride, height, out) == height;
    free(frame);
    return done;
}

static int refuse(terrace_status status, const terrace_error *error) {
    static const char *const WORDS[] = {[TERRACE_ERROR_LIMIT] = "limit",
                                        [TERRACE_ERROR_NOT_A_STREAM] = "not-a-stream",
                                        [TERRACE_ERROR_TRUNCATED] = "truncated",
                                        [TERRACE_ERROR_DAMAGED] = "damaged",
                                        [TERRACE_ERROR_UNSUPPORTED] = "unsupported",
                                        [TERRACE_ERROR_MISSING_REFERENCE] = "missing-reference"};
    fprintf(stderr, "%s: %s\n", WORDS[status] ? WORDS[status] : "failed", error->message);
    return WORDS[status] ? REFUSED : FAILED;
}

static int decode(const uint8_t *stream, size_t size, FILE *out) {
    terrace_decoder *decoder;
    terrace_error error;
    terrace_packet_info info;
    terrace_limits limits = {.max_side = TRC_MAX_SIDE};
    int result = terrace_decoder_create(&limits, &decoder, NULL) ? FAILED : 0;
    for (size_t at = 0; !result && at < size; at += info.size) {
        terrace_status status = terrace_decode(decoder, stream + at, size - at, &info, &error);
        if (status)
            result = refuse(status, &error);
        else if (write_frame(decoder, &info.stream.format, out))
            print_line(&info);
        else
            result = FAILED;
    }
    terrace_decoder_destroy(decoder);
    return result;
}

int main(int argc, char **argv) {
    static uint8_t stream[MOST_STREAM_BYTES];
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;
    size_t size = in ? fread(stream, 1, sizeof stream, in) : 0;
    bool whole = in && feof(in);
    if (in)
        fclose(in);
    FILE *out = whole ? fopen(argv[2], "wb") : NULL;
    if (!out) {
        fprintf(stderr, "usage: decoder-alone STREAM FRAMES, for a stream under 16 MB\n");
        return FAILED;
    }
    int result = decode(stream, size, out);
    return fclose(out) ? FAILED : result;
}
