"""Start processes that cannot outlive this one."""

import contextlib
import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Sequence
from typing import Any

# It waits for the end of a pipe from its owner, which comes however the owner dies, and then kills its group.
_GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read nothing; kill -s KILL 0"]


class ProcessGroup:
    """One process at a time, and all that it starts. They end at `kill`, or when this object or process does.

    They are out of reach of the terminal's Ctrl-C, which their owner answers. Windows has no such groups:
    there, `kill` ends the running process and its descendants.
    """

    def __init__(self) -> None:
        self._members: dict[str, subprocess.Popen[bytes]] = {}
        weakref.finalize(self, _kill, self._members)

    def start(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        """As `subprocess.Popen`."""
        if sys.platform == "win32":
            options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            if (guard := self._members.get("guard")) is None or guard.poll() is not None:
                quiet: Any = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
                guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, cwd="/", process_group=0, **quiet)
                self._members["guard"] = guard
            options["process_group"] = guard.pid
        process = self._members["running"] = subprocess.Popen(command, **options)
        return process

    def kill(self) -> None:
        _kill(self._members)


def _kill(members: dict[str, subprocess.Popen[bytes]]) -> None:
    guard, running = members.pop("guard", None), members.pop("running", None)
    # In a fork of the owner, `poll` reports both as ended, so they are left alone.
    if sys.platform == "win32":
        if running and running.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(running.pid)], capture_output=True)
    elif guard:
        if guard.poll() is None:
            # PermissionError is macOS's word for a group that is ending.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(guard.pid, signal.SIGKILL)
        guard.communicate()
    if running:
        running.kill()
        running.wait()
