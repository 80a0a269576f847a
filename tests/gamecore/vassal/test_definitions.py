import pytest
from support.foreign import (
    Log,
    Piece,
    hexes,
    layer,
    marker,
    palette,
    png,
    prototype,
    prototypes,
    tag,
    window,
    write_extension,
    write_module,
)

from enforcement.replay import replay
from gamecore.errors import InputError
from gamecore.vassal.definitions import Definitions
from gamecore.vassal.extensions import ExtendedModule
from gamecore.vassal.image_uses import image_uses

TABS = "VASSAL.build.module.PieceWindow:Pieces/VASSAL.build.widget.TabWidget"


def expansion(tmp_path, piece, **shared):
    with ExtendedModule(
        write_module(tmp_path / "m.vmod", prototypes(**shared), palette(A=[piece]))
    ) as module:
        definitions = Definitions(module)
        return definitions.expand(definitions.pieces[0])


def test_prototypes_expand_in_place_with_their_states(tmp_path):
    piece = Piece("Tank", marker("A", 1), prototype("Unit"), marker("D", 4))
    found = expansion(tmp_path, piece, Unit=[marker("B", 2), prototype("Base")], Base=[marker("C", 3)])
    assert [(trait.field(1), trait.state) for trait in found.traits[:-1]] == list(
        zip("ABCD", "1234", strict=True)
    )
    assert found.sources == ("", "Unit", "Base", "", "")


def test_a_prototype_takes_the_settings_of_its_use(tmp_path):
    found = expansion(tmp_path, Piece("Tank", prototype("Unit;who=Red")), Unit=[marker("Side", "$who$")])
    assert found.traits[0].state == "Red"


def test_missing_and_looping_prototypes_add_nothing(tmp_path):
    found = expansion(
        tmp_path, Piece("Tank", prototype("A"), prototype("Gone")), A=[prototype("B")], B=[prototype("A")]
    )
    assert (len(found.traits), found.missing, found.loops) == (1, ("Gone",), ("A",))


@pytest.mark.parametrize(("uses", "depth", "cause"), [(2, 40, "traits"), (1, 150, "nested")])
def test_runaway_prototypes_are_refused(tmp_path, uses, depth, cause):
    shared = {f"P{at}": [prototype(f"P{at + 1}")] * uses for at in range(depth)}
    with pytest.raises(InputError, match=cause):
        expansion(tmp_path, Piece("Tank", prototype("P0")), **shared, **{f"P{depth}": [marker("A", 1)]})


def test_picture_uses_reach_through_prototypes_and_shapes(tmp_path):
    shapes = [("nonRect;m,1,1,c,nold shape.png", ""), ("nonRect2;1.0;dM 1.0 1.0 Z N new shape.png", "")]
    parts = (
        prototypes(Unit=[layer("a.png,b.png")]),
        palette(Red=[Piece("Tank", *shapes, prototype("Unit"), image="tank")]),
    )
    with ExtendedModule(write_module(tmp_path / "m.vmod", *parts, files={"images/tank.gif": b""})) as module:
        uses = [(use.image, use.entry, use.role, use.prototype, use.level) for use in image_uses(module)]
    assert uses == [
        ("tank", "images/tank.gif", "face", "", 0),
        ("a.png", None, "layer", "Unit", 1),
        ("b.png", None, "layer", "Unit", 2),
        ("new shape.png", None, "trait", "", 0),
        ("old shape.png", None, "trait", "", 0),
    ]


def test_extensions_beside_a_module_are_grafted_on(tmp_path):
    path = write_module(tmp_path / "m.vmod", palette(Red=[Piece("Tank")]))
    additions = {
        f"{TABS}/VASSAL.build.widget.PanelWidget:Renamed": Piece("Jet").slot(),
        "No.Such:Part": tag("Chart"),
    }
    write_extension(tmp_path / "m_ext" / "jets.vmdx", additions, {"images/Jet.png": b"jet"})
    write_extension(tmp_path / "m_ext" / "other.vmdx", {}, module="Chess")
    with ExtendedModule(path) as module:
        jet = Definitions(module).pieces[1]
        assert (jet.name, jet.path, module.read("images/Jet.png")) == ("Jet", ("Pieces", "Red"), b"jet")
        assert module.holder("images/Jet.png").name.endswith("jets.vmdx")
        assert "parts that the module lacks" in module.warnings[0]
        assert "extends Chess" in module.warnings[1]
    with pytest.raises(InputError, match="extends Chess"):
        ExtendedModule(path, [tmp_path / "m_ext" / "other.vmdx"])


def test_replay_names_places_on_an_extension_s_map(tmp_path, run):
    module = write_module(tmp_path / "m.vmod")
    extra = window("East", tag("Board", hexes(), name="East", image="east.png"))
    extension = write_extension(tmp_path / "east.vmdx", {"": extra}, {"images/east.png": png((300, 300))})
    log = Log({"1": (Piece("Tank"), ("East", 82, 120))}).write(tmp_path / "a.vlog")
    assert replay(log, module).pieces[0].location is None
    assert "0202" in run("replay", log, "--module", module, "--extension", extension).stdout
