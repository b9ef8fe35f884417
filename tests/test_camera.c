/* Camera files, trajectories and geometry. The files are the fuzzer's seeds. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "tools/camera/camera.h"
#include "tools/camera/geometry.h"
#include "tools/runtime/message.h"

#define FILES "tests/fuzz/camera/"

static const terrace_format VGA = {.width = 640, .height = 480, .type = TERRACE_U16};

static void assert_close(const double *actual, const double *expected, int count) {
    for (int i = 0; i < count; i++)
        if (!(fabs(actual[i] - expected[i]) < 1e-6))
            fail_msg("number %d is %.9g, not %.9g", i, actual[i], expected[i]);
}

static terrace_camera read_file(const char *spec) {
    terrace_stream_info info = {.format = VGA};
    if (!camera_read(spec, &info))
        fail_msg("%s", cli_last_failure());
    return info.camera;
}

static bool parse(const char *text, camera_entry *entry) {
    char *copy = strdup(text);
    bool ok = camera_parse("file", copy, NULL, &VGA, entry);
    free(copy);
    return ok;
}

static void assert_usual_intrinsics(terrace_camera camera) {
    assert_true(camera.has_intrinsics);
    assert_close((double[]){camera.fx, camera.fy, camera.cx, camera.cy, camera.skew},
                 (double[]){500, 510, 320, 200, 0}, 5);
}

static void every_format_gives_the_same_intrinsics(void **state) {
    (void)state;
    const char *files[] = {FILES "matrix.txt",     FILES "vsrs.txt:view_1", FILES "vsrs.cfg:left",
                           FILES "middlebury.txt", FILES "ros.yaml",        FILES "open3d.json",
                           FILES "miv.json:v1"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        assert_usual_intrinsics(read_file(files[i]));
    const char *texts[] = {
        "K = [[500., 0., 320.], [0., 510., 200.], [0., 0., 1.]]",
        "Intrinsics of camera 2 follow\n5e2;0;320\n0;510;200 # pixels\n0;0;1",
        "500 0 320 0\n0 510 200 0\n0 0 1 0\n0 0 0 1\n",
        "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n  data: [500,0,320,0,510,200,0,0,1]\n",
        "height: 480\nwidth: 640\ndistortion_model: x\nK: [500,0,320,0,510,200,0,0,1]\n---\n",
        "{\"camera_matrix\": [[500,0,320],[0,510,200],[0,0,1]]}",
        "{\"width\":1280,\"height\":960,\"intrinsic_matrix\":[1000,0,0,0,1020,0,640.5,400.5,1]}"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        camera_entry entry;
        assert_true(parse(texts[i], &entry));
        assert_usual_intrinsics(entry.camera);
    }
}

/* The world's point (1, 2, 10), by the file's own rule: K [R t], with rows counted from below. */
static void msr_is_turned_the_right_way_up(void **state) {
    (void)state;
    double x = 1 + 1, y = 0.8 * 2 - 0.6 * 10 + 2, z = 0.6 * 2 + 0.8 * 10 + 3;
    double pixel[3] = {(500 * x + 2 * y) / z + 320, 479 - (510 * y / z + 200), 1}, point[3];
    terrace_camera camera = read_file(FILES "msr.txt:1");
    assert_true(camera.world_z);
    matrix_apply(camera_rays(&camera), pixel, point);
    for (int i = 0; i < 3; i++)
        point[i] = camera.pose.position[i] + z * point[i];
    assert_close(point, (double[]){1, -2, 10}, 3);
}

static void vsrs_gives_a_position_and_its_settings_a_range(void **state) {
    (void)state;
    terrace_camera camera = read_file(FILES "vsrs.cfg:right");
    assert_close(camera.pose.position, (double[]){7.5, 0, 0}, 3);
    assert_close((double[]){camera.znear, camera.zfar}, (double[]){42, 130}, 2);
    assert_true(camera.world_z && camera.meaning == TERRACE_MEANING_INVERSE);
    assert_true(camera_zero_is_far(FILES "vsrs.cfg:right", &VGA));
    assert_false(camera_zero_is_far(FILES "ros.yaml", &VGA));
}

