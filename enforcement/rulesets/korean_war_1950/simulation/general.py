"""Plays activations and their battles."""

from functools import partial

from enforcement.events import Declaration, Move, ValueChange
from enforcement.mechanics.paths import search
from enforcement.rulesets.korean_war_1950.activation import SHAKEN, SHORTAGES, Activations
from enforcement.rulesets.korean_war_1950.air_forces import COVER, INTERDICTION, SUPPORT, AirForces
from enforcement.rulesets.korean_war_1950.air_missions import Missions
from enforcement.rulesets.korean_war_1950.attacks import Attacks
from enforcement.rulesets.korean_war_1950.battle import DELIBERATE, MEETING, Battle, Party, die_of
from enforcement.rulesets.korean_war_1950.casualties import Casualties, Overrun
from enforcement.rulesets.korean_war_1950.combat import Combat
from enforcement.rulesets.korean_war_1950.communications import Lines
from enforcement.rulesets.korean_war_1950.cups import Cups
from enforcement.rulesets.korean_war_1950.force import Force
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change
from enforcement.rulesets.korean_war_1950.losses import Losses
from enforcement.rulesets.korean_war_1950.modifiers import Modifiers
from enforcement.rulesets.korean_war_1950.movement import BONUS, Movement
from enforcement.rulesets.korean_war_1950.reading import FOE, UN, is_hq, is_troops
from enforcement.rulesets.korean_war_1950.reinforcements import DISPLACED, TASK_FORCES
from enforcement.rulesets.korean_war_1950.simulation.clerk import Clerk
from enforcement.rulesets.korean_war_1950.tracks import VP
from enforcement.simulator.player import FOUL_TRIES
from gamecore.hexgrid import Hex, HexSet, hex_set, members
from gamecore.model import Counter, Place

KINDS = (MEETING, "hasty", "prepared", DELIBERATE)
TRIES = 4


