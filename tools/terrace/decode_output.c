/* Where terrace decode writes one view. */
#include "tools/terrace/decode_output.h"

#include "tools/cli/views.h"
#include "tools/runtime/interrupt.h"
#include "tools/runtime/message.h"
#include "tools/runtime/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool decode_output_open(decode_output *output) {
    sink_options target = output->options->target;
    if (!(target.path = output->path = name_for_view(target.path, output->view)) ||
        (target.list && !(target.list = output->list = name_for_view(target.list, output->view))))
        return false;
    output->sink = sink_open(&target);
    return output->sink && (!output->lost || sink_mark_loss(output->sink));
}

static bool repeat(decode_output *output, const io_image *image) {
    frame_run *run = &output->unfilled;
    for (; run->count && output->gap < output->options->conceal_limit && !interrupted();
         run->count--, output->gap++) {
        sink_frame frame = {image, run->first++, NULL, metadata_of(&output->metadata),
                            .stand_in = true};
        if (!sink_put(output->sink, frame))
            return false;
        output->concealed++;
    }
    if (run->count && output->gap++ == output->options->conceal_limit)
        cli_warn("%s: concealing stops at frame %" PRId64 ", after %d in a row; --conceal-limit "
                 "raises that",
                 output->options->stream_name, run->first, output->options->conceal_limit);
    run->count = 0;
    return true;
}

/* Before the first good frame there is nothing to repeat, so the gap is filled with zeros. */
static bool fill_start(decode_output *output) {
    const io_image *first = output->image;
    io_image blank = {0};
    if (!image_allocate(&blank, first->width, first->height, 1, first->type))
        return false;
    blank.max_value = first->max_value;
    memset(blank.data, 0, image_bytes(&blank));
    bool done = repeat(output, &blank);
    image_free(&blank);
    return done;
}

/* No output format states what its samples mean, so a change would go unseen. */
static void check_meaning(decode_output *output, int64_t number, const terrace_camera *now) {
    const terrace_camera *before = &output->camera;
    if (output->good && !output->meaning_changed &&
        (now->meaning != before->meaning || now->unit != before->unit ||
         now->znear != before->znear || now->zfar != before->zfar)) {
        cli_warn("%s: the samples' unit or range changes at frame %" PRId64 ", and they are "
                 "written as stored; 'terrace info' shows each",
                 output->options->stream_name, number);
        output->meaning_changed = true;
    }
    output->camera = *now;
}

bool decode_output_frame(decode_output *output, const io_image *image, int64_t number,
                         const terrace_packet_info *info, track_position position) {
    if (!output->sink && !decode_output_open(output))
        return false;
    output->image = image;
    check_meaning(output, number, &info->stream.camera);
    sink_set_rate(output->sink, info->stream.fps_numerator, info->stream.fps_denominator);
    metadata_copy(&output->metadata, (byte_span){info->metadata, info->metadata_size});
    if (output->metadata.failed)
        return cli_out_of_memory();
    if (!output->good && output->unfilled.count && !fill_start(output))
        return false;
    output->good++;
    output->dropped += info->dropped;
    output->gap = 0;
    position.view = output->view;
    return sink_put(output->sink, (sink_frame){image, number, &info->tags, .position = position,
                                               .metadata = metadata_of(&output->metadata)});
}

bool decode_output_loss(decode_output *output, frame_run run) {
    output->lost += run.count;
    if (output->sink && !sink_mark_loss(output->sink))
        return false;
    if (!output->options->conceal)
        return true;
    frame_run *unfilled = &output->unfilled;
    if (unfilled->first + unfilled->count == run.first)
        unfilled->count += run.count;
    else
        *unfilled = run;
    return !output->good || repeat(output, output->image);
}

/* The good frames of a damaged or unfinished stream are delivered, but never over an older file. */
static bool place(decode_output *output, decode_outcome outcome) {
    char layout[32], dropped[80] = "";
    snprintf(layout, sizeof layout, "%s", sink_layout(output->sink));
    output->concealed -= sink_files_spared(output->sink);
    bool placed = outcome.played && (outcome.damaged || outcome.cut_short)
                      ? sink_close_incomplete(output->sink)
                      : sink_close(output->sink, outcome.played);
    const char *name = strcmp(output->path, "-") ? output->path : "standard output";
    if (output->dropped)
        snprintf(dropped, sizeof dropped, ", %" PRId64 " dropped by the encoder", output->dropped);
    const io_image *image = output->image;
    if (placed && outcome.damaged)
        cli_fail("%s: has %" PRId64 " good frame%s%s; %" PRId64 " lost, %" PRId64 " concealed",
                 name, output->good, plural(output->good), dropped, output->lost,
                 output->concealed);
    else if (placed)
        cli_note("%s: %" PRId64 " frame%s of %dx%d %s%s, %.2f s%s", name, output->good,
                 plural(output->good), image->width, image->height,
                 *layout ? layout : sample_type_name(image->type), dropped, outcome.seconds,
                 interrupted() ? ", interrupted" : "");
    return placed;
}

bool decode_output_close(decode_output *output, decode_outcome outcome) {
    bool placed = !output->sink || place(output, outcome);
    free(output->path);
    free(output->list);
    trc_buffer_free(&output->metadata);
    return placed;
}
