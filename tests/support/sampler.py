"""A small game with one of everything that can be drawn, and with no art.toml or geography."""

from gamecore.loader import load_game

TERRAIN = {
    ".": "clear",
    "~": "sea",
    "r": "rough",
    "h": "hills",
    "M": "mountain",
    "w": "woods",
    "m": "marsh",
    "p": "paddy",
    "s": "desert",
    "t": "town",
    "C": "city",
    "x": "lava",
}
MAP = [
    "~~..ww.hhMMMrr",
    "~~.t.wwhMMMhr.",
    "~...mw..hMhr.t",
    "~~Cmm.p..hr...",
    "~~~..pp.~~..ss",
    "~.~..t...~.xss",
    "~~~~...rr..xs.",
    "~~~...wwr.....",
]
HEXSIDES = {
    "river": "0701-0801 0702-0801 0702-0802 0703-0802 0703-0803",
    "major-river": "0607-0707 0607-0708 0608-0708",
    "border": "1206-1306 1206-1307 1207-1307",
    "road": "0304-0403 0403-0402 0403-0503 0503-0603 0603-0704",
    "railway": "0304-0404 0404-0405 0405-0506 0506-0606",
    "highway": "0606-0706 0706-0806 0806-0907",
    "trail": "1104-1204 1204-1304 1304-1403",
}
COUNTERS = """id,name,kind,faction,type,size,label,steps,attack,defence,movement,origin,attack_origin
tank,Tanks,,north,armor,brigade,105,2,6 3,4 2,8 8,printed 1,
foot,Foot,,south,light-infantry,regiment,3/21,2,12 6,10 5,4 4,printed 1,stand-in
jets,Jets,,south,fighter,,F-86,1,4,,,printed 1,
odd,Odd,,north,police,company,Provisional Guard,1,1,1,1,stand-in,
event,Strategic Reconnaissance Überraschung,chit,,,,,,,,,printed 1,
"""


def write_sampler(folder, grid="", art=""):
    """Writes the game into a folder and loads it."""
    sourced = 'origin = "stand-in"'
    routes = ("road", "railway", "highway", "trail")
    settings = [
        'format = 1\nid = "sampler"\nname = "Sampler"\ndescription = "One of everything"',
        f"[grid]\ncolumns = {len(MAP[0])}\nrows = {len(MAP)}\n{sourced}\n{grid}",
        "[sides.blue]\n[sides.red]",
        '[factions]\nsouth = { side = "blue" }\nnorth = { side = "red", name = "North Army" }',
        "[values.attack]\n[values.defence]\n[values.movement]",
        *(f"[terrain.{id}]\nwater = {str(id == 'sea').lower()}\n{sourced}" for id in TERRAIN.values()),
        *(f"[hexsides.{id}]\nroute = {str(id in routes).lower()}\n{sourced}" for id in HEXSIDES),
        *(f"[features.{id}]\n{sourced}" for id in ("port", "airbase", "fort", "factory", "shrine")),
        f'[regions.victory]\nhexes = "0304 0606"\n{sourced}',
        '[boxes.dead]\nkind = "dead"\n[boxes.reserve]\nside = "blue"\n[boxes.cup]\nkind = "cup"',
        f"[scenarios.empty]\n{sourced}",
        f'[sequence]\n{sourced}\n[[sequence.phases]]\nid = "move"\nside = "blue"',
    ]
    extras = {"0304": "Harbour,port airbase", "0402": "Ville,fort", "0606": "Works,factory shrine"}
    hexes = [
        f"{name},{TERRAIN[letter]},{extras.get(name, ',')},stand-in"
        for row, letters in enumerate(MAP, 1)
        for column, letter in enumerate(letters, 1)
        for name in [f"{column:02}{row:02}"]
    ]
    # These hexes touch only on the default grid.
    sides = [f"{pair.replace('-', ',')},{id},stand-in" for id in HEXSIDES for pair in HEXSIDES[id].split()]
    files = {
        "game.toml": "\n".join(settings),
        "hexes.csv": "\n".join(["hex,terrain,name,features,origin", *hexes]),
        "hexsides.csv": "\n".join(["hex,neighbour,feature,origin", *([] if grid else sides)]),
        "counters.csv": COUNTERS,
        **({"art.toml": art} if art else {}),
    }
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return load_game(folder)
