/* A pose for each frame. */
#include "tools/camera/parse.h"
#include "tools/io/text.h"
#include "tools/runtime/message.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds between a frame and its pose: motion capture drops out for about this long. */
#define LARGEST_GAP 0.1

enum { TUM_COLUMNS = 8, MOST_COLUMNS = 16 };

typedef struct {
    double time;
    terrace_pose pose;
} timed_pose;

struct trajectory {
    char *path;
    int columns;
    size_t count, capacity;
    timed_pose *poses;
};

static bool add_pose(trajectory *list, const double *m) {
    if (list->count == list->capacity) {
        timed_pose *grown = reallocarray(list->poses, 2 * list->count + 64, sizeof *grown);
        if (!grown)
            return cli_out_of_memory();
        list->poses = grown;
        list->capacity = 2 * list->count + 64;
    }
    timed_pose *next = &list->poses[list->count++];
    next->time = m[0];
    if (list->columns != TUM_COLUMNS)
        return pose_set(list->path, &next->pose,
                        (matrix3){{m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]}},
                        (double[]){m[3], m[7], m[11]});
    if (list->count > 1 && next->time < next[-1].time)
        return cli_fail("%s: time runs backwards at %f; sort the lines", list->path, next->time);
    if (fabs(m[4] * m[4] + m[5] * m[5] + m[6] * m[6] + m[7] * m[7] - 1) > 0.05)
        return cli_fail("%s: the quaternion at time %f is not of unit length; the columns are "
                        "time x y z qx qy qz qw",
                        list->path, next->time);
    return pose_set(list->path, &next->pose, quaternion_rotation(m + 4), m + 1);
}

static bool parse_line(trajectory *list, char *line, size_t number) {
    double numbers[MOST_COLUMNS + 1] = {0};
    int count = 0;
    const char *word;
    while (count <= MOST_COLUMNS && (word = next_word(&line)) &&
           word_is_number(word, &numbers[count]))
        count++;
    if (!count && (!word || !list->count))
        return true; /* empty, or a heading */
    if (!list->count)
        list->columns = count;
    if (word || count != list->columns || (count != TUM_COLUMNS && count != 12 && count != 16))
        return cli_fail("%s: line %zu is no pose; every line must be 'time x y z qx qy qz qw', or "
                        "every line the 12 or 16 numbers of a matrix",
                        list->path, number);
    return add_pose(list, numbers);
}

trajectory *trajectory_parse(const char *path, char *text) {
    trajectory *list = calloc(1, sizeof *list);
    if (list)
        list->path = strdup(path);
    bool ok = list && list->path;
    if (!ok)
        cli_out_of_memory();
    for (size_t number = 1; ok && text; number++)
        ok = parse_line(list, strsep(&text, "\n"), number);
    if (ok && (list->count || cli_fail("%s: holds no poses", path)))
        return list;
    trajectory_free(list);
    return NULL;
}

trajectory *trajectory_read(const char *path) {
    char *text = text_read(path);
    trajectory *list = text ? trajectory_parse(path, text) : NULL;
    free(text);
    return list;
}

void trajectory_free(trajectory *poses) {
    if (!poses)
        return;
    free(poses->path);
    free(poses->poses);
    free(poses);
}

static size_t nearest_in_time(const trajectory *list, double time) {
    size_t low = 0, high = list->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (time - list->poses[middle].time > list->poses[middle + 1].time - time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool trajectory_tag(const trajectory *poses, int64_t number, terrace_frame_tags *tags) {
    size_t index = (size_t)number;
    if (tags->has_timestamp && poses->columns == TUM_COLUMNS) {
        double time = (double)tags->timestamp / 1e9;
        index = nearest_in_time(poses, time);
        if (fabs(poses->poses[index].time - time) > LARGEST_GAP)
            return cli_fail("%s: no pose within %g s of frame %" PRId64 " at %f; leave such frames "
                            "out with --frames",
                            poses->path, LARGEST_GAP, number, time);
    } else if (index >= poses->count) {
        return cli_fail("%s: its %zu poses end before frame %" PRId64 "; give one for each frame",
                        poses->path, poses->count, number);
    }
    tags->has_pose = true;
    tags->pose = poses->poses[index].pose;
    return true;
}
