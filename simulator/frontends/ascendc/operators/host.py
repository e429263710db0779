"""An operator's host: built apart from its kernel, and asked for its definition, its tiling and its shapes."""

import pickle
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np

from simulator.cache import read_entry, storing
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.builder import Library
from simulator.frontends.ascendc.build.cache import digest
from simulator.frontends.ascendc.build.symbols import Symbols
from simulator.frontends.ascendc.build.tiling_structs import number
from simulator.frontends.ascendc.host.messages import reported
from simulator.frontends.ascendc.host.reporting import crash_of
from simulator.frontends.ascendc.host.scalars import TilingTrace
from simulator.frontends.ascendc.opdef import description
from simulator.frontends.ascendc.opdef.description import (
    Attribute,
    Attributes,
    Configuration,
    Invocation,
    Kind,
    Operator,
    Port,
    Registrations,
    Tensor,
    Tiling,
)
from simulator.frontends.ascendc.opdef.process import Outcome, Question, Stop
from simulator.frontends.ascendc.operators.linking import HostLinker
from simulator.frontends.ascendc.operators.refusals import is_for_later_chips, missing_submodule, refusal
from simulator.frontends.ascendc.project.layout import Layout
from simulator.frontends.ascendc.project.operator_folder import USUAL_CHIP
from simulator.frontends.ascendc.project.repository import plain
from simulator.frontends.ascendc.workshop import Workshop
from simulator.frontends.job import EntryNeedsArguments
from simulator.messages import Message
from simulator.paths import PACKAGES_FOLDER
from simulator.text import read_text

_START = "import sys; sys.path[0:0] = sys.argv[1:]; from simulator.frontends.ascendc.opdef.process import main; main()"
_DESCRIPTION = Path(description.__file__).read_bytes()  # a kept pickle is of these classes
_GRACE_SECONDS = 5
_MAX_OUTPUT_BYTES = 1 << 20

Tensors = Sequence[Sequence[Tensor]]  # by port


class HostCrash(LoadError):
    """The host's code did not return. In a run, this is a finding."""

    kind = "crash"
    message: Message


class HostOvertime(HostCrash):
    kind = "limit"


