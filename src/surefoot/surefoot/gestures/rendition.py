"""How a primitive is to be played."""

from typing import Annotated, Literal

from pydantic import Field

from surefoot.primitives.file import MAX_CYCLES, MAX_DURATION
from surefoot.schema import Schema

USUAL_CYCLES = 4


class Rendition(Schema):
    """As for `Primitive.roll_out`. A `hand` other than the demonstrated one mirrors the motion."""

    hand: Literal["left", "right"] | None = None
    start: tuple[float, ...] | None = None
    goal: tuple[float, ...] | None = None
    size: Annotated[float, Field(ge=0, le=100)] = 1.0
    duration: Annotated[float, Field(ge=0.1, le=MAX_DURATION)] | None = None
    cycles: Annotated[int, Field(ge=1, le=MAX_CYCLES)] | None = None
