"""Depth and colour as another camera sees them, and as points."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._camera import Camera, put_camera
from ._decoder import Frame
from ._errors import check
from ._images import Image, stream_of


@dataclass(frozen=True, eq=False)
class View:
    """Depth, and colour with the same field of view: (height, width, 3) or grey, uint8 or uint16.

    The camera's intrinsics are in the depth's pixels. Without a target camera, the value v moves a
    point v * shift + offset pixels to the left.
    """

    depth: ArrayLike = field(repr=False)
    color: ArrayLike | None = field(default=None, repr=False)
    camera: Camera | None = None
    holes: Literal["zero", "none"] = "zero"
    max_value: int | None = None
    nodata: float | Sequence[float] | None = None
    shift: float = 0.0
    offset: float = 0.0

    @staticmethod
    def of(frame: Frame, color: ArrayLike | None = None) -> View:
        """A decoded frame, with its own pose and all that its stream says."""
        camera = frame.camera if frame.pose is None else replace(frame.camera, pose=frame.pose)
        return View(frame.depth, color, camera, frame.holes, frame.max_value, frame.nodata)


def _picture_rows(color: ArrayLike | None) -> NDArray[Any]:
    if color is None:
        raise ValueError("a view needs colour to be rendered")
    array = np.asarray(color)
    native = array.dtype.newbyteorder("=")
    if native not in (np.uint8, np.uint16):
        raise TypeError(f"the colour is {array.dtype}, and must be uint8 or uint16")
    if array.ndim < 2 or array.shape[2:] not in ((), (3,)):
        raise ValueError(f"colour is (height, width, 3) or (height, width), not {array.shape}")
    return np.ascontiguousarray(array, native)


def _picture(rows: NDArray[Any]) -> _c.Picture:
    picture = _c.Picture(bits=8 * rows.itemsize)
    picture.put("height", rows.shape[0])
    picture.put("width", rows.shape[1])
    picture.put("layout", "rgb" if rows.ndim == 3 else "yuv400")
    picture.planes[0], picture.strides[0] = rows.ctypes.data, rows[:1].nbytes
    return picture


def _view(view: View, image: Image) -> _c.View:
    info = stream_of(image.depth, view.camera, view.holes, view.max_value, view.nodata)
    made = _c.View(info, image.struct.depth, image.struct.depth_stride)
    made.put("shift", view.shift)
    made.put("offset", view.offset)
    return made


def render(
    views: View | Sequence[View],
    target: Camera | None = None,
    *,
    shape: tuple[int, int] | None = None,
) -> NDArray[Any]:
    """What the target sees of the views, in their colour's type. Gaps are filled from behind.

    The picture has the (height, width) of `shape`, or else of the first colour, and the target's
    intrinsics are in its pixels. Without a target, the views are rectified and hold disparity.
    """
    views = [views] if isinstance(views, View) else list(views)
    if not views:
        raise ValueError("there are no views to render")
    images = [Image(view.depth, nodata=view.nodata) for view in views]
    colors = [_picture_rows(view.color) for view in views]
    structs = (_c.View * len(views))(*map(_view, views, images))
    for struct, color in zip(structs, colors):
        struct.color = _picture(color)
    height, width = colors[0].shape[:2] if shape is None else shape
    picture = np.empty((height, width, *colors[0].shape[2:]), colors[0].dtype)
    camera = None
    if target is not None:
        put_camera(camera := _c.StreamInfo(), target)
    renderer, error = _c.Handle(), _c.Error()
    check(_c.library.terrace_renderer_create(None, renderer, error), error)
    renderer.destroy_with(_c.library.terrace_renderer_destroy)
    status = _c.library.terrace_render(
        renderer, structs, len(views), camera, _picture(picture), error
    )
    check(status, error)
    return picture


def points(view: View) -> NDArray[np.float32]:
    """Each pixel's world x, y and z, as (height, width, 3). Holes are NaN."""
    image, error = Image(view.depth, nodata=view.nodata), _c.Error()
    xyz = np.empty((*image.depth.shape, 3), np.float32)
    check(_c.library.terrace_view_points(_view(view, image), xyz.ctypes.data, error), error)
    return xyz
