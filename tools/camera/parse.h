/* What the readers of camera files share. */
#ifndef CAMERA_PARSE_H
#define CAMERA_PARSE_H

#include "tools/camera/camera.h"
#include "tools/camera/geometry.h"

/* A reader offers each camera of its file, and fills in the entry for the one that is taken. */
typedef struct {
    const char *path;
    const char *wanted; /* or NULL for the only one */
    const terrace_format *format;
    camera_entry *entry;
    int offered, taken;
    char names[160]; /* the first few, for messages */
} camera_search;

bool camera_offer(camera_search *search, const char *name);

static inline matrix3 left_of_3x4(const double *m) {
    return (matrix3){{m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}};
}

/* Each refuses a matrix that cannot be what it is given as. Both are row-major. */
bool camera_set_intrinsics(const camera_search *search, matrix3 intrinsics);
bool pose_set(const char *path, terrace_pose *pose, matrix3 rotation, const double position[3]);

/* From a world-to-camera rotation and translation. */
bool camera_set_extrinsics(const camera_search *search, matrix3 rotation, const double shift[3]);

void camera_ignore_distortion(const camera_search *search, const double *terms, int count);

/* Cuts the next word out of the text, passing comments and punctuation. NULL at the end. */
char *next_word(char **text);
bool word_is_number(const char *word, double *number); /* a finite one */

bool parse_yaml_cameras(camera_search *search, const char *text);
bool parse_middlebury(camera_search *search, char *text);
bool parse_matrices(camera_search *search, char *text);
bool parse_vsrs_settings(camera_search *search, char *text);

#endif
