"""Arrays and settings on their way into a stream."""

import copy
import io
import json
import os
import subprocess
import tracemalloc
import unittest
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path
from unittest import mock

import numpy as np
import terrace
from scenes import assert_same, clip, colors


def errors(depth, **settings):
    return abs(terrace.decode(terrace.encode(depth, **settings)).astype(float) - depth)


class Arrays(unittest.TestCase):
    def test_stills_stacks_and_iterables_return_exactly(self):
        for dtype in np.uint8, np.uint16, np.float32:
            depth = clip(dtype=dtype)
            assert_same(terrace.decode(terrace.encode(depth[0])), depth[0])
            assert_same(terrace.decode(terrace.encode(depth[:1]), stack=True), depth[:1])
            for form in depth, list(depth), iter(depth):
                decoded = terrace.decode(terrace.encode(form))
                assert_same(decoded, depth)
                self.assertTrue(decoded.flags.writeable)

    def test_special_floats_keep_their_bits(self):
        depth = clip(1, np.float32)[0]
        depth.view(np.uint32)[5, :4] = 0x7FC01234, 0xFFA00001, 0x7F800000, 0x80000000
        for form in depth, depth.byteswap().view(depth.dtype.newbyteorder()):
            assert_same(terrace.decode(terrace.encode(form, psnr=40))[5, :4], depth[5, :4])

    def test_any_strides_and_byte_order(self):
        depth = clip()
        unaligned = np.frombuffer(b"x" + depth.tobytes(), np.uint16, offset=1).reshape(depth.shape)
        for view in (
            depth[::-1, ::-1, ::-1], depth[:, 2:20:3, 1::2], depth.T, depth[0, :1], depth[0, :, :1],
            np.broadcast_to(depth[0, 9], (7, 32)), depth.astype(">u2"), unaligned,
        ):
            assert_same(terrace.decode(terrace.encode(view)), view.astype(np.uint16))

    def test_nothing_is_cast_or_dropped(self):
        depth = clip()
        for dtype in np.float16, np.complex64, bool:
            with self.assertRaisesRegex(TypeError, np.dtype(dtype).name):
                terrace.encode(depth.astype(dtype))
        for kind, text, wrong, extras in (
            (TypeError, "mask", np.ma.masked_equal(depth, 0), {}),
            (TypeError, "mask", np.ma.masked_equal(depth[0], 0), {}),
            (TypeError, "not str", "depth.png", {}),
            (ValueError, "channels", depth[0, :, :, None], {}),
            (ValueError, "shape", depth[None], {}),
            (ValueError, "no frames", depth[:0], {}),
            (ValueError, "no pixels", depth[0, :0], {}),
            (ValueError, "stream's are", [depth[0], depth[1, :5]], {}),
            (ValueError, "stream's are", [depth[0], clip(1, np.uint8)[0]], {}),
            (TypeError, "uint8", depth, {"color": colors() / 255}),
            (ValueError, "shape", depth, {"color": colors()[:, :5]}),
            (ValueError, "no color for frame 5", depth, {"color": colors(5)}),
            (ValueError, "left over", depth, {"timestamps_ns": range(7)}),
            (TypeError, "nanoseconds", depth[0], {"timestamps_ns": [1.5]}),
            (ValueError, "out of range", depth[0], {"timestamps_ns": [2**63]}),
            (TypeError, "each frame", depth, {"names": "abcdef"}),
            (ValueError, "255 bytes", depth[0], {"names": ["é" * 128]}),
            (ValueError, "NUL", depth[0], {"names": ["a\0b"]}),
            (ValueError, "last row", depth[0], {"poses": [np.ones((4, 4))]}),
        ):
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                terrace.encode(wrong, **extras)


