"""The binding and the command make the same streams, and read each other's."""

import subprocess
import unittest
from pathlib import Path

import numpy as np
import terrace
from scenes import assert_same, clip, colors


def run(line):
    subprocess.run(["terrace", *line.split(), "--quiet", "--force"], check=True)


class Command(unittest.TestCase):
    def test_matroska_is_refused_with_a_way_to_its_stream(self):
        np.save("depth.npy", clip())
        run("encode depth.npy -o IN.mkv")
        for source in ("IN.mkv", Path("IN.mkv").read_bytes()):
            with self.assertRaisesRegex(terrace.StreamError, "Matroska") as refusal:
                terrace.open(source)
        subprocess.run([*str(refusal.exception).split("`")[1].split(), "-v", "error"], check=True)
        assert_same(terrace.decode("OUT.trc"), clip())
        self.assertRaisesRegex(ValueError, "Matroska", terrace.save, "new.mkv", clip())

    def test_the_same_settings_give_the_same_streams(self):
        color = colors()
        Path("color.raw").write_bytes(color.tobytes())
        paint = "--color color.raw --color-size 32x24 --color-pix-fmt rgb24"
        camera = terrace.Camera((30, 31, 15.5, 11.5), unit=0.001)
        for dtype, options, settings in (
            (np.uint8, "--holes none --effort 1", dict(holes="none", effort=1)),
            (np.uint16, "--max-error 2 --keyint 4", dict(max_error=2, keyint=4)),
            (np.float32, "--max-error 0.5%", dict(relative_error=0.005)),
            (np.uint16, "--bpp 1 --bits 12", dict(bpp=1, max_value=4095)),
            (np.uint16, "--bitrate 40 --fps 30 --intrinsics 30,31,15.5,11.5 --unit 0.001",
             dict(bitrate=40, fps=30, camera=camera)),
            (np.uint16, f"--psnr 45 --profile paper --clusters 4 --lambda 2 --grid 4 {paint}",
             dict(psnr=45, profile="paper", clusters=4, lambda_=2, grid=4,
                  color=np.asfortranarray(color))),
            (np.uint8, f"--psnr 40 --tune synthesis --shift 0.25 {paint}",
             dict(psnr=40, tune="synthesis", shift=0.25, color=color)),
        ):
            with self.subTest(options):
                np.save("depth.npy", clip(dtype=dtype))
                run(f"encode depth.npy {options} -o theirs.trc")
                terrace.save("ours.trc", clip(dtype=dtype), **settings)
                self.assertEqual(Path("ours.trc").read_bytes(), Path("theirs.trc").read_bytes())
                run("decode ours.trc -o decoded.npy")
                assert_same(terrace.decode("theirs.trc"), np.load("decoded.npy"))
