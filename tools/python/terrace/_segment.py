"""A frame's regions."""

from __future__ import annotations

import ctypes
from typing import Literal, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._camera import Camera
from ._errors import check
from ._images import Image, stream_of


def segment(
    depth: ArrayLike,
    color: ArrayLike | None = None,
    *,
    method: Literal["auto", "joint", "color", "depth", "planes", "z"] = "auto",
    camera: Camera | None = None,
    holes: Literal["zero", "none"] = "zero",
    max_value: int | None = None,
    nodata: float | Sequence[float] | None = None,
    clusters: int | None = None,
    lambda_: float | None = None,
    min_region: int | None = None,
    seed: int | None = None,
    max_angle: float | None = None,
    max_distance: float | None = None,
    window: int | None = None,
    seed_quality: float | None = None,
    zeta: float | None = None,
    kappa: float | None = None,
    bayesian_stage: bool = True,
) -> NDArray[np.uint16]:
    """Labels each pixel with its region, from 1 up, or with 0 for none.

    The keywords are those of terrace_segment_settings; None leaves the library's default.
    """
    settings = _c.SegmentSettings()
    _c.library.terrace_segment_defaults(settings)
    settings.no_bayesian_stage = not bayesian_stage
    for name, value in dict(
        method=method, clusters=clusters, lambda_=lambda_, min_region=min_region, seed=seed,
        max_angle=max_angle, max_distance=max_distance, window=window, seed_quality=seed_quality,
        zeta=zeta, kappa=kappa,
    ).items():
        if value is not None:
            settings.put(name.rstrip("_"), value, name)
    image = Image(depth, color, nodata=nodata)
    stream = stream_of(image.depth, camera, holes, max_value, nodata)
    labels, error = np.empty(image.depth.shape, np.uint16), _c.Error()
    status = _c.library.terrace_segment(
        settings, stream, image.struct, labels.ctypes.data, ctypes.c_int(), error
    )
    check(status, error)
    return labels