class Settings(unittest.TestCase):
    def test_qualities_hold(self):
        depth = clip()
        self.assertIn(errors(depth, max_error=3).max(), (1, 2, 3))
        relative = errors(depth, relative_error=0.002)
        self.assertTrue(relative.any() and (relative <= 0.002 * depth).all())
        squared = (errors(depth, psnr=50, peak=4000)[depth > 0] ** 2).mean()
        self.assertTrue(0 < squared <= 4000**2 / 1e5)
        self.assertLessEqual(8 * len(terrace.encode(depth, bpp=1)), depth.size)
        self.assertFalse(errors(depth, max_error=0, psnr=30).any())

    def test_every_keyword_reaches_the_library(self):
        for name in terrace.Settings.__annotations__:
            with self.subTest(name), self.assertRaises((TypeError, ValueError)) as caught:
                terrace.Encoder(**{name: "wrong"})
            self.assertIn(f"{name} is 'wrong'", str(caught.exception))

    def test_wrong_settings_are_named(self):
        for kind, text, settings in (
            (TypeError, "unknown setting 'quality'", {"quality": 5}),
            (TypeError, "integer", {"effort": 2.5}),
            (ValueError, "from 1 to 9", {"effort": 10}),
            (ValueError, "out of range", {"effort": 2**32 + 1}),
            (ValueError, "above 0", {"psnr": 0}),
            (ValueError, "cannot be combined", {"bpp": 1, "max_error": 0}),
            (ValueError, "not both", {"max_error": 1, "relative_error": 0.1}),
            (ValueError, "fraction", {"relative_error": 2}),
            (ValueError, "frame rate", {"bitrate": 100}),
            (ValueError, "declared maximum", {"max_value": 1023}),
            (terrace.RateError, "floor", {"bpp": 0.001}),
            (terrace.LimitError, "max_side", {"max_side": 31}),
        ):
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                terrace.encode(clip(), **settings)

    def test_tags_and_cameras_return(self):
        pose = np.vstack([np.arange(12).reshape(3, 4) / 7, [0, 0, 0, 1]])
        for meaning, fields in {
            "unknown": {},
            "linear": {"unit": 0.001, "intrinsics": np.array([525, 526, 15.5, 11.5]), "skew": 0.1},
            "inverse": {"znear": 42, "zfar": 130, "world_z": True, "pose": pose[:3]},
            "disparity": {"unit": 0.25, "baseline": 0.16, "disparity_offset": 3},
        }.items():
            camera = terrace.Camera(**fields)
            first, second = terrace.frames(terrace.encode(
                clip(2), timestamps_ns=[np.int64(2**62 + 1), None], poses=[pose, None],
                names=["é\udcff.png", ""], camera=camera, fps=30000 / 1001, holes="none",
                max_value=4095, peak=99,
            ))
            self.assertEqual((second.camera, second.camera.meaning), (camera, meaning))
        self.assertEqual((first.timestamp_ns, first.name), (2**62 + 1, "é\udcff.png"))
        assert_same(first.pose, pose)
        self.assertEqual((second.timestamp_ns, second.pose, second.key), (None, None, False))
        self.assertEqual(
            (second.fps, second.holes, second.max_value, second.peak),
            (Fraction(30000, 1001), "none", 4095, 99),
        )


class Markers(unittest.TestCase):
    def test_a_plain_marker_is_found_and_stays_out_of_the_peak(self):
        for dtype, marker in (np.uint16, 65535), (np.float32, -9999):
            depth = clip(dtype=dtype)
            depth[:, 16:, :12] = marker
            frames = list(terrace.frames(terrace.encode(depth, psnr=45)))
            self.assertEqual({frame.nodata for frame in frames}, {(marker,)})
            self.assertLessEqual(frames[0].peak, depth[depth != marker].max())
            assert_same(np.stack([frame.depth == marker for frame in frames]), depth == marker)
            plain = next(terrace.frames(terrace.encode(depth, psnr=45, find_nodata=False)))
            self.assertEqual(plain.nodata, ())

    def test_a_named_marker_returns_as_itself(self):
        depth = clip(dtype=np.float32)
        depth[:, 9, 9] = 3.1
        data = terrace.encode(depth, max_error=0.2, nodata=[3.1, np.nan])
        assert_same(terrace.decode(data) == np.float32(3.1), depth == np.float32(3.1))
        self.assertEqual(terrace.open(data)[5].nodata, (np.float32(3.1),))
        self.assertRaises(ValueError, terrace.encode, clip(), nodata=-9999)


