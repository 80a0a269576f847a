"""Plays the game for `simulate`: the ground war, with its set-up, tunnels and reinforcements."""

from collections.abc import Iterable, Sequence

from enforcement.events import Declaration, Move, StatusChange, StepChange, ValueChange
from enforcement.mechanics.battle import Attack
from enforcement.mechanics.odds import Odds
from enforcement.mechanics.results import owed
from enforcement.rulesets.next_war_korea import fouls
from enforcement.rulesets.next_war_korea.air import BASES, GROUNDED, AirWar
from enforcement.rulesets.next_war_korea.arrival_rules import setup_area
from enforcement.rulesets.next_war_korea.arrivals import CUPS, Arrivals
from enforcement.rulesets.next_war_korea.bounds import closed_to
from enforcement.rulesets.next_war_korea.politics import Politics
from enforcement.rulesets.next_war_korea.results import SeriesResults
from enforcement.rulesets.next_war_korea.series import STACKING_LIMIT
from enforcement.rulesets.next_war_korea.special_rules import GARRISON_HEX, FifthDivision
from enforcement.rulesets.next_war_korea.terms import ALLIED, ENEMY, NON_ALLIED, text
from enforcement.rulesets.next_war_korea.theatre import Theatre
from enforcement.rulesets.next_war_korea.turns import Turns
from enforcement.simulator.fighting import Fighter
from enforcement.simulator.player import TRIES, Player
from enforcement.simulator.table import Table
from gamecore.hexgrid import HexSet, hex_set, members
from gamecore.model import Counter, Place

LAST_GOOD_COLUMN = 4
IDLE_SHARE = 0.6
"""Of the units of a full scenario in each phase, which keeps its log to a plausible length."""


def crowded(table: Table, unit: Counter) -> HexSet:
    """The hexes with no room for a unit."""
    theatre = table.referee[Theatre]
    room = STACKING_LIMIT - theatre.points([unit])
    return hex_set(hex for hex, stack in table.state.stacks.items() if theatre.points(stack) > room)


class NextWarFighter(Fighter):
    def forces(self, side: str, target: int) -> Iterable[list[Counter]]:
        if any(_is_garrison(self.table, unit) for unit in self.table.state.stacks.get(target, ())):
            return
        for force in super().forces(side, target):
            free = (unit for unit in force if unit.id != "rok-5-vi" and not _is_garrison(self.table, unit))
            armed = [unit for unit in free if unit.value("attack")]
            yield armed
            yield [unit for unit in armed if "mech" not in unit.words]

    def is_worth_it(self, attack: Attack) -> bool:
        column = self.table.referee[Odds].readings(attack)[0].column
        good = self.game.tables["combat"].columns.index(column) > LAST_GOOD_COLUMN
        return self.random.random() < (0.8 if good else 0.1)

    def lose(self, units: Sequence[Counter], steps: int) -> None:
        outposts = [unit for unit in self.alive(units) if unit.type == "outpost"][:steps]
        super().lose(outposts, len(outposts))
        super().lose(units, steps - len(outposts))

    def carry_out(self, *, freely: bool) -> None:
        table, battle = self.table, self.battle
        result, target = battle.readings[0].result, battle.action.places[0]
        self.lose(battle.attackers, owed(battle, battle.attackers, result.attacker_loses))
        self.lose(battle.defenders, owed(battle, battle.defenders, result.defender_loses))
        for unit in self.alive(battle.defenders) if result.defender_retreats else ():
            ways = sorted(table.referee[SeriesResults].ways_back(battle, unit))
            self.random.shuffle(ways)
            bad = crowded(table, unit) | closed_to(table.referee, unit, target)
            end = min(ways, key=lambda hex: bad >> hex & 1) if ways else self.game.box_for(unit, "dead")
            table.push(Move((unit.id,), end, actor=unit.side))
        for unit in self.alive(battle.attackers) if freely and isinstance(target, int) else ():
            assert isinstance(target, int)
            barred = table.state.enemies(unit.side) | crowded(table, unit)
            barred |= closed_to(table.referee, unit, table.state.places[unit])
            if not barred >> target & 1 and self.random.random() < 0.7:
                table.offer(Move((unit.id,), target))

    def _resolve_wrongly(self) -> None:
        """Losses that are not taken, or an advance or retreat that no result gave."""
        battle, state = self.battle, self.table.state
        if self.table.foul == "combat.losses":
            return
        unit = (battle.attackers if self.table.foul == "combat.advance" else battle.defenders)[-1]
        self.carry_out(freely=False)
        hex = state.hex_of(unit)
        wet = ~state.ground.land if self.table.foul == "combat.retreat" else 0
        near = self.game.grid.neighbours(hex) if hex else []
        ends = [it for it in near if (wet | state.enemies(unit.side)) >> it & 1]
        if ends:
            self.table.push(Move((unit.id,), ends[0], actor=unit.side))


