"""What `diff` reports."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from gamecore.errors import printable

Facts = Mapping[str, str]
"""What is known of one thing, by the name of each property."""
Survival = Literal["yes", "with-care", "no"]

MOST_OF_A_TOPIC = 30
LONGEST_VALUE = 60
VERDICTS: dict[Survival, str] = {
    "yes": "Games in progress survive this update.",
    "with-care": "Games in progress open in the new module, but take care:",
    "no": "Games in progress do not survive this update; finish them with the old module:",
}


@dataclass(frozen=True)
class Change:
    topic: str
    """Such as "Counters"."""
    kind: str
    """ "added", "removed" or "changed"; a picture may also be "renamed" or "unreadable"."""
    name: str
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return printable(f"{self.kind} {self.name}{': ' * bool(self.details)}{'; '.join(self.details)}")


@dataclass(frozen=True)
class Risk:
    """What the update does to a game that was begun with the old module."""

    id: str
    fatal: bool
    message: str


class Thing(NamedTuple):
    name: str
    facts: Facts


@dataclass(frozen=True)
class Difference:
    changes: list[Change]
    survival: Survival
    risks: list[Risk]

    def as_text(self, everything: bool = False) -> str:
        lines = []
        for topic, group in groupby(self.changes, lambda it: it.topic):
            changes = list(group)
            shown = changes if everything else changes[:MOST_OF_A_TOPIC]
            lines += [f"{topic}:", *(f"- {change}" for change in shown)]
            if left := len(changes) - len(shown):
                lines.append(f"- and {left:,} more")
            lines.append("")
        risks = (printable(f"- {risk.message}") for risk in self.risks)
        return "\n".join([*(lines or ["No changes."]), VERDICTS[self.survival], *risks])


def compare(topic: str, old: Mapping[str, Thing], new: Mapping[str, Thing]) -> Iterator[Change]:
    """Things with the same key are the same thing."""
    for key, (name, facts) in new.items():
        if key not in old:
            yield Change(topic, "added", name)
        elif facts != old[key].facts and (details := tuple(_details(old[key].facts, facts))):
            yield Change(topic, "changed", name, details)
    yield from (Change(topic, "removed", it.name) for key, it in old.items() if key not in new)


def _details(old: Facts, new: Facts) -> Iterator[str]:
    for name in {**old, **new}:
        was, now = old.get(name, ""), new.get(name, "")
        if was != now and max(len(was), len(now)) > LONGEST_VALUE:
            yield f"{name} {'added' if not was else 'changed' if now else 'removed'}"
        elif was != now:
            yield f"{name} from {was or 'none'} to {now or 'none'}"
