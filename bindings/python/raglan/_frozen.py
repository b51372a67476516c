"""The base class of the immutable public classes: the layers and the encoder."""


class Frozen:
    """Refuses to set a public attribute, because the new value would have no effect.

    A user's subclass may still set attributes of its own.
    """

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and type(self).__module__ == "raglan":
            raise AttributeError(
                f"{name} cannot be set: a raglan.{type(self).__name__} never changes once it is made"
            )
        super().__setattr__(name, value)
