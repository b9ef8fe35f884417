/* Camera files that are plain words and numbers: a bare matrix, MSR, VSRS and Middlebury. */
#include "tools/camera/parse.h"
#include "tools/io/text.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* MSR and VSRS share a block: K, two distortion terms, and a 3x4 matrix. */
enum { DISTORTION_AT = 9, POSE_AT = 11, BLOCK = 23, MSR_BLOCK = 1 + BLOCK };

/* A word and the numbers that follow it. */
typedef struct {
    const char *name; /* "" before the first word */
    const char *next; /* the word that ended it, or NULL */
    double *numbers;
    size_t count;
    char *rest;
} record;

static bool records_open(record *item, char *text) {
    *item = (record){.next = "", .rest = text};
    item->numbers = calloc(strlen(text) / 2 + MSR_BLOCK, sizeof *item->numbers);
    return item->numbers || cli_out_of_memory();
}

static bool records_next(record *item) {
    item->name = item->next;
    item->count = 0;
    if (!item->name)
        return false;
    while ((item->next = next_word(&item->rest)) &&
           word_is_number(item->next, &item->numbers[item->count]))
        item->count++;
    return true;
}

/* MSR's y points up, in the image and in the world. Both are turned over; Z stays the depth. */
static bool take_msr(const camera_search *search, const double *block) {
    const double *m = block + POSE_AT;
    matrix3 flip = {{1, 0, 0, 0, -1, 0, 0, 0, 1}};
    matrix3 rotation = matrix_product(flip, matrix_product(left_of_3x4(m), flip));
    if (!camera_set_intrinsics(search, matrix_from(block)) ||
        !camera_set_extrinsics(search, rotation, (double[]){m[3], -m[7], m[11]}))
        return false;
    camera_ignore_distortion(search, block + DISTORTION_AT, 2);
    terrace_camera *camera = &search->entry->camera;
    camera->cy = search->format->height - 1 - camera->cy;
    camera->skew = 0 - camera->skew;
    camera->world_z = search->entry->zero_is_far = true;
    return true;
}

static bool take_vsrs(const camera_search *search, const double *block) {
    const double *m = block + POSE_AT;
    camera_ignore_distortion(search, block + DISTORTION_AT, 2);
    search->entry->camera.has_pose = search->entry->zero_is_far = true;
    return camera_set_intrinsics(search, matrix_from(block)) &&
           pose_set(search->path, &search->entry->camera.pose, left_of_3x4(m),
                    (double[]){m[3], m[7], m[11]});
}

static bool offer_msr(camera_search *search, const record *item) {
    for (size_t at = 0; at < item->count; at += MSR_BLOCK) {
        char name[32];
        snprintf(name, sizeof name, "%g", item->numbers[at]);
        if (camera_offer(search, name) && !take_msr(search, item->numbers + at + 1))
            return false;
    }
    return true;
}

/* A 4x4 matrix is either intrinsics with a border, as ScanNet saves them, or a mistake. */
static bool is_padded_matrix(const record *item) {
    const double *m = item->numbers;
    return item->count == 16 && m[3] == 0 && m[7] == 0 && m[11] == 0 && m[15] == 1;
}

static bool offer_record(camera_search *search, const record *item) {
    const double *m = item->numbers;
    const char *name = *item->name ? item->name : "0";
    if (item->count == 9 || is_padded_matrix(item))
        return !camera_offer(search, name) ||
               camera_set_intrinsics(search, item->count == 9 ? matrix_from(m) : left_of_3x4(m));
    /* Some VSRS files end each pose with the row 0 0 0 1. */
    if (*item->name && (item->count == BLOCK || (item->count == BLOCK + 4 && m[BLOCK + 3] == 1)))
        return !camera_offer(search, name) || take_vsrs(search, m);
    if (item->count % MSR_BLOCK == 0)
        return offer_msr(search, item);
    if (item->count < 3 && item->next && !search->offered)
        return true; /* a title with a number in it */
    return cli_fail("%s: a run of %zu numbers ends at %s%.40s%s; a matrix has 9, a VSRS camera a "
                    "name and 23, and an MSR camera 24, with points as decimal marks",
                    search->path, item->count, item->next ? "'" : "",
                    item->next ? item->next : "the end of the file", item->next ? "'" : "");
}

bool parse_matrices(camera_search *search, char *text) {
    record item;
    bool ok = records_open(&item, text);
    while (ok && records_next(&item))
        ok = offer_record(search, &item);
    free(item.numbers);
    return ok;
}

typedef struct {
    double offset, baseline, width, height;
    bool right; /* the camera taken is cam1 */
} stereo_rig;

static bool read_rig_field(camera_search *search, const record *item, stereo_rig *rig) {
    static const char *const keys[] = {"doffs", "baseline", "width", "height", "cam0", "cam1"};
    double *const fields[] = {&rig->offset, &rig->baseline, &rig->width, &rig->height};
    for (int i = 0; i < 6; i++) {
        if (strcasecmp(item->name, keys[i]) != 0)
            continue;
        size_t wanted = i < 4 ? 1 : 9;
        if (item->count != wanted)
            return cli_fail("%s: %s has %zu numbers and should have %zu, with points as decimal "
                            "marks",
                            search->path, keys[i], item->count, wanted);
        if (i < 4) {
            *fields[i] = item->numbers[0];
        } else if (camera_offer(search, keys[i])) {
            rig->right = i == 5;
            return camera_set_intrinsics(search, matrix_from(item->numbers));
        }
    }
    return true;
}

