"""Strikes, raids and targeting against installations (9.0, 11.8, 12.0, 13.3.1, 15.5.2).

Air defence and weather only worsen a roll, so the tables give the most damage that may be marked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from enforcement.events import Declaration, Move, Roll, StatusChange
from enforcement.rules import Action, Fault, Procedure, Rules
from enforcement.rulesets.next_war_korea.air import Mission, rating
from enforcement.rulesets.next_war_korea.installations import (
    DESTROYED,
    MARKER_TYPES,
    STATUS_LEVELS,
    Installations,
    Site,
    marker_level,
    place_of,
)
from enforcement.rulesets.next_war_korea.missiles import SCUDS, Launch
from enforcement.rulesets.next_war_korea.politics import Politics
from enforcement.rulesets.next_war_korea.readiness import Readiness
from enforcement.rulesets.next_war_korea.strike_tables import (
    ANY_WEAPON,
    BEST_GROUND_FIRE,
    MISSILES,
    StrikeTables,
    Weapon,
)
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, HOLDING_BOXES, UNSEEN, UNSEEN_MODIFIER
from enforcement.rulesets.next_war_korea.theatre import SeriesPlay, Theatre
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

DICE = ("strike", "raid")
DAMAGE_NAMES = ("no damage", "at most Strike 1", "at most Strike 2")
BEST_TARGETING = 2

rules = Rules()


class Aiming(Action):
    site: Site | None


class Attempt(Action):
    """A strike or special forces roll at the site that was last aimed at."""

    site: Site
    dice: str
    roll: int


class Marking(Action):
    """A damage or Target marker is put down, or an off-map installation is given a status."""

    site: Site | None
    level: int
    """Of damage; 0 for a Target marker."""


class Damage(Marking):
    """One that still stands as the phase ends."""


class Targeting(Marking):
    """Likewise."""


def targeting_bonus(marker: Counter) -> int:
    return 2 if "minus-2" in marker.words else 1


class Strikes(Procedure):
    reads = (Move, Declaration, Roll, StatusChange)
    watches = (Aiming, Attempt, Marking, Mission, Launch, SeriesPlay)

    def __init__(self, referee: Referee) -> None:
        super().__init__(referee)
        self.theatre, self.installations = referee[Theatre], referee[Installations]
        self.tables = referee[StrikeTables]
        self._turn = 0
        self._worst: dict[Site, int] = {}
        """The most damage that each site has shown, or could have been given, in this turn."""
        self._targeted: dict[Place | None, int] = {}

    def begin_phase(self) -> None:
        self.attempts: list[Attempt] = []
        self._aim: Site | None = None
        self._before: dict[Site, int] = {}
        self._weapons: dict[str, list[Weapon]] = defaultdict(list)
        self._sent: set[Counter] = set()
        self._markings: dict[tuple[Counter, int], Marking] = {}
        self._strays: set[Site | None] = set()
        """Where rolls were counted that had no aim of their own; None for nowhere."""
        self._rolled_since: set[Site] = set()
        self._freshly_aimed = False
        if self.theatre.advanced and self._turn != self.state.turn:
            self._turn, self._worst = self.state.turn, self.installations.most_damage()
            markers = sorted(self.theatre.of_type["target"], key=targeting_bonus)
            self._targeted = {self.state.places.get(it): targeting_bonus(it) for it in markers}

    def read(self, event: Move | Declaration | Roll | StatusChange) -> Sequence[Action] | None:
        counters = self.game.counters
        if isinstance(event, Roll):
            if event.dice not in DICE or self._aim is None:
                return None
            return [Attempt(event=event, site=self._aim, dice=event.dice, roll=sum(event.values))]
        if isinstance(event, Declaration):
            return [Aiming(event=event, site=counters[event.units[0]])] if event.command == "aim" else None
        if isinstance(event, StatusChange):
            site, level = counters[event.unit], STATUS_LEVELS.get(event.status, 0)
            if site.type == "installation" and event.on and level:
                return [Marking(event=event, units=(site,), site=site, level=level)]
            return None
        marker = counters[event.units[0]]
        if marker.type not in ("aim", "target", *MARKER_TYPES) or self.referee.units_in(event):
            return None
        hex = event.to if isinstance(event.to, int) else None
        if marker.type == "aim":
            return [Aiming(event=event, site=hex)]
        if event.to is None or (marker.type == "target" and self.state.hex_of(marker)):
            return None  # A Target marker may be following its unit.
        level = 0 if marker.type == "target" else marker_level(marker)
        return [Marking(event=event, units=(marker,), places=(event.to,), site=hex, level=level)]

    def apply(self, action: Aiming | Attempt | Marking | Mission | Launch | SeriesPlay) -> None:
        if isinstance(action, Aiming):
            self._aim, self._freshly_aimed = action.site, True
        elif isinstance(action, Attempt):
            self.attempts.append(action)
            self._before.setdefault(action.site, self._worst.get(action.site, 0))
            if not self._freshly_aimed:
                self._strays.add(action.site)
            self._freshly_aimed = False
        elif isinstance(action, Marking):
            self._note(action)
        elif isinstance(action, Launch):
            self._sent.update(action.units)
            self._weapons[action.side].append(MISSILES[action.nation != SCUDS])
        elif isinstance(action, Mission):
            self._sent.update(action.units)
            if action.kind == "strike":
                self._weapons[action.side] += [
                    self._weapon(it) for it in action.units if "pilot" in it.values
                ]
        elif isinstance(action.event, Roll):
            self._rolled_since.update(self._before)
            if action.event.dice in DICE:
                self._strays.add(None)

    def _weapon(self, aircraft: Counter) -> Weapon:
        """At full strength, as it may have lost a step only on the way home."""
        return Weapon(str(rating(aircraft, "strike")), int(aircraft.values["pilot"][0]))

    def _note(self, marking: Marking) -> None:
        site, marker = marking.site, marking.units[0]
        if site is None:
            confusable = bool(self._rolled_since or self._strays)
        else:
            confusable = site in self._rolled_since or bool(self._strays - {site})
        if self.state.mid_phase:
            marking.doubt = "part of the phase was played before the log"
        elif confusable:
            marking.doubt = "another roll of this phase may have been meant for it"
        self._markings[marker, marking.level] = marking
        if not marking.level:
            place = marking.places[0]
            self._targeted[place] = max(self._targeted.get(place, 0), targeting_bonus(marker))
        elif site is not None:
            self._worst[site] = max(self._worst.get(site, 0), marking.level)

    def review(self, ended: bool) -> Iterable[Action]:
        for (counter, level), it in self._markings.items():
            if isinstance(it.event, StatusChange):
                stands = it.event.status in self.state.statuses[counter]
            else:
                stands = self.state.places.get(counter) == it.places[0]
            if stands:
                kind = Damage if level else Targeting
                yield kind(
                    event=it.event,
                    units=it.units,
                    places=it.places,
                    site=it.site,
                    level=level,
                    doubt=it.doubt,
                )

    def end_phase(self) -> None:
        for site in self._before:
            most = self.ceiling(site, ANY_WEAPON, BEST_TARGETING, UNSEEN_MODIFIER)
            self._worst[site] = max(self._worst.get(site, 0), most)

    def targeting(self, site: Site) -> int:
        """What the best Target marker that it has had in this turn takes off a strike."""
        return self._targeted.get(place_of(site), 0)

    def result(self, attempt: Attempt, weapons: Sequence[Weapon], targeting: int, unseen: int = 0) -> int:
        if attempt.dice == "raid":
            return self.tables.raid(attempt.site, attempt.roll - unseen)
        return self.tables.strike(attempt.site, attempt.roll - targeting - unseen, weapons)

    def ceiling(self, site: Site, weapons: Sequence[Weapon], targeting: int, unseen: int = 0) -> int:
        """The most damage that a site may show after this phase's rolls at it."""
        results = (self.result(it, weapons, targeting, unseen) for it in self.attempts if it.site == site)
        return min(DESTROYED, self._before[site] + sum(results))

    def weapons(self, site: Site) -> Sequence[Weapon]:
        """Those that the enemy declared in this phase, or any if they are fewer than his rolls."""
        country = self.installations.country
        declared = self._weapons[ENEMY[country(site)]]
        rolls = sum(it.dice == "strike" and country(it.site) == country(site) for it in self.attempts)
        if rolls > len(declared):
            return ANY_WEAPON
        # An aircraft may have turned back, and left a roll over for an HQ or a helicopter.
        spare = rolls < len(declared) or any(it not in MISSILES for it in declared)
        return [*declared, BEST_GROUND_FIRE] if spare and isinstance(site, int) else declared or ANY_WEAPON

    def undeclared(self, site: Site) -> list[Weapon]:
        """The enemy's strike aircraft that were marked Flown in this phase, and given no mission."""
        side = ENEMY[self.installations.country(site)]
        flown = (it for it in self.referee[Readiness].just_marked() if it not in self._sent)
        return [self._weapon(it) for it in flown if it.side == side and rating(it, "strike")]