class Rates(unittest.TestCase):
    def test_dropped_frames_are_marked_and_keep_their_place(self):
        depth = np.random.default_rng(8).integers(1, 4000, (30, 24, 32), np.uint16)
        settings = dict(bitrate=12, fps=30, effort=1)
        with self.assertWarnsRegex(terrace.DroppedFramesWarning, "of 30 frames"):
            terrace.save("starved.trc", depth, timestamps_ns=range(30), **settings)
        frames = terrace.open("starved.trc")[:]
        self.assertEqual([frame.timestamp_ns for frame in frames], list(range(30)))
        dropped = [frame.dropped for frame in frames]
        self.assertEqual(set(dropped), {False, True})
        for before, frame in zip(frames, frames[1:]):
            self.assertEqual(frame.dropped, np.array_equal(frame.depth, before.depth))
        encoder = terrace.Encoder(frame_count=30, **settings)
        packets = [encoder.encode(each, timestamp_ns=time) for time, each in enumerate(depth)]
        self.assertEqual([packet.dropped for packet in packets], dropped)
        line = "terrace info starved.trc --json --packets"
        info = json.loads(subprocess.check_output(line.split()))
        self.assertEqual(info["dropped_frames"], sum(dropped))
        self.assertEqual([packet["dropped"] for packet in info["packets"]], dropped)

    def test_blank_frames_leave_their_bytes_to_the_others(self):
        depth = np.random.default_rng(9).integers(1, 4000, (16, 48, 64), np.uint16)
        depth[4:] = 0
        size = len(terrace.encode(depth, bpp=2.5, timestamps_ns=iter(range(16))))
        self.assertTrue(2.2 < 8 * size / depth.size <= 2.5, size)


class Packets(unittest.TestCase):
    def test_a_live_link(self):
        encoder, decoder = terrace.Encoder(bitrate=200, fps=30), terrace.Decoder()
        encoder.set_bitrate(10)
        for number, depth in enumerate(clip()):
            with self.assertRaises(ValueError):  # which costs the stream nothing
                encoder.encode(depth, pose=np.full((3, 4), np.nan))
            packet = encoder.encode(depth, key=number == 3)
            frame = decoder.decode(bytearray(packet.data))
            self.assertEqual((frame.number, packet.key), (number, number in (0, 3)))
            assert_same(frame.depth, encoder.reconstruction())
            self.assertEqual(packet.squared_error, ((frame.depth - depth.astype(int)) ** 2).sum())
            self.assertGreater(packet.worst_error, 0)
        self.assertRaises(ValueError, terrace.Encoder().set_bitrate, 40)
        self.assertRaises(ValueError, decoder.decode, terrace.encode(clip()))
        self.assertRaises(TypeError, copy.copy, encoder)

    def test_metadata_travels_with_its_frame(self):
        encoder = terrace.Encoder()
        notes = [b"\0" * 5000, b"", b"note"]
        packets = [encoder.encode(each, metadata=note).data for each, note in zip(clip(), notes)]
        self.assertEqual([frame.metadata for frame in terrace.open(b"".join(packets))], notes)

    def test_threads_may_share_an_encoder(self):
        encoder, depth = terrace.Encoder(keyint=1), clip(40)
        with ThreadPoolExecutor(4) as pool:
            packets = list(pool.map(encoder.encode, depth))
        for packet, original in zip(packets, depth):
            assert_same(terrace.Decoder().decode(packet.data).depth, original)


