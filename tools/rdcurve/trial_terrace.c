/* The clip through terrace and back, with all its views in one stream. */
#include "tools/rdcurve/trial.h"
#include "tools/runtime/clock.h"
#include "tools/runtime/message.h"

static void gather_frames(const trial *run, int index, terrace_frame *frames) {
    for (int view = 0; view < run->clip->view_count; view++) {
        const clip_frame *frame = &run->clip->views[view].frames[index];
        const io_image *color = &frame->color.rgb;
        frames[view] = (terrace_frame){
            .image = {frame->depth.data, image_stride(&frame->depth), color->data,
                      image_stride(color)},
            .tags = frame->tags,
            .coded_color = frame->coded ? frame->coded[run->plan->color_coding].rgb.data : NULL};
    }
}

static terrace_status code_frame(trial *run, terrace_encoder *encoder, terrace_decoder *decoder,
                                 int index, terrace_error *error) {
    terrace_frame frames[TERRACE_MAX_VIEWS];
    terrace_packet packets[TERRACE_MAX_VIEWS] = {0};
    gather_frames(run, index, frames);
    double start = processor_seconds();
    terrace_status status = terrace_encode_views(encoder, frames, packets, error);
    double middle = processor_seconds();
    for (int view = 0; !status && view < run->clip->view_count; view++) {
        terrace_packet_info info = {0};
        io_image *decoded = &run->decoded[view];
        status = terrace_decode(decoder, packets[view].data, packets[view].size, &info, error);
        if (!status)
            status = terrace_decoder_frame(decoder, decoded->data, image_stride(decoded));
        run->cost.bytes += (double)packets[view].size;
        run->cost.residual_bytes += (double)info.part_sizes[TERRACE_PART_RESIDUAL];
    }
    run->cost.encode_seconds += middle - start;
    run->cost.decode_seconds += processor_seconds() - middle;
    return status;
}

static terrace_settings settings_for(const trial *run, int seed_offset,
                                     terrace_stream_info *target) {
    const trial_plan *plan = run->plan;
    terrace_settings settings =
        codec_settings(plan->codec, plan->options->settings, plan->rule->target_count > 0);
    settings.psnr = plan->psnr;
    settings.bpp = plan->bpp;
    settings.peak = run->clip->peak;
    settings.frame_count = run->clip->count;
    settings.threads = 1; /* so that the thread's own time is the codec's */
    settings.segmentation.seed += (uint32_t)seed_offset;
    if (plan->rule->target.has_intrinsics) {
        *target = (terrace_stream_info){run->clip->infos->format, .camera = plan->rule->target};
        settings.targets = target;
        settings.target_count = 1;
        settings.shift = 0;
    }
    return settings;
}

trial_result trial_terrace(trial *run, int seed_offset) {
    const test_clip *clip = run->clip;
    terrace_stream_info target;
    terrace_settings settings = settings_for(run, seed_offset, &target);
    terrace_encoder *encoder = NULL;
    terrace_decoder *decoder = NULL;
    terrace_error error = {""};
    terrace_status status =
        terrace_encoder_create_views(clip->infos, clip->view_count, &settings, &encoder, &error);
    if (!status)
        status = terrace_decoder_create(&settings.limits, &decoder, &error);
    for (int i = 0; !status && clip->count > 1 && i < clip->count; i++) {
        terrace_frame frames[TERRACE_MAX_VIEWS];
        gather_frames(run, i, frames);
        status = terrace_encoder_preview(encoder, frames, &error);
    }
    bool ok = !status;
    for (int i = 0; ok && i < clip->count; i++) {
        status = code_frame(run, encoder, decoder, i, &error);
        ok = !status && trial_add_frame(run, i, run->decoded);
    }
    terrace_encoder_destroy(encoder);
    terrace_decoder_destroy(decoder);
    const char *codec = codec_name(run->plan->codec);
    if (status == TERRACE_ERROR_RATE) {
        cli_note("%s has no point at %g bpp: %s", codec, settings.bpp, error.message);
        return TRIAL_NO_POINT;
    }
    if (status == TERRACE_ERROR_ARGUMENT)
        cli_usage("%s: %s", codec, error.message);
    else if (status)
        cli_fail("%s: %s: %s", clip->name, codec, error.message);
    return ok ? TRIAL_POINT : TRIAL_FAILED;
}
