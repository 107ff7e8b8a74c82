"""Makes `.venv` and runs programs in it, on any system. An older Python can run this, to find a newer."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")

_PYTHONS = (sys.executable, "python3", "python", *(f"python3.{minor}" for minor in range(15, 10, -1)))
_FASTMCP_TASKS = "fastmcp-tasks==4.2.8"
_SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def set_up(extras: str) -> None:
    """Install the project with these extras. Does nothing if that is done."""
    if not PYTHON.exists() and not _succeeds(_new_enough_python(), "-m", "venv", VENV):
        shutil.rmtree(VENV, ignore_errors=True)
        sys.exit(1)
    wanted, stamp = ROOT / "pyproject.toml", VENV / f"installed-{extras}"
    if not _is_copy(stamp, wanted):
        print("Installing into .venv, which takes a minute or two the first time.", file=sys.stderr)
        if not _succeeds(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extras}]"):
            sys.exit(1)
        shutil.copyfile(wanted, stamp)
    if not _succeeds(PYTHON, "scripts/bundle.py"):
        sys.exit(1)
    if extras in ("test", "bench"):
        _install_peers()
    if extras == "test":
        _install_fastmcp_tasks()


def become_python(*arguments: str) -> None:
    """Run the Python of `.venv` in place of this program."""
    os.environ["PATH"] = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    if os.name != "nt":
        os.execv(PYTHON, [str(PYTHON), *arguments])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the child too, which ends in its own time
    sys.exit(subprocess.call([PYTHON, *arguments]))


def _new_enough_python() -> str:
    names = [os.environ["PYTHON"]] if os.environ.get("PYTHON") else _PYTHONS
    check = "import sys; sys.exit(sys.version_info < (3, 11))"
    for python in filter(None, map(shutil.which, names)):
        if subprocess.run([python, "-c", check], capture_output=True).returncode == 0:
            return str(Path(python).absolute())
    sys.exit("Python 3.11 or newer is needed. Set PYTHON to one.")


def _install_peers() -> None:
    """Programs that we did not write, to test and measure against. Without npm, their tests skip."""
    wanted, stamp = ROOT / "tests/package.json", VENV / "package.json"
    if not (npm := shutil.which("npm")) or _is_copy(stamp, wanted):
        return
    shutil.copyfile(wanted, stamp)
    if Path(_SYSTEM_CERTIFICATES).is_file():  # Node ignores them, and a network that inspects TLS needs them
        os.environ.setdefault("NODE_EXTRA_CA_CERTS", _SYSTEM_CERTIFICATES)
    options = ("--loglevel=error", "--no-audit", "--no-fund", "--fetch-retries=1", "--prefix=.venv")
    if not _succeeds(npm, "install", *options):
        print("npm failed, so the tests that need its packages will skip.", file=sys.stderr)
        stamp.unlink()


def _install_fastmcp_tasks() -> None:
    """In an environment of its own, since it pins another FastMCP. Without it, its test skips."""
    home = VENV / "fastmcp-tasks"
    python, stamp = home / PYTHON.relative_to(VENV), home / _FASTMCP_TASKS
    if stamp.exists():
        return
    if _succeeds(PYTHON, "-m", "venv", home) and _succeeds(
        python, "-m", "pip", "install", "--quiet", _FASTMCP_TASKS
    ):
        stamp.touch()
    else:
        shutil.rmtree(home, ignore_errors=True)


def _is_copy(copy: Path, original: Path) -> bool:
    return copy.is_file() and copy.read_bytes() == original.read_bytes()


def _succeeds(*command: object) -> bool:
    """Its output goes to stderr, since ours may be a file of types."""
    return subprocess.call(list(map(str, command)), cwd=ROOT, stdout=sys.stderr) == 0
