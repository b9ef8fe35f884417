// A section's parts.
#include "tests/plain/slices.h"

#include "tests/plain/fields.h"

slice_list split_slices(bytes section, bool sliced, integer n, integer height) {
    if (!sliced)
        return (slice_list){1, {{section, 0, height}}};
    require(n <= height, "there are more slices than rows");
    fields f = {.data = section};
    uint64_t size[64] = {0};
    for (integer i = 0; section.size > 0 && i < n - 1; i++)
        size[i] = read_unsigned(&f);
    bytes rest = after_padding(&f);
    slice_list list = {.count = n};
    for (integer i = 0; i < n; i++) {
        integer first = height * i / n;
        list.each[i] = (slice){take(&rest, i == n - 1 ? (uint64_t)rest.size : size[i]), first,
                               height * (i + 1) / n - first};
    }
    return list;
}
