"""What a counter shows of its type: NATO symbols, silhouettes and marker emblems, on a 75-unit square."""

import math

from exporter.art.pen import Pen, around, mirrored, pairs, star

LEFT, TOP, RIGHT, BOTTOM = 20, 15, 55, 39
X, Y = 37.5, 27.0
THIN = 1.4

JET = (0, -15, 1.6, -10, 2.4, -3, 13, 6, 13, 8.5, 2.8, 6, 2.6, 10, 6.5, 13.5, 6.5, 15, 0, 13.6)
BOMBER = (0, -14, 1.8, -11, 2, -6, 19, 3, 19, 6, 2, 0.5, 1.5, 9, 7, 12.5, 7, 14.5, 0, 13)
_PROFILES = {
    "helicopter": (
        (-17, 2, -14, -2, -9, -4, -6, -4, -6, -7, -4, -7, -4, -4, 1, -3, 4, -1, 15, -1, 18, -7, 20, -7),
        (19, 1.5, 4, 3, 0, 6, -14, 6),
    ),
    "ship": (
        (-21, 1, -14, 2, -14, -0.5, -9, -0.5, -9, 2, -7, 2, -7, -4, -4, -4, -3.5, -12, -2.5, -12, -2, -4),
        (0, -4, 0, -1, 3, -1, 3.5, -6, 7, -6, 7.5, -1, 11, -1, 11, 3, 20, 3, 19, 8, -16, 8),
    ),
    "carrier": (
        (-21, 0, 2, 0, 2, -5, 4.5, -5, 5, -11, 6, -11, 6.5, -5, 10, -5, 10, 0, 21, 0, 21, 2, 18, 3),
        (17, 8, -15, 8, -18, 2, -21, 2),
    ),
    "submarine": (
        (-20, 3, -18, 0.5, -14, -0.5, -8, -0.5, -7.5, -7, -6, -7, -6, -11, -5, -11, -5, -7, -1.5, -7),
        (-1, -0.5, 10, 0, 17, 2, 19, -2, 20.5, -2, 20.5, 8, 19, 8, 17, 4.5, 10, 6.5, -14, 7, -18, 6),
    ),
}
SILHOUETTES = frozenset({"aircraft", "bomber", *_PROFILES})
EMBLEMS = frozenset({"boundary", "beachhead", "control", "fort", "blast", "text", "back"})
_CROSSED = frozenset({"infantry", "mechanized", "motorized", "airborne", "airmobile", "marine", "mountain"})
_LETTERED = {"special-forces": "SF", "hq": "HQ"}


def _near(*numbers: float) -> list[tuple[float, float]]:
    return [(X + x, Y + y) for x, y in pairs(*numbers)]


def anchor(pen: Pen, x: float, y: float, r: float, colour: str, width: float) -> None:
    pen.disc(x, y - r * 0.8, r * 0.27, outline=colour, width=width * 0.8)
    pen.line(pairs(x, y - r * 0.55, x, y + r), colour, width)
    pen.line(pairs(x - r * 0.42, y - r * 0.28, x + r * 0.42, y - r * 0.28), colour, width)
    pen.arc((x, y + r * 0.15), (r * 0.8, r * 0.85), 5, 175, colour, width)


def silhouette(pen: Pen, name: str, ink: str) -> None:
    if name in _PROFILES:
        pen.polygon(_near(*_PROFILES[name][0], *_PROFILES[name][1]), ink)
    else:
        pen.polygon(mirrored(X, Y - 3, 1.08, *(JET if name == "aircraft" else BOMBER)), ink)
    if name == "helicopter":
        for line in ((-20, -7.5, 10, -7.5), (-15, 9, 1, 9), (-11, 6, -11, 9), (-3, 6, -3, 9)):
            pen.line(_near(*line), ink, 1.2)


