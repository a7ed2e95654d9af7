"""Set the project up in `.venv`, unless that is done, and run one of its commands there.

python run.py design-envs bench --suite quick --out results
python run.py pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def set_up(extra: str) -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp, digest = VENV / f"installed-{extra}", hashlib.sha256(wanted).hexdigest()
    if stamp.is_file() and stamp.read_text() == digest:
        return
    print(f"Installing design-envs[{extra}] into {VENV}", file=sys.stderr)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    install = [
        PROGRAMS / "python",
        "-m",
        "pip",
        "install",
        "-q",
        "-c",
        "constraints.txt",
        "-e",
        f".[{extra}]",
    ]
    if subprocess.run(install, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(digest)


def main(command: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("design-envs needs Python 3.11 or later.")
    if not command:
        sys.exit(__doc__)
    set_up("all" if command[0] == "design-envs" else "dev")
    program = shutil.which(command[0], path=PROGRAMS) or sys.exit(f"{VENV} has no program {command[0]}.")
    return subprocess.run([program, *command[1:]]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
