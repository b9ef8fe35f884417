/* A pose for each frame, from a file or a folder. */
#include "tools/camera/parse.h"
#include "tools/io/names.h"
#include "tools/io/text.h"
#include "tools/io/timestamps.h"
#include "tools/runtime/message.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds between a frame and its pose: motion capture drops out for about this long. */
#define MAX_GAP 0.1

/* The numbers on a line tell its kind. Open3D's log has a line of indices before each matrix. */
enum { LOG_COLUMNS = 3, ROW_COLUMNS = 4, TUM_COLUMNS = 8, SHORT_MATRIX = 12, FULL_MATRIX = 16 };

typedef struct {
    double time; /* in seconds, once the file is read */
    bool lost;
    terrace_pose pose;
} timed_pose;

struct trajectory {
    char *path;
    bool timed;
    bool fixed; /* it is one matrix, which holds for every frame */
    size_t count, capacity;
    timed_pose *poses;
};

/* One file on its way into a trajectory. */
typedef struct {
    trajectory *list;
    const char *path;
    size_t line;
    int columns;  /* of the first line of numbers */
    bool w_first; /* a heading puts the quaternion's w before its x */
    clock_unit unit;
    double matrix[FULL_MATRIX], log_index;
    int filled; /* numbers in a matrix that is spread over lines */
} pose_reader;

/* ---- Poses ---- */

/* Trackers write infinities or NaN where they lost the camera. */
static timed_pose *add_pose(trajectory *list, const double *numbers, int count) {
    if (list->count == list->capacity) {
        timed_pose *grown = reallocarray(list->poses, 2 * list->count + 64, sizeof *grown);
        if (!grown) {
            cli_out_of_memory();
            return NULL;
        }
        list->poses = grown;
        list->capacity = 2 * list->count + 64;
    }
    timed_pose *next = &list->poses[list->count++];
    *next = (timed_pose){0};
    for (int i = 0; i < count; i++)
        next->lost |= !isfinite(numbers[i]);
    return next;
}

static bool add_matrix(const pose_reader *from, const double *m, int count) {
    enum { LAST_ROW = SHORT_MATRIX };
    timed_pose *next = add_pose(from->list, m, count);
    if (!next || next->lost)
        return next;
    if (count == FULL_MATRIX && fabs(m[LAST_ROW]) + fabs(m[LAST_ROW + 1]) + fabs(m[LAST_ROW + 2]) +
                                        fabs(m[LAST_ROW + 3] - 1) >
                                    1e-3)
        return cli_fail("%s: line %zu: the matrix does not end in 0 0 0 1; write it by rows",
                        from->path, from->line);
    return pose_set(from->path, &next->pose, left_of_3x4(m), (double[]){m[3], m[7], m[11]});
}

static bool add_tum(const pose_reader *from, const double *m) {
    trajectory *list = from->list;
    timed_pose *next = add_pose(list, m, TUM_COLUMNS);
    if (!next)
        return false;
    list->timed = true;
    next->time = m[0];
    if (!isfinite(next->time))
        return cli_fail("%s: line %zu has no time", from->path, from->line);
    if (list->count > 1 && next->time < next[-1].time)
        return cli_fail("%s: time runs backwards at %f; sort the lines", from->path, next->time);
    if (next->lost)
        return true;
    if (fabs(m[4] * m[4] + m[5] * m[5] + m[6] * m[6] + m[7] * m[7] - 1) > 0.05)
        return cli_fail("%s: the quaternion at time %f is not of unit length; the columns are "
                        "time x y z qx qy qz qw",
                        from->path, next->time);
    const double reordered[4] = {m[5], m[6], m[7], m[4]};
    return pose_set(from->path, &next->pose, quaternion_rotation(from->w_first ? reordered : m + 4),
                    m + 1);
}

static bool add_row(pose_reader *from, const double *row) {
    memcpy(from->matrix + from->filled, row, ROW_COLUMNS * sizeof *row);
    from->filled = (from->filled + ROW_COLUMNS) % FULL_MATRIX;
    return from->filled || add_matrix(from, from->matrix, FULL_MATRIX);
}

