"""Spells the unusual and the invalid streams bit by bit: python3 streams/spell FOLDER.

An invalid stream's name starts with the word of its refusal, and it differs from a good stream in
the one thing that the rest of the name says.
"""

import sys
from pathlib import Path

import version_1
import version_2

for folder, streams in (
    ("unusual", version_1.UNUSUAL | version_2.UNUSUAL),
    ("invalid", version_1.INVALID | version_2.INVALID),
):
    Path(sys.argv[1], folder).mkdir()
    for name, stream in streams.items():
        Path(sys.argv[1], folder, name + ".trc").write_bytes(stream)
