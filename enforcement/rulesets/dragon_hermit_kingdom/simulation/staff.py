"""What the simulated services have in common."""

from collections.abc import Callable
from functools import partial

from enforcement.events import Declaration, Roll, StepChange
from enforcement.rulesets.dragon_hermit_kingdom.chart import chart_of
from enforcement.rulesets.dragon_hermit_kingdom.cyberwar import Cyberwar
from enforcement.rulesets.dragon_hermit_kingdom.debts import Debts
from enforcement.rulesets.dragon_hermit_kingdom.fights import Fighting
from enforcement.rulesets.dragon_hermit_kingdom.terms import COMMUNIST, CYBERWAR, FOE
from enforcement.simulator import staff
from enforcement.simulator.table import Table
from gamecore.model import Counter


class Staff(staff.Staff):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.chart = chart_of(self.game)

    @property
    def debts(self) -> Debts:
        """It also finds units, as every part of the ruleset does."""
        return self.referee[Debts]

    def act(self, deed: Callable[[str], object], *rules: str) -> None:
        """Does a deed properly, unless it serves to plant a foul against one of these rules."""
        table = self.table
        if table.has_just_fouled():
            return
        if not (table.wants(*rules) and table.plant(partial(deed, table.foul))):
            deed("")

    def on_map(self, side: str, word: str) -> list[Counter]:
        return self.debts.within(self.game.grid.everywhere, side, word)

    def declare(self, command: str, unit: Counter, choice: str = "") -> None:
        self.table.push(Declaration(command, (unit.id,), choice))

    def roll(self, id: str, *values: int) -> int:
        values = values or tuple([self.random.randint(1, 6) for _ in range(self.game.spec.dice[id].count)])
        self.table.push(Roll(id, values))
        return sum(values)

    def lose(self, unit: Counter, steps: int = 2) -> None:
        if self.state.steps(unit) > steps:
            self.table.push(StepChange(unit.id, self.state.losses[unit] + steps, actor=unit.side))
        elif self.state.steps(unit):
            self.move([unit], self.game.box_for(unit, "dead"))

    def pay(self) -> None:
        """Takes the losses of the latest roll."""
        debt = self.debts.debts[-1]
        for unit, steps in self.random.choice(debt.ways or [{}]).items():
            self.lose(unit, steps)

    def jam(self, side: str) -> None:
        """Now and then commits a cyberwar marker, but not after a foul, which China's might excuse."""
        markers = [] if self.table.foul_step else self.debts.roster(side, CYBERWAR)
        if self.chance(0.1) and (marker := self.pick(markers)):
            self.table.offer(Declaration(CYBERWAR, (marker.id,), actor=side))

    def discard_cyberwar(self) -> None:
        for marker, uses in [*self.referee[Cyberwar].uses.items()]:
            if marker.faction in FOE or uses[1:] or uses[0][0] < self.state.turn:
                self.lose(marker)

    def fight(self, kind: type[Fighting], foul: str) -> None:
        """Rolls for the fight that the table shows."""
        rigged = {
            side: [2 if side == self.state.phase.side else 6] * (foul == "naval.withdrawal") for side in FOE
        }
        self.roll(COMMUNIST, *rigged[COMMUNIST])
        fight = self.referee[kind].fight
        if foul == "cyberwar.timing":
            self.declare(CYBERWAR, self.debts.roster(COMMUNIST, CYBERWAR)[0])
        for side in FOE if fight else ():
            assert fight
            for _ in fight.rollers[side][len(fight.dice[side]) :]:
                self.roll(side, *rigged[side])
        if not foul.endswith(".losses"):
            self.pay()
