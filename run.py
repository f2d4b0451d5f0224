"""Run a gplab command, first setting up the environment that it needs.

    python run.py test | watch | hint | lab | submit | python

`make` calls this. Without make, call it yourself.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PINS = ROOT / "pins.txt"
LIBRARIES = ROOT / "libraries.txt"  # what a course allows besides the usual ones
IS_CHECKOUT = (ROOT / "pyproject.toml").exists()
EXTRA = LIBRARIES.read_text().split() if LIBRARIES.exists() else []
CHECKING = ["numpy", "scipy", "matplotlib", "pytest", "charset-normalizer", *EXTRA]
# Each layer holds all that the ones before it do.
LAYERS = {
    "check": CHECKING,
    "lab": [*CHECKING, "jupyterlab", "ipykernel", "ipywidgets"],
    "course": ["--editable", str(ROOT)],
    "dev": ["--editable", f"{ROOT}[dev]"],
}
INSTRUCTOR_COMMANDS = "demo score new verify release collect grade feedback report export".split()  # noqa: SIM905


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def environment_folder() -> Path:
    if IS_CHECKOUT:
        return ROOT / ".venv"
    # Outside a handout, so that submitting the folder never sends it. Handouts share it.
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    name = f"env-{digest(PINS.read_bytes(), sys.version_info[:2], *EXTRA)}"
    return Path(cache or Path.home() / ".cache") / "gplab" / name


def set_up(layer: str) -> Path:
    """Return the Python of an environment that has this layer."""
    folder = environment_folder()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    recipe = (ROOT / "pyproject.toml").read_bytes() if IS_CHECKOUT else b""
    version = digest(PINS.read_bytes(), recipe, str(folder))
    stamps = [folder / f"gplab-{name}-{version}" for name in LAYERS]
    enough = stamps[list(LAYERS).index(layer) :]
    if python.exists() and any(stamp.exists() for stamp in enough):
        return python
    print(f"Setting up Python packages in {folder}. This happens once.", file=sys.stderr)
    # An environment that we made for other pins, or in another place, is made afresh.
    outdated = any(folder.glob("gplab-*")) and not (
        python.exists() and any(stamp.exists() for stamp in stamps)
    )
    steps = [[str(python), "-m", "pip", "install", "-q", "-c", str(PINS), *LAYERS[layer]]]
    if outdated or not python.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        steps.insert(0, [sys.executable, "-m", "venv", *["--clear"] * outdated, str(folder)])
    for step in steps:
        if subprocess.call(step, stdout=sys.stderr):
            sys.exit(
                "Setting up failed: see above. It needs the network, and Python's venv module."
            )
    enough[0].touch()
    return python


def main(args: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            "gplab needs Python 3.11 or newer. With make, name one: make PYTHON=python3.12 ..."
        )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # compiling on every run doubles start-up
    command = args[0] if args else "--help"
    if command == "setup":
        set_up(args[1] if args[1:] else "check")
        return 0
    is_instructor = IS_CHECKOUT and command in INSTRUCTOR_COMMANDS
    python = str(set_up("course" if is_instructor else "lab" if command == "lab" else "check"))
    if command in ("test", "watch", "submit"):
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads would spin beside the child
    start = f"import sys; sys.path.append({str(ROOT)!r}); import grader.__main__"
    line = [python, *args[1:]] if command == "python" else [python, "-P", "-c", start, *args]
    if os.name != "nt":
        os.execv(python, line)
    return subprocess.call(line)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
