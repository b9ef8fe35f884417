"""Streams of several views."""

import io
import pickle
import unittest

import numpy as np

import terrace

VIEWS, FRAMES = 3, 6


def camera(view):
    pose = np.eye(4)
    pose[0, 3] = 0.05 * view
    return terrace.Camera(intrinsics=(40, 40, 20, 12), unit=0.001, pose=pose)


def scene(view):
    """A box at 1 m before a wall at 2 m, which move by 2 pixels and by 1 from view to view."""
    t, y, x = np.ogrid[:FRAMES, :24, :40]
    box = (abs(x + 2 * view - 20 - t) < 5) & (abs(y - 12) < 6)
    return np.where(box, 1000, 2000 + (x + view) * y % 7).astype(np.uint16)


CAMERAS, DEPTH = [camera(view) for view in range(VIEWS)], [scene(view) for view in range(VIEWS)]


class Views(unittest.TestCase):
    data = terrace.encode(DEPTH, cameras=CAMERAS, keyint=3)

    def test_each_view_returns(self):
        for view, depth in enumerate(DEPTH):
            for threads in (1, 2):
                decoded = terrace.decode(self.data, view=view, threads=threads)
                np.testing.assert_array_equal(decoded, depth)
            frame = pickle.loads(pickle.dumps(terrace.open(self.data, view=view)))[4]
            np.testing.assert_array_equal(frame.depth, depth[4])
            self.assertEqual((frame.view, frame.view_count), (view, VIEWS))
            self.assertEqual(frame.camera, CAMERAS[view])
        places = [(frame.number, frame.view) for frame in terrace.frames(self.data, view="all")]
        self.assertEqual(places, list(np.ndindex(FRAMES, VIEWS)))

    def test_sixteen_stills_with_their_own_tags(self):
        data = terrace.encode(
            [scene(view)[0] for view in range(16)], cameras=[camera(view) for view in range(16)],
            timestamps_ns=[[view] for view in range(16)],
        )
        np.testing.assert_array_equal(terrace.decode(data, view=15), scene(15)[0])
        self.assertEqual(terrace.open(data, view=9).timestamps_ns.tolist(), [9])

    def test_a_view_must_be_chosen(self):
        for read in (terrace.decode, terrace.open, lambda data: list(terrace.frames(data))):
            with self.assertRaisesRegex(ValueError, "has 3 views; choose one with view="):
                read(self.data)
        with self.assertRaisesRegex(ValueError, "no view 3"):
            terrace.decode(self.data, view=3)

    def test_packets_and_loss(self):
        encoder, decoder = terrace.Encoder(cameras=CAMERAS, keyint=3), terrace.Decoder()
        packets = [each.data for views in zip(*DEPTH) for each in encoder.encode_views(views)]
        self.assertEqual(b"".join(packets), self.data)
        np.testing.assert_array_equal(encoder.reconstruction(2), DEPTH[2][-1])
        self.assertEqual([decoder.decode(packet).view for packet in packets[:4]], [0, 1, 2, 0])
        del packets[VIEWS + 1]
        cut, errors = b"".join(packets), []
        np.testing.assert_array_equal(terrace.decode(cut, view=0), DEPTH[0])
        frames = terrace.frames(io.BytesIO(cut), view="all", on_damage=errors.append)
        self.assertEqual([frame.number for frame in frames if frame.view == 2], [0, 3, 4, 5])
        self.assertIn("frame 1 of view 1", str(errors[0]))

    def test_threads_change_no_byte(self):
        for peak in (None, 2000):
            settings = dict(cameras=CAMERAS, psnr=50, peak=peak, keyint=2, effort=2)
            self.assertEqual(
                terrace.encode(DEPTH, threads=2, **settings), terrace.encode(DEPTH, **settings)
            )

    def test_views_that_do_not_fit_are_refused(self):
        first, pair = DEPTH[0], CAMERAS[:2]
        for depth, cameras, text in (
            (DEPTH, pair, "each of the 2 cameras"),
            ([first, first[:4]], pair, "as many each"),
            ([iter(first), iter(first[:4])], pair, "view 1 has no frame 4"),
            ([first, first[:, :20]], pair, r"view 1 is \(20, 40\)"),
            ([first, first], [pair[0], terrace.Camera()], "view 1"),
        ):
            with self.assertRaisesRegex(ValueError, text):
                terrace.encode(depth, cameras=cameras)
        with self.assertRaisesRegex(ValueError, "use encode_views"):
            terrace.Encoder(cameras=pair).encode(first[0])

    def test_tuning_takes_targets_and_coded_colour(self):
        color = [np.stack([depth % 251] * 3, -1).astype(np.uint8) for depth in DEPTH]
        settings = dict(cameras=CAMERAS, tune="synthesis", targets=[camera(0.5)], bpp=3, effort=2)
        data = terrace.encode(DEPTH, color=color, coded_color=[c & 248 for c in color], **settings)
        self.assertLessEqual(8 * len(data), 3 * np.size(DEPTH))
        with self.assertRaisesRegex(ValueError, "needs the original"):
            terrace.encode(DEPTH, coded_color=color, **settings)
        with self.assertRaisesRegex(TypeError, "list of terrace.Camera"):
            terrace.Encoder(targets=camera(1))
