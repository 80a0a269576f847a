"""Serves the editor to one browser page.

It listens on loopback only. Every address holds a secret that other pages cannot know, and a request
under another host's name, or from another page, is refused even with it.
"""

import secrets
import sys
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

import msgspec
from PIL import Image

from exporter.editor.changes import Changes
from exporter.editor.picture import first_fit, for_browser, read_map
from exporter.editor.proposals import propose
from exporter.editor.view import fault_lines, map_view
from exporter.editor.workspace import Workspace
from gamecore.errors import InputError
from gamecore.model import Game
from gamecore.pages import templates

MOST_BYTES = 256 * 2**20
SCRIPTS = ("map.js", "drawing.js", "editor.js")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
Reply = tuple[str, bytes]
"""A media type and the content."""


class Question(msgspec.Struct):
    examples: dict[str, str]
    hexes: list[str]


def _json(value: object) -> Reply:
    return "application/json", msgspec.json.encode(value)


class EditorServer(ThreadingHTTPServer):
    allow_reuse_address = False
    """On Windows, reuse would let another program share the port."""

    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.workspace = workspace
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.secret = secrets.token_urlsafe(24)
        self.address = f"http://{self.host}/{self.secret}/"
        self.busy = threading.Lock()
        self._decoded: tuple[object, Image.Image] | None = None
        self.routes: dict[tuple[str, str], Callable[[bytes], Reply]] = {
            ("GET", ""): self._page,
            ("GET", "map"): self._map,
            ("GET", "picture"): self._picture,
            ("POST", "picture"): self._add_picture,
            ("POST", "changes"): self._save,
            ("POST", "proposals"): self._propose,
            ("GET", "editor.css"): self._file("editor.css", "text/css"),
            **{("GET", name): self._file(name, "text/javascript") for name in SCRIPTS},
        }

    def server_bind(self) -> None:
        """Without the look-up of the computer's name, which can take many seconds."""
        TCPServer.server_bind(self)

    def server_close(self) -> None:
        """Lets a save finish."""
        with self.busy:
            super().server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(error := sys.exception(), OSError):
            print(f"The editor failed with an internal {type(error).__name__}.", file=sys.stderr)

    def _file(self, name: str, kind: str) -> Callable[[bytes], Reply]:
        return lambda _: (kind, templates(__package__).get_template(name).render().encode())

    def _page(self, _: bytes) -> Reply:
        page = templates(__package__).get_template("editor.html")
        return "text/html", page.render(folder=self.workspace.folder.resolve()).encode()

    def _map(self, _: bytes) -> Reply:
        game, faults = self.workspace.read()
        return _json(map_view(game) | {"name": game.spec.name or game.id, "faults": fault_lines(faults)})

    def _image(self, game: Game) -> Image.Image:
        picture = game.spec.art.map
        key = picture.image, picture.width, picture.height
        if not self._decoded or self._decoded[0] != key:
            self._decoded = key, read_map(game)
        return self._decoded[1]

    def _picture(self, _: bytes) -> Reply:
        self._decoded = None
        return "image/jpeg", for_browser(self._image(self.workspace.read()[0]))

    def _add_picture(self, content: bytes) -> Reply:
        picture, extension = first_fit(self.workspace.read()[0].grid, content)
        picture.image = self.workspace.add_picture(content, extension)
        return _json(msgspec.structs.asdict(picture))

    def _save(self, body: bytes) -> Reply:
        self.workspace.save(msgspec.json.decode(body, type=Changes))
        return _json({"faults": fault_lines(self.workspace.read()[1])})

    def _propose(self, body: bytes) -> Reply:
        question, (game, _) = msgspec.json.decode(body, type=Question), self.workspace.read()
        known = game.grid.hexes
        examples = {known[name]: terrain for name, terrain in question.examples.items() if name in known}
        hexes = [known[name] for name in question.hexes if name in known]
        proposals = propose(self._image(game), game.spec.art.map, game.grid, examples, hexes)
        return _json({game.grid.names[hex]: proposal for hex, proposal in proposals.items()})


class _Handler(BaseHTTPRequestHandler):
    server: EditorServer
    timeout = 60

    def do_GET(self) -> None:
        secret, slash, name = self.path.removeprefix("/").partition("/")
        length = self.headers.get("Content-Length", "0")
        if not self._is_our_page(secret):
            self._refuse(HTTPStatus.FORBIDDEN, "open the address that `hexreferee edit` printed")
        elif not slash or not (route := self.server.routes.get((self.command, name))):
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such page")
        elif not length.isdecimal() or len(length) > 12 or int(length) > MOST_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit is {MOST_BYTES >> 20} MiB")
        else:
            self._answer(route, self.rfile.read(int(length)))

    do_POST = do_GET

    def _is_our_page(self, secret: str) -> bool:
        """Browsers name the page that is asking in every POST."""
        own = f"http://{self.server.host}"
        return (
            secrets.compare_digest(secret.encode(), self.server.secret.encode())
            and self.headers.get("Host") == self.server.host
            and self.headers.get("Origin", own if self.command == "GET" else "") == own
        )

    def _answer(self, route: Callable[[bytes], Reply], body: bytes) -> None:
        try:
            with self.server.busy:
                reply = route(body)
        except (InputError, ValueError, msgspec.DecodeError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}; close it if another program has it open"
            self._refuse(HTTPStatus.CONFLICT, cause)
        else:
            self._send(HTTPStatus.OK, reply)

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        self._send(status, ("text/plain", cause.encode(errors="replace")))

    def _send(self, status: HTTPStatus, reply: Reply) -> None:
        kind, content = reply
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8" if kind.startswith("text/") else kind)
        for name, value in (_HEADERS | {"Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """Addresses hold the secret."""
