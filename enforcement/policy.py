"""An event's policy: its rule switches, its stance on undos, its dice patterns and the director's rulings."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, ValidationError, field

from enforcement.dice.patterns import Pattern
from enforcement.findings import Finding, Ruling
from gamecore.errors import InputError
from gamecore.faults import Faults, suggestion
from gamecore.folder import Folder, Layers
from gamecore.model import Game
from gamecore.schema import Setting
from gamecore.settings import TomlSettings

Stance = Literal["allowed", "noted", "forbidden"]
_UNDONE_CHANCE = ("log.undone-roll", "log.undone-draw", "log.undone-reveal")


class Policy(Struct, kw_only=True, forbid_unknown_fields=True):
    event: str = ""
    undo: Stance = "allowed"
    undone_rolls: Stance = "noted"
    take_backs: Stance = "noted"
    options: dict[str, Setting] = field(default_factory=dict)
    dice: list[Pattern] = field(default_factory=list)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    """By the finding's id."""

    def check_options(self, game: Game) -> None:
        for id, value in self.options.items():
            if not (option := game.spec.options.get(id)):
                cause = (
                    f"{game.spec.name or game.id} has no option {id!r}; {suggestion(id, game.spec.options)}"
                )
                raise InputError("the policy", cause)
            if type(value) is not type(option.value):
                raise InputError(
                    "the policy", f"the option {id} takes a value such as {str(option.value).lower()}"
                )

    def apply(self, finding: Finding) -> None:
        stance = self._stance(finding.rule)
        if stance == "forbidden":
            finding.verdict = "illegal"
            finding.message = f"{finding.message.removesuffix('.')}. The event's policy forbids this."
        elif stance == "allowed":
            finding.ruling = Ruling(reason="The event's policy allows this.")
        finding.ruling = self.rulings.get(finding.id, finding.ruling)

    def _stance(self, rule: str) -> Stance:
        if rule.endswith(".take-back"):
            return self.take_backs
        return self.undone_rolls if rule in _UNDONE_CHANCE else self.undo if rule == "log.undo" else "noted"


class _PolicyFile(TomlSettings[Policy]):
    def _tables(self) -> list[dict[str, Any]]:
        return [self.layers[0].toml(self.file)]


def load_policy(source: str | PathLike[str] | Policy | None) -> Policy:
    if source is None or isinstance(source, Policy):
        return source or Policy()
    path, faults = Path(source), Faults()
    if not path.is_file():
        raise InputError(path, "there is no such file")
    try:
        policy = _PolicyFile(Layers([Folder(path.parent)]), faults, path.name, Policy).spec
    except ValidationError as error:
        if not faults:
            cause, _, place = str(error).replace("`", "").partition(" - at $.")
            raise InputError(
                path, cause.replace("Object missing required field", "it lacks the"), place.partition("[")[0]
            ) from None
    if faults:
        raise InputError(faults[0].file, faults[0].message, f"line {faults[0].line}")
    policy.rulings = {id.strip().lower(): ruling for id, ruling in policy.rulings.items()}
    return policy
