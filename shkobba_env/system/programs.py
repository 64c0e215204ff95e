"""Running a user's program: found as a shell would find it, and ended with all its children."""

import ctypes
import os
import shutil
import signal
import sys
from contextlib import suppress
from subprocess import PIPE, Popen

from shkobba_env.system.shell import double_quoted

if sys.platform != "win32":

    class Program(Popen[bytes]):
        """It has a pipe on each stream, and is spared the terminal's Ctrl-C."""

        def __init__(self, words: list[str]) -> None:
            super().__init__(words, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True)

        def kill(self) -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            super().kill()

else:
    from ctypes.wintypes import HANDLE

    import psutil

    _SUSPENDED, _NEW_PROCESS_GROUP, _EXTENDED_LIMITS, _KILL_ON_CLOSE = 0x4, 0x200, 9, 0x2000
    _system = ctypes.WinDLL("kernel32")
    _system.CreateJobObjectW.restype = HANDLE

    class Program(Popen[bytes]):
        """The same on Windows, where a job object holds the children, even if we are killed."""

        def __init__(self, words: list[str]) -> None:
            # Windows itself looks beside the base Python before the path, and only for an `.exe`.
            folder, name = os.path.split(words[0])
            words = [shutil.which(name, path=folder or None) or words[0], *words[1:]]
            command: list[str] | str = words
            if words[0].lower().endswith((".bat", ".cmd")):  # cmd obeys an unquoted `&`.
                command = " ".join(map(double_quoted, words))
            flags = _SUSPENDED | _NEW_PROCESS_GROUP
            super().__init__(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, creationflags=flags)
            self._job = HANDLE(_system.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, _KILL_ON_CLOSE)  # The fifth is the flags.
            _system.SetInformationJobObject(
                self._job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits)
            )
            _system.AssignProcessToJobObject(self._job, HANDLE(self._handle))
            psutil.Process(self.pid).resume()

        def kill(self) -> None:
            _system.TerminateJobObject(self._job, 1)
            _system.CloseHandle(self._job)
            self._job = HANDLE()
            super().kill()