def _is_garrison(table: Table, unit: Counter) -> bool:
    at_post = table.state.hex_of(unit) == table.game.grid.hexes[GARRISON_HEX]
    return at_post and unit.side == NON_ALLIED and table.referee[Theatre].scenario == "seoul-train"


class NextWarPlayer(Player):
    fighter = NextWarFighter

    @property
    def theatre(self) -> Theatre:
        return self.referee[Theatre]

    def is_hopeless(self) -> bool:
        return fouls.is_hopeless(self.table)

    def misbehave(self) -> None:
        if not (attempt := fouls.attempt_at(self.table.foul)):
            super().misbehave()
        elif self.table.wants():
            any(attempt(self.table) for _ in range(fouls.TRIES))

    def reckless_drag(self, unit: Counter) -> Move:
        """Judging a wild drag is slow on this map, so the unit stays put if no drag can be the foul."""
        if fouls.attempt_at(self.table.foul) or self.table.foul.startswith("combat"):
            return Move((unit.id,), self.state.places[unit])
        return super().reckless_drag(unit)

    def play_phase(self) -> None:
        table, phase = self.table, self.state.phase
        if phase.id == "first-setup" and not self.referee[Arrivals].rushed:
            self._choose()
        elif phase.id == "weather" and self.state.turn not in self.referee[Turns].ordained:
            table.push(
                ValueChange("initiative", self.random.choice(self.game.spec.variables["initiative"].values))
            )
        elif phase.id == "reorganization" and self.theatre.scenario == "uijeong-blues":
            self._roll_for_the_fifth()
        elif phase.id == "reinforcement" and self.referee[Politics].americans_in(
            self.theatre.sites.home[NON_ALLIED]
        ):
            table.push(self.fights.roll("provocation"))
        super().play_phase()

    def _choose(self) -> None:
        table = self.table
        table.push(ValueChange(self.random.choice(["prc", "ru"]), 4))
        for side in ENEMY:
            table.push(ValueChange(f"vp-{side}", self.referee[Politics].awards(side)))
        for unit in self.referee[AirWar].aircraft if self.theatre.scenario in GROUNDED else ():
            if unit.side == ALLIED:
                table.push(StatusChange(unit.id, "flown", True))

    def _roll_for_the_fifth(self) -> None:
        fifth = self.referee[FifthDivision]
        if fifth.is_under_pressure():
            self.table.push(roll := self.fights.roll("fifth-division"))
            if sum(roll.values) >= 7:
                self.table.push(Move((fifth.unit.id,), "allied-dead"))

    def avoids(self, unit: Counter) -> HexSet:
        start = self.state.places[unit]
        return crowded(self.table, unit) | closed_to(self.referee, unit, start)

    def goals(self, unit: Counter) -> HexSet:
        if unit.side == NON_ALLIED and self.random.random() < 0.3:
            return self.game.board.regions["seoul"] & ~self.state.occupied[NON_ALLIED]
        return self.state.enemies(unit.side)

    def movers(self, side: str) -> list[Counter]:
        rushed, arrivals = self.referee[Arrivals].rushed, self.referee[Arrivals]
        units = (
            it for it in super().movers(side) if it.type != "outpost" and not _is_garrison(self.table, it)
        )
        return [
            it
            for it in units
            if rushed or (not arrivals.is_waiting(it) and self.random.random() > IDLE_SHARE)
        ]

    def do_move(self, side: str) -> None:
        state, sites = self.state, self.theatre.sites
        if side == NON_ALLIED and state.phase.id == "initiative-move" and state.turn == 1:
            hexes = list(members(state.enemies(side) & sites.of["border"]))
            for tunnel in self.theatre.of_type["tunnel"]:
                if hexes and state.places.get(tunnel) == "markers":
                    self.table.push(Move((tunnel.id,), self.random.choice(hexes)))
        for unit in self.movers(side) if self.theatre.scenario == "incheon-again" else ():
            if isinstance(self.state.places[unit], str) and self.state.places[unit] != "spares":
                self.table.push(Declaration("transport", (unit.id,), "amphibious"))
                self.table.push(Move((unit.id,), self.game.place(self.random.choice(["N2521", "N2422"]))))
        super().do_move(side)

    def _bring(self, counter: Counter, places: Iterable[Place]) -> None:
        """Puts a counter in the first of these places to which the referee has no objection, or back."""
        table, source = self.table, self.state.places[counter]
        for place in places:
            if table.offer(Move((counter.id,), place)) and not any(
                counter in it.action.units for it in table.troubles()
            ):
                return
        if self.state.places[counter] != source:
            table.push(Move((counter.id,), source))

    def _places_for(self, counter: Counter) -> list[Place]:
        home = self.game.place(text(counter, "home"))
        if "air" in counter.words:
            return [next(bases[0] for service, bases in BASES.items() if service in counter.words)]
        if text(counter, "packet") or counter.faction in ("prc", "ru"):
            return ["busan", "japan"] if counter.side == ALLIED else ["hamhung"]
        if home and counter.kind == "unit" and "setup" not in self.state.phase.does:
            return [home]
        area = setup_area(self.referee, counter)[0] & self.state.ground.land
        area &= (
            ~self.theatre.marked("outpost")
            if counter.type == "outpost"
            else ~self.state.enemies(counter.side)
        )
        hexes = self.ranked(counter, members(area)) if counter.kind == "unit" else list(members(area))
        return list(hexes[:TRIES])

    def _can_come(self, counter: Counter) -> bool:
        level = self.referee[Politics].level
        if counter.faction in ("prc", "ru", "jp", "cw") and not level(counter.faction):
            return False
        return not (
            counter.faction == "dprk" and self.theatre.advanced and not level("prc") and self.state.turn > 1
        )

    def do_setup(self, side: str) -> None:
        for counter in self.shuffled(
            it for it, place in self.state.places.items() if place == f"{side}-setup"
        ):
            if self._can_come(counter):
                self._bring(counter, self._places_for(counter))

    def do_reinforce(self, side: str) -> None:
        table, state = self.table, self.state
        for unit in self.shuffled(it for it in state.units(side) if state.losses[it]):
            table.offer(StepChange(unit.id, 0))
        if self.theatre.is_weather("storm"):
            return
        for counter in self.shuffled(it for it in self.state.places if it.side == side):
            arrivals, box = self.referee[Arrivals], str(self.state.places[counter])
            if box in CUPS:
                drawn = sum(
                    it.place == box and not arrivals.is_waiting(unit) for unit, it in arrivals.planned.items()
                )
                due = drawn < arrivals.draws(box)
            else:
                due = (
                    box.endswith("reinforcements")
                    and self._can_come(counter)
                    and arrivals.scheduled(counter) <= state.turn
                )
            if due:
                lost = [grave] if box in CUPS and (grave := self.game.box_for(counter, "dead")) else []
                self._bring(counter, [*self._places_for(counter), *lost])
