"""Makes the RTP chain's input (`prepare`), and judges its output (`judge GAPS RUN`)."""
import contextlib
import random
import re
import socket
import sys
import time
from pathlib import Path

import numpy as np

FRAMES, HEIGHT, WIDTH, FPS = 3600, 48, 64, 30
PORTS = 6
# A colour frame shows its number as black and white squares, which survive lossy coding.
BITS, SQUARE = 12, 16
# So many of the latest depth frames must have their colour within this many nanoseconds.
IN_STEP_FRAMES, IN_STEP_NS = 45, 1e9 / FPS / 4
SHOWN = re.compile(r"filename=\(string\)((\D+)\d+),.*running-time=\(guint64\)(\d+)")


def depth_frame(number):
    frame = np.random.default_rng(number).integers(1000, 1064, (HEIGHT, WIDTH)).astype("<u2")
    frame[0, 0] = number
    return frame.tobytes()


def color_frame(number):
    squares = 16 + 219 * (number >> np.arange(BITS) & 1).reshape(HEIGHT // SQUARE, -1)
    luma = squares.repeat(SQUARE, 0).repeat(SQUARE, 1).astype("u1")
    return luma.tobytes() + bytes([128]) * (HEIGHT * WIDTH // 2)


def color_number(data):
    luma = np.frombuffer(data, "u1", HEIGHT * WIDTH).reshape(-1, SQUARE, WIDTH // SQUARE, SQUARE)
    return int((luma.mean((1, 3)).ravel() > 128) @ (1 << np.arange(BITS)))


def depth_number(data):
    number = int.from_bytes(data[:2], "little")
    assert data == depth_frame(number), f"depth frame {number} is wrong"
    return number


def free_ports():
    """The first of a run of free ports, below those that the kernel hands out."""
    while True:
        first = random.randrange(20000, 32000)
        with contextlib.suppress(OSError), contextlib.ExitStack() as held:
            for port in range(first, first + PORTS):
                held.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
            return first


def prepare():
    Path("sent.depth").write_bytes(b"".join(map(depth_frame, range(FRAMES))))
    Path("sent.color").write_bytes(b"".join(map(color_frame, range(FRAMES))))
    print(free_ports())


def arrivals():
    """Yields the kind, number and running time of each frame that the receiver shows."""
    deadline = time.monotonic() + FRAMES / FPS
    with open("received") as log:
        line = ""
        while time.monotonic() < deadline and not Path("ended").exists():
            line += log.readline()
            if not line.endswith("\n"):
                time.sleep(0.05)
                continue
            shown = SHOWN.search(line)
            line = ""
            if shown:
                number_of = depth_number if shown[2] == "depth" else color_number
                yield shown[2], number_of(Path(shown[1]).read_bytes()), int(shown[3])


def judge(wanted_gaps, wanted_run):
    times = {"depth": {}, "color": {}}
    depth, color = times.values()
    gaps, last, in_step, run, longest = 0, None, 0, 0, 0
    for kind, number, running_time in arrivals():
        if kind == "depth":
            assert last is None or number > last, f"depth frame {number} came after {last}"
            gaps += last is not None and number > last + 1
            run = run + 1 if last == number - 1 else 1
            last, longest = number, max(longest, run)
        times[kind][number] = running_time
        if number in depth and number in color:
            in_step = in_step + 1 if abs(depth[number] - color[number]) < IN_STEP_NS else 0
        if gaps >= wanted_gaps and longest >= wanted_run and in_step >= IN_STEP_FRAMES:
            return
    sys.exit(f"{len(depth)} depth and {len(color)} colour frames, {gaps} gaps, "
             f"{longest} in a row, {in_step} in step")


if sys.argv[1] == "prepare":
    prepare()
else:
    judge(*map(int, sys.argv[2:]))
