"""Slips of a new user get a message that leads on."""

import shlex
import signal
import sys
from functools import partial
from pathlib import Path

import pytest
from support.games import change

import hexreferee
from gamecore.parallel import map_parallel, process_pool


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("audit logs", "--module"),
        ("audit logs --game module.vmod", "--module"),
        ("audit logs --game ebb-and-flow", "the log is of 'bridge'"),
        ("audit logs --game game --output report.pdf", "must end in .html"),
        ("audit elsewhere/record.txt", "--game"),
        ("check module.vmod", "import"),
    ],
)
def test_a_slip_is_refused_with_advice(run, desk, command, advice):
    Path("elsewhere").mkdir()
    Path("record.txt").rename("elsewhere/record.txt")
    result = run(*shlex.split(command))
    assert result.exit_code == 2 and advice in result.output


def test_house_rules_under_another_id_still_judge_the_logs(desk):
    change(Path("game/game.toml"), 'id = "bridge"', 'id = "house"')
    assert hexreferee.audit("logs", "game").count("illegal") == 3


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot hold a signal back")
def test_ctrl_c_cannot_reach_a_worker_while_it_starts():
    held = partial(signal.pthread_sigmask, signal.SIG_BLOCK)
    with process_pool(1) as pool:
        assert signal.SIGINT in next(map_parallel(held, [()], executor=pool))
    assert signal.SIGINT not in held(())
