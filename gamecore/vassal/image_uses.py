"""Which pictures a module uses, and where: on pieces through prototypes and layers, on boards, elsewhere."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from lxml.etree import _Element

from gamecore.vassal.definitions import Definition, Definitions, component_path, read_traits
from gamecore.vassal.modulefile import ModuleFile, class_name
from gamecore.vassal.pieces import Trait
from gamecore.vassal.sequence import decode

Role = Literal["face", "layer", "mask", "trait", "board", "chart", "die", "icon", "other"]
"""`face` is a basic piece's picture; `trait` is one such as the moved flag or a picture in a label."""

_IMG_TAG = re.compile(r"""<img\s[^<>]*?src\s*=\s*["']?([^"'<>]+?)["'>]""", re.IGNORECASE)
_PICTURE_ATTRIBUTE = re.compile(r"(icon|image)(name)?$", re.IGNORECASE)
_COMPONENT_ROLES: dict[str, Role] = {"Board": "board", "Chart": "chart", "SpecialDieFace": "die"}
_SHAPE_IMAGE = re.compile(r"[;,]n([^,]+)|;d[^N]*N (.+)")
_FIELD = re.compile(r'[^;,\t|"=\\]+')
_MAX_MARKER_DEPTH = 20
_ENGINE_IMAGES = """
    black.jpg camera.gif chart.gif chess_clock.png connect.gif counter.gif die.gif disconnect.gif Edit16.gif
    getMessages.gif globe_selected.gif globe_unselected.gif Help16.gif inventory.gif keyCommand.gif
    lockedRoom.gif map.gif mm-extension-active.png mm-extension-inactive.png mm-file.png
    mm-gamefolder-closed.png mm-gamefolder-open.png mm-module.png moved.gif notes.gif overview.gif
    playerAway.gif playerLooking.gif postMessage.gif recenter.gif Save16.gif SaveAs16.gif Splash.gif
    Splash.png status.gif StepForward16.gif thread.gif Undo16.gif unmoved.gif VASSAL-256x256.png zoom.png
    zoomIn.gif zoomIn.png zoomOut.gif zoomOut.png
"""
_ENGINE_PATHS = {f"images/{name}" for name in _ENGINE_IMAGES.split()}


class TraitImage(NamedTuple):
    image: str
    role: Role
    layer: str = ""
    """The layer's name."""
    level: int = 0
    """The layer's level, from 1."""
    level_name: str = ""


class ImageUse(NamedTuple):
    image: str
    """As the module names it."""
    entry: str | None
    """Its file. None if it is missing, is one of VASSAL's own, or is in the module that this extends."""
    role: Role
    name: str
    """Of the piece, the prototype or the component."""
    path: tuple[str, ...]
    """The palette tabs, map or other components around it."""
    element: _Element
    gpid: str = ""
    prototype: str = ""
    """The prototype that holds the trait. For one that no piece uses, this equals `name`."""
    layer: str = ""
    level: int = 0
    level_name: str = ""


def trait_images(trait: Trait) -> tuple[TraitImage, ...]:
    """The pictures that one trait names, with those of a piece that it places."""
    found = _type_images(trait.type, 0)
    return found + _html_images(trait.state) if "<" in trait.state else found


def _html_images(text: str) -> tuple[TraitImage, ...]:
    return tuple(TraitImage(image, "trait") for image in _IMG_TAG.findall(text))


@lru_cache(maxsize=4096)
def _type_images(trait_type: str, depth: int) -> tuple[TraitImage, ...]:
    fields = decode(trait_type, ";")
    kind, padded = fields[0], fields + [""] * 20
    found: list[TraitImage] = []
    if kind == "piece":
        found = [TraitImage(padded[3], "face")]
    elif kind == "emb2":
        names = dict(enumerate(decode(padded[17], ","), 1))
        levels = enumerate(decode(padded[16], ","), 1)
        found = [
            TraitImage(image, "layer", padded[19], level, names.get(level, "")) for level, image in levels
        ]
    elif kind == "emb":
        pairs = enumerate(([*decode(field, ","), ""] for field in fields[9:]), 1)
        found = [TraitImage(pair[0], "layer", "", level, pair[1]) for level, pair in pairs]
    elif kind == "obs":
        found = [
            TraitImage(padded[2], "mask"),
            TraitImage(padded[4][1:] if padded[4][:1] == "G" else "", "mask"),
        ]
    elif kind == "markmoved":
        found = [TraitImage(padded[1], "trait")]
    elif kind in ("nonRect", "nonRect2"):
        found = [TraitImage(old or new, "trait") for old, new in _SHAPE_IMAGE.findall(trait_type)]
    elif kind in ("placemark", "replace") and depth < _MAX_MARKER_DEPTH:
        found = [image for inner in read_traits(padded[3]) for image in _type_images(inner.type, depth + 1)]
    elif "<" in trait_type:
        found = list(_html_images(trait_type))
    return tuple(image for image in found if image.image.strip())


