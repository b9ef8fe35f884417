"""Signed and 32-bit integers, and doubles."""

import unittest

import numpy as np
import terrace
from scenes import assert_same, clip

DEPTH = clip().astype(int)
VALID = DEPTH != 0
# The last frame is farther, so that its rounding takes more of each bound than the first's.
DOUBLES = (DEPTH / 7001 + 500) * VALID * np.array([1, 1, 1, 1, 1, 4])[:, None, None]


def errors(depth, **settings):
    return abs(terrace.decode(terrace.encode(depth, **settings)).astype(float) - depth)[VALID]


class Types(unittest.TestCase):
    def test_wide_integers_return_in_their_type(self):
        for dtype, offset in ("i2", -9000), ("i4", -(2**30)), ("u4", 2**32 - 9000):
            depth = ((DEPTH + offset) * VALID).astype(dtype)
            data = terrace.encode(depth)
            assert_same(terrace.decode(data), depth)
            with terrace.open(data) as recording:
                assert_same(recording[3].depth, depth[3])
            self.assertLessEqual(errors(depth, max_error=2).max(), 2)
            self.assertLessEqual(np.mean(errors(depth, rms_error=3) ** 2), 9)

    def test_other_integers_take_a_type_that_fits(self):
        for depth, dtype in (DEPTH.astype("i1"), "i2"), (-DEPTH, "i4"), (DEPTH + 2**31, "u4"):
            assert_same(terrace.decode(terrace.encode(depth)), depth.astype(dtype))
        for wrong in DEPTH + 2**32, [-DEPTH[0], DEPTH[1] + 2**31]:
            self.assertRaisesRegex(ValueError, "fit", terrace.encode, wrong)

    def test_every_type_renders_alike(self):
        color = np.random.default_rng(1).integers(0, 256, (24, 32, 3), np.uint8)
        first, *others = (
            terrace.render(terrace.View(DEPTH[0].astype(dtype), color, shift=0.002))
            for dtype in ("u2", "i2", "i4", "u4", "f8")
        )
        for picture in others:
            assert_same(picture, first)

    def test_bounds_hold_against_doubles(self):
        for bound in 0.1, 0.0003, 0.000123:
            self.assertLessEqual(errors(DOUBLES, max_error=bound, threads=2, keyint=2).max(), bound)
        self.assertLessEqual((errors(DOUBLES, relative_error=3e-7) / DOUBLES[VALID]).max(), 3e-7)
        self.assertLessEqual(np.mean(errors(DOUBLES, rms_error=2e-4) ** 2), 4e-8)
        self.assertLessEqual(np.mean(errors(DOUBLES, psnr=128) ** 2), 501**2 * 10**-12.8)
        self.assertLessEqual(8 * len(terrace.encode(DOUBLES, bpp=4)), 4 * DOUBLES.size)
        with self.assertRaisesRegex(ValueError, "float32 cannot meet"):
            terrace.encode(DOUBLES, max_error=5e-5)

    def test_lossless_doubles_must_fit_or_be_rounded(self):
        self.assertRaisesRegex(ValueError, "round_to_float32", terrace.encode, DOUBLES)
        rounded = terrace.encode(DOUBLES.astype("f4"))
        self.assertEqual(terrace.encode(DOUBLES, round_to_float32=True), rounded)
        self.assertEqual(terrace.encode(DOUBLES.astype("f4").astype(float)), rounded)

    def test_rounding_keeps_holes_and_valid_samples_apart(self):
        depth = np.array([[1e-60, -1e300, 0.1, 0.1 + 1e-12, 0, 7]])
        self.assertRaisesRegex(ValueError, "nodata", terrace.encode, depth, max_error=1)
        back = terrace.decode(terrace.encode(depth, nodata=[-1e300, 0.1], round_to_float32=True))[0]
        self.assertEqual(list(back[[1, 2, 4]]), [-np.inf, np.float32(0.1), 0])
        self.assertTrue(back[0] > 0 and back[3] != back[2])
