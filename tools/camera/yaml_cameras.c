/* Camera files in YAML or JSON: ROS, OpenCV, Open3D and MPEG immersive video. */
#include "tools/camera/parse.h"
#include "tools/io/names.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <string.h>
#include <yaml.h>

/* Metres that stand for a far plane at infinity. */
#define ENDLESS 1e9

enum { DEEPEST_NESTING = 32, MAX_DISTORTION_TERMS = 14 };

typedef struct {
    camera_search *search;
    yaml_document_t document;
} reader;

static const char *scalar(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_t *member(reader *from, const yaml_node_t *map, const char *key) {
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
         pair++)
        if (strcasecmp(scalar(yaml_document_get_node(&from->document, pair->key)), key) == 0)
            return yaml_document_get_node(&from->document, pair->value);
    return NULL;
}

static int length(const yaml_node_t *list) {
    if (!list || list->type != YAML_SEQUENCE_NODE)
        return 0;
    return (int)(list->data.sequence.items.top - list->data.sequence.items.start);
}

static yaml_node_t *element(reader *from, const yaml_node_t *list, int index) {
    return yaml_document_get_node(&from->document, list->data.sequence.items.start[index]);
}

/* Reads a list, a list of rows or a matrix's `data`. Returns how many, or -1 if any is amiss. */
static int scan_numbers(reader *from, const yaml_node_t *list, double *numbers, int max) {
    const yaml_node_t *data = member(from, list, "data");
    list = data ? data : list;
    int count = 0;
    for (int i = 0; i < length(list); i++) {
        const yaml_node_t *row = element(from, list, i);
        for (int j = 0; j == 0 || j < length(row); j++) {
            const yaml_node_t *item = length(row) ? element(from, row, j) : row;
            if (count == max || !word_is_number(scalar(item), &numbers[count++]))
                return -1;
        }
    }
    return count;
}

static bool read_numbers(reader *from, const yaml_node_t *map, const char *key, double *numbers,
                         int count) {
    return scan_numbers(from, member(from, map, key), numbers, count) == count ||
           cli_fail("%s: %s must be a list of %d numbers", from->search->path, key, count);
}

static bool set_size(const reader *from, double width, double height) {
    if (!(fmin(width, height) >= 1 && fmax(width, height) <= 1e6))
        return cli_fail("%s: the image's width and height must be numbers from 1 to 1000000",
                        from->search->path);
    from->search->entry->width = (int)width;
    from->search->entry->height = (int)height;
    return true;
}

static bool read_size(reader *from, const yaml_node_t *map, const char *across, const char *down) {
    double width = 0, height = 0;
    if (!member(from, map, across))
        return true;
    bool numeric = word_is_number(scalar(member(from, map, across)), &width) &&
                   word_is_number(scalar(member(from, map, down)), &height);
    return set_size(from, numeric ? width : 0, height);
}

/* The number under a key, or 0. */
static double number_or_zero(reader *from, const yaml_node_t *map, const char *key) {
    double number;
    return word_is_number(scalar(member(from, map, key)), &number) ? number : 0;
}

/* P describes the rectified image, in which depth is given. An uncalibrated P is all zeros. In a
 * stereo pair its last column is -fx times the baseline, and the left camera is the origin. */
static bool read_ros_projection(reader *from, const yaml_node_t *root, bool message) {
    const char *key = message ? "P" : "projection_matrix";
    double p[12] = {0}, r[9] = {0};
    if (!member(from, root, key))
        return true;
    if (!read_numbers(from, root, key, p, 12))
        return false;
    if (p[0] == 0)
        return true;
    if (!camera_set_intrinsics(from->search, left_of_3x4(p)))
        return false;
    bool turned =
        scan_numbers(from, member(from, root, message ? "R" : "rectification_matrix"), r, 9) == 9 &&
        (r[1] != 0 || r[2] != 0 || r[5] != 0);
    return !(turned || p[3] != 0 || p[7] != 0) ||
           camera_set_extrinsics(from->search, (matrix3){{1, 0, 0, 0, 1, 0, 0, 0, 1}},
                                 (double[]){p[3] / p[0], p[7] / p[5], 0});
}

/* The intrinsics are those of the whole sensor. The image is its region of interest, binned. */
static bool read_ros_crop(reader *from, const yaml_node_t *root) {
    camera_entry *entry = from->search->entry;
    const yaml_node_t *roi = member(from, root, "roi");
    double width = number_or_zero(from, roi, "width"), height = number_or_zero(from, roi, "height");
    entry->camera.cx -= number_or_zero(from, roi, "x_offset");
    entry->camera.cy -= number_or_zero(from, roi, "y_offset");
    double across = fmax(number_or_zero(from, root, "binning_x"), 1);
    double down = fmax(number_or_zero(from, root, "binning_y"), 1);
    if (across > 1 || down > 1)
        entry->camera = camera_scaled(entry->camera, 1 / across, 1 / down);
    width = width != 0 ? width : entry->width;
    height = height != 0 ? height : entry->height;
    return (width == 0 && height == 0) || set_size(from, width / across, height / down);
}

