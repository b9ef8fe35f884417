"""Streams on their way out: sources, seeking, joins and damage."""

import hashlib
import io
import mmap
import tracemalloc
import unittest
import zlib
from pathlib import Path

import numpy as np
import terrace
from scenes import assert_same, clip

STREAMS = Path(__file__).resolve().parents[2] / "streams"
DEPTH = clip(12)
ENCODER = terrace.Encoder(keyint=4)
PACKETS = [ENCODER.encode(depth).data for depth in DEPTH]
STREAM = b"".join(PACKETS)


class Trickle:
    """A connection that delivers a byte at a time."""

    def __init__(self, data):
        self.file = io.BytesIO(data)

    def read(self, size):
        return self.file.read(1)


class Reading(unittest.TestCase):
    def survivors(self, packets, kind=terrace.StreamError):
        """The numbers of the frames that come through damage, which must not go unreported."""
        data, problems = b"".join(packets), []
        self.assertRaises(kind, terrace.decode, data)
        found = list(terrace.frames(data, on_damage=problems.append))
        self.assertIsInstance(problems[0], kind)
        for frame in found:
            assert_same(frame.depth, DEPTH[frame.number])
        return [frame.number for frame in found]

    def test_sources(self):
        file = io.BytesIO(STREAM)
        for source in bytearray(STREAM), memoryview(STREAM), file, Trickle(STREAM):
            assert_same(terrace.decode(source), DEPTH)
        self.assertFalse(file.closed)
        self.assertRaisesRegex(TypeError, "binary file", terrace.decode, io.StringIO("text"))
        self.assertRaises(FileNotFoundError, terrace.decode, "absent.trc")
        self.assertRaisesRegex(terrace.StreamError, "empty", terrace.decode, b"")
        self.assertRaisesRegex(terrace.StreamError, "terrace packet", terrace.decode, b"\x89PNG")
        self.assertRaises(terrace.LimitError, terrace.decode, STREAM, max_pixels=767)

    def test_a_frame_does_not_wait_for_the_next(self):
        link = Trickle(STREAM)
        for count, _ in enumerate(terrace.frames(link), 1):
            self.assertEqual(link.file.tell(), sum(map(len, PACKETS[:count])))
        self.assertEqual(count, 12)

    def test_seeking_and_joins(self):
        both = np.concatenate([DEPTH, DEPTH])
        for start, stop in (0, 2), (3, 5), (4, None), (7, 15), (14, 99):
            assert_same(terrace.decode(STREAM * 2, start=start, stop=stop), both[start:stop])
        self.assertEqual([frame.number for frame in terrace.frames(STREAM * 2)], list(range(24)))
        assert_same(terrace.decode(STREAM + b"junk", stop=12), DEPTH)
        assert_same(terrace.decode(b"".join(PACKETS[2:]), start=4), DEPTH[4:])
        self.assertRaisesRegex(ValueError, "no frames", terrace.decode, STREAM, start=12)
        self.assertRaises(ValueError, terrace.decode, STREAM, start=-1)
        self.assertRaises(TypeError, terrace.decode, STREAM, start=1.5)

    def test_the_size_may_change_at_a_join(self):
        larger = np.tile(clip(1, np.float32)[0], (2, 2))
        data = STREAM + terrace.encode(larger)
        assert_same(list(terrace.frames(data))[-1].depth, larger)
        self.assertRaisesRegex(ValueError, "frame 12", terrace.decode, data)

    def test_any_damaged_byte_costs_only_the_rest_of_its_group(self):
        for at in range(0, len(PACKETS[5]), 3):
            damaged = bytearray(PACKETS[5])
            damaged[at] ^= 0x81
            self.assertEqual(
                self.survivors([*PACKETS[:5], damaged, *PACKETS[6:]]), [0, 1, 2, 3, 4, 8, 9, 10, 11]
            )

    def test_loss_junk_repeats_and_a_cut(self):
        everything, missing = list(range(12)), terrace.MissingReferenceError
        self.assertEqual(self.survivors(PACKETS[:1] + PACKETS[8:], missing), [0, 8, 9, 10, 11])
        self.assertEqual(self.survivors(PACKETS[1:], missing), everything[4:])
        self.assertEqual(self.survivors([STREAM[:-1]], terrace.TruncatedError), everything[:11])
        for again in 2, 4:  # as the command has it, a repeated key packet starts no new stream
            assert_same(terrace.decode(b"".join(PACKETS[: again + 1] + PACKETS[again:])), DEPTH)
        junk = np.random.default_rng(4).bytes(200_000)
        self.assertEqual(self.survivors([*PACKETS[:2], junk, *PACKETS[2:]]), everything)

    def test_a_later_format_asks_for_an_upgrade(self):
        later = STREAMS / "invalid/unsupported-version.trc"
        self.assertRaisesRegex(terrace.UnsupportedError, "upgrade", terrace.decode, later)

    def test_conformance_streams_decode_or_are_refused_as_listed(self):
        for line in (STREAMS / "list.txt").read_text().splitlines():
            name, _, digest, _, outcome = line.split()
            frames = terrace.frames(STREAMS / f"{name}.trc", view="all")
            with self.subTest(name):
                if name.startswith("scenes/"):
                    samples = b"".join(frame.depth.tobytes() for frame in frames)
                    self.assertEqual(hashlib.sha256(samples).hexdigest()[:16], digest)
                elif outcome != "ok" and not name.endswith("key-twice"):  # a repeat is ignored
                    self.assertRaises(terrace.Error, list, frames)

    def test_the_search_gives_up_on_crafted_junk(self):
        start = b"\xd7\x80\x80\x40"  # of a packet of a megabyte
        start += zlib.crc32(start).to_bytes(4, "little")[:2]
        problems = []
        self.assertEqual(list(terrace.frames(start * 400_000, on_damage=problems.append)), [])
        self.assertEqual(len(problems), 1)

    def test_buffers_are_read_in_place_and_as_often_as_asked(self):
        Path("long.trc").write_bytes(STREAM * 1000)
        with open("long.trc", "rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with mapped:
            for source in mapped, np.fromfile("long.trc", np.uint8), bytearray(mapped):
                tracemalloc.start()
                for _ in range(2):
                    assert_same(terrace.decode(source, start=6000, stop=6012), DEPTH)
                self.assertLess(tracemalloc.get_traced_memory()[1], len(mapped) / 10)
                tracemalloc.stop()
        self.assertRaisesRegex(TypeError, "buffer of bytes", terrace.decode, DEPTH)

    def test_a_lone_key_packet_is_a_still(self):
        decoder = terrace.Decoder()
        for source in PACKETS[4], np.frombuffer(PACKETS[4], np.uint8):
            assert_same(terrace.decode(source), DEPTH[4])
            assert_same(terrace.decode(source, threads=2), DEPTH[4])
            assert_same(decoder.decode(source).depth, DEPTH[4])
        self.assertEqual([frame.number for frame in terrace.frames(Trickle(PACKETS[4]))], [4])
        for packets in PACKETS[5:6], PACKETS[4:]:
            self.assertRaises(terrace.MissingReferenceError, terrace.decode, b"".join(packets))

    def test_threads_give_the_same_frames_and_failures(self):
        assert_same(terrace.decode(STREAM * 2, start=3, stop=12, threads=3), DEPTH[3:])
        for data in STREAM + b"\n" + STREAM, STREAM[:-1]:
            self.assertRaises(terrace.StreamError, terrace.decode, data, threads=3)

    def test_one_array_never_mixes_units_or_hole_rules(self):
        millimetres = terrace.encode(DEPTH, camera=terrace.Camera(unit=0.001))
        changes = {"unit": {"camera": terrace.Camera(unit=2e-4)}, "hole rule": {"holes": "none"}}
        for text, settings in changes.items():
            data = millimetres + terrace.encode(DEPTH, **settings)
            for threads in 1, 2:
                with self.assertRaisesRegex(ValueError, text + ".* frame 12"):
                    terrace.decode(data, threads=threads)
            self.assertEqual(len(list(terrace.frames(data))), 24)

    def test_a_file_s_own_exception_comes_through(self):
        class Broken:
            def read(self, size):
                raise ConnectionResetError

        self.assertRaises(ConnectionResetError, terrace.decode, Broken())