bool parse_middlebury(camera_search *search, char *text) {
    stereo_rig rig = {0};
    record item;
    if (!search->wanted)
        search->wanted = "cam0"; /* the view that disp0 and most ground truth belong to */
    bool ok = records_open(&item, text);
    while (ok && records_next(&item))
        ok = read_rig_field(search, &item, &rig);
    free(item.numbers);
    if (!ok)
        return false;
    if (!(rig.baseline > 0))
        return cli_fail("%s: needs a baseline above 0", search->path);
    camera_entry *entry = search->entry;
    if (fmin(rig.width, rig.height) >= 1 && fmax(rig.width, rig.height) <= 1e6) {
        entry->width = (int)rig.width;
        entry->height = (int)rig.height;
    }
    entry->camera.meaning = TERRACE_MEANING_DISPARITY;
    entry->camera.unit = 1;
    entry->camera.baseline = rig.baseline;
    entry->camera.disparity_offset = rig.offset;
    entry->camera.pose = camera_pose(&entry->camera);
    entry->camera.pose.position[0] = rig.right ? rig.baseline : 0;
    entry->camera.has_pose = true;
    return true;
}

typedef struct {
    const char *file, *depth_type, *width, *height;
    const char *names[3], *nearest[3], *farthest[3]; /* left, right, virtual */
} vsrs_settings;

static vsrs_settings scan_vsrs_settings(char *text) {
    vsrs_settings found = {0};
    const struct {
        const char *key;
        const char **value;
    } fields[] = {{"CameraParameterFile", &found.file},
                  {"DepthType", &found.depth_type},
                  {"SourceWidth", &found.width},
                  {"SourceHeight", &found.height},
                  {"LeftCameraName", &found.names[0]},
                  {"RightCameraName", &found.names[1]},
                  {"VirtualCameraName", &found.names[2]},
                  {"LeftNearestDepthValue", &found.nearest[0]},
                  {"RightNearestDepthValue", &found.nearest[1]},
                  {"LeftFarthestDepthValue", &found.farthest[0]},
                  {"RightFarthestDepthValue", &found.farthest[1]}};
    for (char *line; (line = strsep(&text, "\n"));) {
        line[strcspn(line, "#")] = 0;
        const char *key = next_word(&line);
        char *value = line + strspn(line, " \t=\"");
        for (char *end = strchr(value, 0); end > value && strchr(" \t\"", end[-1]);)
            *--end = 0;
        for (size_t i = 0; key && i < sizeof fields / sizeof *fields; i++)
            if (strcasecmp(key, fields[i].key) == 0)
                *fields[i].value = value;
    }
    return found;
}

/* The settings name their camera file by a path on their author's machine, so it is sought by its
 * last part, beside them. */
static bool read_named_camera(const camera_search *search, const char *file, const char *name) {
    for (const char *at = file; *at; at++)
        if (*at == '/' || *at == '\\')
            file = at + 1;
    int folder = (int)(basename(search->path) - search->path);
    char *path;
    if (asprintf(&path, "%.*s%s", folder, search->path, file) < 0)
        return cli_out_of_memory();
    char *text = text_read(path);
    bool ok = text && (!strstr(text, "CameraParameterFile") ||
                       cli_fail("%s: holds settings where cameras were expected", path));
    ok = ok && camera_parse(path, text, name, search->format, search->entry);
    free(text);
    free(path);
    return ok;
}

static bool set_vsrs_range(const camera_search *search, const vsrs_settings *found, int side) {
    terrace_camera *camera = &search->entry->camera;
    double type = 0;
    if (!found->nearest[side] || !word_is_number(found->nearest[side], &camera->znear) ||
        !found->farthest[side] || !word_is_number(found->farthest[side], &camera->zfar) ||
        camera->znear * camera->zfar == 0 || camera->znear == camera->zfar ||
        (found->depth_type && !word_is_number(found->depth_type, &type)))
        return cli_fail("%s: DepthType, and the %s view's nearest and farthest depth, must be "
                        "numbers, and the depths must differ from each other and from 0",
                        search->path, side ? "right" : "left");
    camera->meaning = TERRACE_MEANING_INVERSE;
    camera->world_z = type != 0;
    return true;
}

/* Settings are often copied from another sequence, so their size is believed only if it has the
 * frames' shape and suits the principal point. */
static void set_vsrs_size(const camera_search *search, const vsrs_settings *found) {
    double width, height;
    if (found->width && found->height && word_is_number(found->width, &width) &&
        word_is_number(found->height, &height) && fmin(width, height) >= 1 &&
        fmax(width, height) <= 1e6 &&
        width * search->format->height == height * search->format->width) {
        terrace_stream_info stated = {{(int)width, .height = (int)height},
                                      .camera = search->entry->camera};
        terrace_stream_info actual = {*search->format, .camera = search->entry->camera};
        if (camera_off_centre(&stated) > camera_off_centre(&actual))
            return;
        search->entry->width = (int)width;
        search->entry->height = (int)height;
    }
}

bool parse_vsrs_settings(camera_search *search, char *text) {
    static const char *const roles[] = {"left", "right", "virtual"};
    vsrs_settings found = scan_vsrs_settings(text);
    const char *name = search->wanted;
    int side = -1;
    for (int i = 2; i >= 0; i--)
        if (name && found.names[i] &&
            (strcmp(name, roles[i]) == 0 || strcmp(name, found.names[i]) == 0))
            side = i;
    if (!found.file)
        return true;
    if (!name)
        return cli_usage("%s: add :left, :right, :virtual or a camera's name", search->path);
    search->offered = search->taken = 1;
    if (!read_named_camera(search, found.file, side < 0 ? name : found.names[side]))
        return false;
    set_vsrs_size(search, &found);
    return side < 0 || side == 2 || set_vsrs_range(search, &found, side);
}
