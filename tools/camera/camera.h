/* Camera files and trajectories, converted to the library's conventions. */
#ifndef CAMERA_H
#define CAMERA_H

#include "common/terrace.h"

typedef struct {
    terrace_camera camera;
    terrace_projection projection;
    double longitude_range[2], latitude_range[2];
    int width, height; /* that the intrinsics are for, or 0 if the file does not say */
    int depth_bits;    /* that znear and zfar span, or 0 */
    bool zero_is_far;  /* the convention has no holes */
} camera_entry;

/* Reads FILE[:NAME] for frames of `format`, at the size that the file states. */
bool camera_read_entry(const char *spec, const terrace_format *format, camera_entry *entry);

/* Brings an entry to the frames' size. Fails if they have another shape. */
bool camera_fit_size(const char *path, const terrace_format *format, camera_entry *entry);

/* Lays an entry over info's camera, which keeps a meaning or a pose that the entry lacks. */
void camera_entry_apply(const camera_entry *entry, terrace_stream_info *info);

/* The three above, for depth of info's format. */
bool camera_read(const char *spec, terrace_stream_info *info);

/* As camera_read, from a file's text, which it overwrites. name may be NULL. */
bool camera_parse(const char *path, char *text, const char *name, const terrace_format *format,
                  camera_entry *entry);

/* Whether a file that camera_read took says that depth has no holes. Prints nothing. */
bool camera_zero_is_far(const char *spec, const terrace_format *format);

/* Camera-to-world poses: TUM's `time x y z qx qy qz qw`, or a matrix for each frame, in one file or
 * in a folder with a file for each. */
typedef struct trajectory trajectory;

/* These return NULL on failure. The second overwrites its text. */
trajectory *trajectory_read(const char *path);
trajectory *trajectory_parse(const char *path, char *text);
void trajectory_free(trajectory *poses); /* takes NULL */

/* Poses that go by number must be as many as the frames, unless a file has just one matrix. `first`
 * is the first frame's, and a frame_count of 0 is unknown. */
bool trajectory_check_count(const trajectory *poses, const terrace_frame_tags *first,
                            int64_t frame_count);

/* Gives the frame its pose: by time if both have times, else by its number in the input. A pose
 * that the tracker lost leaves the frame without one. Fails if there is no entry for the frame. */
bool trajectory_tag(const trajectory *poses, int64_t number, terrace_frame_tags *tags);

#endif
