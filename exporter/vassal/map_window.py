"""The one map: its board, cups, viewers and the commands that it sends to every piece."""

from lxml import etree

from exporter.vassal.images import Images
from exporter.vassal.xml import Element, add
from exporter.vassal.zones import add_grid
from gamecore.binding import protocol
from gamecore.binding.pieces import (
    FOUGHT_KEY,
    MARKER_TIER,
    NEW_PHASE_KEY,
    OWNER,
    ROLE,
    ROLES,
    STATUS_LAYER,
    TARGET,
    TIER,
    Pieces,
    lapse_key,
)
from gamecore.binding.saves import BOARDS
from gamecore.binding.text import literal, plain
from gamecore.binding.traits import named_key
from gamecore.model import Game

AFTER_BATTLE, AFTER_PHASE = named_key("after-battle"), named_key("after-phase")
_SHOW_ACTION = named_key("show-action")
_BASICS = (
    *("ForwardToKeyBuffer", "Scroller", "ForwardToChatter", "MenuDisplayer", "MapCenterer"),
    *("StackExpander", "PieceMover", "KeyBufferer"),
)


def add_map(root: Element, pieces: Pieces, images: Images) -> None:
    game, size = pieces.game, pieces.game.spec.art.counter_size
    moves = protocol.MOVE_REPORT.format(pieces="$pieceName$", start="$previousLocation$", end="$location$")
    window = add(
        root,
        "Map",
        mapName=protocol.MAP,
        markMoved="Always",
        markUnmovedIcon="",
        markUnmovedText="",
        moveWithinFormat=moves,
        moveToFormat=moves,
        createFormat="$pieceName$ placed in $location$",
        changeFormat="$message$",
        onlyReportChangedLocation=True,
        edgeWidth=0,
        edgeHeight=0,
        backgroundcolor="58,58,58",
        color="255,214,0",
        thickness=3,
    )
    picker = add(window, "map.BoardPicker")
    etree.SubElement(picker, "setup").text = BOARDS.text()
    picture = images.add("map", images.art.map())
    board = add(picker, "map.boardPicker.Board", name=protocol.BOARD, image=picture, reversible=False)
    add_grid(board, game, pieces.layout)
    near, far = max(2, size // 15), size * 2 // 5
    add(window, "map.StackMetrics", unexSepX=near, unexSepY=near, exSepX=far, exSepY=far, color="235,235,225")
    for component in _BASICS:
        add(window, f"map.{component}")
    add(window, "properties.GlobalProperties")
    add(window, "map.LayeredPieceCollection", property=TIER, layerOrder=MARKER_TIER)
    add(window, "map.HighlightLastMoved", enabled=True, color="255,255,255", thickness=2)
    _add_cups(window, pieces)
    _add_views(window, images)
    _add_stack_viewer(window, game)
    _add_sweep(window, AFTER_BATTLE, FOUGHT_KEY, f'{{{ROLE}!=""&&{ROLE}%{ROLES}>0}}')
    _add_sweep(window, AFTER_PHASE, NEW_PHASE_KEY, f'{{Moved==true||({ROLE}!=""&&{ROLE}>0)}}')
    for phase in game.spec.sequence.phases:
        begun = f'GetString("{protocol.NOW}").endsWith({literal(protocol.phase_ending(phase))})'
        for id, status in game.spec.statuses.items():
            if status.until == phase.id:
                which = f'{{GetString("{STATUS_LAYER}{id}_Active")=="true"&&{begun}}}'
                _add_sweep(window, AFTER_PHASE, lapse_key(id), which)
    add(
        root,
        "StartupGlobalKeyCommand",
        name="Show the action",
        whenToApply="everyLaunchOfSession",
        hotkeyOrKeyCommand="sendHotkey",
        globalHotkey=_SHOW_ACTION,
    )


def _add_cups(window: Element, pieces: Pieces) -> None:
    game, size = pieces.game, pieces.game.spec.art.counter_size
    for id, box in game.spec.boxes.items():
        if box.kind == "cup":
            x, y = pieces.layout.slot(id, 0)
            add(
                window,
                "map.DrawPile",
                name=plain(game.place_name(id)),
                owningBoard=protocol.BOARD,
                x=x,
                y=y,
                width=size,
                height=size,
                faceDown="Always",
                drawFaceUp=True,
                shuffle="Always",
                allowMultiple=False,
                allowSelect=False,
                reversible=False,
                draw=True,
                color="0,0,0",
            )


def _add_views(window: Element, images: Images) -> None:
    add(
        window,
        "map.Zoomer",
        zoomLevels="0.2,0.3,0.45,0.6,0.8,1.0,1.4",
        zoomStart=4,
        inIconName=images.icon("zoom-in"),
        outIconName=images.icon("zoom-out"),
        pickIconName="",
        pickButtonText="",
        inTooltip="Zoom in",
        outTooltip="Zoom out",
    )
    scale = round(min(0.2, 640 / max(images.art.layout.width, images.art.layout.height)), 3)
    add(window, "map.GlobalMap", scale=scale, icon=images.icon("map"), tooltip="Overview", color="200,0,0")
    eye = images.icon("eye")
    add(window, "map.HidePiecesButton", showingIcon=eye, hiddenIcon=eye, tooltip="Hide or show the counters")
    add(
        window,
        "map.MoveCameraButton",
        name="Show the action",
        text="",
        icon="",
        hotkey=_SHOW_ACTION,
        moveCameraMode="L",
        boardName=protocol.BOARD,
        xPos=f"${protocol.VIEW_X}$",
        yPos=f"${protocol.VIEW_Y}$",
    )


def _add_stack_viewer(window: Element, game: Game) -> None:
    add(
        window,
        "map.CounterDetailViewer",
        version=4,
        delay=500,
        display="from all layers",
        propertyFilter=visible_in_stack(game),
        minDisplayPieces=1,
        showgraph=True,
        showgraphsingle=True,
        showtext=True,
        showtextsingle=True,
        graphicsZoom=1.0,
        summaryReportFormat="$LocationName$",
        counterReportFormat="",
        emptyHexReportForma="",
        fontSize=13,
        borderWidth=4,
        fgColor="30,30,30",
        bgColor="248,244,232",
        borderColor="30,30,30",
    )


def visible_in_stack(game: Game) -> str:
    """The expression that says which pieces the stack viewer shows to this player."""
    if not game.spec.hidden_stacks:
        return ""
    sides = enumerate(protocol.side_names(game).values())
    own = [f'({OWNER}=={at}&&GetString("PlayerSide")=={literal(name)})' for at, name in sides]
    attacked = f'CountStack("{{{ROLE}>={ROLES * TARGET}||{ROLE}%{ROLES}=={TARGET}}}")>0'
    anyone = ["StackPos==1", f'GetString("{ROLE}")==""', f'PlayerSide=="{protocol.SOLITAIRE}"']
    return "{" + "||".join([*anyone, *own, attacked]) + "}"


def _add_sweep(window: Element, hotkey: str, command: str, which: str) -> None:
    add(
        window,
        "map.MassKeyCommand",
        name=hotkey.rpartition(",")[2],
        buttonText="",
        icon="",
        buttonHotkey=hotkey,
        hotkey=command,
        filter=which,
        deckCount=-1,
        singleMap=True,
        reportSingle=True,
        reportFormat="",
    )
