/* Tells a camera file's kind, picks one camera from it and fits that to the frames. */
#include "tools/camera/parse.h"
#include "tools/io/image.h"
#include "tools/io/text.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Of camera_off_centre. Intrinsics for an image of twice or half the size give 1 or 0.5. */
#define MAX_OFF_CENTRE 0.45

#define SHAPE_TOLERANCE 0.01

enum { LARGEST_FILE = 1 << 20 };

/* Intrinsics whose principal point is in the first pixel, and whose focal length is below this, are
 * not in pixels. */
#define MIN_FOCAL_LENGTH 4

bool camera_offer(camera_search *search, const char *name) {
    size_t used = strlen(search->names), room = sizeof search->names - used;
    if (room > 48)
        snprintf(search->names + used, room, "%s%.40s", used ? ", " : "", name);
    else if (search->names[used - 1] != '.')
        snprintf(search->names + used, room, "...");
    search->offered++;
    if (search->wanted && strcmp(search->wanted, name) != 0)
        return false;
    return ++search->taken == 1;
}

bool camera_set_intrinsics(const camera_search *search, matrix3 intrinsics) {
    const double *k = intrinsics.m;
    if (!(k[0] > 0 && k[4] > 0) || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
        return cli_fail("%s: [%g %g %g; %g %g %g; %g %g %g] is no camera matrix; it must read "
                        "[fx skew cx; 0 fy cy; 0 0 1] with fx and fy above 0",
                        search->path, k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7], k[8]);
    if (k[0] < MIN_FOCAL_LENGTH && fmax(k[2], k[5]) <= 1 &&
        search->format->width > 4 * MIN_FOCAL_LENGTH)
        return cli_fail("%s: fx %g, cx %g and cy %g are not in pixels; multiply normalised "
                        "intrinsics by the image's size, and give a pose with --poses",
                        search->path, k[0], k[2], k[5]);
    terrace_camera *camera = &search->entry->camera;
    camera->has_intrinsics = true;
    camera->fx = k[0];
    camera->skew = k[1];
    camera->cx = k[2];
    camera->fy = k[4];
    camera->cy = k[5];
    return true;
}

bool pose_set(const char *path, terrace_pose *pose, matrix3 rotation, const double position[3]) {
    matrix3 square = matrix_product(rotation, matrix_transpose(rotation));
    for (int i = 0; i < 9; i++) {
        if (!(fabs(square.m[i] - (i % 4 == 0)) < 0.02) || !isfinite(position[i % 3]))
            return cli_fail("%s: the pose that starts %g %g %g is not a rotation and a position; "
                            "check for a missing or extra number",
                            path, rotation.m[0], rotation.m[1], rotation.m[2]);
        /* Adding zero turns -0 into 0, which prints better. */
        pose->rotation[i] = rotation.m[i] + 0.0;
        pose->position[i % 3] = position[i % 3] + 0.0;
    }
    return true;
}

bool camera_set_extrinsics(const camera_search *search, matrix3 rotation, const double shift[3]) {
    double position[3] = {-shift[0], -shift[1], -shift[2]};
    matrix3 to_world = matrix_inverse(rotation);
    matrix_apply(to_world, position, position);
    search->entry->camera.has_pose = true;
    return pose_set(search->path, &search->entry->camera.pose, to_world, position);
}

void camera_ignore_distortion(const camera_search *search, const double *terms, int count) {
    while (count > 0 && terms[count - 1] == 0)
        count--;
    if (count > 0)
        cli_warn("%s: lens distortion is not kept; the images are taken as undistorted",
                 search->path);
}

char *next_word(char **text) {
    static const char gaps[] = "# \t\n\r,;=[]()\"";
    char *at = *text + strspn(*text, gaps + 1);
    while (*at == '#') {
        at += strcspn(at, "\n");
        at += strspn(at, gaps + 1);
    }
    char *end = at + strcspn(at, gaps);
    *text = *end == '#' ? end + strcspn(end, "\n") : end + (*end != 0);
    *end = 0;
    return end > at ? at : NULL;
}

bool word_is_number(const char *word, double *number) {
    char *end;
    *number = strtod(word, &end);
    return end > word && !*end && isfinite(*number);
}

static bool parse_any(camera_search *search, char *text) {
    static const char *const yaml_keys[] = {"camera_matrix", "intrinsic_matrix", "\"cameras\"",
                                            "distortion_model"};
    if (strstr(text, "CameraParameterFile"))
        return parse_vsrs_settings(search, text);
    if (strcasestr(text, "cam0") && strcasestr(text, "baseline") && strchr(text, '='))
        return parse_middlebury(search, text);
    bool yaml = strchr(text, '{') != NULL;
    for (size_t i = 0; i < sizeof yaml_keys / sizeof *yaml_keys; i++)
        yaml |= strstr(text, yaml_keys[i]) && strchr(text, ':');
    return yaml ? parse_yaml_cameras(search, text) : parse_matrices(search, text);
}

static bool took_one(const camera_search *search) {
    if (search->taken == 1)
        return true;
    if (!search->offered)
        return cli_fail("%s: no camera found; give a 3x3 matrix, or an MSR, VSRS, MIV, ROS, Open3D "
                        "or Middlebury camera file",
                        search->path);
    if (!search->wanted)
        return cli_usage("%s: holds %d cameras; add :NAME to pick one of %s", search->path,
                         search->offered, search->names);
    if (search->taken)
        return cli_fail("%s: %d cameras are named '%s'; give each its own name", search->path,
                        search->taken, search->wanted);
    return cli_usage("%s: no camera is named '%s'; it has %s", search->path, search->wanted,
                     search->names);
}

