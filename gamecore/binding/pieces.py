"""Each counter as a VASSAL piece: its traits, and its state.

A change to a piece logs the state of every trait twice, so the traits are few and their states short.
"""

import zlib
from collections import defaultdict
from typing import NamedTuple

from gamecore.binding import traits
from gamecore.binding.menus import HIDE, LOSE, REGAIN, RESTORE, SEND, STATUS, Menu, Menus, grave
from gamecore.binding.protocol import COMMAND_REPORT, INTENT, MAP, SOLITAIRE, side_names
from gamecore.binding.text import as_format, literal, plain
from gamecore.layout import Layout
from gamecore.model import Counter, Game
from gamecore.vassal.sequence import encode, encode_chain

Pixel = tuple[int, int]

UNIT_ID, OWNER, TIER = "UnitId", "Owner", "Tier"
MARKER_TIER = "marker"
"""Markers lie under units, in stacks of their own, and show at one corner."""
STEP_LAYER, STATUS_LAYER = "Step", "Status_"

ROLE = "Role"
"""What the unit is declared as, plus ROLES times what it was in this phase's last battle."""
ATTACKER, TARGET, ROLES = 1, 2, 3
DECLARED_ROLES = {"attacker": ATTACKER, "target": TARGET, "withdraw": 0}

FOUGHT_KEY, NEW_PHASE_KEY = traits.named_key("fought"), traits.named_key("new-phase")
_CLEAR_TRAIL_KEY = traits.named_key("clear-trail")
MOST_GPID = 10**9

MOVED_IMAGE = "badge-moved.png"
ROLE_IMAGES = {
    ATTACKER: "badge-attacker.png",
    TARGET: "badge-target.png",
    ROLES * ATTACKER: "badge-has-attacked.png",
    ROLES * TARGET: "badge-was-attacked.png",
}
_HERE, _BEFORE = 'GetString("LocationName")', 'GetString("oldLocationName")'
_REPORT = (
    '{"'
    + COMMAND_REPORT.format(
        command='"+menuCommand+"',
        piece='"+newPieceName+"',
        place=f'"+{_BEFORE}+({_BEFORE}=={_HERE}?"":" \u2192 "+{_HERE})',
    )
    + "}"
)


def face_image(counter: Counter, losses: int) -> str:
    return f"face-{counter.id}-{losses}.png"


def back_image(counter: Counter) -> str:
    return f"back-{counter.id}.png"


def status_image(status: str) -> str:
    return f"status-{status}.png"


def lapse_key(status: str) -> str:
    return traits.named_key(f"lapse.{status}")


def piece_name(counter: Counter, losses: int = 0) -> str:
    return plain(counter.name) + _strength(counter, losses)


def _strength(counter: Counter, losses: int) -> str:
    return f" ({counter.steps - losses} of {counter.steps} steps)" if losses else ""


class PieceState(NamedTuple):
    at: Pixel | None = None
    losses: int = 0
    statuses: frozenset[str] = frozenset()
    role: int = 0
    moved: bool = False
    trail: tuple[Pixel, ...] = ()
    masked: bool = False
    memory: tuple[str, ...] = ()
    """Names and values that the engine keeps of the last move."""


class Definition(NamedTuple):
    gpid: str
    type: str
    template: str
    """The state, with fields for `str.format`."""
    statuses: tuple[str, ...]

    def state(self, state: PieceState) -> str:
        x, y = state.at or (0, 0)
        points = "".join([f"{x},{y};" for x, y in state.trail])
        memory = encode(("", *state.memory), ";")
        return self.template.format(
            *[1 if status in state.statuses else -1 for status in self.statuses],
            level=state.losses + 1,
            role=state.role,
            badge=state.role + 1,
            moved=str(state.moved).lower(),
            mask="nobody" if state.masked else "null",
            trail=f"true;{'Map0' if points else ''};{len(state.trail)};{points}true",
            basic=f"{MAP if state.at else 'null'};{x};{y};{self.gpid};{len(state.memory) // 2}{memory}",
        )


