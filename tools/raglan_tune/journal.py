"""Records what an unfinished run has found, so that the same command can resume it."""

import hashlib
import json
from pathlib import Path
from typing import Any


class Journal:
    """A file with a line of JSON for each event. Its name is a hash of `subject`, which holds all that the
    timings depend on.
    """

    def __init__(self, folder: Path, subject: object) -> None:
        folder.mkdir(exist_ok=True)
        self.path = folder / f"{hashlib.sha256(repr(subject).encode()).hexdigest()[:16]}.jsonl"
        text = self.path.read_text() if self.path.exists() else ""
        whole = text[: text.rfind("\n") + 1]  # The last line may have been cut short.
        self.events: list[dict[str, Any]] = [json.loads(line) for line in whole.splitlines()]
        if whole != text:
            self.path.write_text(whole)

    def add(self, **event: Any) -> None:
        self.events.append(event)
        with self.path.open("a") as file:
            file.write(json.dumps(event) + "\n")

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