@rules.add("strike.japan", on=Damage, sections="13.3.1")
def leaves_japan_unmarked(referee: Referee, damage: Damage) -> Fault | None:
    """Japan's air bases may be struck, but take no Strike or Destroyed marker."""
    return Fault("Japan's air bases take no such marker") if damage.places == ("japan-air",) else None


@rules.add("strike.damage", on=Damage, sections="12.0 11.8 15.5.2", rests_on=("strikes", "charts", "map"))
def fits_the_rolls(referee: Referee, damage: Damage) -> Fault | None:
    """An installation shows no more damage than the strikes and raids aimed at it could do."""
    strikes, installations, site = referee[Strikes], referee[Installations], damage.site
    attempts = [it for it in strikes.attempts if it.site == site]
    if site is None or not attempts:
        return None
    weapons, targeting = strikes.weapons(site), strikes.targeting(site)
    if damage.level > strikes.ceiling(site, weapons, targeting) and installations.may_be_captured(site):
        weapons = ANY_WEAPON
    if damage.level <= (ceiling := strikes.ceiling(site, weapons, targeting)):
        return None
    sections = ["11.8"] * (place_of(site) in HOLDING_BOXES)
    rolls = ", ".join(str(it.roll) for it in attempts)
    message = f"its rolls ({rolls}) allow {DAMAGE_NAMES[ceiling]}"
    hardened = (
        strikes.tables.is_hardened(site, kind, it) for kind in installations.kinds(site) for it in weapons
    )
    if any(it.dice == "strike" for it in attempts) and any(hardened):
        message, sections = f"it is a hardened target, so {message}", ["12.0", *sections]
    cited = tuple(sections or ["Series-Air"])
    if site in referee.state.stacks:
        doubt = "the marker is for the units in the hex"
    elif damage.level <= strikes.ceiling(site, weapons, BEST_TARGETING):
        doubt = "it was targeted and no marker shows it"
    elif damage.level <= strikes.ceiling(site, weapons, BEST_TARGETING, UNSEEN_MODIFIER):
        doubt = UNSEEN
    elif damage.level <= strikes.ceiling(site, [*weapons, *strikes.undeclared(site)], targeting):
        doubt = "an aircraft that was marked Flown took part with no mission"
    else:
        return Fault(message, sections=cited)
    return Fault(f"{message}, unless {doubt}", "unverifiable", cited)


