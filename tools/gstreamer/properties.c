/* The table of properties, and their passage between GValues and element_options. */
#include "tools/gstreamer/properties.h"

/* The highest effort that keeps up with a camera in every mode. */
#define LIVE_EFFORT 1

typedef enum { BOOLEAN, INT, UINT, INT64, DOUBLE, CHOICE, NODATA } property_kind;

typedef struct {
    const char *name;
    property_kind kind;
    size_t offset;
    const char *description;
    double min, max;
    const GEnumValue *choices;
    bool decoder_too, decoder_only;
} property;

#define NAMED(value, name)                                                                         \
    { value, #value, name }
static const GEnumValue holes[] = {
    NAMED(TERRACE_HOLES_ZERO, "zero"), NAMED(TERRACE_HOLES_NONE, "none"), {0}};
static const GEnumValue profiles[] = {
    NAMED(TERRACE_PROFILE_BEST, "best"), NAMED(TERRACE_PROFILE_PAPER, "paper"), {0}};
static const GEnumValue residuals[] = {
    NAMED(TERRACE_RESIDUAL_AUTO, "auto"), NAMED(TERRACE_RESIDUAL_JPEG2000, "jpeg2000"), {0}};
static const GEnumValue tunes[] = {
    NAMED(TERRACE_TUNE_PSNR, "psnr"), NAMED(TERRACE_TUNE_SYNTHESIS, "synthesis"), {0}};
static const GEnumValue segmenters[] = {NAMED(TERRACE_METHOD_AUTO, "auto"),
                                        NAMED(TERRACE_METHOD_DEPTH, "depth"),
                                        NAMED(TERRACE_METHOD_PLANES, "planes"),
                                        NAMED(TERRACE_METHOD_Z, "z"),
                                        {0}};

/* A row's kind follows from its field's type. A property's id is its row's index plus one. */
#define KIND(field)                                                                                \
    _Generic(((element_options *)0)->field, bool                                                   \
             : BOOLEAN, int                                                                        \
             : INT, unsigned                                                                       \
             : UINT, int64_t                                                                       \
             : INT64, double                                                                       \
             : DOUBLE)
#define ROW(name_, kind_, field, text)                                                             \
    .name = (name_), .kind = (kind_), .offset = offsetof(element_options, field),                  \
    .description = (text)
#define VALUE(name, field, min_, max_, text)                                                       \
    ROW(name, KIND(field), field, text), .min = (min_), .max = (max_)
#define AMOUNT(name, field, text) VALUE(name, field, 0, G_MAXINT, text)
#define ONE_OF(name, field, choices_, text) ROW(name, CHOICE, field, text), .choices = (choices_)

static const property properties[] = {
    {AMOUNT("max-error", settings.max_error, "No valid sample moves further, in stored units")},
    {AMOUNT("relative-error", settings.relative_error, "max-error is a fraction of each sample")},
    {AMOUNT("rms-error", settings.rms_error, "Largest RMS error, in stored units (0: none)")},
    {AMOUNT("psnr", settings.psnr, "Lowest PSNR of a key-frame group, in dB (0: none)")},
    {AMOUNT("peak", settings.peak, "The peak of PSNR (0: from the first frame)")},
    {AMOUNT("bpp", settings.bpp, "Ceiling in bits a pixel (0: none)")},
    {AMOUNT("bitrate", bitrate, "Ceiling in kbit/s; needs a frame rate (0: none)")},
    {VALUE("hole-error", settings.hole_error, 0, 0.99,
           "Fraction of the pixels that may become holes or be filled")},
    {VALUE("effort", settings.effort, 1, 9, "1 for live capture to 9 for the smallest stream")},
    {AMOUNT("keyint", settings.keyint, "Longest key-frame interval, in frames")},
    {ONE_OF("profile", settings.profile, profiles, "Which coding tools are used")},
    {ONE_OF("residual", settings.residual, residuals, "When JPEG2000 codes the residual")},
    {VALUE("grid", settings.grid, 0, 128, "Finest sample spacing, a power of two (0: automatic)")},
    {ONE_OF("tune", settings.tune, tunes, "Spend bits on depth error or on rendered views")},
    {AMOUNT("shift", settings.shift, "Pixels that a stored unit moves a point in a rendered view")},
    {ONE_OF("segmenter", settings.segmentation.method, segmenters, "The source of boundaries")},
    {AMOUNT("clusters", settings.segmentation.clusters, "k of the segmenter's k-means")},
    {ONE_OF("holes", stream.format.holes, holes, "Whether zero is a missing measurement")},
    {ROW("nodata", NODATA, stream, "Further values that mark holes, such as <65535>")},
    {AMOUNT("only-named-nodata", settings.only_named_nodata, "Look for no markers beyond nodata")},
    {VALUE("max-value", stream.format.max_value, 0, 65535, "Largest legal sample (0: any)")},
    {AMOUNT("unit", stream.camera.unit, "Metres for each stored unit (0: unknown)")},
    {AMOUNT("fx", stream.camera.fx, "Horizontal focal length in pixels (0: unknown)")},
    {AMOUNT("fy", stream.camera.fy, "Vertical focal length in pixels")},
    {VALUE("cx", stream.camera.cx, G_MININT, G_MAXINT, "The principal point's column")},
    {VALUE("cy", stream.camera.cy, G_MININT, G_MAXINT, "The principal point's row")},
    {AMOUNT("threads", settings.threads, "The most threads to use (0: one)"), .decoder_too = true},
    {VALUE("max-side", settings.limits.max_side, 0, 65535,
           "Refuse wider or taller frames (0: " G_STRINGIFY(TERRACE_DEFAULT_MAX_SIDE) ")"),
     .decoder_too = true},
    {VALUE("max-pixels", settings.limits.max_pixels, 0, 1 << 30,
           "Refuse frames of more pixels (0: " G_STRINGIFY(TERRACE_DEFAULT_MAX_PIXELS) ")"),
     .decoder_too = true},
    {VALUE("view", view, -1, TERRACE_MAX_VIEWS - 1,
           "Which of several views to decode (-1: the first, with a warning)"),
     .decoder_only = true},
};

element_options default_options(void) {
    element_options options = {.view = -1};
    terrace_settings_defaults(&options.settings);
    options.settings.effort = LIVE_EFFORT;
    return options;
}

static GType register_choices(const property *row) {
    g_autofree char *name = g_strconcat("GstTerrace-", row->name, NULL);
    return g_enum_register_static(name, row->choices);
}

static GParamSpec *specify(const property *row, const void *initial, GParamFlags flags) {
    const char *name = row->name, *text = row->description;
    switch (row->kind) {
    case BOOLEAN:
        return g_param_spec_boolean(name, name, text, *(const bool *)initial, flags);
    case INT:
        return g_param_spec_int(name, name, text, row->min, row->max, *(const int *)initial, flags);
    case UINT:
        return g_param_spec_uint(name, name, text, row->min, row->max, *(const unsigned *)initial,
                                 flags);
    case INT64:
        return g_param_spec_int64(name, name, text, row->min, row->max, *(const int64_t *)initial,
                                  flags);
    case DOUBLE:
        return g_param_spec_double(name, name, text, row->min, row->max, *(const double *)initial,
                                   flags);
    case CHOICE:
        return g_param_spec_enum(name, name, text, register_choices(row), *(const int *)initial,
                                 flags);
    default:
        return gst_param_spec_array(
            name, name, text,
            g_param_spec_int("marker", "marker", "A sample value", 0, 65535, 0, flags), flags);
    }
}

void install_properties(GObjectClass *object_class, bool decoder) {
    element_options initial = default_options();
    GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
    flags |= decoder ? GST_PARAM_MUTABLE_READY : GST_PARAM_MUTABLE_PLAYING;
    for (unsigned i = 0; i < G_N_ELEMENTS(properties); i++) {
        const property *row = &properties[i];
        if (decoder ? row->decoder_too || row->decoder_only : !row->decoder_only)
            g_object_class_install_property(object_class, i + 1,
                                            specify(row, (char *)&initial + row->offset, flags));
    }
}

/* Too long a list keeps its count, so that the library refuses it and no marker is lost unseen. */
static void set_nodata(terrace_stream_info *stream, const GValue *list) {
    stream->nodata_count = (int)gst_value_array_get_size(list);
    for (int i = 0; i < TERRACE_MAX_NODATA; i++)
        stream->nodata[i] =
            i < stream->nodata_count ? g_value_get_int(gst_value_array_get_value(list, i)) : 0;
}

static void get_nodata(const terrace_stream_info *stream, GValue *list) {
    for (int i = 0; i < MIN(stream->nodata_count, TERRACE_MAX_NODATA); i++) {
        GValue marker = G_VALUE_INIT;
        g_value_set_int(g_value_init(&marker, G_TYPE_INT), (int)stream->nodata[i]);
        gst_value_array_append_and_take_value(list, &marker);
    }
}

void set_option(element_options *options, unsigned id, const GValue *value) {
    void *field = (char *)options + properties[id - 1].offset;
    switch (properties[id - 1].kind) {
    case BOOLEAN:
        *(bool *)field = g_value_get_boolean(value);
        break;
    case INT:
        *(int *)field = g_value_get_int(value);
        break;
    case UINT:
        *(unsigned *)field = g_value_get_uint(value);
        break;
    case INT64:
        *(int64_t *)field = g_value_get_int64(value);
        break;
    case DOUBLE:
        *(double *)field = g_value_get_double(value);
        break;
    case CHOICE:
        *(int *)field = g_value_get_enum(value);
        break;
    case NODATA:
        set_nodata(field, value);
    }
}

void get_option(const element_options *options, unsigned id, GValue *value) {
    const void *field = (const char *)options + properties[id - 1].offset;
    switch (properties[id - 1].kind) {
    case BOOLEAN:
        g_value_set_boolean(value, *(const bool *)field);
        break;
    case INT:
        g_value_set_int(value, *(const int *)field);
        break;
    case UINT:
        g_value_set_uint(value, *(const unsigned *)field);
        break;
    case INT64:
        g_value_set_int64(value, *(const int64_t *)field);
        break;
    case DOUBLE:
        g_value_set_double(value, *(const double *)field);
        break;
    case CHOICE:
        g_value_set_enum(value, *(const int *)field);
        break;
    case NODATA:
        get_nodata(field, value);
    }
}
