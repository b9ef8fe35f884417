"""Terrace as a compressor of Zarr's chunks. It needs numcodecs: pip install 'terrace[zarr]'."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import numpy as np
from numcodecs import register_codec
from numcodecs.abc import Codec
from numcodecs.compat import ndarray_copy

from ._c import SAMPLE_TYPES
from ._encoder import Encoder
from ._reading import decode
from ._settings import Settings
from ._writing import encode

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Terrace(Codec):
    """Codes each chunk as a stream, whose frames are its last two axes. It takes `encode`'s
    settings, as far as JSON holds them."""

    codec_id = "terrace"

    def __init__(self, **settings: Unpack[Settings]) -> None:
        if settings.get("bitrate") is not None:
            raise ValueError("a bitrate may drop frames, which an array cannot show; use bpp")
        Encoder(**settings)  # finds wrong settings now, rather than at the first chunk
        self.settings = settings
        json.dumps(settings)

    def get_config(self) -> dict[str, Any]:
        return {"id": self.codec_id, **self.settings}

    def __repr__(self) -> str:
        return f"Terrace({', '.join(f'{name}={value!r}' for name, value in self.settings.items())})"

    def encode(self, buf: Any) -> bytes:
        # Zarr takes the decoded bytes for the chunk's own, in its own order of axes and bytes.
        if not isinstance(buf, np.ndarray) or buf.ndim < 2:
            raise TypeError("terrace codes arrays of two axes or more, with no filter before it")
        if not buf.dtype.isnative:
            raise TypeError(f"the array is {buf.dtype}, and must be in the machine's byte order")
        if buf.dtype not in SAMPLE_TYPES:
            names = ", ".join(map(str, SAMPLE_TYPES))
            raise TypeError(f"the array is {buf.dtype}, and must be one of {names}")
        chunk = buf.T if buf.flags.f_contiguous and not buf.flags.c_contiguous else buf
        chunk = np.atleast_2d(chunk.squeeze())
        return encode(list(chunk.reshape(-1, *chunk.shape[-2:])), **self.settings)

    def decode(self, buf: Any, out: Any = None) -> Any:
        limits = self.settings.get("max_side", 0), self.settings.get("max_pixels", 0)
        return ndarray_copy(decode(buf, max_side=limits[0], max_pixels=limits[1]), out)


register_codec(Terrace)
