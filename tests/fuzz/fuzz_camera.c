/* Any text as a camera file and as a trajectory: it is refused, or gives a usable camera. */
#include "tools/camera/camera.h"
#include "tools/runtime/message.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {NULL, "1", "v1", "view_1", "cam1", "left"};
    const terrace_format format = {.width = 640, .height = 480, .type = TERRACE_U16};
    cli_mute(true);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char *text = strndup((const char *)data, size);
        camera_entry entry;
        /* VSRS settings open a file beside themselves; nothing can lie under /dev/null. */
        if (text && camera_parse("/dev/null/camera", text, names[i], &format, &entry) &&
            entry.projection == TERRACE_PROJECTION_PERSPECTIVE &&
            !(entry.camera.has_intrinsics && entry.camera.fx >= 0 && entry.camera.fy >= 0))
            abort();
        free(text);
    }
    char *text = strndup((const char *)data, size);
    trajectory *poses = text ? trajectory_parse("poses", text) : NULL;
    terrace_frame_tags timed = {.has_timestamp = true, .timestamp = 10000000000}, counted = {0};
    if (poses) {
        trajectory_tag(poses, 2, &timed);
        if (!trajectory_tag(poses, 0, &counted))
            abort();
    }
    trajectory_free(poses);
    free(text);
    return 0;
}
