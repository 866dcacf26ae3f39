"""The files of one workspace in the state folder, which only their owner can read."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from secrets import token_hex


def short_hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


class Folder:
    def __init__(self, state_dir: Path, base: str) -> None:
        self.home = state_dir / short_hash(base)
        self.spool = self.home / "spool"

    def create(self, path: Path) -> int:
        # One by one, since parents would be made with the default mode.
        for folder in (self.home.parent, self.home, self.spool):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600)

    def replace(self, path: Path, content: bytes) -> None:
        temporary = self.home / f"{token_hex(8)}.tmp"
        try:
            with open(self.create(temporary), "wb") as file:
                file.write(content)
            temporary.replace(path)
        finally:
            remove(temporary)
