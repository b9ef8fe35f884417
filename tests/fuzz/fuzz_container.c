/* Any bytes as the start of a Matroska file, for our own look at its header. */
#include "tools/io/container/ebml.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    matroska_header header = matroska_scan((byte_span){data, size});
    if (header.end < 0 || header.track_count > MAX_TRACKS)
        abort();
    const uint8_t *free_from = data; /* names are overwritten in place, so none may overlap */
    for (int i = 0; i < header.track_count; i++) {
        byte_span name = header.codec_ids[i];
        if (name.data < free_from || name.size > size - (size_t)(name.data - data))
            abort();
        free_from = name.data + name.size;
    }
    return 0;
}
