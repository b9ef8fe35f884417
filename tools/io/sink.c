/* Frames out: to one file, or to a file each by a pattern or in a folder. */
#include "tools/io/sink.h"

#include "tools/io/names.h"
#include "tools/io/pixel_format.h"
#include "tools/io/spool.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { ONE_FILE, BY_PATTERN, IN_FOLDER } sink_kind;

struct frame_sink {
    sink_options options;
    sink_kind kind;
    name_pattern pattern;
    const file_format *format; /* or NULL, to follow each frame's name or type */
    frame_writer writer;
    const file_format *open_format;
    io_image open_shape;                  /* of the frames in the open file; has no samples */
    char path[PATH_MAX];                  /* of the open file, unless ONE_FILE */
    char open_name[TERRACE_MAX_NAME + 1]; /* the stored name that it has, or "" */
    void *names;                          /* a search tree of the stored names used so far */
    io_output list;
    packed_image packed;
    worker_pool *spool;
};

/* ---- Choosing files and formats ---- */

static const char WRITABLE[] = "png, pgm, pfm, npy, tiff, y4m, yuv or raw";

static bool choose_format(frame_sink *sink) {
    const sink_options *options = &sink->options;
    if (options->format) {
        sink->format = format_named(options->format);
        return (sink->format && sink->format->write) ||
               cli_usage("--format takes %s, not '%s'", WRITABLE, options->format);
    }
    if (sink->kind == IN_FOLDER)
        return true;
    if (!strcmp(options->path, "-") || !strncmp(options->path, "/dev/", 5)) {
        sink->format = format_of_path(options->path);
        if (!sink->format && options->pix_fmt)
            return cli_usage("%s: add --format raw or --format y4m", options->path);
        if (!sink->format || sink->format->write)
            return true;
    }
    sink->format = format_of_path(options->path);
    return (sink->format && sink->format->write) ||
           cli_usage(
               "%s: the extension must be %s; or give --format, or end a folder's name with /",
               options->path, WRITABLE);
}

static const char *stored_name(const frame_sink *sink, const terrace_frame_tags *tags) {
    return sink->kind == IN_FOLDER && tags ? tags->name : "";
}

/* That of the options, or else of the frame's name, or else one that suits its type. */
static const file_format *frame_format(const frame_sink *sink, const io_image *image,
                                       const terrace_frame_tags *tags) {
    const file_format *named =
        sink->format ? sink->format : format_of_path(stored_name(sink, tags));
    if (named && named->write)
        return named;
    if (image->type == TERRACE_F32)
        return sink->kind == ONE_FILE ? &npy_format : &pfm_format;
    return sink->kind == ONE_FILE ? &y4m_format : &png_format;
}

bool sink_color_layout(const frame_sink *sink, const io_image *picture, yuv_layout *layout) {
    const file_format *format = frame_format(sink, picture, NULL);
    const sink_options *options = &sink->options;
    pixel_format pixels = {.layout = PACKED_RGB};
    bool done = format == &raw_format ? raw_output_format(options, options->path, picture, &pixels)
                : format == &y4m_format
                    ? y4m_output_format(options, options->path, picture, &pixels)
                    : true;
    *layout = pixel_format_yuv(&pixels);
    return done;
}

static bool check_holds(const frame_sink *sink, const io_image *image) {
    const file_format *format = sink->open_format;
    const io_output *output = &sink->writer.output;
    const io_image *first = &sink->open_shape;
    if (image->channels == 3 && !(format->holds & HOLDS_COLOR))
        return cli_usage("%s: %s cannot hold colour; choose png or y4m", output->name,
                         format->name);
    if (image->type == TERRACE_F32 && !(format->holds & HOLDS_FLOATS))
        return cli_fail("%s: %s cannot hold float depth; choose pfm, npy, tiff or raw",
                        output->name, format->name);
    if (image->type != TERRACE_F32 && !(format->holds & HOLDS_INTEGERS))
        return cli_fail("%s: %s holds only floats, and this is %s depth; choose png, pgm or npy",
                        output->name, format->name, sample_type_name(image->type));
    if (sink->options.pix_fmt && format != &raw_format && format != &y4m_format)
        return cli_usage(
            "%s: --pix-fmt is for raw and Y4M output; %s keeps the %s samples as they are",
            output->name, format->name, sample_type_name(image->type));
    if (output->whole_frames &&
        (image->width != first->width || image->height != first->height ||
         image->type != first->type || image_max_value(image) != image_max_value(first)))
        return cli_fail("%s: the frames change in size, type or range, from %dx%d %s to %dx%d %s; "
                        "write a file for each with a %%d pattern, or choose some with --frames",
                        output->name, first->width, first->height, sample_type_name(first->type),
                        image->width, image->height, sample_type_name(image->type));
    return true;
}

