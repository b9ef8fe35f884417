// A packet's header and sections.
#include "tests/plain/header.h"

// The version, the model and the tool are each judged as soon as they are read.
static integer read_choice(fields *f, integer known, const char *reason) {
    integer v = read_g(f, 0, 32767);
    if (v > known)
        refuse(UNSUPPORTED, reason);
    return v;
}

static void read_tags(fields *f, frame_tags *t) {
    t->has_timestamp = read_flag(f);
    if (t->has_timestamp) {
        integer zeros = read_g(f, 2, 18);
        t->timestamp = read_signed(f);
        for (; zeros > 0; zeros--) {
            require(t->timestamp >= INT64_MIN / 10 && t->timestamp <= INT64_MAX / 10,
                    "the timestamp does not fit");
            t->timestamp *= 10;
        }
    }
    t->frame_pose = read_optional_pose(f);
    integer name_size = read_g(f, 0, 255);
    for (integer i = 0; i < name_size; i++)
        t->name[i] = read_u(f, 8);
    integer annex_size = read_g(f, 0, shl(1, 24));
    t->annex = *f;
    for (integer i = 0; i < annex_size; i++)
        read_u(f, 8);
    t->annex.spare_bits = 8 * f->data.size - f->bits_read;
}

static void read_mapped_fields(fields *f, header *h) {
    value_map *map = &h->map;
    map->linear = read_flag(f);
    if (map->linear) {
        map->wide = read_flag(f);
        map->step = 1 + read_g(f, 0, 4095);
        map->exponent = (integer)read_u(f, 9) - 255;
        map->origin = read_signed(f);
        require(map->origin >= -shl(1, 38) && map->origin < shl(1, 38), "the origin is too far");
    } else {
        map->dropped = read_g(f, 0, 23);
    }
    h->mixed_fills = read_flag(f);
    if (!h->mixed_fills && read_flag(f))
        h->fill = rank_of(TYPE_FLOAT, read_flag(f) ? read_u(f, 32) : read_u(f, 16) << 16);
}

static void read_avoided(fields *f, header *h) {
    h->avoided_count = read_g(f, 0, MAX_AVOIDED);
    for (integer i = 0; i < h->avoided_count; i++)
        h->avoided[i] = h->mapped ? read_g(f, 0, shl(1, 30) - 1) : (integer)read_u(f, 16);
    if (h->avoided_count == 0 || h->mapped)
        return;
    h->mixed_fills = read_flag(f);
    integer i = h->mixed_fills ? 0 : read_g(f, 0, h->avoided_count);
    h->fill = i ? h->avoided[i - 1] : 0;
}

static void read_tool_fields(fields *f, header *h) {
    h->predicted = h->tool != TOOL_JOINT && (!h->key || h->view > 0) && read_flag(f);
    if (h->predicted && h->view > 0)
        h->base = h->key + read_g(f, 0, h->view - h->key);
    h->mapped = h->key && h->view == 0 ? is_mapped(h->stream.type) : read_flag(f);
    if (h->mapped)
        read_mapped_fields(f, h);
    if (h->version == 2)
        read_avoided(f, h);
    h->present[FILLS] = h->mixed_fills;
    if (read_flag(f)) {
        h->slices = shl(2, read_g(f, 0, 5));
        h->sliced_holes = read_flag(f);
        h->sliced_surface = read_flag(f);
        h->sliced_exact = read_flag(f);
    }
    h->present[MOTION] = h->predicted && read_flag(f);
    h->present[HOLES] = h->tool != TOOL_JOINT && read_flag(f);
    if (h->tool == TOOL_SURFACE) {
        h->present[REGIONS] = read_flag(f);
        h->present[RESIDUAL] = read_flag(f);
        h->corrected = read_flag(f);
        h->sparse = h->corrected && read_flag(f);
    }
}

static void read_sections(fields *f, header *h) {
    h->present[SAMPLES] = h->tool == TOOL_SURFACE;
    h->present[EXACT] = h->tool == TOOL_SURFACE ? h->corrected : h->tool != TOOL_REPEAT;
    int last = SECTIONS - 1;
    while (last >= 0 && !h->present[last])
        last--;
    integer size[SECTIONS] = {0};
    for (int i = 0; i < last; i++)
        if (h->present[i])
            size[i] = read_g(f, 7, shl(1, 40));
    bytes rest = after_padding(f);
    for (int i = 0; i <= last; i++)
        h->section[i] = take(&rest, i == last ? rest.size : size[i]);
    require(rest.size == 0, "a repeat has data");
}

header read_header(bytes body, stream_fields first) {
    fields f = {.data = body};
    header h = {0};
    h.version = 1 + read_choice(&f, 1, "a later version");
    if (h.version == 2 && read_u(&f, 2) != 2)
        refuse(UNSUPPORTED, "another revision");
    read_choice(&f, 0, "a later model");
    h.tool = read_choice(&f, h.version == 1 ? TOOL_RAW : TOOL_LABELS, "a later tool");
    h.key = read_flag(&f);
    require(!h.key || h.tool != TOOL_REPEAT, "a key packet is a repeat");
    h.number = read_unsigned(&f);
    h.views = h.version == 2 ? 1 + read_g(&f, 0, MAX_VIEWS - 1) : 1;
    h.view = h.views > 1 ? read_g(&f, 0, h.views - 1) : 0;
    if (h.key)
        h.stream =
            h.view == 0 ? read_stream_fields(&f, h.version) : read_later_stream_fields(&f, first);
    if (!h.key || h.view > 0)
        h.reference = read_u(&f, 24);
    if (read_flag(&f))
        read_tags(&f, &h.tags);
    if (h.tool != TOOL_REPEAT && h.tool != TOOL_RAW)
        read_tool_fields(&f, &h);
    read_sections(&f, &h);
    return h;
}