class OperatorHost:
    """`entry` names the operator's kernel, where the host defines several operators."""

    def __init__(self, workshop: Workshop, layout: Layout, entry: str | None = None) -> None:
        self.layout, self._workshop, self._entry = layout, workshop, entry
        self.output = ""  # what it printed when it was last asked
        self.trace: TilingTrace | None = None  # of its scalar code, when it last made a tiling
        self._linker = HostLinker(workshop, layout)

    @contextmanager
    def explaining_failures(self) -> Iterator[None]:
        """Gives the deeper cause of an error in building the operator, where there is one."""
        try:
            yield
        except HostCrash:
            raise
        except LoadError as error:
            if chips := self._later_chips():
                problem = f"the operator is only for {', '.join(chips)}, which npuviz does not simulate"
                raise LoadError(f"{problem}: {error.message}", error.file, error.line) from None
            raise missing_submodule(error, self.layout.folder.repository) or error from None

    @cached_property
    def registrations(self) -> Registrations:
        kept = self._linker.link(self.layout.host_sources).path.with_suffix(
            f".{digest(self._workshop.runtime.name, self._workshop.chip, _DESCRIPTION)}.pickle"
        )
        if stored := read_entry(kept):
            return cast(Registrations, pickle.loads(stored))
        registrations = self._ask(self.layout.host_sources, "describe").registrations
        with suppress(OSError), storing(kept) as draft:
            draft.write_bytes(pickle.dumps(registrations))
        return registrations

    @cached_property
    def operator(self) -> Operator:
        """The one that the entry or the kernel's file is named after, or else the only one."""
        operators, source = self.registrations.operators, str(self.layout.host_sources[0])
        for name in map(plain, ((self._entry or "").partition("<")[0], self.layout.kernel.stem)):
            for operator in operators:
                if name in map(plain, (operator.name, *self._settings(operator, "opInterface", "opFile"))):
                    return operator
        if len(operators) == 1:
            return operators[0]
        if not operators:
            raise LoadError("the operator has no OpDef that lists its inputs and outputs", source)
        names = ", ".join(map(self._kernel_name, operators))
        raise EntryNeedsArguments(f"the host defines several operators, so give `entry`: choose from {names}", source)

    @property
    def kernel_name(self) -> str:
        """As the vendor's build would derive it."""
        return self._kernel_name(self.operator)

    @cached_property
    def ports(self) -> list[Port]:
        return self.operator.ports(self._chip_of(self.operator))

    def tile(self, inputs: Tensors, outputs: Tensors, attributes: Attributes) -> Tiling:
        if not self.operator.has_tiling:
            problem = f"{self.operator.name} registers no tiling function, by SetTiling or IMPL_OP_OPTILING"
            raise LoadError(problem, str(self.layout.host_sources[0]))
        tiling = self._ask(self.layout.host_sources, "tile", self._invocation(inputs, outputs, attributes)).tiling
        if tiling is None:
            raise self._refusal(self.layout.host_sources, "the tiling function refuses these arguments")
        return tiling

    def infer_outputs(self, inputs: Tensors, attributes: Attributes) -> list[Tensor]:
        """One for each output port, by the operator's own inference. Where that sets no type, it is DT_UNDEFINED."""
        sources = (*self.layout.host_sources, *self.layout.inference_sources)
        described = self._ask(sources, "describe").registrations.operators
        if not any(operator.infers_shapes for operator in described if operator.name == self.operator.name):
            raise LoadError(f"{self.operator.name} registers no shape inference", str(self.layout.host_sources[0]))
        outputs = [[Tensor("DT_UNDEFINED", ())] for port in self.ports if port.is_output]
        inferred = self._ask(sources, "infer", self._invocation(inputs, outputs, attributes)).inferred
        if len(inferred) != len(outputs):
            raise self._refusal(sources, "the shape inference refuses these inputs")
        return inferred

    def _invocation(self, inputs: Tensors, outputs: Tensors, given: Attributes) -> Invocation:
        """A definition with no attributes takes any, in the order in which they are given."""
        attributes = self.operator.attributes or [Attribute(name, _kind_of(value)) for name, value in given.items()]
        names = [attribute.name for attribute in attributes]
        if unknown := [name for name in given if name not in names]:
            raise LoadError(f"the operator has no attribute {unknown[0]}: it has {', '.join(names)}", self._source)
        try:
            packed = [_packed(attribute, given.get(attribute.name, attribute.default)) for attribute in attributes]
        except LoadError as error:
            raise LoadError(error.message, self._source) from None
        return Invocation(self.operator.name, inputs, outputs, packed)

    def _ask(
        self, sources: Sequence[Path], topic: Literal["describe", "tile", "infer"], invocation: Invocation | None = None
    ) -> Outcome:
        workshop = self._workshop
        while True:
            library = self._linker.link(sources)
            question = Question(workshop.runtime, library.path, workshop.chip, workshop.job.timeout, topic, invocation)
            outcome = self._answer(question)
            if topic == "tile":
                self.trace = TilingTrace(library, outcome.start, outcome.scalars)
            if not outcome.stop:
                return outcome
            if not (missing := re.search(r"undefined symbol: (\w+)", outcome.stop.text)):
                raise self._failure(library, outcome, outcome.stop)
            self._linker.require(missing[1])

    def _answer(self, question: Question) -> Outcome:
        seconds = question.seconds
        with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory() as scratch:
            try:
                reply = subprocess.run(
                    [sys.executable, "-I", "-c", _START, PACKAGES_FOLDER],
                    input=pickle.dumps(question),
                    stdout=subprocess.PIPE,
                    stderr=output,
                    cwd=scratch,
                    timeout=min(seconds + _GRACE_SECONDS, 1e6),
                ).stdout
            except subprocess.TimeoutExpired:
                raise HostOvertime(Message("runtime.host-overtime", seconds=seconds), self._source) from None
            output.seek(max(output.seek(0, 2) - _MAX_OUTPUT_BYTES, 0))
            self.output = output.read().decode(errors="replace")
        if not reply:
            return Outcome(stop=Stop("refuse_library", text=self.output.strip()[-600:]))
        return cast(Outcome, pickle.loads(reply))

    def _failure(self, library: Library, outcome: Outcome, stop: Stop) -> LoadError:
        symbols = Symbols(library)
        lines = (symbols.line_at(address - 1 - outcome.start) for address in stop.returns)
        file, line = next(((str(file), line) for file, line in filter(None, lines)), (self._source, None))
        text = stop.text
        match stop.request:
            case "signalled":
                kind, message = crash_of(stop.numbers[0], stop.numbers[1], self._workshop.job.timeout)
                return (HostOvertime if kind == HostOvertime.kind else HostCrash)(message, file, line)
            case "returned":
                return HostCrash(Message("runtime.exit-status", status=stop.numbers[0]), file, line)
            case "report":
                return HostCrash(reported(text, Message("words.the-call"), {})[1], file, line)
            case "refuse_call":
                return LoadError(f"npuviz does not support this call with {text}", file, line)
        return LoadError(text or "the operator's host ended without an answer", file, line)

    def _refusal(self, sources: Sequence[Path], problem: str) -> LoadError:
        return refusal(problem, self.output, self._linker.link(sources).files.values(), sources[0])

    def _later_chips(self) -> list[str]:
        """Those that the definition names, if it names no others. It is built alone, as the rest may be what failed."""
        defining = [path for path in self.layout.host_sources if "OP_ADD" in read_text(path)]
        if not defining or any(f'"{USUAL_CHIP}"' in read_text(path) for path in defining):
            return []
        try:
            operators = self._ask(defining, "describe").registrations.operators
        except LoadError:
            return []
        chips = {chip for operator in operators for chip in operator.chips}
        return sorted(chips) if is_for_later_chips(chips) else []

    @property
    def _source(self) -> str:
        return str(self.layout.host_sources[0])

    def _kernel_name(self, operator: Operator) -> str:
        snake_case = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", operator.name).lower()
        return next(iter(self._settings(operator, "opInterface")), snake_case)

    def _chip_of(self, operator: Operator) -> str:
        family = self._workshop.chip.family.lower()
        return family if family in operator.chips else USUAL_CHIP

    def _settings(self, operator: Operator, *keys: str) -> list[str]:
        settings = operator.chips.get(self._chip_of(operator), Configuration()).settings
        return [settings[f"{key}.value"] for key in keys if f"{key}.value" in settings]