@rules.add("strike.targeting", on=Targeting, sections="9.0", rests_on=("targeting", "charts"))
def follows_a_success(referee: Referee, targeting: Targeting) -> str | Fault | None:
    """A Target marker needs a successful special forces roll, and DPRK and PRC forces give only -1."""
    strikes, place, state = referee[Strikes], targeting.places[0], referee.state
    raids = [it for it in strikes.attempts if it.dice == "raid" and place_of(it.site) == place]
    rolls, follows = [it.roll for it in raids], any(it.event.step < targeting.event.step for it in raids)
    if follows and not strikes.tables.targets(min(rolls)):
        message = f"the special forces rolls at it ({', '.join(map(str, rolls))}) failed"
        near = strikes.tables.targets(min(rolls) - UNSEEN_MODIFIER)
        return Fault(f"{message}, unless {UNSEEN}", "unverifiable") if near else message
    if targeting_bonus(targeting.units[0]) < BEST_TARGETING or referee[Politics].level("ru"):
        return None
    if isinstance(place, str):
        allied = referee.game.spec.boxes[place].side == ALLIED
    elif stack := state.stacks.get(place):
        allied = all(unit.side == ALLIED for unit in stack)
    else:
        installations = referee[Installations]
        allied = installations.country(place) == ALLIED and not installations.may_be_captured(place)
    message = "DPRK and PRC special forces place only Target -1, unless the second edition's markers differ"
    return Fault(message, "unverifiable") if allied else None
