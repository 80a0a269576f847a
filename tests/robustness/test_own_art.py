"""A director has the publisher's module, and not the folder or the archive that its art came from."""

import shutil
import zipfile
from base64 import b64encode


def test_the_report_shows_the_modules_own_map_and_counters(run, desk):
    shutil.rmtree("game")
    shutil.rmtree("archive")
    result = run("audit", "logs", "--module", "module.vmod", "--format", "html")
    assert result.exit_code == 1, result.stderr
    with zipfile.ZipFile("module.vmod") as module:
        for picture in ("map.jpg", "face-red-guards-0.png"):
            assert b64encode(module.read(f"images/{picture}")).decode() in result.stdout
