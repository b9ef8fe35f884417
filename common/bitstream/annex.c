/* The annex is a list of records, each a type and its fields. New types go at the end, since a
 * reader stops at the first that it does not know. */
#include "common/bitstream/annex.h"

#include <math.h>

#include "common/format.h"

enum { END, DROPPED, PEAK, NODATA, EQUIRECTANGULAR, METADATA, RECORD_TYPES };
enum { TYPE_BITS = 4, MAX_ANNEX_BYTES = 1 << 24 };

static bool has_record(const trc_packet *packet, int type) {
    switch (type) {
    case DROPPED:
        return packet->dropped;
    case PEAK:
        return !packet->key && packet->peak > 0;
    case NODATA:
        return packet->stream.nodata_count > 0;
    case EQUIRECTANGULAR:
        return packet->key && packet->stream.projection == TERRACE_PROJECTION_EQUIRECTANGULAR;
    default:
        return packet->metadata.size > 0;
    }
}

static void code_nodata(trc_bits *bits, terrace_stream_info *stream) {
    stream->nodata_count =
        (int)trc_bits_golomb(bits, (uint64_t)stream->nodata_count, 1, TERRACE_MAX_NODATA);
    for (int i = 0; i < stream->nodata_count; i++)
        stream->nodata[i] = trc_bits_double(bits, stream->nodata[i]);
}

static void code_sphere(trc_bits *bits, terrace_stream_info *stream) {
    stream->projection = TERRACE_PROJECTION_EQUIRECTANGULAR;
    for (int i = 0; i < 2; i++)
        stream->longitude_range[i] = trc_bits_double(bits, stream->longitude_range[i]);
    for (int i = 0; i < 2; i++)
        stream->latitude_range[i] = trc_bits_double(bits, stream->latitude_range[i]);
    bits->failed |= trc_check_projection(stream, NULL) != TERRACE_OK;
}

static void code_record(trc_bits *bits, trc_packet *packet, int type) {
    if (type == DROPPED) {
        packet->dropped = true;
    } else if (type == PEAK) {
        double peak = trc_bits_double(bits, packet->peak);
        if (!packet->key && peak > 0 && isfinite(peak))
            packet->peak = peak;
    } else if (type == NODATA) {
        code_nodata(bits, &packet->stream);
    } else if (type == EQUIRECTANGULAR) {
        code_sphere(bits, &packet->stream);
    } else {
        trc_bytes *metadata = &packet->metadata;
        metadata->size = trc_bits_golomb(bits, metadata->size, 4, TERRACE_MAX_METADATA);
        metadata->data = trc_bits_aligned_bytes(bits, metadata->data, metadata->size);
    }
}

static void write_records(trc_bits *bits, trc_packet *packet) {
    for (int type = END + 1; type < RECORD_TYPES; type++)
        if (has_record(packet, type))
            code_record(bits, packet, (int)trc_bits_field(bits, (uint64_t)type, TYPE_BITS));
}

/* A record that is cut short is left out, with all after it. */
static void read_records(trc_bits bits, size_t end, trc_packet *packet) {
    while (bits.position + TYPE_BITS <= end) {
        int type = (int)trc_bits_field(&bits, 0, TYPE_BITS);
        if (type == END || type >= RECORD_TYPES)
            return;
        trc_packet read = *packet;
        code_record(&bits, &read, type);
        if (bits.failed || bits.position > end)
            return;
        *packet = read;
    }
}

size_t trc_annex_size(const trc_packet *packet) {
    trc_packet copy = *packet;
    trc_bits bits = trc_bits_counter();
    write_records(&bits, &copy);
    /* Where the annex will start is not known yet, so aligning the metadata may take a byte more.
     */
    return trc_bits_bytes(&bits) + (packet->metadata.size > 0) + (size_t)packet->annex_padding;
}

void trc_code_annex(trc_bits *bits, trc_packet *packet) {
    bool writes = trc_bits_writes(bits);
    size_t size = trc_bits_golomb(bits, writes ? trc_annex_size(packet) : 0, 0, MAX_ANNEX_BYTES);
    size_t end = bits->position + 8 * size;
    bits->failed |= (end + 7) / 8 > bits->size;
    if (bits->failed)
        return;
    if (writes)
        write_records(bits, packet);
    else
        read_records(*bits, end, packet);
    bits->position = end;
}
