"""Rule tests written as records.

A file holds a shared position, then cases that each begin with "=== title" and add to it. A comment such as
"#! illegal move.allowance" says that its line gets that finding; the case must get no other. Words after the
rule must be in the message. "#! winner un 4.2" gives the outcome, which is otherwise none.
"""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from enforcement.audit import judge
from enforcement.readers.record import parse_record
from gamecore.folder import bundled_games
from gamecore.loader import load_game

game_named = cache(load_game)


def cases(folder):
    """A pytest parameter for each case of each .txt file in a folder."""
    found = []
    for path in sorted(Path(folder).glob("*.txt")):
        shared, *parts = re.split(r"^=== *(.*)$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        line = shared.count("\n")
        for title, body in zip(parts[::2], parts[1::2], strict=True):
            # Blank lines keep each line's number in the file.
            text = shared + "\n" * (line - shared.count("\n")) + body
            found.append(pytest.param((path, text), id=f"{path.stem}: {title}"))
            line += body.count("\n")
    return found


def transcript_of(text, file="record"):
    name = re.search(r"^game (\S+)", text, re.MULTILINE)[1]
    return parse_record(
        text, str(file), game_named(name if name in bundled_games() else Path(file).parent / name)
    )


def expectations(text):
    """Line number, verdict, rule and words."""
    return [
        (number, *note.split(None, 2), "")[:4]
        for number, line in enumerate(text.split("\n"), 1)
        for note in line.split("#!")[1:]
    ]


def check(case):
    path, text = case
    audit = judge(transcript_of(text, path))
    assert not audit.incomplete
    expected = [it for it in expectations(text) if it[1] != "winner"]
    report = "\n".join(f"{path.name}:{it.step} {it.verdict} {it.rule}: {it.message}" for it in audit.findings)
    found = Counter((it.step, it.verdict, it.rule) for it in audit.findings)
    assert found == Counter(it[:3] for it in expected), report
    for number, _, rule, words in expected:
        assert any(
            words.strip() in it.message for it in audit.findings if (it.step, it.rule) == (number, rule)
        ), report
    winners = [
        (winner, words.strip()) for _, verdict, winner, words in expectations(text) if verdict == "winner"
    ]
    assert ([(audit.outcome.winner, audit.outcome.section)] if audit.outcome else []) == winners


def rules_tested(folder):
    """The ids of the rules that some case of the folder breaks."""
    texts = (path.read_text(encoding="utf-8") for path in Path(folder).glob("*.txt"))
    return {rule for text in texts for _, verdict, rule, _ in expectations(text) if verdict != "winner"}
