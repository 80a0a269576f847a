"""Declaring attacks and drawing their chits (A4, C1, C10)."""

from __future__ import annotations

from itertools import dropwhile, islice, takewhile
from typing import TYPE_CHECKING

from msgspec import Struct, field

from enforcement.events import Declaration, Move
from enforcement.rules import Action, Fault, Rules
from enforcement.rulesets.korean_war_1950.activation import ACTIVATE, Activation, Activations
from enforcement.rulesets.korean_war_1950.battle import DELIBERATE, Battle, Party
from enforcement.rulesets.korean_war_1950.charts import figure
from enforcement.rulesets.korean_war_1950.field import Field, Step
from enforcement.rulesets.korean_war_1950.force import Force, Stage
from enforcement.rulesets.korean_war_1950.ledger import PLACE, Change, Ledger
from enforcement.rulesets.korean_war_1950.movement import March, Movement
from enforcement.rulesets.korean_war_1950.reading import FOE, Reader, Reading, is_troops
from enforcement.rulesets.korean_war_1950.war import War
from gamecore.amounts import shown
from gamecore.hexgrid import Hex, members
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

NAMELESS = "the log does not name the attacker"

rules = Rules()


class Hand(Struct, eq=False):
    """The chits drawn for one attack."""

    attacker: Counter | None
    chits: list[Counter] = field(default_factory=list)
    battle: Battle | None = None
    is_stale: bool = False
    """Another unit has moved since, so that a further chit may be that unit's."""


class Naming(Action):
    """Of the attacking unit."""

    hand: Hand


class Draw(Action):
    hand: Hand


class Placing(Action):
    """A chit put on an enemy hex. `units` is the attacker, or the chit if there can be none."""

    hand: Hand
    chit: Counter
    force: Force | None
    is_first: bool
    lack: str | None
    """Why the attacker cannot pay for it."""


class Return(Action):
    pass