def image_uses(module: ModuleFile, definitions: Definitions | None = None) -> Iterator[ImageUse]:
    """Every use of a picture. Pieces come first, in the order of the build file."""
    definitions = definitions or Definitions(module)
    unused = dict(definitions.prototypes)
    for piece in definitions.pieces:
        expansion = definitions.expand(piece)
        for name in expansion.prototypes:
            unused.pop(name, None)
        yield from _piece_uses(module, piece, expansion.traits, expansion.sources)
    for name, prototype in unused.items():
        traits = prototype.traits[:-1]
        yield from _piece_uses(module, prototype, traits, (name,) * len(traits))
    for element in module.root.iter():
        for image, role in (*_component_images(element), *_page_images(module, element)):
            *path, name = component_path(element) or ("",)
            entry = module.image_entry(image)
            yield ImageUse(image, entry, role, name or class_name(element), tuple(path), element)


def is_missing(module: ModuleFile, image: str) -> bool:
    """Whether neither the module nor the engine has a picture. Web addresses and expressions may be found."""
    if module.image_entry(image) or image.startswith("/icons/") or re.search(r"[${]|^(https?|data):", image):
        return False
    path = image[1:] if image.startswith("/") else f"images/{image}"
    return not {path, f"{path}.gif"} & _ENGINE_PATHS


def unused_images(module: ModuleFile, uses: Iterable[ImageUse]) -> list[str]:
    """The entries under images/ that have none of the `uses`, and whose names stand nowhere else.

    A module's own Java classes, or a label's expression, may show any picture that a field names.
    """
    used = {use.entry for use in uses}
    left = [it for it in module.entries if it.startswith("images/") and it[-1] != "/" and it not in used]
    if left:
        texts = {text for part in module.root.iter() for text in (part.text or "", *part.values())}
        used = {module.image_entry(field) for text in texts for field in _FIELD.findall(text)}
    return [entry for entry in left if entry not in used]


def _piece_uses(
    module: ModuleFile, piece: Definition, traits: tuple[Trait, ...], sources: tuple[str, ...]
) -> Iterator[ImageUse]:
    path = piece.path
    for trait, source in zip(reversed(traits), reversed(sources), strict=True):
        for image, role, *layer in trait_images(trait):
            use = (
                image,
                module.image_entry(image),
                role,
                piece.name,
                path,
                piece.element,
                piece.gpid,
                source,
            )
            yield ImageUse._make((*use, *layer))


def _page_images(module: ModuleFile, element: _Element) -> list[tuple[str, Role]]:
    """Those of a help page or an HTML chart."""
    page = element.get("fileName", "")
    if not page.lower().endswith((".htm", ".html")) or page not in module.entries:
        return []
    return [(image, "other") for image in _IMG_TAG.findall(module.read(page).decode(errors="replace"))]


def _component_images(element: _Element) -> Iterator[tuple[str, Role]]:
    kind = class_name(element)
    for attribute, value in element.items():
        if not value.strip() or value in ("true", "false"):
            continue
        if _PICTURE_ATTRIBUTE.search(attribute) or (
            attribute == "fileName" and kind in ("Chart", "AboutScreen")
        ):
            yield value, _COMPONENT_ROLES.get(kind, "icon" if "icon" in attribute.lower() else "other")
        elif kind == "GamePieceImage" and attribute == "name":  # The editor generates this picture.
            yield value, "other"
        elif kind == "GamePieceImage" and attribute == "props":
            items = (decode(item, ";") for item in decode(value, ","))
            yield from ((item[3], "other") for item in items if item[0] == "Image" and "".join(item[3:4]))
        elif "<" in value:
            yield from ((image, "other") for image in _IMG_TAG.findall(value))
