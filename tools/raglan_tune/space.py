"""The knobs of one schedule, as schedules/FAMILY/spaces.h declares them."""

from dataclasses import dataclass
from typing import Any, TypeAlias

# A value for each knob, in order.
Point: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class Knob:
    name: str
    usual: int
    values: tuple[int, ...]


@dataclass(frozen=True)
class Space:
    family: str
    shape: str
    on_gpu: bool
    knobs: tuple[Knob, ...]

    @staticmethod
    def from_json(json: dict[str, Any]) -> "Space":
        knobs = tuple(Knob(knob["name"], knob["usual"], tuple(knob["values"])) for knob in json["knobs"])
        return Space(json["family"], json["shape"], json["on_gpu"], knobs)

    @property
    def name(self) -> str:
        return f"{self.family}/{self.shape}"

    @property
    def usual(self) -> Point:
        return self.point_of({})

    def point_of(self, settings: dict[str, int]) -> Point:
        return tuple(settings.get(knob.name, knob.usual) for knob in self.knobs)

    def settings_of(self, point: Point) -> dict[str, int]:
        return {knob.name: value for knob, value in zip(self.knobs, point, strict=True)}

    def changes_in(self, point: Point) -> list[str]:
        pairs = zip(self.knobs, point, strict=True)
        return [f"{knob.name}={value}" for knob, value in pairs if value != knob.usual]
