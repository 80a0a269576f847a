"""Keeps drawn pictures between builds, under a digest of their inputs and of the code that draws them."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import msgspec

from exporter.art.fonts import Font, using
from gamecore import hexgrid, layout
from gamecore.files import write_atomically

SPARE_BYTES = 16 * 2**20
"""Room for pictures that the last build did not use."""
LIBRARIES = ("PIL", "numpy", "shapely", "resvg_py", "fontpkg_roboto_condensed")


class Picture(NamedTuple):
    data: bytes
    width: int
    height: int
    extension: str
    """ "png" or "jpg"."""


@cache
def _code() -> bytes:
    """Changes with the drawing code, and when a library that it uses is installed anew."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(layout.__file__), Path(hexgrid.__file__)]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    for name in LIBRARIES:
        if (spec := find_spec(name)) and spec.origin:
            digest.update(str(Path(spec.origin).stat().st_mtime_ns).encode())
    return digest.digest()


class Cache:
    """One file a game. A damaged or unwritable file costs time and nothing else."""

    def __init__(self, file: Path | None, font: Font | None = None) -> None:
        self.file, self._font = file, font
        self.stored: dict[bytes, Picture] = {}
        self.used: dict[bytes, Picture] = {}
        if file:
            with suppress(OSError, msgspec.DecodeError):
                content = memoryview(file.read_bytes())
                if content[:36] == self._seal(content[36:]):
                    self.stored = msgspec.msgpack.decode(content[36:], type=dict[bytes, Picture])

    @staticmethod
    def _seal(body: bytes | memoryview) -> bytes:
        return _code() + zlib.crc32(body).to_bytes(4)

    def get(self, draw: Callable[[], Picture], *inputs: object) -> Picture:
        """`inputs` are all that the picture depends on; their `repr` must tell them apart."""
        return self._get(partial(self._lettered, draw), self._key(inputs))

    def begin(self, draw: Callable[[], Picture], *inputs: object, imports: str) -> Callable[[], Picture]:
        """Like `get`, but draws on another core. The result waits for the picture.

        The module that `draw` imports is loaded first, since a thread waits for its turn after each file.
        """
        draw = partial(self._lettered, draw)
        if (key := self._key(inputs)) not in self.stored:
            from gamecore.parallel import meanwhile

            import_module(imports)
            draw = meanwhile(draw)
        return partial(self._get, draw, key)

    def _key(self, inputs: tuple[object, ...]) -> bytes:
        digest = hashlib.sha256(self._font.digest.encode() if self._font else b"")
        for part in inputs:
            digest.update(
                hashlib.sha256(part).digest() if isinstance(part, bytes) else ascii([part]).encode()
            )
        return digest.digest()

    def _lettered(self, draw: Callable[[], Picture]) -> Picture:
        with using(self._font):
            return draw()

    def _get(self, draw: Callable[[], Picture], key: bytes) -> Picture:
        if key not in self.used:
            self.used[key] = self.stored.get(key) or draw()
        return self.used[key]

    def save(self) -> None:
        if not self.file or self.used.keys() <= self.stored.keys():
            return
        kept, room = dict(self.used), SPARE_BYTES
        for key, picture in self.stored.items():
            if key not in kept and (room := room - len(picture.data)) >= 0:
                kept[key] = picture
        body = msgspec.msgpack.encode(kept)
        with suppress(OSError):
            write_atomically(self.file, self._seal(body) + body)
        self.stored = kept