class Attacks(Step):
    handles = frozenset({"troops", "combat"})
    hears = ("attack",)
    watches = (Activation, March, Naming, Draw, Placing, Return)

    def begin_phase(self) -> None:
        self.hand: Hand | None = None
        self.battles: list[Battle] = []
        """Those of the present activation."""
        self.named: list[Counter] = []
        """The units given Attack in it."""

    @property
    def meeting(self) -> Battle | None:
        """A meeting engagement that has been declared and not yet rolled for."""
        last = self.battles[-1] if self.battles else None
        return last if last and last.is_meeting and not last.rolled and not last.declaration.fouled else None

    def declared(self, event: Declaration, counter: Counter) -> Reading:
        hand, side = self.hand, counter.side
        if (
            hand
            and hand.attacker is counter
            and (not hand.battle.begun if hand.battle else not hand.is_stale)
        ):
            return ()
        hand = hand if hand and not hand.attacker and not hand.battle else Hand(None)
        naming = Naming(event=event, units=(counter,), side=side, activity=ACTIVATE, hand=hand)
        if side != self.state.phase.side or not self.referee[Activations].is_open:
            return [naming]
        joining = self.referee[Activations].enlist(event, counter)[1]
        return [naming] if joining and self._is_stray(counter, joining) else [*joining, naming]

    def _is_stray(self, unit: Counter, joining: list[Action]) -> bool:
        """Whether Attack went straight on to another unit, and this one cannot attack or gets no chit."""
        following = self.referee.following()
        if (
            not isinstance(following, Declaration)
            or following.command != "attack"
            or unit.id in following.units
        ):
            return False
        place = self.state.places.get(unit)
        if not any(self.field.touches(place, hex) for hex in members(self.field.troops(FOE[unit.side]))):
            return True
        is_barred = any(it.fault.verdict == "illegal" for it in self.referee.objections_to(joining))
        return is_barred or self._has_one_target(self.game.counters[following.units[0]])

    def _has_one_target(self, unit: Counter) -> bool:
        """Whether the chits that follow the next event can all be for one attack by this unit."""
        counters, events = self.game.counters, islice(self.referee.upcoming(), 1, None)
        drags = takewhile(lambda it: isinstance(it, Move) and "combat" in counters[it.units[0]].tags, events)
        ends = {id: it.to for it in drags if isinstance(it, Move) for id in it.units}
        hexes = [it for it in ends.values() if isinstance(it, int)]
        return len(hexes) == 1 and self.field.touches(self.state.places.get(unit), hexes[0])

    def _attacker(self, hand: Hand, chit: Counter, hex: Hex) -> tuple[Counter | None, str]:
        """With any doubt of it. Several units may be given Attack before any draws its chit."""
        named = hand.attacker
        is_near = named and self.field.touches(self.state.places.get(named), hex)
        if is_near and (hand.battle or not hand.is_stale):
            return named, ""
        free = self._free_to_attack(hex)
        if caller := self._caller(chit, free):
            return caller, ""
        if is_near:
            return named, NAMELESS * any(it not in self.named and self._has_moved(it) for it in free)
        if waiting := next((it for it in reversed(self.named) if it in free), None) if named else None:
            return waiting, ""
        if named and not free:
            return named, ""
        guess = self.likely_attacker(hex)
        return guess, NAMELESS * (bool(named) or any(unit is not guess for unit in free))

    def _has_moved(self, unit: Counter) -> bool:
        force = self.referee[Activations].current
        return bool(force and force.has_moved(unit))

    def _placing(self, event: Move, hand: Hand, chit: Counter, hex: Hex) -> Placing:
        """An attack that its unit cannot pay for may be that of another, which was not named."""
        force, (attacker, doubt) = self.referee[Activations].current, self._attacker(hand, chit, hex)
        lack = self._lack(attacker, force, chit.type) if attacker and force and not hand.battle else None
        if lack and force:
            free = self._free_to_attack(hex)
            if caller := self._caller(chit, free):
                attacker, lack = caller, self._lack(caller, force, chit.type)
            elif any(it is not attacker and it not in self.named for it in free):
                doubt = NAMELESS
        return Placing(
            event=event,
            units=(attacker or chit,),
            places=(self.state.places.get(attacker) or hex, hex) if attacker else (hex,),
            side=self.state.phase.side,
            hand=hand,
            chit=chit,
            force=force,
            is_first=not hand.battle,
            lack=lack,
            doubt=doubt,
        )

    def _lack(self, unit: Counter, force: Force, kind: str) -> str | None:
        low, ground = self.ledger.has(unit, "low-morale"), self.field.ground
        if kind == DELIBERATE:
            if low:
                return "a unit with Low Morale makes no deliberate attack"
            return "a deliberate attack takes all its MP, and it has moved" if force.has_moved(unit) else None
        spent = force.trails[unit][-1].initial if unit in force.trails else 0
        left = 0 if spent is None else ground.points(self.referee[Movement].allowance(unit, force) - spent)
        cost = figure(self.game, "attacks", kind, "MP") + low
        return f"a {kind} attack costs it {cost} MP, and it has {shown(left)} left" if cost > left else None

    def _free_to_attack(self, hex: Hex) -> list[Counter]:
        """The active units next to a hex that have made no attack."""
        force, places = self.referee[Activations].current, self.state.places
        idle = (unit for unit in force.members if unit not in force.attackers) if force else ()
        return [unit for unit in idle if self.field.touches(places.get(unit), hex)]

    def _caller(self, chit: Counter, units: list[Counter]) -> Counter | None:
        """The one of these that goes on to call for support in a chit's battle."""
        counters, is_fought = self.game.counters, False
        for event in self.referee.rest_of_phase():
            if isinstance(event, Declaration) and event.units:
                if event.command == "fight":
                    is_fought = event.units[0] == chit.id
                elif event.command == "call" and is_fought and counters[event.units[0]] in units:
                    return counters[event.units[0]]
            elif isinstance(event, Move) and chit.id in event.units:
                break
        return None

    def likely_attacker(self, hex: Hex) -> Counter | None:
        """For a chit drawn with no declaration: the unit declared next, or an adjacent active one."""
        counters, places, force = self.game.counters, self.state.places, self.referee[Activations].current
        others = dropwhile(
            lambda event: isinstance(event, Move) and counters[event.units[0]].kind == "chit",
            self.referee.upcoming(),
        )
        following = next(others, None)
        declared = (
            following.units if isinstance(following, Declaration) and following.command == "attack" else ()
        )
        units = [
            *(counters[id] for id in declared),
            *(reversed(force.trails | force.members) if force else ()),
        ]
        idle = (unit for unit in units if is_troops(unit) and not (force and unit in force.attackers))
        return next((unit for unit in idle if self.field.touches(places.get(unit), hex)), None)

    def moved(self, event: Move, counter: Counter, start: Place, end: Place) -> Reading:
        if is_troops(counter):
            return None
        side, hand, actions = self.state.phase.side, self.hand, list[Action]()
        if end in self.ledger.cups:
            return [Return(event=event, units=(counter,), places=(end,), side=side)]
        if not self.referee[Activations].is_open:
            return None
        target = end if isinstance(end, int) and self.field.troops_in(end, FOE[side]) else None
        if start in self.ledger.cups:
            if not hand or (
                hand.battle and (hand.battle.begun or self._is_another(hand, hand.battle, counter, target))
            ):
                hand = Hand(None)
            actions.append(Draw(event=event, units=(counter,), side=side, hand=hand))
        if self.referee.is_dragged_on(counter):
            return actions  # It was dropped on the way.
        if hand and target and (actions or counter in hand.chits) and not (hand.battle and hand.battle.begun):
            actions.append(self._placing(event, hand, counter, target))
        return actions

    def _is_another(self, hand: Hand, battle: Battle, chit: Counter, target: Hex | None) -> bool:
        """Whether a draw is for a further attack, whose declaration was forgotten."""
        if not target or target != battle.hex:
            return bool(target)
        if self.state.places.get(battle.chit) != target or not self.likely_attacker(target):
            return False
        cups, counters = self.ledger.cups, self.game.counters
        run = takewhile(lambda it: isinstance(it, Move) and it.to not in cups, self.referee.upcoming())
        coming = {id for it in run for id in getattr(it, "units", ()) if counters[id].type == chit.type}
        is_full = len(hand.chits) + len({chit.id, *coming}) > self.war.draws(battle.attack.side)
        is_swap = battle.chit.id in getattr(self.referee.following(), "units", ())
        if is_full or hand.is_stale or (chit.type != battle.chit.type and not is_swap):
            return True
        return bool(self._caller(chit, self._free_to_attack(target)))

    def apply(self, action: Activation | March | Naming | Draw | Placing | Return) -> None:
        if isinstance(action, March):
            if self.hand and self.hand.attacker is not action.units[0]:
                self.hand.is_stale = True
        elif isinstance(action, Activation):
            if not action.force.is_reserve:
                self.begin_phase()
        elif isinstance(action, Naming):
            self.hand, action.hand.attacker = action.hand, action.units[0]
            self.named.append(action.units[0])
        elif isinstance(action, Draw):
            self.hand = action.hand
            action.hand.chits.append(action.units[0])
        elif isinstance(action, Placing):
            self._place(action)
        else:
            self._put_away(action)

    def _place(self, action: Placing) -> None:
        hand, attacker, hex = action.hand, action.units[0], action.places[-1]
        if not action.force or not is_troops(attacker) or not isinstance(hex, int):
            return
        if hand.battle:
            self.battles.remove(hand.battle)
        if action.doubt == NAMELESS:
            self.referee[Reader].lose_thread(NAMELESS)
        defenders = self.field.troops_in(hex, FOE[action.side])
        hand.attacker = attacker
        hand.battle = Battle(
            hand.battle.declaration if hand.battle else action,
            action.force,
            action.chit,
            action.places[0],
            hex,
            Party(action.side, [attacker]),
            Party(FOE[action.side], defenders),
            {unit for unit in defenders if not self.ledger.has(unit, "spent")},
            action.doubt,
        )
        if isinstance(action.places[0], str):
            hand.battle.attack.supporters += self.field.troops_in(action.places[0], action.side)
            hand.battle.attack.supporters.remove(attacker)
        self.battles.append(hand.battle)
        action.force.attackers.add(attacker)

    def _put_away(self, action: Return) -> None:
        chit, hand = action.units[0], self.hand
        if action.fouled:
            self.ledger.allow(action, Change(chit, PLACE, f"{chit.type}-cup"))
        for battle in self.battles:
            if battle.chit is chit and battle.rolled:
                battle.settling = True
        if hand and hand.battle and hand.battle.chit is chit and not hand.battle.begun:
            kept = (it for it in hand.chits if self.state.places.get(it) not in self.ledger.cups)
            hand.battle.chit = next(kept, chit)


