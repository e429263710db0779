"""Rewrites a module."""

from functools import cache
from pathlib import Path

from simulator.frontends.ascendc.build.tracing.function import TracedFunction
from simulator.frontends.ascendc.build.tracing.ir import Module
from simulator.frontends.ascendc.build.tracing.selection import Selection
from simulator.recording import scalar_events

_HOOKS = (
    "line branch read write declare copied peek calculate divide convert compare mix merge index choose"
    " pass pass_object parameter receive give result trace_main"
)
# Each call gives its own types.
_DECLARATIONS = "".join(f"declare void @npuviz_{hook}() nounwind nonlazybind\n" for hook in _HOOKS.split())

# Ends a source that could not be traced, so that its run says so.
UNTRACED = '\nextern "C" int npuviz_untraced();\nstatic int npuviz_is_untraced = npuviz_untraced();\n'


def traced(text: str, is_host: bool) -> str:
    module = Module(text)
    selection, pieces = Selection(module, is_host), []
    first = position = min((function.start for function in module.functions.values()), default=0)
    for name, function in module.functions.items():
        body = TracedFunction(function, module, selection).body() if name in selection.traced else function.body
        if name == "@main":
            label, _, rest = body.partition("\n")
            body = f"{label}\n  call void @npuviz_trace_main()\n{rest}"
        pieces += [text[position : function.start], body]
        position = function.start + len(function.body)
    wrapping = "".join(pieces).replace(" nsw ", " ")
    return f"{text[:first]}{wrapping}{text[position:]}{_DECLARATIONS}@npuviz_label = external global i64\n"


@cache
def tracing_sources() -> list[bytes]:
    """What an object depends on, besides its text and its flags."""
    return [path.read_bytes() for path in [*sorted(Path(__file__).parent.glob("*.py")), Path(scalar_events.__file__)]]
