"""Frames in any order, through terrace.open."""

import gzip
import io
import mmap
import multiprocessing
import os
import pickle
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import terrace
from scenes import assert_same

# Noise makes packets that are long enough to be indexed without their checksums.
DEPTH = np.random.default_rng(5).integers(1, 4000, (12, 24, 32), np.uint16)
POSES = [np.eye(4) + number * np.eye(4, k=3) for number in range(11)] + [None]
TIMES = [None] + [2**60 + 1000 * number for number in range(1, 12)]
ENCODER = terrace.Encoder(keyint=4)
PACKETS = [
    ENCODER.encode(depth, timestamp_ns=time, pose=pose).data
    for depth, time, pose in zip(DEPTH, TIMES, POSES)
]
STREAM = b"".join(PACKETS)
ORDER = np.random.default_rng(6).integers(0, 12, 200)


def check_frames(recording):
    for number in ORDER:
        assert_same(recording[number].depth, DEPTH[number])


class Recordings(unittest.TestCase):
    def setUp(self):
        Path("x.trc").write_bytes(STREAM)

    def test_a_lossy_frame_has_a_region_map(self):
        box = np.pad(np.ones((12, 20), bool), 10)
        depth = np.where(box, 1000, 3000).astype(np.uint16)
        depth[0, 0] = 0
        depth[-1] += np.arange(40, dtype=np.uint16)
        stream = terrace.Encoder(psnr=50, residual="jpeg2000").encode(depth).data
        decoder = terrace.Decoder()
        self.assertIsNone(decoder.region_map())
        decoder.decode(stream)
        for regions in terrace.open(stream).region_map(0), decoder.region_map():
            assert_same(regions.labels, ((1 + box) * (depth > 0)).astype(np.uint32))
            assert_same(regions.left, box != np.roll(box, 1, 1))
            assert_same(regions.up, box != np.roll(box, 1, 0))
        self.assertIsNone(terrace.open(STREAM).region_map(3))

    def test_sources(self):
        Path("x.gz").write_bytes(gzip.compress(STREAM))
        with open("x.trc", "rb") as file, gzip.open("x.gz") as zipped:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
                for source in "x.trc", STREAM, io.BytesIO(STREAM), file, zipped, mapped:
                    with terrace.open(source) as recording:
                        assert_same(recording.read(), DEPTH)
                    self.assertRaisesRegex(ValueError, "closed", recording.read, 0)
        self.assertRaisesRegex(terrace.StreamError, "empty", terrace.open, b"")
        self.assertRaisesRegex(ValueError, "pipe", terrace.open, os.devnull)
        limited = terrace.open(STREAM, max_side=31)
        for number in 2, 2, 3, 0:
            self.assertRaises(terrace.LimitError, limited.read, number)

    def test_indices_slices_and_batches(self):
        for threads in 1, 3:
            recording = terrace.open(STREAM * 2, threads=threads)
            both = np.concatenate([DEPTH, DEPTH])
            self.assertEqual((len(recording), recording[-1].number), (24, 23))
            self.assertEqual([frame.number for frame in recording[9:15:2]], [9, 11, 13])
            assert_same(np.stack([frame.depth for frame in recording]), both)
            for index in 5, np.int64(-2), slice(None, None, -3), slice(0), [7, 23, 7, 0], ORDER:
                assert_same(recording.read(index), both[index])
        self.assertRaises(IndexError, recording.read, [0, 24])
        for wrong in 1.0, (1, 2), [True, False], "1":
            self.assertRaises(TypeError, recording.read, wrong)

    def test_out(self):
        recording = terrace.open(STREAM)
        for out in np.zeros((2, 24, 32), np.uint16), np.zeros((32, 24, 2), np.uint16).T:
            self.assertIs(recording.read([6, 1], out=out), out)
            assert_same(out, DEPTH[[6, 1]])
        recording.read(3, out=out[0])
        assert_same(out[0], DEPTH[3])
        self.assertRaises(ValueError, recording.read, [1], out=out)
        self.assertRaises(TypeError, recording.read, [1, 2], out=out.astype(">u2"))
        self.assertRaises(ValueError, recording.read, 0, out=np.broadcast_to(out[0], (24, 32)))

    def test_timestamps_poses_and_lookup(self):
        recording = terrace.open(STREAM)
        self.assertEqual(recording.timestamps_ns.tolist(), TIMES)
        assert_same(recording.poses[:11], np.stack(POSES[:11]))
        self.assertTrue(np.isnan(recording.poses[11]).all())
        for time, number in (0, 1), (TIMES[5] + 499, 5), (TIMES[5] + 501, 6):
            self.assertEqual(recording.at(time).number, number)
        self.assertEqual(recording.at(TIMES[5] + 7, tolerance_ns=7).number, 5)
        self.assertRaises(KeyError, recording.at, TIMES[5] + 8, tolerance_ns=7)
        self.assertRaisesRegex(ValueError, "timestamp", terrace.open(PACKETS[0]).at, 0)

    def test_damage_costs_its_own_frames_and_gives_no_wrong_tag(self):
        for at in range(40):
            damaged = bytearray(PACKETS[6])
            damaged[at] ^= 0x10
            recording = terrace.open(b"".join([*PACKETS[:6], damaged, *PACKETS[7:]]))
            good = [0, 1, 2, 3, 4, 5, 8, 9, 10, 11]
            assert_same(recording.read(good), DEPTH[good])
            for number in 6, 7:
                self.assertRaisesRegex(terrace.StreamError, f"me {number}", recording.read, number)
            self.assertEqual(recording.timestamps_ns.tolist(), [*TIMES[:6], None, *TIMES[7:]])

    def test_a_file_that_is_cut_while_open(self):
        recording = terrace.open("x.trc")
        os.truncate("x.trc", len(STREAM) - 10)
        self.assertRaises(terrace.TruncatedError, recording.read, 11)
        assert_same(recording.read(3), DEPTH[3])

    def test_threads_and_forks_share_a_recording(self):
        recording = terrace.open("x.trc")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(check_frames, [recording] * 4))
        fork = multiprocessing.get_context("fork")
        children = [fork.Process(target=check_frames, args=[recording]) for _ in range(2)]
        for child in children:
            child.start()
        check_frames(recording)
        for child in children:
            child.join()
            self.assertEqual(child.exitcode, 0)

    def test_pickles(self):
        check_frames(pickle.loads(pickle.dumps(terrace.open(STREAM))))
        pickled = pickle.dumps(terrace.open("x.trc"))
        self.assertLess(len(pickled), 1000)
        Path("x.trc").write_bytes(STREAM * 2)
        assert_same(pickle.loads(pickled).read(), DEPTH)
        terrace.save("x.trc", np.tile(DEPTH[::-1], (2, 1, 1)))
        self.assertRaisesRegex(terrace.StreamError, "changed", pickle.loads, pickled)