bool camera_fit_size(const char *path, const terrace_format *format, camera_entry *entry) {
    if (!entry->width || (entry->width == format->width && entry->height == format->height))
        return true;
    double across = (double)format->width / entry->width;
    double down = (double)format->height / entry->height;
    if (entry->projection == TERRACE_PROJECTION_EQUIRECTANGULAR &&
        fabs(across / down - 1) <= SHAPE_TOLERANCE)
        return true;
    if (fabs(across / down - 1) > SHAPE_TOLERANCE)
        return cli_fail("%s: the camera is for %dx%d and the depth is %dx%d, another shape; give "
                        "the depth's own calibration",
                        path, entry->width, entry->height, format->width, format->height);
    cli_note("%s: intrinsics scaled from %dx%d to %dx%d", path, entry->width, entry->height,
             format->width, format->height);
    entry->camera = camera_scaled(entry->camera, across, down);
    return true;
}

static bool check_bits(const char *path, const terrace_format *format, int bits) {
    uint32_t maximum =
        image_max_value(&(io_image){.type = format->type, .max_value = format->max_value});
    if (!bits || format->type == TERRACE_F32 || maximum == (1U << bits) - 1)
        return true;
    return cli_fail("%s: the depth range is for %d bits, but the depth's samples run to %u; give "
                    "--bits %d, or --znear and --zfar with --intrinsics",
                    path, bits, maximum, bits);
}

static bool parse_entry(const char *path, char *text, const char *name,
                        const terrace_format *format, camera_entry *entry) {
    *entry = (camera_entry){0};
    if (strlen(text) > LARGEST_FILE)
        return cli_fail("%s: over 1 MB, which is too large for a camera file", path);
    camera_search search = {.path = path, .wanted = name, .format = format, .entry = entry};
    return parse_any(&search, text) && took_one(&search);
}

static bool fit_depth(const char *path, const terrace_format *format, camera_entry *entry) {
    return camera_fit_size(path, format, entry) && check_bits(path, format, entry->depth_bits);
}

bool camera_parse(const char *path, char *text, const char *name, const terrace_format *format,
                  camera_entry *entry) {
    return parse_entry(path, text, name, format, entry) && fit_depth(path, format, entry);
}

/* A camera file is read several times in a run and a pipe gives its text once, so that is kept. */
static char *read_camera_text(const char *path) {
    typedef struct piped_text {
        struct piped_text *next;
        char *text;
        char path[];
    } piped_text;
    static piped_text *kept;
    struct stat status;
    if (!stat(path, &status) && S_ISREG(status.st_mode))
        return text_read(path);
    piped_text *found = kept;
    while (found && strcmp(found->path, path) != 0)
        found = found->next;
    char *text = found ? strdup(found->text) : text_read(path);
    if (found && !text)
        cli_out_of_memory();
    if (found || !text)
        return text;
    size_t path_size = strlen(path) + 1, text_size = strlen(text) + 1;
    found = malloc(sizeof *found + path_size + text_size);
    if (found) {
        found->next = kept;
        found->text = memcpy(mempcpy(found->path, path, path_size), text, text_size);
        kept = found;
    }
    return text;
}

bool camera_read_entry(const char *spec, const terrace_format *format, camera_entry *entry) {
    char *path = strdup(spec);
    if (!path)
        return cli_out_of_memory();
    char *name = access(path, F_OK) == 0 ? NULL : strrchr(path, ':');
    if (name)
        *name++ = 0;
    char *text = read_camera_text(path);
    bool ok = text && parse_entry(path, text, name, format, entry);
    free(text);
    free(path);
    return ok;
}

void camera_entry_apply(const camera_entry *entry, terrace_stream_info *info) {
    terrace_camera old = info->camera, *camera = &info->camera;
    *camera = entry->camera;
    info->projection = entry->projection;
    memcpy(info->longitude_range, entry->longitude_range, sizeof info->longitude_range);
    memcpy(info->latitude_range, entry->latitude_range, sizeof info->latitude_range);
    if (camera->meaning == TERRACE_MEANING_UNKNOWN) {
        camera->meaning = old.meaning;
        camera->unit = old.unit;
        camera->znear = old.znear;
        camera->zfar = old.zfar;
        camera->baseline = old.baseline;
        camera->disparity_offset = old.disparity_offset;
        camera->world_z |= old.world_z;
    }
    if (!camera->has_pose) {
        camera->has_pose = old.has_pose;
        camera->pose = old.pose;
    }
}

bool camera_read(const char *spec, terrace_stream_info *info) {
    const terrace_format *format = &info->format;
    camera_entry entry = {0};
    if (!camera_read_entry(spec, format, &entry) || !fit_depth(spec, format, &entry))
        return false;
    camera_entry_apply(&entry, info);
    if (!entry.width && camera_off_centre(info) > MAX_OFF_CENTRE)
        cli_warn("%s: the principal point %g,%g is far from the centre of the %dx%d depth; check "
                 "that the camera is for that size",
                 spec, entry.camera.cx, entry.camera.cy, format->width, format->height);
    return true;
}

bool camera_zero_is_far(const char *spec, const terrace_format *format) {
    camera_entry entry = {0};
    bool muted = cli_mute(true), read = camera_read_entry(spec, format, &entry);
    cli_mute(muted);
    return read && entry.zero_is_far;
}
