"""Chains of hexsides, chains of hexes, and floods."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from shapely import LineString, Point
from shapely.geometry.base import BaseGeometry

from gamecore.hexgrid import Grid, Hex
from tools.geography.recipe import RecipeError

Side = tuple[Hex, Hex]


def side(a: Hex, b: Hex) -> Side:
    return min(a, b), max(a, b)


def flood(seeds: Iterable[Hex], steps: Callable[[Hex], Iterable[Hex]]) -> set[Hex]:
    reached = set(seeds)
    frontier = list(reached)
    while frontier:
        fresh = set(steps(frontier.pop())) - reached
        reached |= fresh
        frontier += fresh
    return reached


def cheapest(stops: list[int], steps: Callable[[int], Iterable[tuple[int, float]]]) -> list[int]:
    """The cheapest chain of nodes through the stops, in their order."""
    chain = stops[:1]
    for leg, goal in enumerate(stops[1:], 1):
        queue: list[tuple[float, list[int]]] = [(0, chain)]
        seen = set()
        while queue:
            spent, chain = heapq.heappop(queue)
            if chain[-1] == goal:
                break
            if chain[-1] not in seen:
                seen.add(chain[-1])
                for node, cost in steps(chain[-1]):
                    heapq.heappush(queue, (round(spent + cost, 6), [*chain, node]))
        else:
            raise RecipeError(f"no way leads from waypoint {leg} to the next")
    return chain


class Corners:
    """The network of hexsides that have a hex on both sides."""

    def __init__(self, grid: Grid) -> None:
        numbers: dict[tuple[float, float], int] = {}
        self._links: dict[int, dict[int, Side]] = defaultdict(dict)
        for hex in grid.names:
            for other in grid.neighbours(hex):
                ends = ((round(x, 4), round(y, 4)) for x, y in grid.side(hex, other))
                start, end = (numbers.setdefault(point, len(numbers)) for point in ends)
                self._links[start][end] = self._links[end][start] = side(hex, other)
        self._points = list(numbers)

    def trace(self, waypoints: LineString, guide: BaseGeometry) -> list[Side]:
        """The hexsides through the corners nearest the waypoints that keep closest to the guide."""
        points = self._points

        def steps(corner: int) -> Iterable[tuple[int, float]]:
            for other in self._links[corner]:
                middle: Point = LineString([points[corner], points[other]]).centroid
                yield other, 0.05 + guide.distance(middle) ** 2

        stops = [points.index(min(points, key=lambda p: math.dist(p, stop))) for stop in waypoints.coords]
        chain: list[int] = []
        for corner in cheapest(stops, steps):
            if corner in chain:  # A waypoint off to one side would leave a spur.
                del chain[chain.index(corner) :]
            chain.append(corner)
        return [self._links[start][end] for start, end in pairwise(chain)]
