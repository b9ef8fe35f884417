/* Camera files in YAML or JSON: ROS, OpenCV, Open3D and MPEG immersive video. */
#include "tools/camera/parse.h"
#include "tools/runtime/message.h"

#include <math.h>
#include <string.h>
#include <yaml.h>

/* Metres that stand for a far plane at infinity. */
#define ENDLESS 1e9

enum { DEEPEST_NESTING = 32, MOST_DISTORTION_TERMS = 14 };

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
static int scan_numbers(reader *from, const yaml_node_t *list, double *numbers, int most) {
    const yaml_node_t *data = member(from, list, "data");
    list = data ? data : list;
    int count = 0;
    for (int i = 0; i < length(list); i++) {
        const yaml_node_t *row = element(from, list, i);
        for (int j = 0; j == 0 || j < length(row); j++) {
            const yaml_node_t *item = length(row) ? element(from, row, j) : row;
            if (count == most || !word_is_number(scalar(item), &numbers[count++]))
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

/* A calibration file says camera_matrix; the message that it stands for says K. */
static bool read_ros(reader *from, const yaml_node_t *root, bool message) {
    const char *name = scalar(member(from, root, "camera_name"));
    if (!camera_offer(from->search, *name ? name : "0"))
        return true;
    matrix3 k = {{0}};
    double terms[MOST_DISTORTION_TERMS] = {0};
    const yaml_node_t *distortion = member(from, root, message ? "D" : "distortion_coefficients");
    camera_ignore_distortion(from->search, terms,
                             scan_numbers(from, distortion, terms, MOST_DISTORTION_TERMS));
    return read_numbers(from, root, message ? "K" : "camera_matrix", k.m, 9) &&
           camera_set_intrinsics(from->search, k) &&
           read_size(from, root, message ? "width" : "image_width",
                     message ? "height" : "image_height");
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
    entry->zero_is_far = strcasecmp(scalar(member(from, node, "HasInvalidDepth")), "false") == 0;
    if (word_is_number(scalar(member(from, node, "BitDepthDepth")), &bits) && bits >= 1 &&
        bits <= 16)
        entry->depth_bits = (int)bits;
    return true;
}

static bool read_miv_camera(reader *from, const yaml_node_t *node) {
    const camera_search *search = from->search;
    const char *projection = scalar(member(from, node, "Projection"));
    if (*projection && strcasecmp(projection, "Perspective") != 0)
        return cli_fail("%s: the projection is %.40s; only Perspective cameras are supported",
                        search->path, projection);
    double position[3] = {0}, angles[3] = {0}, size[2] = {0}, focal[2] = {0}, centre[2] = {0};
    search->entry->camera.has_pose = true;
    /* MIV measures from the corner of the first pixel, and the library from its centre. */
    return read_numbers(from, node, "Position", position, 3) &&
           read_numbers(from, node, "Rotation", angles, 3) &&
           read_numbers(from, node, "Resolution", size, 2) &&
           read_numbers(from, node, "Focal", focal, 2) &&
           read_numbers(from, node, "Principle_point", centre, 2) &&
           set_size(from, size[0], size[1]) &&
           camera_set_intrinsics(search, (matrix3){{focal[0], 0, centre[0] - 0.5, 0, focal[1],
                                                    centre[1] - 0.5, 0, 0, 1}}) &&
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