@rules.add("attack.meeting", on=(March, Naming), sections="A4")
def meeting_is_fought_at_once(referee: Referee, action: Action) -> str | None:
    """A meeting engagement is resolved before anything else moves or attacks."""
    if not (meeting := referee[Attacks].meeting):
        return None
    if referee.has_fouled(meeting.attack.leads[0]) or meeting.spoiled:
        return None
    return f"the meeting engagement at {referee.game.place_name(meeting.hex)} must be resolved first"


@rules.add("chit.count", on=Draw, sections="C1 A4 14.0 15.0")
def draws_one_chit(referee: Referee, draw: Draw) -> str | None:
    """An attack draws one chit; three of one kind under Ridgway, under Peng in winter, or with surprise."""
    limit, chits = referee[War].draws(draw.side), draw.hand.chits
    if len(chits) >= limit:
        return f"this is chit {len(chits) + 1} for one attack, and the side may draw {limit}"
    return "an attack's chits come from one cup" if chits and chits[0].type != draw.units[0].type else None


@rules.add("chit.return", on=Return, sections="C10")
def returns_to_its_cup(referee: Referee, action: Return) -> str | None:
    """A chit goes back to its own cup."""
    cup = f"{action.units[0].type}-cup"
    return None if action.places[0] == cup else f"it belongs in the {referee.game.place_name(cup)}"


