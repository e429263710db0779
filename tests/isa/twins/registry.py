from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Twin:
    """`run` gets the fields and operands as attributes (None for an absent operand), and returns any result fields.

    `draw` fills in a `Draft` with a legal use. `spans` names the operand, if any, for which the instruction declares
    everything from the first byte that it uses to the last.
    """

    run: Callable
    draw: Callable
    spans: str | None = None


TWINS: dict[str, Twin] = {}


def twin(*names, draw, spans=None):
    def register(run):
        TWINS.update(dict.fromkeys(names, Twin(run, draw, spans)))
        return run

    return register