/* Turned a quarter to the left, it looks along the world's y; a positive pitch looks down. */
static void miv_axes_are_forward_left_and_up(void **state) {
    (void)state;
    terrace_camera camera = read_file(FILES "miv.json:v1");
    double c = sqrt(0.75);
    assert_close(camera.pose.rotation, (double[]){1, 0, 0, 0, -0.5, c, 0, -c, -0.5}, 9);
    assert_close(camera.pose.position, (double[]){1, 2, 3}, 3);
    assert_close((double[]){camera.znear, camera.zfar}, (double[]){0.5, 20}, 2);
    camera_entry entry;
    assert_true(parse("{cameras: [{Position: [0,0,0], Rotation: [0,0,0], Resolution: [640,480],"
                      " Focal: [5,5], Principle_point: [3,2], Depth_range: [0.5, \"inf\"]}]}",
                      &entry));
    assert_close((double[]){1 / entry.camera.znear, 1 / entry.camera.zfar}, (double[]){2, 0}, 2);
}

static void open3d_extrinsics_are_columns_from_world_to_camera(void **state) {
    (void)state;
    camera_entry entry;
    assert_true(parse("{\"extrinsic\": [0,1,0,0, -1,0,0,0, 0,0,1,0, 1,2,3,1],"
                      " \"intrinsic\": {\"intrinsic_matrix\": [500,0,0,0,510,0,320,200,1]}}",
                      &entry));
    assert_close(entry.camera.pose.rotation, (double[]){0, 1, 0, -1, 0, 0, 0, 0, 1}, 9);
    assert_close(entry.camera.pose.position, (double[]){-2, 1, -3}, 3);
}

static void middlebury_holds_disparity(void **state) {
    (void)state;
    terrace_stream_info info = {VGA, .camera = read_file(FILES "middlebury.txt")};
    terrace_camera right = read_file(FILES "middlebury.txt:cam1");
    assert_close((double[]){depth_distance(camera_depth_law(&info), 50),
                            camera_shift(&info, &right, 50), right.cx},
                 (double[]){160 * 500 / 80.0, 1, 350}, 3);
}

static void bad_files_name_the_cause(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"", "no camera found"},
        {"500 0 0\n0 510 0\n320 200 1", "no camera matrix"},
        {"500,5 0 320\n0 510,5 200\n0 0 1", "11 numbers"},
        {"500 0 320\n0 nan 200\n0 0 1", "'nan'"},
        {"a 500 0 320 0 510 200 0 0 1 0 0 2 0 0 0 0 1 0 0 0 0 1 0", "not a rotation"},
        {"cam0=[500 0 320; 0 510 200; 0 0 1]\nbaseline=1,5", "baseline has 2 numbers"},
        {"camera_matrix:\n  data: [1, 2", "not valid YAML"},
        {"camera_matrix:\n  data: [1, 2]", "list of 9 numbers"},
        {"{\"width\":640,\"height\":360,\"intrinsic_matrix\":[5,0,0,0,5,0,3,2,1]}", "640x360"},
        {"0.8 0 0.5 0 1.1 0.5 0 0 1", "not in pixels"},
        {"{cameras: [{Projection: Orthographic}]}", "only Perspective and Equirectangular"},
        {"{cameras: [{Projection: Equirectangular, Position: [0,0,0], Rotation: [0,0,0],"
         " Resolution: [640,480], Hor_range: [90,-90], Ver_range: [-90,90]}]}",
         "must each rise"},
        {"{a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nests"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        camera_entry entry;
        assert_false(parse(cases[i][0], &entry));
        if (!strstr(cli_last_failure(), cases[i][1]))
            fail_msg("no '%s' in: %s", cases[i][1], cli_last_failure());
    }
    const char *specs[][2] = {{FILES "vsrs.txt", "view_1, view_1.5"},
                              {FILES "msr.txt:7", "no camera is named '7'"},
                              {FILES "miv.json:v1", "--bits 16"}};
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        assert_false(
            camera_read(specs[i][0], &(terrace_stream_info){.format = {.width = 4, .height = 3}}));
        assert_non_null(strstr(cli_last_failure(), specs[i][1]));
    }
}

static double depth_value(depth_law law, double distance) {
    return (law.d / distance - law.b) / (law.a - law.c / distance);
}

