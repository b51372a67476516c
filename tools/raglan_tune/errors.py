class UsageError(Exception):
    """Ends the run, with a message for the user."""


class Rejection(Exception):
    """Rejects one candidate. The run goes on with the others."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(f"{kind}: {detail}" if detail else kind)
        self.kind = kind
