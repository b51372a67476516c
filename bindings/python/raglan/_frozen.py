"""The base class of the immutable public classes: the layers, the encoder and the tokenizer."""


class Frozen:
    """Refuses to set a public attribute, because the new value would have no effect.

    A user's subclass may still set attributes of its own.
    """

    def __setattr__(self, name: str, value: object) -> None:
        has_setter = getattr(getattr(type(self), name, None), "fset", None) is not None
        if not name.startswith("_") and not has_setter and type(self).__module__ == "raglan":
            raise AttributeError(f"{name} cannot be set once a raglan.{type(self).__name__} is made")
        super().__setattr__(name, value)