/* A calibration file says camera_matrix; the message that it stands for says K. */
static bool read_ros(reader *from, const yaml_node_t *root, bool message) {
    static const char *const distortion_keys[] = {
        "D", "distortion_coefficients", "dist_coeffs", "dist_coeff", "distCoeffs", "dist"};
    const char *name = scalar(member(from, root, "camera_name"));
    if (!camera_offer(from->search, *name ? name : "0"))
        return true;
    matrix3 k = {{0}};
    double terms[MAX_DISTORTION_TERMS] = {0};
    for (size_t i = 0; i < sizeof distortion_keys / sizeof *distortion_keys; i++)
        camera_ignore_distortion(from->search, terms,
                                 scan_numbers(from, member(from, root, distortion_keys[i]), terms,
                                              MAX_DISTORTION_TERMS));
    bool plain_size = !member(from, root, "image_width");
    return read_numbers(from, root, message ? "K" : "camera_matrix", k.m, 9) &&
           camera_set_intrinsics(from->search, k) && read_ros_projection(from, root, message) &&
           read_size(from, root, plain_size ? "width" : "image_width",
                     plain_size ? "height" : "image_height") &&
           read_ros_crop(from, root);
}

static bool read_open3d(reader *from, const yaml_node_t *root, const yaml_node_t *intrinsic) {
    matrix3 columns = {{0}};
    double m[16] = {0};
    if (!camera_offer(from->search, "0"))
        return true;
    if (!read_numbers(from, intrinsic, "intrinsic_matrix", columns.m, 9) ||
        !camera_set_intrinsics(from->search, matrix_transpose(columns)) ||
        !read_size(from, intrinsic, "width", "height"))
        return false;
    return !member(from, root, "extrinsic") ||
           (read_numbers(from, root, "extrinsic", m, 16) &&
            camera_set_extrinsics(
                from->search, (matrix3){{m[0], m[4], m[8], m[1], m[5], m[9], m[2], m[6], m[10]}},
                m + 12));
}

/* MIV's axes are forward, left and up. It turns by yaw about z, then pitch about y, then roll. */
static matrix3 miv_rotation(const double degrees[3]) {
    matrix3 rotation = {{0, 0, 1, -1, 0, 0, 0, -1, 0}};
    for (int axis = 0; axis < 3; axis++) {
        double half = degrees[2 - axis] * M_PI / 360, q[4] = {0, 0, 0, cos(half)};
        q[axis] = sin(half);
        rotation = matrix_product(quaternion_rotation(q), rotation);
    }
    return rotation;
}

static bool read_miv_depth(reader *from, const yaml_node_t *node) {
    camera_entry *entry = from->search->entry;
    double range[2] = {0}, bits = 0;
    const yaml_node_t *ends = member(from, node, "Depth_range");
    entry->zero_is_far = from->search->format->type != TERRACE_F32 &&
                         !word_is_among(scalar(member(from, node, "HasInvalidDepth")), "true 1");
    if (!ends)
        return true;
    if (length(ends) == 2 && strncasecmp(scalar(element(from, ends, 1)), "inf", 3) == 0 &&
        word_is_number(scalar(element(from, ends, 0)), &range[0]))
        range[1] = ENDLESS;
    else if (!read_numbers(from, node, "Depth_range", range, 2))
        return false;
    if (range[0] * range[1] == 0 || range[0] == range[1])
        return cli_fail("%s: Depth_range's ends must differ from each other and from 0",
                        from->search->path);
    if (from->search->format->type == TERRACE_F32) {
        entry->camera.meaning = TERRACE_MEANING_LINEAR; /* float depth is not normalised */
        entry->camera.unit = 1;
        return true;
    }
    entry->camera.meaning = TERRACE_MEANING_INVERSE;
    entry->camera.znear = range[0];
    entry->camera.zfar = range[1];
    if (word_is_number(scalar(member(from, node, "BitDepthDepth")), &bits) && bits >= 1 &&
        bits <= 16)
        entry->depth_bits = (int)bits;
    return true;
}

/* MIV measures from the corner of the first pixel, and the library from its centre. */
static bool read_miv_perspective(reader *from, const yaml_node_t *node) {
    double focal[2] = {0}, centre[2] = {0};
    return read_numbers(from, node, "Focal", focal, 2) &&
           read_numbers(from, node, "Principle_point", centre, 2) &&
           camera_set_intrinsics(from->search, (matrix3){{focal[0], 0, centre[0] - 0.5, 0, focal[1],
                                                          centre[1] - 0.5, 0, 0, 1}});
}

