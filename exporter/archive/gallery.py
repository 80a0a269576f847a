"""A searchable page of fronts and backs, with their credits."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from exporter.archive.collection import Collection, Location
from exporter.archive.faces import pair_backs
from exporter.archive.pages import inline, write_page
from exporter.art.supplied import decode
from gamecore.catalogue import Record
from gamecore.pages import check_page_path

_SIDE = 240


class Face(NamedTuple):
    record: Record
    address: str
    size: tuple[int, int]


class Gallery(NamedTuple):
    cards: int
    notes: list[str]
    problems: list[str]


def write_gallery(sources: Iterable[Location], out: Location, title: str = "") -> Gallery:
    check_page_path(Path(out))
    with Collection(sources) as collection:
        faces = [Face(item.record, *shown) for item, shown in collection.each(_preview, "Drawing")]
    by_key = {face.record.key: face for face in faces}
    backs = {key: by_key[back.key] for key, back in pair_backs([face.record for face in faces]).items()}
    beside_front = {back.record.key for back in backs.values()} - backs.keys()
    cards = [
        [face, backs[key]] if (key := face.record.key) in backs else [face]
        for face in faces
        if face.record.key not in beside_front
    ]
    cards.sort(
        key=lambda card: (card[0].record.game, not card[0].record.counter, card[0].record.name.lower())
    )
    games = sorted({face.record.game for face in faces} - {""})
    title = title or (games[0] if len(games) == 1 else "Counter archive")
    write_page(Path(out), "gallery.html", title=title, cards=cards, games=games, problems=collection.problems)
    return Gallery(len(cards), collection.notes, collection.problems)


def _preview(file: str, content: bytes) -> tuple[str, tuple[int, int]]:
    image = decode(file, content)
    return inline(image, _SIDE), image.size
