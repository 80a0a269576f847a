"""The processes behind one running VASSAL: a private X display, a window manager and the Player."""

import json
import os
import select
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

MAIN_WINDOW = (1600, 1100)
SCREEN = (2500, 1160)  # other map windows open to the right of the main one
PROGRAMS = ("java", "javac", "Xvfb", "openbox", "xdotool")
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


class VassalError(Exception):
    """An action did not take effect, or the engine reported a fault."""


def engine_jar():
    return Path(os.environ["HEXREFEREE_VASSAL"]).resolve() / "lib" / "Vengine.jar"


def why_unavailable():
    """What this computer lacks to run the driver, or an empty string."""
    if not os.environ.get("HEXREFEREE_VASSAL"):
        return "HEXREFEREE_VASSAL names no VASSAL folder"
    return ", ".join(f"{name} is not installed" for name in PROGRAMS if not shutil.which(name))


class Engine:
    def __init__(self, module, player, password, timeout):
        self.timeout = timeout
        with ExitStack() as self._cleanup:
            self.home = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="vassal-")))
            self._output = self._cleanup.enter_context((self.home / "output.txt").open("wb"))
            self._environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LC_ALL": "C.UTF-8"}
            self._start_display()
            self._start_player(Path(module).resolve(), player, password)
            self._cleanup = self._cleanup.pop_all()

    def close(self):
        self._cleanup.close()

    def _spawn(self, *words, **options):
        options = {"stdout": self._output, "stderr": self._output, "env": self._environment} | options
        process = self._cleanup.enter_context(subprocess.Popen(words, **options))
        self._cleanup.callback(process.terminate)
        return process

    def _read_line(self, process):
        if not select.select([process.stdout], [], [], self.timeout)[0]:
            raise VassalError(f"{process.args[0]} gave no answer in {self.timeout} s")
        if not (line := process.stdout.readline()):
            output = (self.home / "output.txt").read_text("utf-8", "replace")
            raise VassalError(f"{process.args[0]} stopped: {output[-2000:]}{self.error_log()[-2000:]}")
        return line

    def _start_display(self):
        screen = ("-screen", "0", "{}x{}x24".format(*SCREEN))
        server = self._spawn(
            "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen, stdout=subprocess.PIPE
        )
        self.display = self._environment["DISPLAY"] = f":{int(self._read_line(server))}"
        # An empty configuration binds no keys or buttons, so all input reaches the engine.
        (self.home / "rc.xml").write_text(
            '<openbox_config xmlns="http://openbox.org/3.4/rc"><keyboard/><mouse/></openbox_config>', "utf-8"
        )
        options = ("--sm-disable", "--config-file", self.home / "rc.xml", "--startup", "echo ready")
        self._read_line(self._spawn("openbox", *options, stdout=subprocess.PIPE))

    def _start_player(self, module, player, password):
        sources = Path(__file__).with_name("probe").glob("*.java")
        options = [*(f"-J{flag}" for flag in QUICK_START), "-proc:none", "-nowarn", "-d", self.home]
        compiler = subprocess.run(
            ["javac", *options, "-cp", engine_jar(), *sources], capture_output=True, text=True
        )
        if compiler.returncode:
            raise VassalError(f"the probe does not compile against {engine_jar()}:\n{compiler.stderr}")
        settings = {
            "user.home": self.home,
            "user.language": "en",
            "java.io.tmpdir": self.home,
            "VASSAL.conf": self.home,
            "probe.true": shutil.which("true"),
        }
        self._player = self._spawn(
            "java",
            *QUICK_START,
            "-Xmx2g",
            *(f"-D{name}={value}" for name, value in settings.items()),
            *("-cp", f"{engine_jar()}{os.pathsep}{self.home}", "Probe", module, player, password),
            cwd=engine_jar().parents[1],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def ask(self, *words):
        """Calls a public method of the Java probe."""
        self._player.stdin.write("\t".join(quote(str(word)) for word in words).encode() + b"\n")
        self._player.stdin.flush()
        reply = json.loads(self._read_line(self._player))
        if "error" in reply:
            raise VassalError(reply["error"])
        return reply["value"]

    def send(self, *words):
        """Sends real mouse or keyboard input, in xdotool's words."""
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True, timeout=self.timeout)

    def wait(self, what, condition):
        """Polls until the condition gives something true, and returns that."""
        deadline = time.monotonic() + self.timeout
        pause = 0.01
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise VassalError(f"waited {self.timeout} s for {what}")
            time.sleep(pause)
            pause = min(pause * 1.5, 0.3)
        return result

    def error_log(self):
        return "".join(path.read_text("utf-8", "replace") for path in self.home.glob("errorLog*"))
