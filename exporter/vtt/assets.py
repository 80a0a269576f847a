"""The package's pictures, under the names by which a server knows them."""

import zlib

from exporter.art import Art, Picture

MOST_BYTES = 10 * 2**20
"""A server refuses a package with a picture this large."""


class Assets:
    def __init__(self, art: Art) -> None:
        self.art = art
        self.entries: dict[str, bytes] = {}

    def url(self, picture: Picture) -> str:
        data = picture.data
        if len(data) >= MOST_BYTES:
            data = self.art.part(picture, extension="jpg").data
        signed_crc = int.from_bytes(zlib.crc32(data).to_bytes(4), signed=True)
        name = f"assets/{signed_crc}_{len(data)}"
        self.entries[name] = data
        return f"/{name}"
