"""Small modules and picture files for the archive's tests."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

from support.scans import counter

from gamecore.vassal.sequence import encode_chain


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else saved(content))
    return folder


def read_files(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def layer(image, name="Flip"):
    return f"emb2;{name};2;F;;2;;;2;;;;1;false;0;0;{image};;true;{name};;;false;;1;1"


def _definition(*traits):
    return escape(f"+/null/{encode_chain(traits)}/{encode_chain([''] * (len(traits) - 1) + ['null;0;0;'])}")


def write_module(path, images, pieces=(), prototypes=(), others=(), name="Old module"):
    """A piece is (name, image, *traits), and a prototype (name, *traits). `others` are further entries."""
    slots = "".join(
        f"<VASSAL.build.widget.PieceSlot entryName={quoteattr(piece)}>"
        f"{_definition(*traits, f'piece;;;{image};{piece}')}</VASSAL.build.widget.PieceSlot>"
        for piece, image, *traits in pieces
    )
    shared = "".join(
        f"<VASSAL.build.module.PrototypeDefinition name={quoteattr(prototype)}>"
        f"{_definition(*traits, 'piece;;;;')}</VASSAL.build.module.PrototypeDefinition>"
        for prototype, *traits in prototypes
    )
    window = f'<VASSAL.build.module.PieceWindow name="Pieces">{slots}</VASSAL.build.module.PieceWindow>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        root = f"<VASSAL.build.GameModule name={quoteattr(name)}>{shared}{window}</VASSAL.build.GameModule>"
        archive.writestr("buildFile.xml", root)
        for image, content in images.items():
            archive.writestr(f"images/{image}", content if isinstance(content, bytes) else saved(content))
        for entry in others:
            archive.writestr(entry, others[entry])
    return path


def old_module(path):
    """The 35th shows a copy of the 31st's picture, and has no back. One picture is a repeat, and unused."""
    images = {
        "29.png": counter(29),
        "29b.png": counter(29, values="1-1"),
        "29 copy.png": counter(29),
        "31.png": counter(31),
        "31b.png": counter(31, values="2-1"),
        "35.jpg": saved(counter(31).resize((60, 60)), "JPEG", quality=90),
        "moved.png": counter(0, 20),
    }
    pieces = [
        ("29th Division", "29.png", layer("29b.png"), "prototype;Unit"),
        ("31st Division", "31.png", layer("31b.png"), "prototype;Unit"),
        ("35th Division", "35.jpg", "prototype;Unit"),
    ]
    return write_module(path, images, pieces, [("Unit", layer("moved.png", "Moved"))])


def with_legacy_name(path, placeholder, name, code_page):
    """Renames an entry as a ZIP tool without UTF-8 would have named it."""
    assert len(placeholder) == len(name.encode(code_page))
    path.write_bytes(path.read_bytes().replace(placeholder.encode(), name.encode(code_page)))
    return path
