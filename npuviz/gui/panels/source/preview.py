"""The tooltip for a name in the source."""

from base64 import b64encode
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer

from npuviz.debugger import wording
from npuviz.debugger.locals import look_up
from npuviz.debugger.session import Session
from npuviz.gui.paint.thumbnail import tensor_thumbnail
from npuviz.gui.widgets import plain_tooltip
from simulator.recording.records import Tensor

if TYPE_CHECKING:
    from simulator.inspection.values import Value

PREVIEW_PX = (240, 140)


def tensor_named(session: Session, word: str) -> Tensor | None:
    """The tensor that this core knows by `word`: the source's variable for it, or its declared name."""
    trace = session.trace
    if trace is None or session.step is None or not word:
        return None
    if (local := _local_named(session, word)) and local.tensor is not None:
        return trace.tensors[local.tensor]
    touched = [access.tensor for access in session.instruction.accesses] if session.instruction else []
    if operand := next((tensor for tensor in touched if word in (tensor.alias, tensor.name)), None):
        return operand
    known = sorted(trace.tensors_at(session.core, session.step), key=lambda pair: not pair[1])
    named = next((tensor for tensor, _ in known if word in (tensor.alias, tensor.name)), None)
    return named and trace.find_tensor(named.unique_name, session.core, session.step)


def _local_named(session: Session, word: str) -> "Value | None":
    return look_up(session.variables()[session.cursor.frame :], word)


def preview(session: Session, word: str) -> str:
    """Rich text: a tensor's picture or a variable's value. Empty for any other word."""
    trace = session.trace
    if trace is None or session.step is None:
        return ""
    tensor = tensor_named(session, word)
    if tensor is None:
        values = [value for variable, value in trace.variables(session.step) if variable.name == word]
        local = _local_named(session, word)
        text = wording.number(values[-1]) if values else local and local.text
        return plain_tooltip(f"{word} = {text}") if text else ""
    picture = QBuffer()
    tensor_thumbnail(trace, session.state, tensor, session.core, *PREVIEW_PX).save(picture, "PNG")  # type: ignore[call-overload]
    shape = " × ".join(map(str, tensor.shape))
    return (
        f"<p style='white-space: pre'><b>{escape(tensor.unique_name)}</b>  {tensor.buffer.name} · {tensor.dtype.name}"
        f" · {shape}</p><img src='data:image/png;base64,{b64encode(picture.data().data()).decode()}'>"
        "<br>Double-click to inspect it."
    )
