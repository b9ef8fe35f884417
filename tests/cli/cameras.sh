#!/usr/bin/env bash
# Camera files and poses, seen in the point clouds and pictures that they give.
source "$(dirname "$0")/lib.sh"

# points_are CLOUD 'LIST': a cloud without colour holds these points.
points_are() {
    py 'got = np.frombuffer(open(sys.argv[1], "rb").read().split(b"end_header\n")[1], "<f4").reshape(-1, 3)
wanted = np.array(eval(sys.argv[2]), float).reshape(-1, 3)
assert got.shape == wanted.shape and np.allclose(got, wanted, atol=1e-4), got' "$@"
}

# one_point FILE...: a pixel that lies 1 ahead of the camera, under $POINT.
POINT=(--intrinsics '1,1,0,0' --unit 1)
one_point() {
    printf 'P5 1 1 255\n\1' | tee "$@" >/dev/null
}

test_poses_go_by_the_times_in_names() {
    mkdir frames
    one_point frames/1403636579{100000000,200000000}.pgm
    py 'open("tum.txt", "w").writelines(f"1403636579.{n:02} {n} 0 0 0 0 0 1\n" for n in range(30))
open("euroc.csv", "w").writelines(["#timestamp [ns],x,y,z,q_w [],q_x [],q_y [],q_z []\n"] +
    [f"1403636579{n:02}0000000,{n},0,0,1,0,0,0\n" for n in range(30)])'
    local poses
    for poses in tum.txt euroc.csv; do
        terrace render frames "${POINT[@]}" --poses $poses --force -o %d.ply
        points_are 0.ply '[10, 0, 1]'
        points_are 1.ply '[20, 0, 1]'
    done
    one_point a.pgm b.pgm
    refuses 1 '30 poses for 2 frames' terrace render a.pgm b.pgm "${POINT[@]}" --poses tum.txt -o x%d.ply
    refuses 1 '30 poses for 2 frames' terrace encode a.pgm b.pgm --poses tum.txt -o x.trc
}

test_one_matrix_is_a_fixed_camera() {
    one_point a.pgm b.pgm
    mkdir poses
    printf '1 0 0 5\n0 1 0 0\n0 0 1 0\n0 0 0 1\n' >poses/0.txt
    terrace render a.pgm b.pgm "${POINT[@]}" --poses poses/0.txt -o %d.ply 2>log
    contains log 'holds for every frame'
    points_are 1.ply '[5, 0, 1]'
    refuses 1 '1 poses for 2 frames' terrace encode a.pgm b.pgm --poses poses -o x.trc
}

test_folders_and_logs_of_poses() {
    one_point {0,1,2}.pgm
    mkdir pose
    local matrix='1 0 0 %d\n0 1 0 0\n0 0 1 0\n0 0 0 1\n' poses
    # shellcheck disable=SC2059 # the format is the matrix
    {
        printf -- '-inf -inf -inf -inf\n%.0s' 1 2 3 4 >pose/8.txt
        printf "$matrix" 5 >pose/9.txt
        printf "$matrix" 7 >pose/10.txt
        { echo 0 0 1; cat pose/8.txt; printf "%s\n$matrix" '1 1 2' 5 '2 2 3' 7; } >poses.log
    }
    for poses in pose poses.log; do
        terrace encode {0,1,2}.pgm "${POINT[@]}" --poses $poses --force -o depth.trc
        terrace render depth.trc --frames 1: --force -o %d.ply
        points_are 1.ply '[5, 0, 1]'
        points_are 2.ply '[7, 0, 1]'
        terrace render {0,1,2}.pgm "${POINT[@]}" --poses $poses --force -o %d.ply
        points_are 0.ply '[]'
    done
    echo '1 0 0 0 0 1 0 0 0 0 1 0 5 0 0 1' >columns.txt
    refuses 1 'write it by rows' terrace encode 0.pgm --poses columns.txt -o x.trc
}