/* A log of key frames or of pairs would put its poses on the wrong frames. */
static bool check_log_index(pose_reader *from, double index) {
    bool follows = !from->list->count || index == from->log_index + 1;
    from->log_index = index;
    return follows || cli_fail("%s: line %zu: the frames are not numbered one after another; give "
                               "a log with a pose for each frame",
                               from->path, from->line);
}

/* ---- Lines ---- */

/* A heading, commented out or not, may give the time's unit and the quaternion's order. */
static void read_heading(pose_reader *from, const char *line) {
    char *copy = strdup(line + strspn(line, "# \t")), *rest = copy;
    int axes = 0;
    char first_axis = 0;
    for (const char *word; copy && (word = next_word(&rest));) {
        char axis = (char)(strchr(word, 0)[-1] | ' ');
        bool rotation = (*word | ' ') == 'q' || strcasestr(word, "orientation");
        if (rotation && strchr("wxyz", axis) && !axes++)
            first_axis = axis;
    }
    free(copy);
    if (axes != 4)
        return;
    from->w_first = first_axis == 'w';
    char time_heading[64];
    snprintf(time_heading, sizeof time_heading, "%.*s", (int)strcspn(line, ",;\t"), line);
    from->unit = clock_unit_named(time_heading);
}

/* As word_is_number, with infinities and NaN. */
static bool scan_value(const char *word, double *value) {
    char *end;
    *value = strtod(word, &end);
    return end > word && !*end;
}

static bool parse_line(pose_reader *from, char *line) {
    double numbers[FULL_MATRIX + 1] = {0};
    int count = 0;
    const char *word = line;
    if (!from->columns)
        read_heading(from, line);
    if (!text_is_spreadsheet_error(line)) {
        while (count <= FULL_MATRIX && (word = next_word(&line)) &&
               scan_value(word, &numbers[count]))
            count++;
        if (!count && (!word || !from->columns))
            return true; /* empty, or a heading */
    }
    if (!from->columns)
        from->columns = count;
    bool in_log = from->columns == LOG_COLUMNS, alike = count == from->columns && !from->filled;
    if (!word && count == ROW_COLUMNS && (in_log || from->columns == ROW_COLUMNS))
        return add_row(from, numbers);
    if (!word && alike && in_log)
        return check_log_index(from, numbers[0]);
    if (!word && alike && count == TUM_COLUMNS)
        return add_tum(from, numbers);
    if (!word && alike && (count == SHORT_MATRIX || count == FULL_MATRIX))
        return add_matrix(from, numbers, count);
    return cli_fail("%s: line %zu is no pose; every line must be 'time x y z qx qy qz qw', or the "
                    "12 or 16 numbers of a matrix, or a row of a 4x4 matrix",
                    from->path, from->line);
}

static void times_to_seconds(const pose_reader *from) {
    const trajectory *list = from->list;
    double last = fmin(fabs(list->poses[list->count - 1].time), (double)INT64_MAX);
    clock_unit unit = from->unit ? from->unit : clock_unit_for((uint64_t)last);
    for (size_t i = 0; unit && i < list->count; i++)
        list->poses[i].time *= (double)unit / UNIT_SECOND;
}

static bool parse_file(trajectory *list, const char *path, char *text) {
    pose_reader from = {.list = list, .path = path};
    size_t before = list->count;
    while (text) {
        from.line++;
        if (!parse_line(&from, strsep(&text, "\n")))
            return false;
    }
    if (from.filled == SHORT_MATRIX && list->count == before)
        return add_matrix(&from, from.matrix, SHORT_MATRIX);
    if (from.filled)
        return cli_fail("%s: ends inside a matrix", path);
    if (list->count == before)
        return cli_fail("%s: holds no poses", path);
    if (list->timed)
        times_to_seconds(&from);
    return true;
}

/* ---- Files and folders ---- */