class Files(unittest.TestCase):
    def test_a_failure_loses_nothing(self):
        depth, path, part = clip(), Path("kept.trc"), Path("kept.trc.part")
        self.assertEqual(terrace.save(path, depth[0]), path.stat().st_size)
        self.assertRaises(TypeError, terrace.save, path, depth.astype(bool))
        self.assertFalse(part.exists())
        self.assertRaises(ValueError, terrace.save, path, [depth[1], depth[2], depth[3, :5]])
        self.assertRaises(FileExistsError, terrace.save, path, depth)
        assert_same(terrace.decode(path), depth[0])
        assert_same(terrace.decode(part), depth[1:3])

    def test_another_writer_s_file_is_never_replaced(self):
        def beside(path, act):
            yield clip()[0]
            act(path)
            yield clip()[1]

        Path("older.trc").write_text("older")
        for path in Path("new.trc"), Path("older.trc"):
            with self.assertRaisesRegex(FileExistsError, "meanwhile"):
                terrace.save(path, beside(path, lambda path: path.write_text("the other's")))
            self.assertEqual(path.read_text(), "the other's")
            assert_same(terrace.decode(f"{path}.part"), clip()[:2])

        def command(path):
            np.save("other.npy", clip())
            line = ["terrace", "encode", "other.npy", "--force", "-o", path]
            self.assertIn(b"another run", subprocess.run(line, capture_output=True).stderr)

        terrace.save("busy.trc", beside("busy.trc", command))
        assert_same(terrace.decode("busy.trc"), clip()[:2])

    def test_data_is_on_the_disk_before_it_replaces_a_file(self):
        path, seen = Path("synced.trc"), []
        path.write_text("older")

        def sync(descriptor):
            seen.append((os.fstat(descriptor).st_size, path.read_text()))

        with mock.patch("os.fsync", sync):
            size = terrace.save(path, clip())
        self.assertEqual(seen, [(size, "older")])

    def test_groups_side_by_side_give_the_same_stream(self):
        depth = clip(70)
        for settings in {}, {"keyint": 1}, {"keyint": 8, "psnr": 50}, {"max_error": 2}:
            settings.update(effort=1, timestamps_ns=range(70))
            alone = terrace.encode(depth, **settings)
            self.assertEqual(terrace.encode(depth, threads=3, **settings), alone)

        def reused(array):
            for array[...] in depth:
                yield array

        data = terrace.encode(reused(depth[0].copy()), frame_count=70, threads=2, keyint=4)
        assert_same(terrace.decode(data), depth)
        for name, wrong in ("shape", depth[0, :5]), ("mask", np.ma.masked_equal(depth[0], 0)):
            with self.assertRaises((TypeError, ValueError)):
                terrace.save(name, [*depth[:12], wrong, *depth[:9]], threads=2, keyint=4)
            assert_same(terrace.decode(name + ".part"), depth[:12])

    def test_links_permissions_and_pipes_stay_as_they_are(self):
        Path("private.trc").touch(0o600)
        os.symlink("private.trc", "link.trc")
        terrace.save("link.trc", clip())
        assert_same(terrace.decode("private.trc"), clip())
        self.assertEqual(os.stat("private.trc").st_mode & 0o777, 0o600)
        os.mkfifo("pipe")
        with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            terrace.save("pipe", clip())
            assert_same(terrace.decode(pipe), clip())

    def test_short_writes_are_finished(self):
        class Narrow(io.RawIOBase):
            taken = b""

            def write(self, data):
                self.taken += data[:7]
                return len(data[:7])

        file = Narrow()
        terrace.save(file, clip())
        self.assertEqual(file.taken, terrace.encode(clip()))

    def test_a_long_recording_is_never_held(self):
        rng = np.random.default_rng(3)
        noise = (rng.integers(0, 65536, (64, 64), np.uint16) for _ in range(400))
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        size = terrace.save("long.trc", noise, effort=1)
        self.assertEqual(sum(1 for _ in terrace.frames("long.trc")), 400)
        self.assertLess(tracemalloc.get_traced_memory()[1], size / 5)
