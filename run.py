"""Runs hexreferee from a fresh clone, installing it into .venv first.

python run.py demo    any hexreferee command
python run.py test    the tests; further words go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Does nothing if pyproject.toml is as it was at the last such install."""
    stamp, wanted = ENVIRONMENT / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    link_relatively(ENVIRONMENT)
    stamp.write_bytes(wanted)


def link_relatively(environment: Path) -> None:
    """Python 3.11 on Windows misreads pip's link to the source if its path is not ASCII, and cannot start."""
    for link in environment.rglob("_*hexreferee.pth"):
        link.write_text(os.path.relpath(environment.parent, link.parent) + "\n", "ascii")


def main(words: list[str]) -> int:
    if words[:1] == ["test"]:
        install("[dev]")
        return subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=auto", *words[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "hexreferee", *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
