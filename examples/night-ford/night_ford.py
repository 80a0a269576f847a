"""What Night Ford adds to the common mechanics."""

from collections.abc import Iterable

from hexreferee.plugin import Attack, Control, Odds, Referee, Rules, Ruleset, Shift, Victory

rules = Rules()


@rules.add("night.attack", on=Attack, sections="4.2")
def only_raiders_attack_at_night(referee: Referee, attack: Attack) -> str | None:
    """At night only raiders attack."""
    regulars = [unit.name for unit in attack.units if "raider" not in unit.tags]
    if regulars and all("night" in conditions for conditions in referee.state.conditions):
        return f"it is night, and {regulars[0]} is no raider"
    return None


class Pincers(Odds):
    def shifts(self, attack: Attack, conditions: frozenset[str]) -> Iterable[Shift]:
        yield from super().shifts(attack, conditions)
        if len(attack.fronts) > 1:
            yield Shift("pincer", 1)


class HoldTheFord(Victory):
    def begin_phase(self) -> None:
        if self.is_over():
            ford = self.game.board.regions["ford"]
            if self.referee[Control].certain("red", ford):
                self.declare("red", "Red holds the ford", "5.1")
            elif self.referee[Control].certain("blue", ford):
                self.declare("blue", "Blue holds the ford", "5.1")
            else:
                self.leave_open("the log does not show who last entered the ford", "5.1")


RULESET = Ruleset(procedures=[Pincers, HoldTheFord], rules=rules)