/* A stored name is untrusted: it must be one visible file, with no folder in it. */
static bool is_safe_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (*c == '/' || (unsigned char)*c < ' ')
            return false;
    return *name != '.';
}

static int compare_names(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Even --force must not let one frame replace another of the same run. */
static bool claim_name(frame_sink *sink, int64_t number) {
    char *name = strdup(path_name(sink->path));
    char **entry = name ? (char **)tsearch(name, &sink->names, compare_names) : NULL;
    if (entry && *entry == name)
        return true;
    free(name);
    return entry
               ? cli_fail("%s: frame %" PRId64 " has the name of an earlier frame; decode to a %%d "
                          "pattern instead",
                          sink->path, number)
               : cli_out_of_memory();
}

static bool name_in_folder(frame_sink *sink, int64_t number, const char *name) {
    const char *folder = sink->options.path;
    if (!*name && sink->options.keep_names)
        return cli_fail("%s: frame %" PRId64
                        " has no name to restore; encode with --keep-names, or "
                        "decode without it",
                        folder, number);
    if (!is_safe_name(name))
        return cli_fail("%s: frame %" PRId64
                        " is named '%s', which is not a plain file name; decode "
                        "to a %%d pattern instead",
                        folder, number, name);
    const file_format *named = format_of_path(name);
    bool own_format = sink->open_format == named;
    const char *extension =
        sink->options.format ? sink->options.format : sink->open_format->extensions;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char stem[TERRACE_MAX_NAME + 1];
    if (*name)
        snprintf(stem, sizeof stem, "%.*s",
                 named ? (int)(path_extension(name) - name - 1) : TERRACE_MAX_NAME, name);
    else
        snprintf(stem, sizeof stem, "%06" PRId64, number);
    extension = own_format ? path_extension(name) : extension;
    int length = snprintf(sink->path, sizeof sink->path, "%s%s%s.%.*s", folder, slash, stem,
                          (int)strcspn(extension, " "), extension);
    if (length >= PATH_MAX)
        return cli_fail("%s: the path is too long", folder);
    struct stat status;
    if (!lstat(sink->path, &status) && !S_ISREG(status.st_mode))
        return cli_fail(
            "%s: is a link or a special file, which could lead out of the folder; remove it",
            sink->path);
    return !*name || claim_name(sink, number);
}

static bool name_by_pattern(frame_sink *sink, int64_t number) {
    if (!pattern_fill_number(&sink->pattern, number, sink->path, sizeof sink->path))
        return cli_fail("%s: the path is too long", sink->options.path);
    char *slash = strrchr(sink->path, '/');
    if (!slash || slash == sink->path)
        return true;
    *slash = 0;
    bool done = path_is_folder(sink->path) || output_make_folder(sink->path);
    *slash = '/';
    return done;
}

/* ---- Writing ---- */

static bool list_file(frame_sink *sink, const terrace_frame_tags *tags) {
    /* Entries are relative to the list where they lie below it, and absolute elsewhere. */
    char list_folder[PATH_MAX], folder[PATH_MAX], file[PATH_MAX];
    const char *list = sink->options.list;
    snprintf(list_folder, sizeof list_folder, "%.*s.", (int)(path_name(list) - list), list);
    if (!realpath(list_folder, folder) ||
        !realpath(sink->writer.output.part_path ? sink->writer.output.part_path : sink->path, file))
        return cli_fail("%s: cannot find %s from it", list, sink->path);
    if (sink->writer.output.part_path)
        *strrchr(file, '.') = 0;
    size_t length = strlen(folder);
    bool below = !strncmp(file, folder, length) && file[length] == '/';
    if (tags && tags->has_timestamp)
        fprintf(sink->list.file, "%s ", timestamp_text(tags->timestamp).text);
    fprintf(sink->list.file, "%s\n", below ? file + length + 1 : file);
    return output_end_frame(&sink->list);
}

static bool open_next_file(frame_sink *sink, const io_image *image, int64_t number,
                           const terrace_frame_tags *tags) {
    io_output *output = &sink->writer.output;
    const char *name = stored_name(sink, tags);
    if (output->file && !strcmp(name, sink->open_name))
        return true;
    if (!output_close(output, true))
        return false;
    snprintf(sink->open_name, sizeof sink->open_name, "%s", name);
    sink->open_format = frame_format(sink, image, tags);
    return (sink->kind == IN_FOLDER
                ? name_in_folder(sink, number, name) && output_make_folder(sink->options.path)
                : name_by_pattern(sink, number)) &&
           output_open(output, sink->path, sink->options.force) &&
           (!sink->list.file || list_file(sink, tags));
}

static bool write_image(frame_sink *sink, const io_image *image, const packed_image *packed) {
    const file_format *format = sink->open_format;
    sink->writer.packed = packed ? packed : &sink->packed;
    return (packed || !format->pack || format->pack(image, &sink->packed)) &&
           format->write(&sink->writer, image);
}

/* `packed` is NULL unless the frame comes from the spool. */
static bool write_frame(frame_sink *sink, const io_image *image, int64_t number,
                        const terrace_frame_tags *tags, const packed_image *packed) {
    io_output *output = &sink->writer.output;
    if (sink->kind != ONE_FILE && !open_next_file(sink, image, number, tags))
        return false;
    if (!sink->open_format)
        sink->open_format = frame_format(sink, image, tags);
    bool holds_more = sink->open_format->holds & HOLDS_SEQUENCE;
    if (output->whole_frames && output->part_path && !holds_more) {
        output->whole_frames = 0; /* nothing worth a .part file */
        return cli_usage(
            "%s: a %s file holds one frame, and there are more; write to a pattern such "
            "as out_%%04d.%s or to a folder, or choose one with --frames",
            output->name, sink->open_format->name, path_extension(output->name));
    }
    if (!check_holds(sink, image) || !write_image(sink, image, packed) || !output_end_frame(output))
        return false;
    sink->open_shape = *image;
    /* Frames that came from one named file go back into one. */
    bool stays_open = sink->kind == ONE_FILE || (sink->open_name[0] && holds_more);
    return stays_open || output_close(output, true);
}

/* After a failure, the frames that were to follow are dropped. */
static bool write_spooled(frame_sink *sink) {
    const spooled_frame *frame = workers_take(sink->spool);
    if (frame->good &&
        write_frame(sink, &frame->image, frame->number, &frame->tags, &frame->packed))
        return true;
    workers_stop(sink->spool);
    sink->spool = NULL;
    return false;
}

bool sink_flush(frame_sink *sink) {
    while (sink->spool && !workers_are_empty(sink->spool))
        if (!write_spooled(sink))
            return false;
    return true;
}

bool sink_write(frame_sink *sink, const io_image *image, int64_t number,
                const terrace_frame_tags *tags) {
    const file_format *format = frame_format(sink, image, tags);
    bool spools = sink->options.threads > 1 && sink->kind != ONE_FILE && format->pack &&
                  image->type != TERRACE_F32;
    if (spools && !sink->spool)
        sink->spool = spool_start(sink->options.threads);
    if (!spools || !sink->spool)
        return sink_flush(sink) && write_frame(sink, image, number, tags, NULL);
    return spool_add(sink->spool, format, image, number, tags) &&
           (!workers_are_full(sink->spool) || write_spooled(sink));
}

/* ---- Opening and closing ---- */

static bool start(frame_sink *sink) {
    const sink_options *options = &sink->options;
    if (!options->path)
        return cli_usage("no output; give -o OUT");
    sink->writer.options = options;
    const char *path = options->path;
    bool folder = path_is_folder(path) || !*path_name(path);
    if (!folder && pattern_parse(&sink->pattern, path))
        sink->kind = BY_PATTERN;
    else if (folder || (options->keep_names && strcmp(path, "-") != 0 && !format_of_path(path)))
        sink->kind = IN_FOLDER;
    if (options->keep_names && sink->kind != IN_FOLDER)
        return cli_usage("%s: --keep-names writes into a folder; give -o FOLDER/", options->path);
    if (options->list && sink->kind == ONE_FILE)
        return cli_usage("%s: --list needs a file for each frame; write to a pattern or a folder",
                         options->path);
    if (!choose_format(sink))
        return false;
    sink->open_format = sink->format;
    if (sink->kind == ONE_FILE)
        return output_open(&sink->writer.output, options->path, options->force);
    return !options->list || ((sink->kind != IN_FOLDER || output_make_folder(options->path)) &&
                              output_open(&sink->list, options->list, options->force));
}

frame_sink *sink_open(const sink_options *options) {
    frame_sink *sink = calloc(1, sizeof *sink);
    if (!sink) {
        cli_out_of_memory();
        return NULL;
    }
    sink->options = *options;
    if (start(sink))
        return sink;
    sink_close(sink, false);
    return NULL;
}

void sink_set_rate(frame_sink *sink, uint32_t numerator, uint32_t denominator) {
    sink->options.fps_numerator = numerator;
    sink->options.fps_denominator = denominator;
}

bool sink_replaces(const frame_sink *sink) {
    return sink->writer.output.part_path && sink->writer.output.replaces;
}

const char *sink_layout(const frame_sink *sink) {
    return sink->writer.layout;
}

bool sink_close(frame_sink *sink, bool done) {
    if (!sink)
        return false;
    done = sink_flush(sink) && done;
    workers_stop(sink->spool);
    packed_image_free(&sink->packed);
    done = output_close(&sink->list, output_close(&sink->writer.output, done));
    image_free(&sink->writer.scratch);
    tdestroy(sink->names, free);
    free(sink);
    return done;
}
