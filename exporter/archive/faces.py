"""Works out which pictures are the fronts and backs of which counters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from gamecore.catalogue import Record
from gamecore.vassal.image_uses import ImageUse

_ENDING = re.compile(r"(.+?)[-_. ](front|back|f|b|r)", re.IGNORECASE)
_TURNS_OVER = re.compile(r"flip|back|revers|reduc|step", re.IGNORECASE)


def faces_from_names(records: Sequence[Record]) -> None:
    """`x-front` and `x-back` say what they are; `x-f` or `x` with `x-b` or `x-r` count only as a pair."""
    counters: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in records:
        stem = record.name.removesuffix(PurePosixPath(record.name).suffix)
        counter, ending = match.groups() if (match := _ENDING.fullmatch(stem)) else (stem, "")
        counters[counter][ending.lower()] = record
    for counter, endings in counters.items():
        faces = {ending: "back" if ending in ("back", "b", "r") else "front" for ending in endings}
        for ending, record in endings.items():
            if len(ending) > 1 or len(set(faces.values())) > 1:
                record.counter, record.face = counter, faces[ending]


def faces_from_pieces(records: dict[str, Record], uses: Iterable[ImageUse]) -> None:
    """`records` are by entry. A piece with no back has a front only if most of those beside it have one."""
    panels: dict[tuple[str, ...], list[tuple[ImageUse, ImageUse | None]]] = defaultdict(list)
    shown = (use for use in uses if use.role in ("face", "layer", "mask") and use.prototype != use.name)
    for _, group in groupby(shown, lambda use: use.element):
        front, *others = group
        backs = (
            use
            for use in others
            if use.image != front.image
            and (not use.prototype or _TURNS_OVER.search(f"{use.layer} {use.level_name}"))
        )
        panels[front.path].append((front, next(backs, None)))
    names: dict[str, set[str]] = defaultdict(set)
    for pieces in panels.values():
        two_sided = sum(back is not None for _, back in pieces) > len(pieces) / 2
        for front, back in pieces:
            if front.entry not in records:
                continue
            names[front.entry].add(front.name)
            record = records[front.entry]
            if (back or two_sided) and not record.face:
                record.face = "front"
            if back and not record.back:
                record.back = records[back.entry].name if back.entry in records else back.image
            if back and back.entry in records:
                names[back.entry].add(front.name)
                records[back.entry].face = records[back.entry].face or "back"
    for entry, counters in names.items():
        records[entry].counter = " ".join(counters.pop().split()) if len(counters) == 1 else ""


def pair_backs(records: Sequence[Record]) -> dict[tuple[str, str], Record]:
    """The back of each front that has one, by the front's key."""
    by_key = {record.key: record for record in records}
    named = {(record.game, record.back) for record in records}
    by_counter = {
        (record.game, record.counter.lower()): record
        for record in records
        if record.face == "back" and record.counter and record.key not in named
    }
    backs = {
        it.key: by_key.get((it.game, it.back)) if it.back else by_counter.get((it.game, it.counter.lower()))
        for it in records
        if it.back or it.face == "front"
    }
    return {key: back for key, back in backs.items() if back}
