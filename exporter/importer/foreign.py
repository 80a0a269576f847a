"""Imports a module that hexreferee did not build."""

from collections.abc import Sequence

import msgspec

from exporter.importer import bundled, new_game
from exporter.importer.board import Boxes, HexMap, read_areas, read_hex_map, write_hexes
from exporter.importer.clock import Clock, read_tracker, write_clock, write_tracks
from exporter.importer.counters import Unit, read_units, write_piece_binding
from exporter.importer.draft import Draft, Ids, one_line, toml_table
from exporter.importer.setups import SetupReader, write_setups
from exporter.importer.surfaces import Window, read_windows
from gamecore.folder import GAME_FILE
from gamecore.foreign import BINDING_FILE
from gamecore.foreign.places import Places
from gamecore.foreign.schema import BindingSpec
from gamecore.model import Game
from gamecore.phrases import counted
from gamecore.schema import FORMAT
from gamecore.settings import ART_FILE
from gamecore.vassal.definitions import Definitions
from gamecore.vassal.locations import Locations
from gamecore.vassal.modulefile import class_name

_NOT_SIDES = ("solitaire", "solo", "referee", "moderator", "observer", "umpire")
_COMPONENTS = {
    "Dice buttons": ("DiceButton", "SpecialDiceButton", "InternetDiceButton", "RandomTextButton"),
    "Buttons that run the module's own commands": ("DoActionButton", "GlobalKeyCommand", "MassKeyCommand"),
    "Global properties": ("GlobalProperty",),
    "Help pages": ("HelpFile", "BrowserHelpFile", "BrowserPDFFile", "HtmlChart"),
}


def import_foreign(draft: Draft, boards: Sequence[str], base: Game | None, extends: str) -> None:
    """With a `base`, whose name or path is `extends`, the game takes its rules from that."""
    root = draft.module.root
    windows = read_windows(draft, boards)
    hex_map = read_hex_map(draft, windows)
    units = read_units(draft, Definitions(draft.module))
    clock = read_tracker(draft)
    seats = [entry.text or "" for entry in root.iterfind("VASSAL.build.module.PlayerRoster/entry")]
    seats = [seat for seat in dict.fromkeys(seats) if seat.strip() and seat.lower() not in _NOT_SIDES]
    maps = [element.get("mapName", "") for element in Locations(draft.module, {}).maps]
    spec = BindingSpec(module=root.get("name", ""), maps=maps, map=hex_map.binding)
    top: dict[str, object] = {"format": FORMAT, "id": Ids("game").new(draft.title), "name": draft.title}
    top |= {
        "description": one_line(root.get("description", "")),
        "version": one_line(root.get("version", "")),
    }
    write_hexes(draft, hex_map, with_regions=base is None)
    if base:
        top |= {"extends": extends, "replaces": bundled.replaced_files(base)}
        bundled.write_map(draft, base, hex_map)
        read_areas(draft, windows, hex_map, Boxes(base.spec.boxes))
        bundled.write_counters(draft, base, units)
        bundled.match_phases(draft, base, clock)
        spec.seats = bundled.match_seats(base, seats)
    else:
        sides = new_game.write_sides(draft, seats)
        spec.seats = {seat: id for id, seat in sides.items() if seats}
        units = _add_own_game(draft, windows, hex_map, units, clock, spec, sides)
    _write_binding(draft, spec)
    write_clock(draft, clock, bundled.moves_a_turn(base) if base else 0)
    turns = base.spec.sequence.turns if base else clock.turns
    if not write_tracks(draft, windows, [] if clock.tracker else units, turns) and not clock.tracker:
        draft.next_steps.append("The module has no turn tracker: say in the binding what tells the turn.")
    write_piece_binding(draft, units)
    _write_art(draft, hex_map)
    _note_components(draft)
    draft.next_steps.append(
        "Enter the terrain with 'hexreferee edit', then set complete = true in binding.toml."
    )
    draft.files[GAME_FILE] = "\n".join([toml_table("", top), *draft.settings]).encode()
    draft.files[BINDING_FILE] = "\n".join(draft.binding).encode()


def _add_own_game(
    draft: Draft,
    windows: list[Window],
    hex_map: HexMap,
    units: list[Unit],
    clock: Clock,
    spec: BindingSpec,
    sides: dict[str, str],
) -> list[Unit]:
    """Returns the units, with those that set-ups add."""
    boxes, ids = Boxes({}), Ids("piece", ["all", "unit", "marker", "chit", *sides])
    places = Places(spec, read_areas(draft, windows, hex_map, boxes), hex_map.grid, hex_map.hexes)
    for unit in units:
        unit.id = ids.new(unit.name)
    reader = SetupReader(draft, units, ids, spec, places)
    start, saves = reader.new_game(windows, hex_map.grid, hex_map.hexes), list(reader.saves())
    setups = [*saves, start] if start.placed or not saves else saves
    units = [each for unit in units for each in (unit, *unit.copies)]
    new_game.write_counters(draft, units, sides)
    new_game.write_sequence(draft, clock, sides)
    times = [_time(clock, setup.tracker_states) for setup in setups]
    write_setups(draft, setups, hex_map.grid, next(iter(boxes.new)), times)
    new_game.write_rules(draft)
    return units


def _time(clock: Clock, states: dict[str, str]) -> dict[str, object]:
    if not clock.tracker or clock.tracker.id not in states:
        return {}
    turn, phase = clock.tracker.time(states[clock.tracker.id])
    return {"turn": turn, "phase": phase} if 1 <= turn <= clock.turns else {}


def _write_binding(draft: Draft, spec: BindingSpec) -> None:
    draft.binding.append(toml_table("", {"module": spec.module, "maps": spec.maps}))
    advice = {
        "hex": "the centre of this hex is at x, y",
        "dx": "pixels from one column to the next",
        "dy": "pixels from one row to the next",
        "complete": "true once every terrain, road, hexside and region is entered",
    }
    draft.binding.append(toml_table("[map]", msgspec.structs.asdict(spec.map), advice))
    draft.binding.append(toml_table("[seats]", spec.seats))


def _write_art(draft: Draft, hex_map: HexMap) -> None:
    charts: dict[str, str] = {}
    for chart in draft.module.root.iter("VASSAL.build.widget.Chart"):
        if (image := chart.get("fileName")) and (picture := draft.picture(image)):
            title = one_line(chart.get("chartName", "")) or "Chart"
            charts[f"{title} {len(charts) + 1}" if title in charts else title] = picture
    tables = {"[map]": msgspec.structs.asdict(hex_map.picture) if hex_map.picture else {}, "[charts]": charts}
    if text := "\n".join(toml_table(heading, settings) for heading, settings in tables.items() if settings):
        draft.files[ART_FILE] = text.encode()
    if charts:
        draft.carried.append(counted(len(charts), "chart"))


def _note_components(draft: Draft) -> None:
    groups = {kind: group for group, kinds in _COMPONENTS.items() for kind in kinds}
    for element in draft.module.root.iter():
        tag, kind = str(element.tag), class_name(element)
        if "." in tag and not tag.startswith("VASSAL."):
            draft.leave_out("Custom components, whose code is never run", tag)
        elif kind in groups:
            names = (element.get(attribute) for attribute in ("name", "title", "chartName", "tooltip"))
            draft.leave_out(groups[kind], next(filter(None, names), kind))