def _kind_of(value: Any) -> Kind:
    is_list = isinstance(value, list | tuple | np.ndarray)
    letter = np.asarray(value).dtype.kind if not is_list or len(value) else "i"
    if letter == "U":
        return Kind.STRING
    return Kind["LIST_" * is_list + {"b": "BOOL", "f": "FLOAT"}.get(letter, "INT")]


def _packed(attribute: Attribute, value: Any) -> tuple[int, bytes]:
    label = f"the attribute {attribute.name}"
    if value is None:
        raise LoadError(f"{label} has no default, so give it in kwargs")
    if isinstance(value, str) != (attribute.kind is Kind.STRING):
        raise LoadError(
            f"{label} takes numbers, not text" if isinstance(value, str) else f"{label} takes text, not numbers"
        )
    if isinstance(value, str):
        return len(value.encode()), value.encode()
    is_list = isinstance(value, list | tuple | np.ndarray)
    numbers = [number(item, label) for item in (value if is_list else [value])]
    if len(numbers) != 1 and not attribute.kind.is_list:
        raise LoadError(f"{label} takes one number, not a list")
    if attribute.kind.element != "q":
        with np.errstate(over="ignore"):
            return len(numbers), np.array(numbers, float).astype(attribute.kind.element).tobytes()
    if not all(isinstance(item, int) or item.is_integer() for item in numbers):
        raise LoadError(f"{label} takes whole numbers, not {value!r:.80}")
    return len(numbers), struct.pack(f"{len(numbers)}Q", *(int(item) % 2**64 for item in numbers))
