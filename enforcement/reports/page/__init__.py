"""An audit as one web page, with the map and a timeline."""

from bisect import bisect_left
from pathlib import PurePath
from typing import Any, get_args

import msgspec
from markupsafe import Markup

from enforcement.events import Transcript
from enforcement.findings import Audit, Finding, Verdict
from enforcement.reports.page.timeline import Timeline
from enforcement.wording import listed, plural
from gamecore.layout import Layout
from gamecore.pages import templates
from gamecore.scenery import Scenery


def as_html(audit: Audit, transcript: Transcript | None = None, scenery: Scenery | None = None) -> str:
    """Without a transcript and its scenery, the page has no map."""
    timeline = Timeline(transcript, scenery, reveal=audit.shows_hidden) if transcript and scenery else None
    data = {"table": timeline.for_the_page(), "pictures": _pictures(audit, timeline)} if timeline else {}
    sides = dict.fromkeys(finding.side for finding in audit.findings)
    known = transcript.game.spec.sides if transcript else {}
    return (
        templates(__name__)
        .get_template("report.html")
        .render(
            audit=audit,
            headline=_headline(audit),
            verdicts=get_args(Verdict),
            sides={**dict.fromkeys(sides, ""), **{id: side.name for id, side in known.items()}},
            timeline=timeline,
            layout=timeline and Layout(timeline.game),
            # With no "<" in it, no text can end the script that holds it.
            data=Markup(msgspec.json.encode(data).replace(b"<", rb"\u003c").decode()),
            name_of=lambda file: PurePath(file).name,
            listed=listed,
            plural=plural,
        )
    )


def _headline(audit: Audit) -> tuple[str, str]:
    """Its tone and its words."""
    if audit.incomplete:
        return "illegal", "The audit is incomplete"
    if not audit.rules_checked:
        return "unverifiable", "No rule was checked"
    judged = plural(audit.actions, "action")
    if illegal := audit.count("illegal"):
        return "illegal", f"{plural(illegal, 'foul')} in {judged}"
    return "clean", f"Nothing illegal in {judged}"


def _pictures(audit: Audit, timeline: Timeline) -> list[dict[str, Any]]:
    """What to draw for each finding, and on which frame."""
    steps = [frame[:2] for frame in timeline.frames]

    def frame(file: str, step: int) -> int:
        return min(bisect_left(steps, (timeline.files.get(file, 0), step)), len(steps) - 1)

    def picture(finding: Finding) -> dict[str, Any]:
        details: dict[str, Any] = finding.details
        drawn: dict[str, Any] = {key: details[key] for key in ("path", "costs", "zoc") if key in details}
        if battle := details.get("battle"):
            return {
                "frame": frame(battle["file"], battle["step"]),
                "hexes": finding.hexes,
                "arrows": battle["arrows"],
            }
        return {"frame": frame(finding.file, finding.step), "hexes": finding.hexes, **drawn}

    return list(map(picture, audit.findings))