class General(Clerk):
    def goals(self, unit: Counter) -> HexSet:
        places = self.state.places.items()
        prizes = (at for it, at in places if it.type == "objective" and it.side == unit.side)
        return self.field.troops(FOE[unit.side]) | hex_set(at for at in prizes if isinstance(at, int))

    def avoids(self, unit: Counter) -> HexSet:
        side = unit.side
        return (
            self.field.zone(side) | self.state.occupied[FOE[side]] if is_hq(unit) else self.field.troops(side)
        )

    def gap(self, unit: Counter) -> int:
        """Hexes to its nearest goal."""
        hex, distance = self.state.hex_of(unit), self.game.grid.distance
        return min((distance(hex, goal) for goal in members(self.goals(unit))), default=0) if hex else 0

    def go(self, unit: Counter, budget: int, start: Place | None = None) -> bool:
        """Moves towards a goal, spending so many scaled points at most."""
        barriers, place = self.field.barriers(unit.side), self.state.places[unit]
        found = search(self.field.costs, self.field.starts(start or place, barriers), barriers, budget).cost
        return any(self.drag(unit, hex) for hex in self.ranked(unit, found.keys() - {place})[:TRIES])

    def fly(self) -> None:
        """Rolls for every aircraft that is waiting."""
        missions = self.referee[Missions]
        while missions.shots:
            self.roll(missions.shots[0].sortie.die)
        while missions.checks:
            self.roll("station")
        self.settle()

    def send_up(self, side: str, box: str, share: float) -> None:
        """Perhaps flies a mission, which the enemy may intercept."""
        air = self.referee[AirForces]
        if self.referee[Missions].checks:
            return
        for aircraft in self.shuffled(air.inside(side, box))[:1] if self.chance(share) else ():
            if self.declare("fly", aircraft):
                for fighter in air.inside(FOE[side], COVER)[: self.chance(0.5)]:
                    self.declare("fly", fighter)
                self.tempt()
                self.fly()

    def harass(self, side: str) -> None:
        """Lets the enemy interdict what the side has just done."""
        self.send_up(FOE[side], INTERDICTION, 0.15)

    def do_activate(self, side: str) -> None:
        self.return_chits()
        hqs = [hq for hq in self.field.hqs[side] if self.is_afield(hq)]
        for hq in 2 * sorted(self.shuffled(hqs), key=self.gap):
            if force := self.muster(hq):
                self.lead(force, hq)

    def is_afield(self, unit: Counter) -> bool:
        place = self.state.places.get(unit)
        return bool(place and (isinstance(place, int) or place in self.field.regions))

    def muster(self, hq: Counter) -> Force | None:
        activations, side, places = self.referee[Activations], hq.side, self.state.places
        scout = Force(side, hq, self.field.barriers(side))
        troops = [it for it in places if it.side == side and is_troops(it) and self.is_afield(it)]
        fresh = (it for it in self.shuffled(troops) if not self.ledger.has(it, "spent"))
        if self.ledger.has(hq, "spent") or not self.is_afield(hq):
            return None
        units = [it for it in fresh if activations.commands(hq, places[it], scout)]
        if not (units or self.gap(hq) > 5) or not self.mark(hq, "spent"):
            return None
        for unit in sorted(units, key=lambda unit: ("cadre" not in unit.tags, self.gap(unit))):
            if shaken := self.state.statuses[unit].intersection(SHAKEN):
                self.mark(unit, min(shaken), False)
            elif self.table.wants("activation.spent") and side == self.state.phase.side:
                self.go(unit, self.field.ground.scale)
                self.settle()
            elif self.mark(unit, "spent"):
                for shortage in sorted(self.state.statuses[unit].intersection(SHORTAGES)):
                    self.mark(unit, shortage, False)
        self.settle()
        self.tempt()
        return activations.force_of(side)

    def lead(self, force: Force, hq: Counter) -> None:
        side, movement = force.side, self.referee[Movement]
        if side == UN and self.chance(0.15):
            self.detach()
        for unit in list(force.members):
            self.advance_to_contact(unit, force)
        self.answer(FOE[side])
        for unit in [it for it in force.members if it not in force.attackers and self.is_afield(it)]:
            if self.gap(unit) > 2:
                self.go(unit, movement.extra(side, BONUS))
        for battle in list(self.referee[Attacks].battles):
            self.fight(battle)
        self.tempt()
        self.tidy()
        if self.is_afield(hq) and self.referee[Activations].current is force:
            behind = self.gap(hq) > 5 and self.go(hq, movement.allowance(hq, force))
            if not behind and force.members and self.mark(hq, "spent", False):
                self.harass(side)
        self.tempt()
        self.tidy()

    def detach(self) -> None:
        americans = self.shuffled(it for it in self.state.units(UN) if it.faction == "us")
        for unit, task_force in zip(americans, self.inside(TASK_FORCES)[:1], strict=False):
            self.drag(task_force, self.random.choice(self.game.grid.neighbours(self.state.hex_of(unit) or 0)))

    def advance_to_contact(self, unit: Counter, force: Force) -> None:
        if unit in force.rallied or not self.is_afield(unit):
            return
        if self._strays(unit):
            return
        targets, scale = self.targets(unit), self.field.ground.scale
        if not targets and self.table.wants("attack.unit") and self.declare("attack", unit):
            self.drag(self.inside("hasty-cup")[0], next(members(self.field.troops(FOE[unit.side]))))
        elif not targets:
            self.go(unit, self.referee[Movement].allowance(unit, force) - scale * self.random.randrange(3))
            self.tempt()
        if (targets := self.targets(unit)) and self.chance(0.85):
            self.attack(unit, force, self.random.choice(targets))

    def _strays(self, unit: Counter) -> bool:
        """Makes the move that the wanted foul needs, which no sensible player would."""
        if unit.type == "airborne" and self.table.wants("movement.jump"):
            return any(self.sin(self.reckless_drag(unit)) for _ in range(FOUL_TRIES))
        if not self.table.wants("stacking.spent"):
            return False
        friends = (it for it in self.state.units(unit.side) if is_troops(it) and self.ledger.has(it, "spent"))
        hexes = {self.state.places[it] for it in friends} - {self.state.places[unit]}
        return any(self.drag(unit, hex) for hex in sorted(hexes))

    def targets(self, unit: Counter) -> list[Hex]:
        place = self.state.places.get(unit)
        return [hex for hex in members(self.field.troops(FOE[unit.side])) if self.field.touches(place, hex)]

    def attack(self, unit: Counter, force: Force, hex: Hex) -> None:
        if unit in force.attackers or not self.declare("attack", unit):
            return
        kinds = KINDS[::-1] if self.chance(0.75) else KINDS
        chits = (chit for kind in kinds for chit in self.inside(f"{kind}-cup")[:1])
        if not (chit := next((it for it in chits if self.drag(it, hex)), None)):
            return
        others = self.inside(f"{chit.type}-cup")[: 2 if self.chance(0.3) else 0]
        for other in [it for it in others if self.drag(it, "drawn")]:
            self.drag(other, f"{chit.type}-cup")
        if battle := self.referee[Attacks].meeting:
            idle = [
                it for it in force.members if it not in force.attackers and not self.ledger.has(it, "routed")
            ]
            if idle and self.table.wants("attack.meeting"):
                self.plant(Declaration("attack", (idle[0].id,)))
            self.fight(battle)

    def answer(self, side: str) -> None:
        """Sometimes brings up a reserve."""
        for hq in self.shuffled(self.field.hqs[side])[: self.chance(0.25)]:
            if self.referee[Attacks].battles and (reserve := self.muster(hq)):
                for unit in reserve.members:
                    self.go(unit, self.referee[Movement].allowance(unit, reserve))
                self.tempt()
                self.mark(hq, "spent", False)

    def fight(self, battle: Battle) -> None:
        combat = self.referee[Combat]
        is_gone = self.referee[Losses].is_gone(battle.attack.leads[0])
        if battle not in combat.waiting() or battle.declaration.fouled or is_gone:
            return
        if not battle.is_meeting and self.omits("combat.unfought", battle.declaration.event):
            return
        self.declare("fight", battle.chit)
        if len(battle.defence.leads) > 1:
            self.declare("defend", self.shuffled(battle.defence.leads)[0])
        self.tempt()
        for party in battle.parties:
            self.back(battle, party)
        fresh = battle.defence.leads[0] in battle.fresh
        for role, faces in (
            ("attack", die_of(battle.chit)[0]),
            ("defence", 10 if fresh and self.chance(0.6) else 6),
        ):
            if not self.sin(self.fights.roll(f"{role}-d{16 - faces}")):
                self.roll(f"{role}-d{faces}")
        if not battle.awaits_event:
            self.do(self.fights.roll(f"attack-d{battle.attack.faces}"))
        if battle.awaits_event:
            self.roll("d10")
        self.absorb(battle)
        self.settle()
        self.exploit(battle)

    def back(self, battle: Battle, party: Party) -> None:
        side, lead, modifiers = party.side, party.leads[0], self.referee[Modifiers]
        near = [it for hex in self.game.grid.neighbours(battle.hex) for it in self.field.troops_in(hex, side)]
        for unit in self.shuffled(it for it in near if it not in party.units)[:3]:
            if not battle.is_meeting or party is battle.defence or self.ledger.has(unit, "spent"):
                self.declare("support", unit)
        for kind in "artillery", "road-tanks" if self.chance(0.1) else "tanks", "naval":
            if modifiers.points(battle, party, kind) and self.declare("call", lead, kind):
                self.harass(side)
        if modifiers.points(battle, party, "air"):
            self.send_up(side, SUPPORT, 0.7)

    def absorb(self, battle: Battle) -> None:
        losses, loser = self.referee[Losses], battle.loser
        assert battle.rolled
        track, is_heavy = f"{loser.side}-replacements", losses.owed(battle) > 1 and not battle.doubt
        if is_heavy and not battle.spoiled and self.omits("losses.absorbed", battle.rolled.event):
            return
        if is_heavy and self.tracks.level(track) > 1 and self.omits("losses.payment", battle.rolled.event):
            self.table.push(ValueChange(track, self.tracks.level(track) - 2))
        for unit in loser.leads if losses.owed(battle) > 0 else ():
            self.retreat(unit, min(3, losses.owed(battle)))
        for paid in track, VP:
            amount = min(losses.owed(battle), losses.payable(battle, paid))
            stock = self.tracks.bounds(track)[0] if paid == track else self.war.points(loser.side) + 8
            if 0 < amount <= stock and paid not in battle.paid:
                sign = 1 if paid == VP and loser.side != UN else -1
                self.table.push(ValueChange(paid, self.tracks.level(paid) + sign * amount))
        for unit in loser.units:
            if losses.owed(battle) > 0 and not losses.is_gone(unit):
                self.drag(unit, f"{loser.side}-replacements")

    def retreat(self, unit: Counter, hexes: int) -> None:
        grid, start = self.game.grid, self.state.hex_of(unit)
        if not start:
            return
        around = self.field.ground.flood(1 << start, self.field.ground.land, "movement", hexes)
        ends = sorted(members(around & ~self.state.occupied[unit.side]))
        self.random.shuffle(ends)
        home = self.referee[Lines].reach(unit.side)
        ends.sort(key=lambda hex: (-grid.distance(hex, start), not home >> hex & 1))
        for hex in ends:
            actions = self.referee.read(move := Move((unit.id,), hex, actor=unit.side))
            if actions and not actions[0].doubt and self.do(move):
                return

    def exploit(self, battle: Battle) -> None:
        self.tempt()
        for unit, (hex, points) in list(battle.force.breakthroughs.items()):
            if self.is_afield(unit) and not self.field.troops_in(hex, battle.defence.side):
                budget = self.referee[Movement].extra(unit.side, points)
                self.go(unit, budget + self.table.wants("movement.advance") * 6, hex)
        self.drag(battle.chit, f"{battle.chit.type}-cup")

    def tidy(self) -> None:
        """Displaces HQs, eliminates overstacked units and returns chits."""
        for fault in self.referee[Casualties].leftovers():
            overrun = isinstance(fault, Overrun)
            if fault.event.step == self.table.foul_step:
                continue
            if self.omits("displacement.required" if overrun else "stacking.spent", fault.event):
                self.withheld.update(Change(it, PLACE, f"{it.side}-replacements") for it in fault.units)
                continue
            for unit in fault.units if overrun else fault.units[1:]:
                near = partial(self.game.grid.distance, int(fault.places[0]))
                sites = (self.field.troops(unit.side), self.field.ground.land) if overrun else ()
                refuges: list[Place] = [
                    *(hex for it in sites for hex in sorted(members(it), key=near) if near(hex)),
                    DISPLACED,
                ]
                any(
                    self.drag(unit, place)
                    for place in (refuges if overrun else [f"{unit.side}-replacements"])
                )
        self.return_chits()
        self.settle()
        self.tally()

    def return_chits(self) -> None:
        for chit, place in list(self.state.places.items()):
            if chit.tags in (("combat",), ("snafu",)) and place not in self.ledger.cups:
                if "snafu" in chit.tags and self.referee[Cups].spare(chit) < 1:
                    continue
                cup = f"{chit.type}-cup" if "combat" in chit.tags else "snafu-cup"
                if not self.sin(Move((chit.id,), "hasty-cup")):
                    self.table.push(Move((chit.id,), cup))