static bool read_miv_equirectangular(reader *from, const yaml_node_t *node) {
    camera_entry *entry = from->search->entry;
    double *across = entry->longitude_range, *down = entry->latitude_range;
    entry->projection = TERRACE_PROJECTION_EQUIRECTANGULAR;
    if (!read_numbers(from, node, "Hor_range", across, 2) ||
        !read_numbers(from, node, "Ver_range", down, 2))
        return false;
    return (across[0] >= -360 && across[0] < across[1] && across[1] <= fmin(360, across[0] + 360) &&
            down[0] >= -90 && down[0] < down[1] && down[1] <= 90) ||
           cli_fail("%s: Hor_range and Ver_range must each rise, in degrees, as [-180, 180] and "
                    "[-90, 90] do for the whole sphere",
                    from->search->path);
}

static bool read_miv_camera(reader *from, const yaml_node_t *node) {
    const camera_search *search = from->search;
    const char *projection = scalar(member(from, node, "Projection"));
    bool spherical = strcasecmp(projection, "Equirectangular") == 0;
    if (*projection && !spherical && strcasecmp(projection, "Perspective") != 0)
        return cli_fail("%s: the projection is %.40s; only Perspective and Equirectangular cameras "
                        "are supported",
                        search->path, projection);
    double position[3] = {0}, angles[3] = {0}, size[2] = {0};
    search->entry->camera.has_pose = true;
    return read_numbers(from, node, "Position", position, 3) &&
           read_numbers(from, node, "Rotation", angles, 3) &&
           read_numbers(from, node, "Resolution", size, 2) && set_size(from, size[0], size[1]) &&
           (spherical ? read_miv_equirectangular(from, node) : read_miv_perspective(from, node)) &&
           pose_set(search->path, &search->entry->camera.pose, miv_rotation(angles), position) &&
           read_miv_depth(from, node);
}

static bool read_document(reader *from) {
    const yaml_node_t *root = yaml_document_get_root_node(&from->document);
    const yaml_node_t *intrinsic = member(from, root, "intrinsic");
    const yaml_node_t *cameras = member(from, root, "cameras");
    if (member(from, root, "camera_matrix") || member(from, root, "K"))
        return read_ros(from, root, !member(from, root, "camera_matrix"));
    if (intrinsic || member(from, root, "intrinsic_matrix"))
        return read_open3d(from, root, intrinsic ? intrinsic : root);
    for (int i = 0; i < length(cameras); i++) {
        const yaml_node_t *node = element(from, cameras, i);
        if (camera_offer(from->search, scalar(member(from, node, "Name"))) &&
            !read_miv_camera(from, node))
            return false;
    }
    return true;
}

/* libyaml's time grows with the square of the nesting, and aliases multiply a reader's work. */
static bool is_plain(yaml_parser_t *parser) {
    int depth = 0;
    for (yaml_event_t event; yaml_parser_parse(parser, &event);) {
        yaml_event_type_t type = event.type;
        yaml_event_delete(&event);
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        if (depth > DEEPEST_NESTING || type == YAML_ALIAS_EVENT)
            return false;
        if (type == YAML_DOCUMENT_END_EVENT || type == YAML_STREAM_END_EVENT)
            break;
    }
    return true;
}

static bool open_parser(yaml_parser_t *parser, const char *text) {
    if (!yaml_parser_initialize(parser))
        return cli_out_of_memory();
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
    return true;
}

bool parse_yaml_cameras(camera_search *search, const char *text) {
    if (strncmp(text, "%YAML:", 6) == 0) /* OpenCV's first line, which is not YAML */
        text += strcspn(text, "\n");
    yaml_parser_t parser;
    if (!open_parser(&parser, text))
        return false;
    bool plain = is_plain(&parser);
    yaml_parser_delete(&parser);
    if (!plain)
        return cli_fail("%s: uses aliases or nests over %d deep; write the camera out plainly",
                        search->path, DEEPEST_NESTING);
    if (!open_parser(&parser, text))
        return false;
    reader from = {.search = search};
    bool ok = yaml_parser_load(&parser, &from.document);
    if (ok) {
        ok = read_document(&from);
        yaml_document_delete(&from.document);
    } else {
        cli_fail("%s: line %zu: not valid YAML or JSON: %s", search->path,
                 parser.problem_mark.line + 1, parser.problem ? parser.problem : "out of memory");
    }
    yaml_parser_delete(&parser);
    return ok;
}
