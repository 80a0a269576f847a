"""The module's pictures, under the names that its components use."""

import io

from exporter.art import Art, Picture
from gamecore.artspec import StatusStyle
from gamecore.binding import pieces
from gamecore.binding.pieces import ATTACKER, ROLE_IMAGES, ROLES, TARGET, Pieces

_ROLE_BADGES = {
    ATTACKER: ("ATTACK", "#1449d6"),
    TARGET: ("TARGET", "#f26a00"),
    ROLES * ATTACKER: ("Attacked", "#5b5b5b"),
    ROLES * TARGET: ("Defended", "#5b5b5b"),
}
_MOVED_COLOUR = "#30363d"
_STATUS_COLOURS = ("#6a3d9a", "#1b7f5c", "#8c510a", "#a31566")


class Images:
    def __init__(self, art: Art) -> None:
        self.art = art
        self.entries: dict[str, bytes] = {}

    def add(self, stem: str, picture: Picture) -> str:
        return self._keep(f"{stem}.{picture.extension}", picture)

    def icon(self, name: str) -> str:
        return self.add(f"icon-{name}", self.art.icon(name))

    def _keep(self, name: str, picture: Picture) -> str:
        self.entries[f"images/{name}"] = picture.data
        return name

    def add_pieces(self, all_pieces: Pieces) -> None:
        art, game = self.art, all_pieces.game
        for counter in game.counters.values():
            for losses in range(counter.steps):
                self._keep(pieces.face_image(counter, losses), art.face(counter, losses))
            if all_pieces.menus.has_back(counter):
                self._keep(pieces.back_image(counter), art.back(counter))
        tracked = [all_pieces[id] for id, counter in game.counters.items() if not counter.unlimited]
        if any(ROLE_IMAGES[TARGET] in piece.type for piece in tracked):
            for role, (text, colour) in _ROLE_BADGES.items():
                badge = art.badge(text, colour, 0)
                self._keep(ROLE_IMAGES[role], _framed(badge, colour) if role < ROLES else badge)
        borne = {status for piece in tracked for status in piece.statuses}
        self._keep(pieces.MOVED_IMAGE, art.badge("Moved", _MOVED_COLOUR, 1))
        for at, (id, status) in enumerate(game.spec.statuses.items()):
            if id not in borne:
                continue
            style = game.spec.art.statuses.get(id, StatusStyle())
            text = style.label or status.name or id
            colour = style.colour or _STATUS_COLOURS[at % len(_STATUS_COLOURS)]
            slot = 2 + at % 2 if style.slot is None else style.slot
            badge = art.veil(text, colour) if style.veil else art.badge(text, colour, slot)
            self._keep(pieces.status_image(id), badge)


def _framed(badge: Picture, colour: str) -> Picture:
    """A frame round the counter shows a declaration at any zoom."""
    from PIL import Image, ImageDraw

    rim = max(3, badge.width // 12)
    width, height = badge.width + 2 * rim, badge.height + 2 * rim
    image, file = Image.new("RGBA", (width, height)), io.BytesIO()
    ImageDraw.Draw(image).rounded_rectangle((0, 0, width - 1, height - 1), 2 * rim, None, colour, rim + 1)
    image.alpha_composite(Image.open(io.BytesIO(badge.data)).convert("RGBA"), (rim, rim))
    image.save(file, "PNG")
    return Picture(file.getvalue(), width, height, "png")
