"""Pictures that are missing, unused, unreadable or too large."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from io import BytesIO

from lxml import etree

from exporter.archive.pictures import examine
from exporter.art.supplied import MOST_PIXELS, is_svg
from exporter.lint.findings import Fault, fault
from exporter.lint.packing import label
from gamecore.errors import InputError
from gamecore.parallel import map_parallel
from gamecore.vassal.definitions import Definitions
from gamecore.vassal.extensions import ExtendedModule
from gamecore.vassal.image_uses import ImageUse, image_uses, is_missing, unused_images
from gamecore.vassal.modulefile import LITTER, bitmap_size

LARGE_MIB = 256
"""Of decoded pixels: a quarter of the memory that VASSAL gives a module by default."""
MOST_TILER_MIB = 3072
"""By default the tiler may take three quarters of the computer's memory; this allows for one of 4 GiB."""
_SVG = "{http://www.w3.org/2000/svg}svg"
_ZERO = re.compile(r"[0.]+[a-z]*")
_WHEN_SHOWN = ("undecodable-image", "svg-size", "svg-relative-size", "image-colours")


def picture_faults(
    module: ExtendedModule, definitions: Definitions, in_setups: Collection[str]
) -> Iterator[Fault]:
    if module.is_extension:
        yield from _file_faults(module)
        return
    uses = list(image_uses(module, definitions))
    yield from _missing(module, uses)
    shown = set(map(module.image_entry, in_setups))
    unused = [
        label(module, it) for it in unused_images(module, uses) if it not in shown and not LITTER.search(it)
    ]
    own_code = any(entry.endswith(".class") for entry in module.entries)
    doubt = "the module's Java code, or a game in progress," if own_code else "a game in progress"
    yield from (
        fault("unused-image", name, f"nothing names it, though {doubt} may show it") for name in unused
    )
    unseen = set(unused)
    yield from (it for it in _file_faults(module) if it.subject not in unseen or it.check not in _WHEN_SHOWN)


def _missing(module: ExtendedModule, uses: list[ImageUse]) -> Iterator[Fault]:
    missing = defaultdict(list)
    for use in uses:
        # Only a help page finds a picture outside images/.
        misplaced = use.entry == use.image and use.role != "other"
        if misplaced or (not use.entry and is_missing(module, use.image)):
            place = f"prototype {use.prototype}" if use.prototype else " > ".join((*use.path, use.name))
            missing[use.image].append(place)
    alike = {_loosely(entry): entry for entry in module.entries}
    for image, places in missing.items():
        near = alike.get(_loosely(f"images/{image}")) or alike.get(_loosely(image))
        hint = f"; it has {near}, but VASSAL needs images/{image}" if near else ""
        yield fault("missing-image", image, f"the module does not hold this picture{hint}", places)


def _loosely(entry: str) -> str:
    return re.sub(r"\.(png|gif|jpe?g|svg)$", "", entry.replace("\\", "/").casefold())


def _file_faults(module: ExtendedModule) -> Iterator[Fault]:
    entries = [it for it in module.entries if it.startswith("images/") and it[-1] != "/"]
    entries = [entry for entry in entries if not LITTER.search(entry)]

    def read(entry: str) -> tuple[str, bytes | InputError]:
        try:
            return label(module, entry), module.read(entry)
        except InputError as error:
            return label(module, entry), error

    batch = min(32, 1 + len(entries) // 100)
    for faults in map_parallel(_check, map(read, entries), "Pictures", total=len(entries), batch=batch):
        yield from faults


def _check(picture: tuple[str, bytes | InputError]) -> list[Fault]:
    """The engine takes a picture for an SVG by its name alone, and any other by its content."""
    name, content = picture
    if isinstance(content, InputError):
        return [fault("damaged-entry", name, content.cause)]
    return list(_svg_faults(name, content) if name.endswith(".svg") else _bitmap_faults(name, content))


def _bitmap_faults(name: str, content: bytes) -> Iterator[Fault]:
    if is_svg(content):
        yield fault("undecodable-image", name, "it holds XML, and only a name that ends in .svg is read so")
        return
    width, height = bitmap_size(BytesIO(content)) or (0, 0)
    decoded = 4 * width * height >> 20
    tiler = int(1.66 * decoded + 150)  # As in the engine's TilingHandler.
    if decoded > LARGE_MIB:
        size = (
            f"{width:,} x {height:,} pixels take {decoded:,} MiB, and {tiler:,} MiB while VASSAL tiles them"
        )
        if tiler > MOST_TILER_MIB:
            yield fault("huge-image", name, f"{size}, more than it may have with 4 GiB; scale it down")
        else:
            yield fault("large-image", name, f"{size}; players short of memory may see grey tiles")
    if width * height > MOST_PIXELS:
        return
    try:
        facts = examine(name, content)
    except InputError:
        yield fault("undecodable-image", name, "it is damaged or not a picture; VASSAL may show part or none")
        return
    if facts.format == "WEBP":
        yield fault("undecodable-image", name, "VASSAL cannot read WebP; save it as PNG or JPEG")
    for warning in facts.warnings:
        if "colour" in warning:
            yield fault("image-colours", name, f"{warning}; save it again in sRGB")


def _svg_faults(name: str, content: bytes) -> Iterator[Fault]:
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", huge_tree=True))
    except etree.XMLSyntaxError as error:
        yield fault(
            "undecodable-image", name, f"it is named .svg, but is not valid XML at line {error.lineno}"
        )
        return
    sides = [root.get(side, "") for side in ("width", "height")]
    advice = "give it a width and a height in pixels"
    relative = any("%" in side for side in sides)
    if root.tag != _SVG:
        yield fault("undecodable-image", name, "it is named .svg, but its root is not in SVG's namespace")
    elif any(map(_ZERO.fullmatch, sides)) or (not root.get("viewBox") and (relative or not any(sides))):
        yield fault("svg-size", name, f"it has no size, so VASSAL shows nothing; {advice}")
    elif relative:
        yield fault(
            "svg-relative-size", name, f"its size is a percentage, which VASSAL has misread; {advice}"
        )