static bool read_file(trajectory *list, const char *path) {
    char *text = text_read(path);
    bool ok = text && parse_file(list, path, text);
    free(text);
    return ok;
}

/* The folder may also hold the frames and their intrinsics. */
static int is_pose_file(const struct dirent *entry) {
    const char *name = entry->d_name;
    return *name != '.' && word_is_among(path_extension(name), "txt pose") &&
           strpbrk(name, "0123456789") && !strcasestr(name, "intrinsic");
}

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return natural_compare((*a)->d_name, (*b)->d_name, true);
}

static bool read_member(trajectory *list, const char *name) {
    char *path;
    if (asprintf(&path, "%s/%s", list->path, name) < 0)
        return cli_out_of_memory();
    size_t before = list->count;
    bool ok = read_file(list, path) &&
              ((list->count == before + 1 && !list->timed) ||
               cli_fail("%s: each file in a folder of poses must hold one matrix", path));
    free(path);
    return ok;
}

static bool read_folder(trajectory *list) {
    struct dirent **entries;
    int count = scandir(list->path, &entries, is_pose_file, compare_entries);
    if (count < 0)
        return cli_fail("%s: cannot open: %s", list->path, strerror(errno));
    bool ok = count || cli_fail("%s: holds no poses; name them by number, as 0.txt", list->path);
    for (int i = 0; i < count; i++) {
        ok = ok && read_member(list, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

/* Without a text, the path is read. */
trajectory *trajectory_parse(const char *path, char *text) {
    trajectory *list = calloc(1, sizeof *list);
    if (!list || !(list->path = strdup(path)))
        cli_out_of_memory();
    else if (text                   ? parse_file(list, path, text)
             : path_is_folder(path) ? read_folder(list)
                                    : read_file(list, path))
        return list;
    trajectory_free(list);
    return NULL;
}

trajectory *trajectory_read(const char *path) {
    trajectory *list = trajectory_parse(path, NULL);
    if (list)
        list->fixed = list->count == 1 && !list->timed && !path_is_folder(path);
    size_t lost = 0;
    for (size_t i = 0; list && i < list->count; i++)
        lost += list->poses[i].lost;
    if (lost)
        cli_note("%s: %zu of %zu poses are lost, and their frames go without", path, lost,
                 list->count);
    return list;
}

void trajectory_free(trajectory *poses) {
    if (!poses)
        return;
    free(poses->path);
    free(poses->poses);
    free(poses);
}

/* ---- Frames ---- */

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

bool trajectory_check_count(const trajectory *poses, const terrace_frame_tags *first,
                            int64_t frame_count) {
    if ((first->has_timestamp && poses->timed) || !frame_count ||
        (uint64_t)frame_count == poses->count)
        return true;
    if (poses->fixed) {
        cli_note("%s: its one pose holds for every frame", poses->path);
        return true;
    }
    return cli_fail("%s: %zu poses for %" PRId64 " frame%s; give one for each%s", poses->path,
                    poses->count, frame_count, plural(frame_count),
                    poses->timed ? ", or give the frames times, in a list or in their names" : "");
}

bool trajectory_tag(const trajectory *poses, int64_t number, terrace_frame_tags *tags) {
    size_t index = poses->fixed ? 0 : (size_t)number;
    if (tags->has_timestamp && poses->timed) {
        double time = (double)tags->timestamp / 1e9;
        index = nearest_in_time(poses, time);
        if (fabs(poses->poses[index].time - time) > MAX_GAP)
            return cli_fail("%s: no pose within %g s of frame %" PRId64 " at %f; leave such frames "
                            "out with --frames",
                            poses->path, MAX_GAP, number, time);
    } else if (index >= poses->count) {
        return cli_fail("%s: its %zu poses end before frame %" PRId64 "; give one for each frame",
                        poses->path, poses->count, number);
    }
    tags->has_pose = !poses->poses[index].lost;
    tags->pose = poses->poses[index].pose;
    return true;
}