def nato(pen: Pen, name: str, ink: str, fill: str) -> None:
    """A name that starts with "?" is written in the box."""
    pen.box((LEFT, TOP, RIGHT, BOTTOM), fill)
    if name in _CROSSED:
        pen.line(_near(-16.5, -11, 16.5, 11), ink, THIN)
    if name in _CROSSED or name.endswith("cavalry"):
        pen.line(_near(-16.5, 11, 16.5, -11), ink, THIN)
    if name in ("armor", "mechanized", "armored-cavalry"):
        pen.box((X - 12, Y - 6.5, X + 12, Y + 6.5), outline=ink, width=THIN, radius=6.4)
    match name:
        case "motorized":
            pen.line(_near(0, -11, 0, 11), ink, THIN)
        case "artillery":
            pen.disc(X, Y, 4.4, ink)
        case "rocket":
            pen.disc(X, Y + 5, 3.4, ink)
            for y in (-8, -4):
                pen.line(_near(-5, y + 4, 0, y, 5, y + 4), ink, THIN)
        case "anti-tank":
            pen.line(_near(-16.5, 11, 0, -11, 16.5, 11), ink, THIN)
        case "airborne":
            for x in (-3.2, 3.2):
                pen.arc((X + x, Y + 9), (3.2, 3.2), 180, 360, ink, 1.2)
        case "airmobile":
            pen.line(_near(-6, 5.8, -3, 5.8, 0, 9.3, 3, 5.8, 6, 5.8), ink, 1.2)
        case "marine":
            pen.disc(X, Y, 9.6, fill)
            anchor(pen, X, Y, 7.6, ink, THIN)
        case "mountain":
            pen.polygon(_near(-5.5, 11, 0, 3.5, 5.5, 11), ink)
        case "engineer":
            pen.line(_near(-9, 4, -9, -4, 9, -4, 9, 4), ink, 1.7)
            pen.line(_near(0, -4, 0, 4), ink, 1.7)
        case "air-defence":
            pen.arc((X, Y + 11), (16.5, 10), 180, 360, ink, THIN)
        case "missile":
            pen.polygon(mirrored(X, Y, 1, 0, -10, 2.3, -5.5, 2.3, 4, 5.5, 9, 0, 7.5), ink)
        case "supply":
            pen.line(_near(-16.5, 5, 16.5, 5), ink, THIN)
    if letters := _LETTERED.get(name) or name.partition("?")[2]:
        pen.text(X, Y, letters, 16, ink, 28)
    pen.box((LEFT, TOP, RIGHT, BOTTOM), outline=ink, width=1.75)


def emblem(pen: Pen, name: str, ink: str, ground: str) -> None:
    match name:
        case "control":
            pen.disc(X, Y + 2, 21, outline=ink, width=2)
            pen.polygon(star(X, Y + 2, 18.5), ink)
        case "boundary":
            for y in range(6, 50, 9):
                pen.box((X - 1.5, y, X + 1.5, y + 6), ink)
            for side in (-1, 1):
                arrow = pairs(7, -2.5, 18, -2.5, 18, -8, 29, 0, 18, 8, 18, 2.5, 7, 2.5)
                pen.polygon([(X + side * x, Y + y) for x, y in arrow], ink)
        case "beachhead":
            pen.arc((X, Y + 6), (27, 25), 180, 360, ink, 2.6)
            anchor(pen, X, Y + 1, 12.5, ink, 2.5)
            wave = [(X + x, Y + 20 + 1.6 * math.cos(x * 0.58)) for x in range(-27, 28)]
            pen.line(wave, ink, 2)
        case "fort":
            pen.polygon(around(X, Y + 2, [23, 14] * 5), ink)
            pen.disc(X, Y + 2, 7, ground)
        case "blast":
            pen.polygon(around(X, Y + 2, [23, 10, 17, 9] * 5), ink)
        case "back":
            pen.box((7, 7, 68, 68), outline=ink, width=1.5, radius=3)
            pen.polygon(around(X, X, [27] * 4), outline=ink, width=1.2)
