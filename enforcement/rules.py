"""The parts that a ruleset is made of: actions, the rules that judge them, and procedures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from msgspec import Struct, field

from enforcement.events import Event
from enforcement.findings import Verdict
from gamecore.model import Counter, Place

if TYPE_CHECKING:
    from enforcement.referee import Referee

Basis = str
"""What a verdict depends on: "map", "counters", "table", or the id of a rule in the game's [supplied]."""


class Action(Struct, kw_only=True):
    """An event as the rules understand it. Subclass it to carry what your rules need."""

    counted: ClassVar[bool] = False
    """Whether it is a move or battle, which an audit counts."""

    event: Event
    units: tuple[Counter, ...] = ()
    places: tuple[Place, ...] = ()
    side: str = ""
    activity: str = ""
    """If set, the phase must allow this to `side`."""
    doubt: str = ""
    """Why a fault could be innocent. If set, nothing about the action is called illegal."""
    fouled: bool = False
    """Set by the referee, before the action is applied, if it broke a rule."""


class Fault(NamedTuple):
    """What a check returns when a plain message is not enough."""

    message: str
    verdict: Verdict | None = None
    """In place of the rule's usual one."""
    sections: tuple[str, ...] = ()
    """In place of the rule's."""
    details: dict[str, object] | None = None
    rests_on: tuple[Basis, ...] = ()
    """Besides the rule's."""


A = TypeVar("A", bound=Action)
Check = Callable[["Referee", A], str | Fault | None]


class Rule(Struct, frozen=True):
    id: str
    summary: str
    on: type[Action] | tuple[type[Action], ...]
    check: Check[Any]
    sections: tuple[str, ...]
    verdict: Verdict
    rests_on: tuple[Basis, ...]


class Rules(list[Rule]):
    """Collects rules in the order of their checks.

    >>> rules = Rules()
    >>> @rules.add("night.no-attack", on=Action, sections="7.2")
    ... def no_attack_at_night(referee, action):
    ...     "Nobody attacks at night."
    ...     if action.activity == "attack" and referee.state.variables["light"] == "night":
    ...         return "it is night"
    >>> rules[0].summary
    'Nobody attacks at night.'
    """

    def add(
        self,
        id: str,
        *,
        on: type[A] | tuple[type[A], ...],
        sections: str = "",
        verdict: Verdict = "illegal",
        rests_on: tuple[Basis, ...] = (),
    ) -> Callable[[Check[A]], Check[A]]:
        """Adds a check, whose docstring states the rule. It returns what is wrong, and changes nothing."""

        def register(check: Check[A]) -> Check[A]:
            summary = " ".join((check.__doc__ or "").split())
            self.append(Rule(id, summary, on, check, tuple(sections.split()), verdict, rests_on))
            return check

        return register


class Procedure:
    """A part of a game, such as movement: reads events as actions, and remembers what its rules need.

    Each audit has its own instance, which `referee[TheClass]` finds.
    """

    reads: ClassVar[tuple[type[Event], ...]] = ()
    """The events offered to `read`."""
    watches: ClassVar[tuple[type[Action], ...]] = ()
    """The actions passed to `apply`, whoever read them."""

    def __init__(self, referee: Referee) -> None:
        self.referee = referee
        self.game = referee.game
        self.state = referee.state

    def read(self, event: Any) -> Sequence[Action] | None:
        """What the event amounts to, or None to leave it to the next procedure. Changes nothing."""
        return None

    def apply(self, action: Any) -> None:
        """Remembers a judged action. The table already shows it."""

    def begin_phase(self) -> None:
        pass

    def review(self, ended: bool) -> Iterable[Action]:
        """What can be judged only once the phase has `ended`, or the log has. Changes nothing."""
        return ()

    def end_phase(self) -> None:
        """Called after the review, and at the end of the log."""


class Ruleset(Struct, frozen=True):
    """What a plugin's entry point names: all that a game adds to the common mechanics."""

    procedures: Sequence[type[Procedure]] = ()
    """Offered each event before the common ones. A subclass of a common procedure takes its place."""
    rules: Sequence[Rule] = ()
    """Checked before the common ones."""
    waives: Sequence[str] = ()
    """Ids of common rules that do not hold."""
    rests_on: Mapping[str, tuple[Basis, ...]] = field(default_factory=dict)
    """By id, what else a common rule depends on in this game."""
    player: str = ""
    """For `simulate`: a subclass of Player, as "package.module:Class"."""
