"""Terrace as the compressor of a Zarr array."""

import unittest
import warnings

import numpy as np
from scenes import assert_same, clip

with warnings.catch_warnings():  # of what they import, which is not ours to mend
    warnings.simplefilter("ignore", DeprecationWarning)
    import zarr
    from terrace.zarr import Terrace


def stored(depth, chunks, order="C", **settings):
    store = {}
    zarr.array(depth, chunks=chunks, order=order, compressor=Terrace(**settings), store=store)
    return zarr.open(store, "r")[...]


class Chunks(unittest.TestCase):
    def test_any_chunks_return_exactly(self):
        depth = clip(7)
        for chunks in (4, 24, 32), (1, 10, 32), (3, 24, 3), (7, 1, 1):
            for order in "CF":
                assert_same(stored(depth, chunks, order), depth)
        floats = clip(6, np.float32).reshape(2, 3, 24, 32)
        assert_same(stored(floats, (2, 2, 24, 32)), floats)

    def test_a_bound_holds(self):
        errors = stored(clip(), (4, 24, 32), max_error=2) - clip().astype(int)
        self.assertIn(abs(errors).max(), (1, 2))

    def test_what_would_return_wrong_is_refused(self):
        for dtype in "i2", "i4", "u4":
            wide = (-clip().astype(int)).astype(dtype)
            self.assertTrue(np.array_equal(stored(wide, (4, 24, 32)), wide))
        self.assertRaisesRegex(TypeError, "one of", stored, clip().astype(float), (4, 24, 32))
        self.assertRaisesRegex(TypeError, "byte order", stored, clip().astype(">u2"), (4, 24, 32))
        self.assertRaisesRegex(TypeError, "two axes", Terrace().encode, clip().tobytes())
        self.assertRaisesRegex(ValueError, "drop frames", Terrace, bitrate=100, fps=30)
