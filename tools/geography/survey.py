"""Decides what the rules see: each hex's terrain, name and regions, and each hexside's features."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

import shapely
from shapely.affinity import translate

from gamecore.hexgrid import Hex
from tools.geography.earth import Earth
from tools.geography.layout import Layout
from tools.geography.paths import Corners, Side, cheapest, flood, side
from tools.geography.recipe import Landform, Place, Recipe, RecipeError, Region, Route

SEA = "sea"
COASTAL = "coastal"
FROM_GSHHG = "derived: GSHHG"
REUSED_ROUTE_COST = 0.5


class Survey:
    def __init__(self, recipe: Recipe, layout: Layout, earth: Earth) -> None:
        self.recipe, self.layout, self.earth, self.grid = recipe, layout, earth, layout.grid
        self.terrain = dict.fromkeys(self.grid.names, SEA)
        self.origins = dict.fromkeys(self.grid.names, FROM_GSHHG)
        self.names: dict[Hex, str] = {}
        self.hexsides: dict[tuple[Side, str], str] = {}
        """The origin of each feature of each hexside."""
        self.lakes: list[Side] = []
        self.land = self._find_land()
        self._bands = list(recipe.relief.bands)
        self._raise_relief()
        sites = {name: self._site(name, place) for name, place in recipe.places.items()}
        layout.places.update({name: hexes[0] for name, (hexes, _) in sites.items()})
        self._trace_courses()
        for landform in recipe.landforms:
            self._shape(landform)
        for name, (hexes, origin) in sites.items():
            self._settle(name, hexes, origin)
        for edit in recipe.edits:
            for hex in layout.listed(edit.hexes):
                self.terrain[hex], self.origins[hex] = edit.terrain or self.terrain[hex], edit.origin
        for route in recipe.routes:
            self._lay(route)
        self.regions = {COASTAL: set(filter(self._is_coastal, self.land))}
        for name, region in recipe.regions.items():
            self.regions[name] = self._region(region)
            for hex in self.regions[name] if region.terrain else ():
                self.terrain[hex], self.origins[hex] = region.terrain, region.origin
        self.left_off = self.land.difference(*map(self._earlier, recipe.playable or [""]))

    def _earlier(self, region: str) -> set[Hex]:
        """The hexes of a region that has been found; all the land for none."""
        if region and region not in self.regions:
            raise RecipeError(f"no region {region!r} comes before its use")
        return self.regions.get(region, self.land)

    def overland(self, hex: Hex, barriers: Iterable[str] = (SEA,)) -> list[Hex]:
        return [
            other
            for other in self.grid.neighbours(hex)
            if other in self.land and not any((side(hex, other), kind) in self.hexsides for kind in barriers)
        ]

    def _is_dry(self, shape: shapely.Polygon) -> bool:
        land = shapely.clip_by_rect(self.earth.land, *shape.bounds).buffer(0)
        return (shape & land).area >= self.recipe.coast.least_land * shape.area

    def _find_land(self) -> set[Hex]:
        coast, listed = self.recipe.coast, self.layout.listed
        dry = {hex for hex, shape in self.layout.shapes.items() if self._is_dry(shape)}
        dry = (dry | set(listed(coast.land))) - set(listed(coast.sea))
        masses, unvisited = [], set(dry)
        while unvisited:
            masses.append(flood([min(unvisited)], lambda hex: dry.intersection(self.grid.neighbours(hex))))
            unvisited -= masses[-1]
        if not masses:
            raise RecipeError("the grid holds no land; check [fit]")
        islands = (mass for mass in masses if mass.intersection(listed(coast.islands)))
        return max(masses, key=len).union(*islands)

    def _raise_relief(self) -> None:
        relief, heights = self.recipe.relief, self.earth.heights
        for hex in self.land:
            around = (other for near in self.overland(hex) for other in self.overland(near))
            rise = heights[hex] - fmean(heights[other] for other in [hex, *around])
            height = heights[hex] + relief.prominence * rise
            reached = [terrain for terrain, least in relief.bands.items() if height >= least]
            self.terrain[hex] = reached[-1] if reached else self._bands[0]
            self.origins[hex] = "derived: Mapzen elevation"

    def _site(self, name: str, place: Place) -> tuple[list[Hex], str]:
        if place.hexes:
            return self.layout.listed(place.hexes), place.origin or "derived: model-estimated position"
        if place.at:
            return [self.layout.hex_at(place.at)], place.origin or "derived: model-estimated position"
        known_as = place.geonames or name
        if known_as not in self.earth.towns:
            raise RecipeError(f"GeoNames has no {known_as!r} on this map; give {name} `at` or `hexes`")
        return [self.layout.hex_at(self.earth.towns[known_as])], place.origin or "derived: GeoNames"

    def _settle(self, name: str, hexes: list[Hex], origin: str) -> None:
        for hex in hexes:
            if hex not in self.land or hex in self.names:
                raise RecipeError(f"{name} falls in {self.grid.names[hex]}: {self.names.get(hex, SEA)}")
            self.names[hex] = name
            if terrain := self.recipe.places[name].terrain:
                self.terrain[hex], self.origins[hex] = terrain, origin

    def _trace_courses(self) -> None:
        corners = Corners(self.grid)
        for course in self.recipe.courses:
            waypoints = self.layout.line(course.via)
            guide = self.earth.lines[course.follow] if course.follow else waypoints
            origin = course.origin or (FROM_GSHHG if course.follow else "derived: model-estimated course")
            for between in filter(self.land.issuperset, corners.trace(waypoints, guide)):
                if course.feature != "river" or (between, SEA) not in self.hexsides:
                    self.hexsides.setdefault((between, course.feature), origin)
                if course.lake:
                    self.lakes.append(between)

    def _shape(self, landform: Landform) -> None:
        if landform.terrain not in self._bands:
            raise RecipeError(f"{landform.name}: {landform.terrain!r} is not one of the relief bands")
        guide = self.layout.line([landform.via[0], *landform.via])

        def steps(hex: Hex) -> Iterable[tuple[Hex, float]]:
            for other in self.overland(hex):
                yield other, 1 + guide.distance(shapely.Point(self.grid.centre(other)))

        choose = min if landform.kind == "valley" else max
        for hex in self.land.intersection(cheapest(list(map(self.layout.hex_at, landform.via)), steps)):
            terrain = choose(self.terrain[hex], landform.terrain, key=self._bands.index)
            if terrain != self.terrain[hex]:
                self.terrain[hex], self.origins[hex] = terrain, f"derived: model-estimated {landform.kind}"

    def _lay(self, route: Route) -> None:
        def steps(hex: Hex) -> Iterable[tuple[Hex, float]]:
            for other in self.overland(hex):
                if (side(hex, other), route.feature) in self.hexsides:
                    yield other, REUSED_ROUTE_COST
                else:
                    terrain = self.terrain[other]
                    yield other, 1 + (self._bands.index(terrain) / 2 if terrain in self._bands else 0)

        for a, b in pairwise(cheapest(list(map(self.layout.hex_at, route.via)), steps)):
            self.hexsides.setdefault((side(a, b), route.feature), route.origin)

    def _is_coastal(self, hex: Hex) -> bool:
        if len(self.overland(hex)) < len(self.grid.neighbours(hex)):
            return True
        (x, y), corners = self.grid.centre(hex), self.grid.corners(hex)
        beyond_edge = (
            translate(self.layout.shapes[hex], a[0] + b[0] - 2 * x, a[1] + b[1] - 2 * y)
            for offset, (a, b) in zip(self.grid.offsets, pairwise([*corners, corners[0]]), strict=True)
            if hex + offset not in self.grid.names
        )
        return not all(map(self._is_dry, beyond_edge))

    def _region(self, region: Region) -> set[Hex]:
        hexes = flood(
            map(self.layout.hex_at, region.seeds), lambda hex: self.overland(hex, region.bounded_by)
        )
        for between, kind in self.hexsides:
            if kind != SEA and kind in region.bounded_by and hexes.issuperset(between):
                names = "/".join(self.grid.names[hex] for hex in between)
                raise RecipeError(f"a region lies on both sides of the {kind} at {names}; it has a gap")
        if region.outline:
            outline = shapely.Polygon(self.layout.line(region.outline))
            hexes |= {hex for hex in self.land if outline.contains(shapely.Point(self.grid.centre(hex)))}
        if region.rim_of:
            rim = {other for hex in self._earlier(region.rim_of) for other in self.overland(hex, ())}
            hexes |= rim.difference(*(members for name, members in self.regions.items() if name != COASTAL))
        return hexes.union(self.layout.listed(region.hexes))
