import http.client
import json
import signal
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from support.games import change, files

PAINTING = json.dumps({"hexes": [{"hex": "0101", "column": "terrain", "text": "lake", "origin": "stand-in"}]})


def ask(address, name, body=None, **headers):
    """As the editor's own page does, unless headers say otherwise. One that is None is left out."""
    url = urlsplit(address)
    headers = {key: it for key, it in ({"Origin": f"http://{url.netloc}"} | headers).items() if it}
    with closing(http.client.HTTPConnection(url.netloc, timeout=20)) as connection:
        connection.request("GET" if body is None else "POST", url.path + name, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers


def test_only_its_own_page_is_answered(game, serve):
    server, before = serve(game), files(game)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    assert server.secret != serve(game).secret
    for name, body in (("map", None), ("changes", PAINTING)):
        assert ask(f"http://{server.host}/", name, body)[0] == 403
        assert ask(f"http://{server.host}/{'x' * 32}/", name, body)[0] == 403
        for headers in ({"Origin": "http://other.example"}, {"Origin": "null"}, {"Host": "other.example"}):
            assert ask(server.address, name, body, **headers)[0] == 403
    assert ask(server.address, "changes", PAINTING, Origin=None)[0] == 403
    assert [ask(server.address, name)[0] for name in ("game.toml", "../game.toml", "changes")] == [404] * 3
    assert files(game) == before
    status, _, headers = ask(server.address, "changes", PAINTING)
    assert (status, headers["Access-Control-Allow-Origin"]) == (200, None)
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert b"0101,lake" in files(game)["hexes.csv"]


def test_bad_requests_are_explained(game, serve):
    address, before = serve(game).address, files(game)
    assert ask(address, "changes", "{")[0] == 400
    assert ask(address, "changes", "", **{"Content-Length": str(2**40)})[0] == 413
    assert "not a PNG, JPEG or SVG" in ask(address, "picture", "words")[1]
    assert "has no picture" in ask(address, "proposals", '{"examples": {}, "hexes": []}')[1]
    assert files(game) == before


def test_a_game_with_faults_can_be_mended_in_it(game, serve):
    change(game / "hexes.csv", "0101,clear", "0101,claer")
    address = serve(game).address
    assert "did you mean 'clear'?" in json.loads(ask(address, "map")[1])["faults"][0]
    assert json.loads(ask(address, "changes", PAINTING)[1]) == {"faults": []}


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C cannot be sent to one process")
def test_the_command_serves_until_ctrl_c(game):
    with subprocess.Popen(
        [sys.executable, "-m", "hexreferee", "edit", game, "--no-browser"],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert "Map editor" in ask(process.stdout.readline().strip(), "")[1]
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 0
        finally:
            process.kill()
