"""Cameras and poses, to and from their structs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c

_NUMBERS = ("skew", "unit", "znear", "zfar", "baseline", "disparity_offset")
_RANGES = ("longitude_range", "latitude_range")


@dataclass(frozen=True)
class Camera:
    """What a stream says of its camera. It returns exactly.

    `intrinsics` is (fx, fy, cx, cy) in pixels, and `pose` a camera-to-world matrix for frames that
    have none of their own. `meaning` says how a stored value v gives the distance z, and by default
    follows from the fields that are given:

        "linear"     z = v * unit
        "inverse"    1/z = v / max_value * (1/znear - 1/zfar) + 1/zfar
        "disparity"  z = baseline * fx / (v * unit + disparity_offset)

    An equirectangular camera has `longitude_range` and `latitude_range`, each (min, max) in
    degrees, in place of intrinsics.
    """

    intrinsics: tuple[float, float, float, float] | None = None
    unit: float = 0.0
    znear: float = 0.0
    zfar: float = 0.0
    baseline: float = 0.0
    disparity_offset: float = 0.0
    skew: float = 0.0
    world_z: bool = False
    pose: ArrayLike | None = None
    meaning: Literal["unknown", "linear", "inverse", "disparity"] | None = None
    longitude_range: tuple[float, float] | None = None
    latitude_range: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        # Arrays become tuples, so that cameras can be compared and hashed.
        if self.intrinsics is not None:
            if np.shape(self.intrinsics) != (4,):
                raise ValueError("intrinsics must be the four numbers (fx, fy, cx, cy)")
            object.__setattr__(self, "intrinsics", tuple(map(float, self.intrinsics)))
        if self.longitude_range is not None or self.latitude_range is not None:
            for field in _RANGES:
                if np.shape(getattr(self, field)) != (2,):
                    raise ValueError(f"{field} must be the two numbers (min, max)")
                object.__setattr__(self, field, tuple(map(float, getattr(self, field))))
        if self.pose is not None:
            rows = pose_from_c(pose_to_c(self.pose)).tolist()
            object.__setattr__(self, "pose", tuple(map(tuple, rows)))
        if self.meaning is None:
            object.__setattr__(self, "meaning", self._implied_meaning())

    def _implied_meaning(self) -> str:
        if self.znear or self.zfar:
            return "inverse"
        if self.baseline and not self.unit:
            raise ValueError("disparity needs a unit: the pixels in one stored unit, such as 1")
        if self.baseline:
            return "disparity"
        return "linear" if self.unit else "unknown"


def pose_to_c(pose: ArrayLike) -> _c.Pose:
    matrix = np.asarray(pose, np.float64)
    if matrix.shape not in ((3, 4), (4, 4)) or (matrix[3:] != (0, 0, 0, 1)).any():
        raise ValueError("a pose must be a 3x4 matrix, or a 4x4 one whose last row is 0 0 0 1")
    return _c.Pose(tuple(matrix[:3, :3].flat), tuple(matrix[:3, 3]))


def pose_from_c(pose: _c.Pose) -> NDArray[np.float64]:
    matrix = np.eye(4)
    matrix[:3, :3] = np.reshape(pose.rotation, (3, 3))
    matrix[:3, 3] = pose.position
    return matrix


def put_camera(stream: _c.StreamInfo, camera: Camera) -> None:
    if not isinstance(camera, Camera):
        raise TypeError(f"camera is {camera!r}, and must be a terrace.Camera")
    made = _c.Camera(world_z=camera.world_z)
    for field in ("meaning", *_NUMBERS):
        made.put(field, getattr(camera, field))
    if camera.intrinsics is not None:
        made.has_intrinsics = True
        made.fx, made.fy, made.cx, made.cy = camera.intrinsics
    if camera.pose is not None:
        made.has_pose, made.pose = True, pose_to_c(camera.pose)
    stream.camera = made
    if camera.longitude_range is not None:
        stream.put("projection", "equirectangular")
        stream.longitude_range = camera.longitude_range
        stream.latitude_range = camera.latitude_range


def camera_of(stream: _c.StreamInfo) -> Camera:
    camera = stream.camera
    fields = {field: getattr(camera, field) for field in _NUMBERS}
    if stream.projection:
        fields.update({field: tuple(getattr(stream, field)) for field in _RANGES})
    return Camera(
        intrinsics=(camera.fx, camera.fy, camera.cx, camera.cy) if camera.has_intrinsics else None,
        pose=pose_from_c(camera.pose) if camera.has_pose else None,
        meaning=_c.CHOICES["meaning"][camera.meaning],
        world_z=camera.world_z,
        **fields,
    )
