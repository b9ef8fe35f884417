"""Regions, rendered views and points."""

import unittest

import numpy as np
import terrace

Y, X = np.mgrid[:48, :64]
BOX = (abs(X - 32) < 12) & (abs(Y - 24) < 10)
DEPTH = np.where(BOX, 1000, 2000).astype(np.uint16)
COLOR = np.random.default_rng(7).integers(0, 256, (48, 64, 3), np.uint8)
INTRINSICS = 100, 100, 31.5, 23.5
CAMERA = terrace.Camera(INTRINSICS, unit=0.001)


class Segmenting(unittest.TestCase):
    def test_a_box_before_a_wall_is_two_regions(self):
        labels = terrace.segment(DEPTH, method="planes", camera=CAMERA)
        self.assertEqual((labels.dtype, labels.max()), (np.uint16, 2))
        self.assertTrue(((labels == labels[24, 32]) == BOX).all())

    def test_colour_and_holes_are_used(self):
        depth, halves = DEPTH.copy(), np.zeros_like(COLOR)
        depth[:2], halves[:, :20] = 60000, 255
        labels = terrace.segment(depth, halves, method="color", clusters=2, nodata=60000)
        self.assertFalse(labels[:2].any())
        self.assertTrue(((labels == labels[9, 0]) == (X < 20))[2:].all())
        self.assertRaises(ValueError, terrace.segment, DEPTH, method="color")
        self.assertRaisesRegex(TypeError, "clusters", terrace.segment, DEPTH, clusters=2.5)


class Rendering(unittest.TestCase):
    def test_a_camera_that_moves_sees_near_things_move_further(self):
        aside = terrace.Camera(INTRINSICS, pose=np.eye(4) + 0.04 * np.eye(4, k=3))
        frame = next(terrace.frames(terrace.encode(DEPTH, camera=CAMERA)))
        for color in COLOR, COLOR[..., 0] * np.uint16(257):
            view = terrace.View.of(frame, color)
            self.assertTrue((terrace.render(view, CAMERA) == color).all())
            picture = terrace.render([view], aside)
            self.assertTrue((picture[:8, 4:50] == color[:8, 6:52]).all())
            self.assertTrue((picture[20:28, 22:34] == color[20:28, 26:38]).all())
        self.assertEqual(terrace.render(view, CAMERA, shape=(24, 30)).shape, (24, 30))
        self.assertRaisesRegex(ValueError, "colour", terrace.render, terrace.View(DEPTH), CAMERA)

    def test_disparity_needs_no_camera(self):
        picture = terrace.render(terrace.View(np.full_like(DEPTH, 6), COLOR, shift=0.5))
        self.assertTrue((picture[:, 4:50] == COLOR[:, 7:53]).all())

    def test_points_follow_the_frame_s_pose(self):
        pose = np.eye(4) + 5 * np.eye(4, k=3)
        data = terrace.encode(DEPTH * (Y > 0), camera=CAMERA, poses=[pose])
        xyz = terrace.points(terrace.View.of(terrace.open(data)[0]))
        self.assertTrue(np.isnan(xyz[0]).all())
        np.testing.assert_allclose(xyz[24, 32], (5.005, 0.005, 1), rtol=1e-5)