static void every_code_returns_from_its_distance(void **state) {
    (void)state;
    const terrace_camera cameras[] = {
        {.meaning = TERRACE_MEANING_INVERSE, .znear = 42, .zfar = 130},
        {.meaning = TERRACE_MEANING_INVERSE, .znear = -2715.18, .zfar = -9050.6},
        {.meaning = TERRACE_MEANING_LINEAR, .unit = 0.0002},
        {.meaning = TERRACE_MEANING_DISPARITY,
         .unit = 0.25,
         .fx = 999,
         .baseline = 193,
         .disparity_offset = 32.8}};
    const int depths[] = {8, 10, 16};
    for (int i = 0; i < 3 * 4; i++) {
        terrace_stream_info info = {{.type = TERRACE_U16, .max_value = (1U << depths[i % 3]) - 1},
                                    .camera = cameras[i / 3]};
        depth_law law = camera_depth_law(&info);
        int first = info.camera.meaning == TERRACE_MEANING_LINEAR; /* its 0 is no distance */
        for (uint32_t code = first; code <= info.format.max_value; code++)
            assert_int_equal(lround(depth_value(law, depth_distance(law, code))), code);
    }
    depth_law law = camera_depth_law(&(terrace_stream_info){.camera = cameras[0]});
    assert_true(fabs(depth_distance(law, 128) - 63.36) < 0.005);
}

static void a_camera_between_turns_at_an_even_pace(void **state) {
    (void)state;
    for (int degrees = -170; degrees <= 170; degrees += 20) {
        double half = degrees * M_PI / 360;
        terrace_camera from = {.fx = 100}, to = {.fx = 200, .has_pose = true, .pose.position = {8}};
        matrix3 whole =
            quaternion_rotation((double[]){0.6 * sin(half), 0.8 * sin(half), 0, cos(half)});
        memcpy(to.pose.rotation, whole.m, sizeof whole.m);
        terrace_camera between = camera_between(&from, &to, 0.25);
        matrix3 quarter = matrix_from(between.pose.rotation);
        matrix3 twice = matrix_product(quarter, quarter), again = matrix_product(twice, twice);
        assert_close(again.m, whole.m, 9);
        assert_close((double[]){between.fx, between.pose.position[0], quarter.m[8]},
                     (double[]){125, 2, cos(half / 2)}, 3);
    }
}

static void poses_follow_time_or_else_order(void **state) {
    (void)state;
    trajectory *poses = trajectory_read(FILES "tum_poses.txt");
    terrace_frame_tags tags = {.has_timestamp = true, .timestamp = 10060000000};
    assert_true(trajectory_tag(poses, 0, &tags));
    assert_close(tags.pose.position, (double[]){4, 5, 6}, 3);
    assert_close(tags.pose.rotation, (double[]){0, -1, 0, 1, 0, 0, 0, 0, 1}, 9);
    tags.timestamp = 11000000000;
    assert_false(trajectory_tag(poses, 0, &tags));
    tags.has_timestamp = false;
    assert_true(trajectory_tag(poses, 2, &tags));
    assert_close(tags.pose.position, (double[]){7, 8, 9}, 3);
    assert_false(trajectory_tag(poses, 3, &tags));
    trajectory_free(poses);
    assert_null(trajectory_parse("file", (char[]){"1 0 0 0 0 0 0 1\n2 0 0 0 0 0 1\n"}));
    assert_non_null(strstr(cli_last_failure(), "line 2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_intrinsics),
        cmocka_unit_test(msr_is_turned_the_right_way_up),
        cmocka_unit_test(vsrs_gives_a_position_and_its_settings_a_range),
        cmocka_unit_test(miv_axes_are_forward_left_and_up),
        cmocka_unit_test(open3d_extrinsics_are_columns_from_world_to_camera),
        cmocka_unit_test(middlebury_holds_disparity),
        cmocka_unit_test(bad_files_name_the_cause),
        cmocka_unit_test(every_code_returns_from_its_distance),
        cmocka_unit_test(a_camera_between_turns_at_an_even_pace),
        cmocka_unit_test(poses_follow_time_or_else_order),
    };
    cli_mute(true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
