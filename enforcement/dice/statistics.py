"""Tests of how dice fell. Each gives the chance that fair dice look at least as odd."""

import math
from collections.abc import Sequence

FEWEST_TESTED = 10
_NORMAL_FROM = 30
_LEAST_EXPECTED_COUNT = 5


def fairness(counts: Sequence[int]) -> float | None:
    """Tests the average and, with enough dice, the counts too. The lower chance is then doubled (Bonferroni).

    >>> fairness([10] * 6), fairness([1] * 6)
    (1.0, None)
    """
    dice, faces = sum(counts), len(counts)
    if dice < FEWEST_TESTED:
        return None
    chances = [_chance_of_total(counts)]
    if dice >= _LEAST_EXPECTED_COUNT * faces:
        expected = dice / faces
        chances.append(
            chi_square_tail(sum((count - expected) ** 2 / expected for count in counts), faces - 1)
        )
    return min(1.0, len(chances) * min(chances))


def _chance_of_total(counts: Sequence[int]) -> float:
    dice, faces = sum(counts), len(counts)
    middle = dice * (faces - 1) / 2
    off = abs(sum(face * count for face, count in enumerate(counts)) - middle)
    if dice >= _NORMAL_FROM:
        return normal_tails(off, dice * (faces**2 - 1) / 12, 1)
    ways = [1]
    for _ in range(dice):
        ways = [sum(ways[max(0, total - faces + 1) : total + 1]) for total in range(len(ways) + faces - 1)]
    return sum(count for total, count in enumerate(ways) if abs(total - middle) >= off) / sum(ways)


def normal_tails(off: float, variance: float, unit: float) -> float:
    """The chance of being at least `off` from the mean, either way, for a sum that moves in whole units."""
    return math.erfc(max(0.0, abs(off) - unit / 2) / math.sqrt(2 * variance)) if variance else 1.0


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The closed form of the upper incomplete gamma function for whole and half orders.

    >>> round(chi_square_tail(11.07, 5), 3), round(chi_square_tail(9.488, 4), 3)
    (0.05, 0.05)
    """
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    powers = (index + odd / 2 for index in range(freedom // 2))
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, odd * math.erfc(math.sqrt(half)) + sum(terms))


def as_evidence(p: float | None) -> str:
    """
    >>> as_evidence(0.02)
    'Fair dice look this odd about 1 time in 50, which happens now and then.'
    """
    if p is None:
        return "That is too few to tell anything."
    if p >= 0.05:
        return "That is ordinary for fair dice."
    often = "less than 1 time in a million" if p < 1e-6 else f"about 1 time in {float(f'{1 / p:.2g}'):,.0f}"
    weight = "happens now and then" if p >= 0.001 else "is worth a closer look, though it does not show why"
    return f"Fair dice look this odd {often}, which {weight}."
