"""Key-frame groups coded side by side, to the packets that one encoder would make."""

from __future__ import annotations

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Iterator

import numpy as np

from ._encoder import Encoder, Job, Packet
from ._images import as_array

# What was done of a group, and the failure that cut it short.
Coded = tuple[list[list[Packet]], "Exception | None"]

# Each thread holds a whole group's frames.
MAX_GROUP = 256
# The library's longest key-frame interval when it is given none.
AUTOMATIC_KEYINT = 32


def _code(encoder: Encoder, group: list[Job]) -> Coded:
    packets = []
    try:
        for job in group:
            packets.append(encoder._encode(job))
    except Exception as failure:
        return packets, failure
    return packets, None


def _held(job: Job) -> Job:
    """The caller may reuse its arrays for the next frame."""
    held = [{**view, "depth": as_array(view["depth"]).copy()} for view in job]
    for view in held:
        for name in ("color", "coded_color", "pose"):
            if view.get(name) is not None:
                view[name] = np.array(view[name])
    return held


def _take(jobs: Iterator[Job], count: int) -> tuple[list[Job], Exception | None]:
    group: list[Job] = []
    try:
        for _, job in zip(range(count), jobs):
            group.append(_held(job))
    except Exception as failure:
        return group, failure
    return group, None


def _finish(coded: Future[Coded]) -> Iterator[list[Packet]]:
    packets, failure = coded.result()
    yield from packets
    if failure:
        raise failure


def code_groups(
    encoder: Encoder, peak: float, jobs: Iterator[Job], length: int, threads: int
) -> Iterator[list[Packet]]:
    """Goes on from an encoder that has coded frame 0. A failure follows the frames before it."""
    running: deque[Future[Coded]] = deque()
    number, failure = 1, None
    groups = (encoder._settings.frame_count + length - 1) // length
    with ThreadPoolExecutor(threads) as pool:
        while not failure:
            group, failure = _take(jobs, length - number % length)
            if not group:
                break
            own = encoder if number % length else encoder._for_group(number, peak, groups)
            running.append(pool.submit(_code, own, group))
            number += len(group)
            if len(running) > threads:
                yield from _finish(running.popleft())
        while running:
            yield from _finish(running.popleft())
    if failure:
        raise failure
