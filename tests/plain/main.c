// A second decoder, written from docs/format.md and its pages alone, to show that they are
// complete. It is plain and slow, and shares only the trained tables with the library: keep it so.
// streams/README.md describes its command line.
#include "tests/plain/views.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail(const char *path) {
    perror(path);
    exit(2);
}

// The whole file, which is kept until the program ends.
static bytes read_file(const char *path) {
    static uint8_t *data;
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0)
        fail(path);
    long size = ftell(file);
    if (size < 0 || fseek(file, 0, SEEK_SET) != 0)
        fail(path);
    data = malloc(size + 1);
    if (!data || fread(data, 1, size, file) != (size_t)size)
        fail(path);
    fclose(file);
    return (bytes){data, size};
}

static void print_reals(const double *reals, int count) {
    for (int i = 0; i < count; i++) {
        uint64_t pattern;
        memcpy(&pattern, &reals[i], sizeof pattern);
        printf(" %" PRIx64, pattern);
    }
}

static void print_pose(const pose *p) {
    if (p->present)
        print_reals(p->entries, POSE_ENTRIES);
    else
        printf(" -");
}

static void print_bytes(bytes b) {
    fputs(b.size > 0 ? " " : " -", stdout);
    for (integer i = 0; i < b.size; i++)
        printf("%02x", b.data[i]);
}

static void print_later_fields(const annex_state *annex, const header *h) {
    if (h->views > 1)
        printf(" view %" PRId64 " %" PRId64, h->view, h->views);
    if (annex->dropped)
        printf(" dropped");
    if (annex->marker_count > 0) {
        printf(" nodata");
        print_reals(annex->markers, (int)annex->marker_count);
    }
    if (annex->equirectangular) {
        printf(" equirectangular");
        print_reals(annex->degrees, 4);
    }
    if (annex->metadata.size > 0) {
        printf(" metadata");
        print_bytes(annex->metadata);
    }
}

static void print_line(const view_state *view, const header *h) {
    const stream_fields *s = &view->stream;
    printf("%" PRIu64 " %d", h->number, h->key);
    printf(" %" PRId64 " %" PRId64 " %d", s->width, s->height, s->type);
    printf(" %" PRId64 " %" PRId64, s->hole_rule, s->maximum);
    printf(" %" PRIu64 " %" PRIu64, s->fps_numerator, s->fps_denominator);
    print_reals(&view->annex.peak, 1);
    printf(" %d %" PRId64 " %d", s->has_intrinsics, s->meaning, s->world_z);
    print_reals(s->camera, CAMERA_VALUES);
    print_pose(&s->camera_pose);
    print_pose(&h->tags.frame_pose);
    if (h->tags.has_timestamp)
        printf(" %" PRId64, h->tags.timestamp);
    else
        printf(" -");
    print_bytes((bytes){h->tags.name, strlen((const char *)h->tags.name)});
    print_later_fields(&view->annex, h);
    printf("\n");
}

static void write_frame(FILE *file, const view_state *view) {
    const stream_fields *s = &view->stream;
    for (integer i = 0; i < s->width * s->height; i++)
        for (integer k = 0; k < bytes_per_pixel(s->type); k++)
            fputc(output_pixel(&view->last, s->type, i) >> (8 * k) & 255, file);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: plain-decoder STREAM FRAMES\n", stderr);
        return 2;
    }
    bytes stream = read_file(argv[1]);
    FILE *frames = fopen(argv[2], "wb");
    if (!frames)
        fail(argv[2]);
    static decoder_state state;
    while (stream.size > 0) {
        header h = decode_packet(&state, take_packet(&stream));
        write_frame(frames, &state.view[h.view]);
        print_line(&state.view[h.view], &h);
        free_older_allocations();
    }
    if (ferror(frames) || fclose(frames) != 0)
        fail(argv[2]);
    return 0;
}