class Pieces:
    def __init__(self, game: Game, layout: Layout) -> None:
        self.game, self.layout, self.menus = game, layout, Menus(game)
        self._gpids = _gpids(game)
        self._definitions: dict[str, Definition] = {}
        self._commands: dict[int, list[tuple[str, str]]] = {}
        self._shared_badges: dict[tuple[int, int], list[tuple[str, str]]] = {}
        self._ranks: dict[str, dict[str, int]] = defaultdict(dict)
        for counter in sorted(game.counters.values(), key=lambda counter: counter.kind != "unit"):
            for side in {"", counter.side}:
                self._ranks[side][counter.id] = len(self._ranks[side])

    def __getitem__(self, id: str) -> Definition:
        if id not in self._definitions:
            counter = self.game.counters[id]
            parts = self._supply(counter) if counter.unlimited else self._tracked(counter)
            types, states = zip(*parts, (traits.basic(plain(counter.name)), "{basic}"), strict=True)
            statuses = () if counter.unlimited else self._statuses(self.menus.of(counter))
            self._definitions[id] = Definition(
                self._gpids[id], encode_chain(types), encode_chain(states), statuses
            )
        return self._definitions[id]

    def home(self, counter: Counter, box: str) -> Pixel:
        """Where a command puts the counter in a box."""
        spec = self.game.spec.boxes[box]
        return self.layout.slot(box, 0 if spec.kind == "cup" else self._ranks[spec.side].get(counter.id, 0))

    def _offset(self, counter: Counter) -> int:
        return self.game.spec.art.counter_size // 7 if counter.kind == "marker" else 0

    def _faces(self, counter: Counter, **keys: str) -> tuple[str, str]:
        images = [face_image(counter, losses) for losses in range(counter.steps)]
        names = ["", *(f"+{_strength(counter, losses)}" for losses in range(1, counter.steps))]
        return traits.layer(STEP_LAYER, images, names, self._offset(counter), **keys), "{level}"

    def _supply(self, counter: Counter) -> list[tuple[str, str]]:
        """An unlimited marker has no id, and the referee never sees it."""
        delete, flip = self.menus.delete_key, traits.named_key("flip") if counter.steps > 1 else ""
        return [
            (traits.report([delete], "Delete: $oldPieceName$"), "-1"),
            (traits.delete(delete), ""),
            self._faces(counter, flip=flip),
            (traits.marker(TIER), counter.kind),
        ]

    def _tracked(self, counter: Counter) -> list[tuple[str, str]]:
        menu, size, offset = self.menus.of(counter), self.game.spec.art.counter_size, self._offset(counter)
        parts = [*self._menu(menu), *self._sending(counter, menu)]
        if self.menus.cups(counter) and not self.menus.conceals(counter):
            parts.append(self._mask(counter, menu))
        parts += self._badges(menu, offset)
        corner = -(size // 2) - offset, -(size // 2) + offset - size // 5
        marks = {UNIT_ID: counter.id, OWNER: str([*self.game.spec.sides, ""].index(counter.side))}
        marks |= {TIER: MARKER_TIER} if counter.kind == "marker" else {}
        face = self._faces(counter, up=menu.key(LOSE), down=menu.key(REGAIN), reset=menu.key(RESTORE))
        notes = [
            (traits.trail(size // 10, _CLEAR_TRAIL_KEY), "{trail}"),
            (traits.moved_mark(MOVED_IMAGE, *corner, NEW_PHASE_KEY), "{moved}"),
            (traits.marker(*marks), ",".join(marks.values())),
        ]
        if self.menus.conceals(counter):
            # The opponent's commands and the tracker's must reach all but the face.
            return [
                *self._owner_only(counter, menu.key(HIDE)),
                *parts,
                *notes,
                self._mask(counter, menu),
                face,
            ]
        # The notes lie under the face, so the mark of a move sticks out above the counter.
        return [*parts, face, *notes]

    def _badges(self, menu: Menu, offset: int) -> list[tuple[str, str]]:
        if (key := (id(menu), offset)) not in self._shared_badges:
            parts = self._shared_badges[key] = self._roles(menu, offset)
            for at, status in enumerate(self._statuses(menu)):
                lapse = lapse_key(status) if self.game.spec.statuses[status].until else ""
                name, image, toggle = STATUS_LAYER + status, status_image(status), menu.key(STATUS, status)
                layer = traits.layer(name, [image], offset=offset, toggle=toggle, reset=lapse)
                parts.append((layer, f"{{{at}}}"))
        return self._shared_badges[key]

    def _mask(self, counter: Counter, menu: Menu) -> tuple[str, str]:
        return traits.mask(back_image(counter), "a hidden counter", menu.key(HIDE)), "{mask};"

    def _owner_only(self, counter: Counter, key: str) -> list[tuple[str, str]]:
        if not counter.side:
            return []
        owners = side_names(self.game)[counter.side], SOLITAIRE
        other = "&&".join(f'GetString("PlayerSide")!={literal(name)}' for name in owners)
        return [(traits.bar(key, f"{{{other}}}"), "")]

    def _statuses(self, menu: Menu) -> tuple[str, ...]:
        return tuple(status for action, status in menu.edits if action == STATUS)

    def _menu(self, menu: Menu) -> list[tuple[str, str]]:
        """One trait shows every entry and logs its intent. Those further in answer the same keys unseen."""
        if id(menu) not in self._commands:
            entries, submenus = menu.entries(), defaultdict(list)
            for entry in entries:
                if entry.submenu:
                    submenus[entry.submenu].append(entry.text)
            changes = [(entry.text, entry.key, entry.intent.text()) for entry in entries]
            parts = [
                (traits.report([entry.key for entry in entries], _REPORT), "-1"),
                *((traits.submenu(*submenu), "") for submenu in submenus.items()),
                (traits.set_global(INTENT, changes), ""),
            ]
            self._commands[id(menu)] = parts if entries else []
        return self._commands[id(menu)]

    def _sending(self, counter: Counter, menu: Menu) -> list[tuple[str, str]]:
        keys = tuple([entry.key for (action, _), entry in menu.edits.items() if action in (SEND, LOSE)])
        parts = [(traits.trigger(keys, _CLEAR_TRAIL_KEY), "")] if keys else []
        for (action, box), entry in menu.edits.items():
            if action == SEND and self.game.spec.boxes[box].kind == "cup":
                parts.append((traits.return_to(entry.key, as_format(self.game.place_name(box))), ""))
            elif action == SEND:
                parts.append((traits.send_to(entry.key, *self.home(counter, box)), ";;"))
            elif action == LOSE and (dead := grave(self.game, counter)):
                # This acts before the layer turns, and sends the unit nowhere unless it is on its last step.
                (x, y), last = self.home(counter, dead), f"{STEP_LAYER}_Level=={counter.steps}"
                x_or_stay, y_or_stay = f"{{{last}?{x}:CurrentX}}", f"{{{last}?{y}:CurrentY}}"
                parts.append((traits.send_to(entry.key, x_or_stay, y_or_stay), ";;"))
        return parts

    def _roles(self, menu: Menu, offset: int) -> list[tuple[str, str]]:
        changes = [
            (entry.key, f"{{{ROLE}-{ROLE}%{ROLES}+{DECLARED_ROLES[command]}}}")
            for (command, _), entry in menu.declarations.items()
            if command in DECLARED_ROLES
        ]
        if not changes:
            return []
        changes += [(FOUGHT_KEY, f"{{{ROLE}%{ROLES}*{ROLES}}}"), (NEW_PHASE_KEY, "0")]
        images = [ROLE_IMAGES.get(role % ROLES or role, "") for role in range(ROLES * ROLES)]
        return [
            (traits.dynamic(ROLE, changes), "{role}"),
            (traits.layer("Badge", images, offset=offset, follows=ROLE), "{badge}"),
        ]


def _gpids(game: Game) -> dict[str, str]:
    """From each id, so that they survive a change of rows. Of two ids that collide, the later moves on."""
    owners: dict[int, str] = {}
    for id in sorted(game.counters):
        gpid = zlib.crc32(id.encode()) % MOST_GPID
        while gpid in owners:
            gpid = (gpid + 1) % MOST_GPID
        owners[gpid] = id
    return {id: str(gpid) for gpid, id in owners.items()}
