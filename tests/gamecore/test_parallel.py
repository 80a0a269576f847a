import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from operator import call

import pytest

from gamecore import parallel
from gamecore.parallel import map_parallel


def test_quick_work_stays_in_this_process_and_is_silent(capsys):
    assert set(map_parallel(call, [os.getpid] * 50, "Working")) == {os.getpid()}
    assert capsys.readouterr() == ("", "")


def test_long_work_moves_to_other_processes(monkeypatch):
    monkeypatch.setattr(parallel, "WORKERS_PAY_AFTER_SECONDS", 0)
    assert os.getpid() not in list(map_parallel(call, [os.getpid] * 20, jobs=2, batch=3))[1:]


def test_an_executor_keeps_the_order_and_reads_only_a_little_ahead():
    numbers = count()
    with ThreadPoolExecutor(2) as executor:
        results = map_parallel(str, numbers, executor=executor, jobs=2, batch=5)
        assert list(islice(results, 12)) == [str(number) for number in range(12)]
        assert next(numbers) < 100


def test_an_error_reaches_the_caller():
    with ThreadPoolExecutor(2) as executor, pytest.raises(ValueError, match="two"):
        list(map_parallel(int, ["1", "two"], executor=executor))


def test_progress_goes_to_standard_error(monkeypatch, capsys):
    monkeypatch.setattr(parallel, "PROGRESS_AFTER_SECONDS", 0)
    list(map_parallel(abs, range(3), "Counting"))
    assert capsys.readouterr() == ("", "Counting: 1 of 3\nCounting: 3 of 3\n")