@rules.add("attack.unit", on=Placing, sections="A4 Markers")
def attacker_is_able(referee: Referee, action: Placing) -> str | Fault | None:
    """An active unit that is not Routed attacks an adjacent hex, during initial movement."""
    unit, force, (*origin, hex) = action.units[0], action.force, action.places
    if not action.is_first:
        return None
    if not force or not origin or not referee[Field].touches(origin[0], int(hex)):
        return "the attacker is not next to that hex" if origin else "no active unit is next to that hex"
    if action.doubt == NAMELESS and (named := action.hand.attacker) and named is not unit:
        return Fault(f"Attack was given to {named.name}, which is not next to that hex", "unverifiable")
    if referee[Ledger].has(unit, "routed") or unit in force.rallied:
        return "a unit may not attack while it is Routed or as it recovers"
    if unit in force.attackers:
        return Fault("it has already attacked in this activation", rests_on=("one-attack",))
    return (
        "attacks are declared before the reserve moves and battles begin"
        if force.stage > Stage.MOVEMENT
        else None
    )


@rules.add("attack.cost", on=Placing, sections="Planning A4 Markers", rests_on=("map",))
def attack_is_paid_for(referee: Referee, action: Placing) -> str | None:
    """An attack costs 1, 2 or 3 MP, or all of them. Low Morale adds 1, and forbids a deliberate attack."""
    return None if (action.force, action.units[0]) in referee[Movement].strayed else action.lack
