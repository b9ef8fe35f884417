"""Builds libterrace with the project's Makefile and puts it inside the package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parents[2]
HEADER = (ROOT / "common/terrace.h").read_text()


class MakeLibrary(build_ext):
    def get_ext_filename(self, name: str) -> str:
        return name.replace(".", "/") + ".so"

    def build_extension(self, extension: Extension) -> None:
        library = os.environ.get("BUILD", "build") + "/libterrace.so"
        if subprocess.call(["make", f"--jobs={os.cpu_count() or 1}", library], cwd=ROOT):
            raise SystemExit(
                "libterrace did not build. It needs a C compiler, pkg-config, OpenJPEG and zlib;"
                f" on Debian or Ubuntu, {ROOT}/tools/setup.sh installs them."
            )
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / library, target)


setup(
    name="terrace",
    version=".".join(re.findall(r"#define TERRACE_VERSION_\w+ (\d+)", HEADER)),
    description="A codec for depth maps",
    license="BSD-2-Clause",
    license_files=["../../LICENSE"],
    python_requires=">=3.9",
    install_requires=["numpy>=1.21"],
    extras_require={"zarr": ["numcodecs>=0.10"]},
    entry_points={"numcodecs.codecs": ["terrace = terrace.zarr:Terrace"]},
    packages=["terrace"],
    package_data={"terrace": ["py.typed"]},
    ext_modules=[Extension("terrace.libterrace", sources=[])],
    cmdclass={"build_ext": MakeLibrary},
)