# miv FIELDS: a rig of one camera.
miv() {
    echo "{\"cameras\": [{\"Name\": \"v0\", \"Position\": [0, 0, 0], \"Depth_range\": [1, 5], $1}]}"
}

test_zero_is_a_depth_unless_miv_says_otherwise() {
    printf 'P5 1 1 255\n\0' >depth.pgm
    local field view='"Rotation": [0, 0, 0], "Resolution": [1, 1], "Focal": [9, 9], "Principle_point": [0.5, 0.5]'
    for field in '' ', "HasInvalidDepth": false'; do
        terrace encode depth.pgm --camera <(miv "$view$field") --force -o depth.trc
        terrace render depth.trc --force -o cloud.ply
        points_are cloud.ply '[5, 0, 0]'
    done
    terrace render depth.pgm --camera <(miv "$view, \"HasInvalidDepth\": true") --force -o cloud.ply
    points_are cloud.ply '[]'
}

test_ros_gives_the_rectified_and_cropped_camera() {
    one_point depth.pgm
    local matrices='distortion_model: plumb_bob
K: [50, 0, 30, 0, 50, 30, 0, 0, 1]
P: [10, 0, 20, 0, 0, 10, 40, 0, 0, 0, 1, 0]'
    printf '%s\n' "$matrices" 'width: 1' 'height: 1' >whole.yaml
    printf '%s\n' "$matrices" 'width: 64' 'height: 64' 'roi: {x_offset: 30, y_offset: 20, width: 1, height: 1}' >crop.yaml
    terrace render depth.pgm --camera whole.yaml --unit 1 -o whole.ply
    points_are whole.ply '[-2, -4, 1]'
    terrace render depth.pgm --camera crop.yaml --unit 1 -o crop.ply
    points_are crop.ply '[1, -2, 1]'
}

SPHERE='"Projection": "Equirectangular", "Hor_range": [-180, 180], "Ver_range": [-90, 90]'

test_equirectangular_depth_is_along_the_ray() {
    printf 'P5 2 1 255\n\xff\0' >depth.pgm
    miv "$SPHERE, \"Rotation\": [0, 0, 0], \"Resolution\": [2, 1]" >rig.json
    terrace encode depth.pgm --camera rig.json -o depth.trc
    terrace render depth.trc -o cloud.ply
    points_are cloud.ply '[0, 1, 0, 0, -5, 0]'
}

test_a_turned_sphere_is_a_rolled_picture() {
    py 'rng = np.random.default_rng(1)
np.save("depth", rng.integers(0, 256, (16, 32), "u1"))
color = rng.integers(0, 256, (16, 32, 3), "u1")
open("color.ppm", "wb").write(b"P6 32 16 255\n" + color.tobytes())
np.roll(color, 8, 1).tofile("rolled.raw")'
    miv "$SPHERE, \"Rotation\": [0, 0, 0], \"Resolution\": [32, 16]" >ahead.json
    miv "$SPHERE, \"Rotation\": [90, 0, 0], \"Resolution\": [32, 16]" >left.json
    miv '"Rotation": [0, 0, 0], "Resolution": [20, 20], "Focal": [9, 9], "Principle_point": [10, 10]' >flat.json
    terrace render depth.npy --color color.ppm --camera ahead.json --target-camera left.json \
        --target-camera flat.json -o view%v.raw
    cmp view0.raw rolled.raw
    equal "$(wc -c <view1.raw)" 1200
}

test_a_camera_file_leaves_a_stream_its_unit() {
    one_point depth.pgm
    echo '1 0 0 0 1 0 0 0 1' >matrix.txt
    terrace encode depth.pgm --unit 3 -o first.trc
    terrace encode first.trc --camera matrix.txt -o second.trc
    terrace render second.trc -o cloud.ply
    points_are cloud.ply '[0, 0, 3]'
}

run_tests "$@"
