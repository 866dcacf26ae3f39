"""Finished runs and scores, a line each, until Revline has them.

Any process may send any file, since the server drops duplicates. The one danger is to delete a line that was never
read. So a sender renames a file before it reads it, and a writer that finds its file gone writes the line again.
"""

import itertools
import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex

from ._api import BODY_BYTES
from ._folder import Folder, remove
from ._problems import Monitor, RevlineError

LINE_BYTES = BODY_BYTES - 1024
BATCH_LINES = 500
BATCH_BYTES = 1024 * 1024
MEMORY_BYTES = 8 * 1024 * 1024
ABANDONED_SECONDS = 5


@dataclass
class Batch:
    """The lines of one file, or as many that wait in memory. Names sort by age."""

    name: str
    lines: list[bytes] = field(default_factory=list)
    in_memory: bool = False


@dataclass
class _OpenFile:
    path: str
    descriptor: int
    lines: int = 0
    size: int = 0


class Spool:
    def __init__(self, folder: Folder, monitor: Monitor, max_bytes: int) -> None:
        self._folder, self._monitor, self._max_bytes = folder, monitor, max_bytes
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._file: _OpenFile | None = None
        self._own: set[str] = set()
        self._memory: dict[str, Batch] = {}
        self._filling: Batch | None = None
        self._memory_bytes = 0
        self._disk_bytes = sum(stat.st_size for _, stat in self._files())
        self.has_news = False

    def add(self, line: bytes) -> None:
        """Never raises. When it returns, the line outlives the process."""
        try:
            with self._lock:
                failure = self._store(line + b"\n")
        except RevlineError as error:
            self._monitor.count("dropped", error)
        else:
            if failure:
                detail = f"Runs wait in memory, since the spool cannot be written: {failure}"
                self._monitor.count("unspooled", RevlineError("spool-unwritable", detail))

    def batches(self, everybodys: bool) -> Iterator[Batch]:
        """Takes them one at a time, oldest first. Another process's files are left to it while it tends them."""
        self.has_news = False
        files, now = self._files(), time.time()
        with self._lock:
            self._disk_bytes = sum(stat.st_size for _, stat in files)
            names = set(self._memory) | self._own
        names.update(name for name, stat in files if everybodys or abs(now - stat.st_mtime) > ABANDONED_SECONDS)
        for name in sorted(names):
            if batch := self._take(name):
                yield batch

    def settle(self, batch: Batch, kept: list[bytes]) -> None:
        """Leaves of a batch only the lines that must be sent again."""
        freed = sum(map(len, batch.lines)) - sum(map(len, kept))
        path = self._folder.spool / f"{batch.name}.jsonl"
        if batch.in_memory:
            with self._lock:
                batch.lines = kept
                self._memory_bytes -= freed
                if not kept:
                    self._memory.pop(batch.name, None)
            return
        if not kept:
            remove(path)
        elif freed:
            with suppress(OSError):
                self._folder.replace(path, b"".join(kept))
        with self._lock:
            self._own.discard(batch.name)
            self._disk_bytes -= freed

    def names(self) -> set[str]:
        with self._lock:
            in_memory = set(self._memory)
        return in_memory | {name for name, _ in self._files()}

    def close(self) -> None:
        with self._lock:
            self._close_file()

    def _store(self, line: bytes) -> OSError | None:
        if len(line) > LINE_BYTES:
            raise RevlineError("too-large", "A run or a score is not recorded, since it is larger than 2 MiB.")
        self.has_news = True
        if self._disk_bytes + len(line) > self._max_bytes:
            raise RevlineError("spool-full", f"Runs are not recorded, since {self._folder.spool} is full.")
        try:
            while not self._append(line):
                self._close_file()
        except OSError as failure:
            self._close_file()
            self._remember(line, failure)
            return failure
        self._disk_bytes += len(line)
        return None

    def _append(self, line: bytes) -> bool:
        """False if the line needs another file."""
        if not self._file:
            name = self._new_name()
            path = self._folder.spool / f"{name}.open"
            self._file = _OpenFile(str(path), self._folder.create(path))
            self._own.add(name)
        file = self._file
        if _is_full(file.lines, file.size + len(line)):
            return False
        if os.write(file.descriptor, line) < len(line):
            raise OSError("the disk is full")
        file.lines += 1
        file.size += len(line)
        return os.path.exists(file.path)

    def _remember(self, line: bytes, failure: OSError) -> None:
        if self._memory_bytes + len(line) > MEMORY_BYTES:
            raise RevlineError("spool-full", f"Runs are not recorded, since the spool cannot be written: {failure}")
        batch = self._filling
        if not batch or _is_full(len(batch.lines), sum(map(len, batch.lines)) + len(line)):
            batch = self._filling = Batch(self._new_name(), in_memory=True)
            self._memory[batch.name] = batch
        batch.lines.append(line)
        self._memory_bytes += len(line)

    def _take(self, name: str) -> Batch | None:
        written, taken = self._folder.spool / f"{name}.open", self._folder.spool / f"{name}.jsonl"
        with self._lock:
            if name in self._memory:
                if self._filling is self._memory[name]:
                    self._filling = None
                return self._memory[name]
            if self._file and self._file.path == str(written):
                self._close_file()
            self._own.add(name)
        try:
            with suppress(FileNotFoundError):
                written.rename(taken)
            os.utime(taken)
            # What follows the last line break is a torn write.
            return Batch(name, [line + b"\n" for line in taken.read_bytes().split(b"\n")[:-1]])
        except OSError as error:
            with self._lock:
                self._own.discard(name)
            if not isinstance(error, FileNotFoundError):
                self._monitor.report(RevlineError("spool-unwritable", f"A file of the spool cannot be taken: {error}"))
            return None

    def _files(self) -> list[tuple[str, os.stat_result]]:
        files = []
        with suppress(OSError):
            for path in self._folder.spool.iterdir():
                if path.suffix in (".open", ".jsonl"):
                    with suppress(FileNotFoundError):
                        files.append((path.stem, path.stat()))
        return files

    def _new_name(self) -> str:
        return f"{time.time_ns() // 1_000_000:013}-{next(self._numbers) % 1_000_000:06}-{token_hex(8)}"

    def _close_file(self) -> None:
        if self._file:
            with suppress(OSError):
                os.close(self._file.descriptor)
        self._file = None


def _is_full(lines: int, size_with_next: int) -> bool:
    return lines >= BATCH_LINES or (lines > 0 and size_with_next > BATCH_BYTES)
