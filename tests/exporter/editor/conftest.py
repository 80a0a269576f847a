import threading

import pytest

from exporter.editor import open_editor
from exporter.starter import new_game


@pytest.fixture
def game(tmp_path):
    return new_game(tmp_path / "game")


@pytest.fixture
def serve():
    """`serve(game)` starts an editor, which stops with the test."""
    servers = []

    def start(*arguments):
        servers.append(server := open_editor(*arguments))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
