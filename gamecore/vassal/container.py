"""The files that hold a VASSAL log or save: a ZIP archive around masked text."""

import binascii
import codecs
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from gamecore.errors import InputError

if TYPE_CHECKING:
    from lxml.etree import _Element

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_METADATA_BYTES = 2**20
_CHUNK_BYTES = 2**16
_WRITING_KEY = 0x5A
_EFFORT = 3
"""The best of zlib's fast levels."""

Source = str | PathLike[str] | bytes


class Metadata(NamedTuple):
    """The `moduledata` or `savedata` entry. Only the first has a name."""

    name: str = ""
    version: str = ""
    vassal_version: str = ""
    description: str = ""
    saved_at: str = "0"
    """Milliseconds since 1970."""
    extra1: str = ""
    extra2: str = ""


_METADATA_TAGS = ("name", "version", "VassalVersion", "description", "dateSaved", "extra1", "extra2")


class SavedGame:
    """A log or save, from a path or from bytes with a name for messages. Holds no file open."""

    def __init__(self, source: Source, name: str = "") -> None:
        self._source = source
        self.name = name or ("log" if isinstance(source, bytes) else str(source))

    def text(self) -> Iterator[str]:
        """The unmasked command text, in chunks that end anywhere."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with self._open() as (file, archive):
            if archive is None:
                check_size(self.name, "the file", file.seek(0, io.SEEK_END), MAX_UNPACKED_BYTES)
                file.seek(0)
            elif "savedGame" in archive.namelist():
                file = open_entry(archive, "savedGame", self.name, MAX_UNPACKED_BYTES)
            else:
                raise InputError(self.name, "this is not a VASSAL log or save: it has no savedGame entry")
            with file:
                yield from map(decoder.decode, self._unmask(file))
        yield decoder.decode(b"", final=True)

    def metadata(self, entry: str = "moduledata") -> Metadata | None:
        """What the file says of its module, or with "savedata" of itself. Old files say nothing."""
        with self._open() as (_, archive):
            if archive is None or entry not in archive.namelist():
                return None
            with open_entry(archive, entry, self.name, MAX_METADATA_BYTES) as file:
                return read_metadata(file.read(), self.name, entry)

    @contextmanager
    def _open(self) -> Iterator[tuple[IO[bytes], zipfile.ZipFile | None]]:
        source = self._source
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            if file.read(2) != b"PK":
                yield file, None
                return
            with archive_errors(self.name), zipfile.ZipFile(file) as archive:
                yield file, archive

    def _unmask(self, file: IO[bytes]) -> Iterator[bytes]:
        head = file.read(5)
        chunks = iter(lambda: file.read(_CHUNK_BYTES), b"")
        if head == b"!VCSK":
            try:
                mask = _mask(int(file.read(2), 16))
                for chunk in chunks:
                    yield binascii.a2b_hex(chunk.rstrip()).translate(mask)
            except ValueError:
                raise InputError(
                    self.name, "the saved game is damaged or cut short: bad hex digits"
                ) from None
        elif head[:-1] == b"VOBS":
            mask = _mask(head[-1])
            yield from (chunk.translate(mask) for chunk in chunks)
        else:
            yield head
            yield from chunks


@contextmanager
def archive_errors(name: str, entry: str = "") -> Iterator[None]:
    """Turns whatever a broken ZIP archive raises into an InputError."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise InputError(name, "it is damaged, cut short or not a ZIP archive", entry) from None


def open_entry(archive: zipfile.ZipFile, entry: str, name: str, limit: int) -> IO[bytes]:
    """Opens an entry of the file `name`, unless it unpacks to more than `limit` bytes."""
    info = archive.getinfo(entry)
    check_size(name, entry, info.file_size, limit)
    if info.flag_bits & 1:
        raise InputError(name, "the entry is encrypted", entry)
    # VASSAL reads no other methods, and zipfile does not bound the memory that they take.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(name, "the entry is packed by a method that VASSAL cannot read", entry)
    if info.header_offset < 0:
        raise zipfile.BadZipFile
    return archive.open(info)


def parse_xml(content: bytes, name: str, entry: str) -> "_Element":
    """Parses XML from the file `name` without expanding entities or fetching anything."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(name, "the XML is malformed or too deep", f"{entry} line {error.lineno}") from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError(name, "the XML declares a document type, which VASSAL never writes", entry)
    return root


def read_metadata(content: bytes, name: str, entry: str = "moduledata") -> Metadata:
    root = parse_xml(content, name, entry)
    return Metadata(*(root.findtext(tag, "") for tag in _METADATA_TAGS))


def write_metadata(metadata: Metadata) -> bytes:
    from lxml import etree

    root = etree.Element("data", version="1")
    for tag, value in zip(_METADATA_TAGS, metadata, strict=True):
        if value or tag != "name":
            etree.SubElement(root, tag).text = value
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def write_archive(entries: Mapping[str, bytes]) -> bytes:
    """A ZIP archive that holds nothing of the clock or the platform. PNG and JPEG are stored as they are."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            info = zipfile.ZipInfo(name, (2000, 1, 1, 0, 0, 0))
            info.create_system = 3
            info.external_attr = 0o644 << 16
            packed = not content or name.lower().endswith((".png", ".jpg", ".jpeg"))
            archive.writestr(info, content, zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED, _EFFORT)
    return buffer.getvalue()


def write_saved_game(text: str, module: Metadata, description: str = "") -> bytes:
    """The bytes of a .vsav or .vlog that holds the command text. The same input gives the same bytes."""
    masked = binascii.b2a_hex(text.encode().translate(_mask(_WRITING_KEY)))
    return write_archive(
        {
            "savedGame": b"!VCSK%02x%b" % (_WRITING_KEY, masked),
            "savedata": write_metadata(module._replace(name="", description=description)),
            "moduledata": write_metadata(module),
        }
    )


def _mask(key: int) -> bytes:
    return bytes(byte ^ key for byte in range(256))


def check_size(name: str, what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(name, f"{what} unpacks to more than the limit of {limit // 2**20} MiB")
