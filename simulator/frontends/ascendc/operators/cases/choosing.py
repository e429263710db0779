"""Picks the case that runs: the named one, or else the smallest that the operator accepts and that has a reference."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.opdef.description import Port
from simulator.frontends.ascendc.operators.cases.binding import bind
from simulator.frontends.ascendc.operators.cases.fitting import Fitted, Fitter
from simulator.frontends.ascendc.operators.cases.outputs import inferred_outputs
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.operators.cases.tensors import as_argument, as_operand, named
from simulator.frontends.ascendc.operators.host import HostCrash, OperatorHost
from simulator.frontends.ascendc.operators.launch import Tiled, sample_values, tensors_of, tile
from simulator.frontends.ascendc.project.cases.catalog import find_cases, operator_folder
from simulator.frontends.ascendc.project.cases.model import MALFORMED, Case, Material, Order, Tensors, Unusable, mapped
from simulator.frontends.ascendc.project.cases.references import References
from simulator.frontends.ascendc.project.cases.tables import golden_script
from simulator.frontends.ascendc.project.samples.data import SampleData
from simulator.frontends.job import EntryNeedsArguments, Job
from simulator.hints import did_you_mean
from simulator.messages import VERBATIM, Message

_TRIES_FOR_A_FILE, _TRIES = 5, 20  # that cost a script's run or a tiling
_SLOW = 1 << 20  # elements; a smaller case is then preferred that golden.py can answer

_Ranked = tuple[tuple[int, ...], Case]  # the lowest is tried first


@dataclass(frozen=True)
class Choice:
    job: Job  # with the case's attributes, and its outputs that are inputs too
    tiled: Tiled
    case: Case | None = None
    fitted: Fitted | None = None  # None for the run's own arguments, and for a sample's gen_data.py


def choose(job: Job, host: OperatorHost, data: SampleData, progress: Progress) -> Choice:
    folder = operator_folder(job.source) or job.source.parent
    signature = Signature(host.operator.name, host.ports, host.operator.attributes, folder)
    if job.args:
        return Choice(job, tile(job, host, _with_outputs(job, host, signature)))
    unread: list[Path] = []
    cases = find_cases(job, unread.append)
    if job.case is not None:
        names = [case.name for case in cases]
        if job.case not in names:
            hint = did_you_mean(job.case, names, otherwise="`npuviz cases TARGET` lists them")
            raise LoadError(f"the operator has no test case {job.case!r}{hint}", str(folder))
        cases = [cases[names.index(job.case)]]
    if not cases and not unread:
        return Choice(job, tile(job, host, []))
    with References(job.timeout, progress) as references:
        search = _Search(Fitter(job, host, signature, references, golden_script(folder)), data, progress)
        search.failures += [(None, Unusable(Message("cases.unread", file=file.name), str(file))) for file in unread]
        return search.best_of(cases)


def _with_outputs(job: Job, host: OperatorHost, signature: Signature) -> list[object]:
    """Where the arguments are the inputs alone."""
    given, ports = list(job.args), signature.inputs
    if len(given) != len(ports) or not signature.outputs:
        return given
    if any(isinstance(value, str) and value.split()[:1] == ["out"] for value in given):
        return given
    inputs: dict[Port, Tensors] = {}
    for port, value in zip(ports, given, strict=True):
        operands = list(map(as_operand, tensors_of(port, value)))
        inputs[port] = operands if port.is_list else next(iter(operands), None)
    try:
        outputs = inferred_outputs(host, signature, inputs, job.kwargs)
    except HostCrash:
        raise
    except LoadError as error:
        names = ", ".join(port.name for port in host.ports)
        problem = f"{host.kernel_name} takes {len(host.ports)} tensors ({names}), not {len(given)}"
        raise LoadError(f"{problem}, and cannot infer its outputs: {error.message}", error.file, error.line) from None
    return [*given, *(mapped(as_argument, value) for value in outputs.values())]


class _Search:
    def __init__(self, fitter: Fitter, data: SampleData, progress: Progress) -> None:
        self._fitter, self._job, self._data, self._progress = fitter, fitter.job, data, progress
        self.failures: list[tuple[Case | None, LoadError]] = []
        self._tries = Counter[tuple[Path, bool]]()
        self._materials: dict[str, Material] = {}
        self._weak: list[Choice] = []

    def best_of(self, cases: list[Case]) -> Choice:
        """Cases whose arguments are beyond doubt come first, and those that cannot be compared last."""
        compared = [case for case in cases if case.has_reference or self._fitter.golden]
        for choice in self._compared_choices(compared):
            if not choice.fitted or any(_says_something(each) for each in choice.fitted.expected):
                return choice
            self._weak.append(choice)
        if self._weak:
            return self._explained(max(self._weak, key=lambda choice: bool(choice.fitted and choice.fitted.expected)))
        for choice in self._choices([case for case in cases if case.load], with_reference=False):
            return self._explained(choice)
        raise self._refusal(len(cases))

    def _compared_choices(self, cases: list[Case]) -> Iterator[Choice]:
        doubtful: list[_Ranked] = []
        yield from self._choices(cases, with_reference=True, deferred=doubtful)
        doubtful.sort(key=lambda pair: pair[0])
        yield from self._choices([case for _, case in doubtful], with_reference=True)

    def _choices(
        self, cases: list[Case], with_reference: bool, deferred: list[_Ranked] | None = None
    ) -> Iterator[Choice]:
        """`deferred` gets the doubtful and the slow cases."""
        for case in cases:
            source = case.file, with_reference
            spent = sum(count for (_, kind), count in self._tries.items() if kind == with_reference)
            if self._tries[source] >= _TRIES_FOR_A_FILE or spent >= _TRIES:
                continue
            try:
                if not case.load:
                    yield Choice(
                        self._job,
                        tile(self._job, self._fitter.host, sample_values(self._data, self._fitter.host)),
                        case,
                    )
                    continue
                if case.name not in self._materials:
                    self._tries[source] += 1
                    self._materials[case.name] = case.load(self._job, self._progress)
                    self._tries[source] -= self._materials[case.name].order is not Order.FILES
                material = self._materials[case.name]
                binding = bind(material, self._fitter.signature)
                if deferred is not None and (binding.doubts or case.size > _SLOW):
                    is_in_doubt = bool(binding.doubts) and not self._fitter.asks_golden(material)
                    deferred.append(((*case.lateness, is_in_doubt, case.size > _SLOW, len(binding.doubts)), case))
                    continue
                self._tries[source] += 1
                yield self._accepted(self._fitter.fit(case, material, binding, with_reference))
            except HostCrash:
                raise
            except MALFORMED as error:
                self.failures.append((case, Unusable(Message("cases.malformed", error=repr(error)[:200]))))
            except LoadError as error:
                self.failures.append((case, error))
                if getattr(error.message, "id", "") == "cases.script-overtime":
                    self._tries[source] = _TRIES_FOR_A_FILE

    def _accepted(self, fitted: Fitted) -> Choice:
        """As it is, or else mended. The error is the tiling function's for the case as it is."""
        try:
            return self._tiled(fitted)
        except HostCrash:
            raise
        except LoadError as error:
            refusal = error
        for mend in (self._fitter.reshaped, self._fitter.with_modes_off):
            try:
                if mended := mend(fitted):
                    return self._tiled(mended)
            except HostCrash:
                raise
            except LoadError:
                continue
        raise refusal

    def _tiled(self, fitted: Fitted) -> Choice:
        signature, tensors = self._fitter.signature, fitted.binding.tensors
        alias = {
            output: source
            for port in signature.outputs
            if (updated := signature.updated_input(port))
            for (output, _, _), (source, _, _) in zip(
                named({port: tensors[port]}), named({updated: tensors[updated]}), strict=True
            )
        }
        job = replace(self._job, kwargs=fitted.binding.attributes, alias=alias | self._job.alias)
        try:
            tiled = tile(job, self._fitter.host, [mapped(as_argument, tensors[port]) for port in signature.ports])
        except HostCrash as crash:
            if fitted.binding.doubts:
                raise LoadError(crash.message, crash.file, crash.line) from None
            raise
        return Choice(job, tiled, fitted.case, fitted)

    def _explained(self, choice: Choice) -> Choice:
        """A run that compares nothing says what became of the cases that have a reference."""
        assert choice.fitted
        lost = [(case, error) for case, error in self.failures if not case or case.has_reference or self._fitter.golden]
        if choice.fitted.expected or choice.fitted.failure or not lost:
            return choice
        case, error = max(lost, key=lambda pair: _is_of_a_script(pair[1]))
        failure = error.message if isinstance(error.message, Message) else Message(VERBATIM, text=error.message)
        if case and case is not choice.case and not _is_of_a_script(error):
            failure = Message("cases.other-failed", case=case.name, error=failure)
        return replace(choice, fitted=replace(choice.fitted, failure=failure))

    def _refusal(self, count: int) -> LoadError:
        """That of a case which came as far as the tiling, if one did."""
        case, error = max(self.failures, key=lambda pair: not isinstance(pair[1], Unusable))
        if not case or not case.load:
            return error
        names = ", ".join(port.name for port in self._fitter.signature.ports)
        if self._job.case is not None:
            return LoadError(Message("cases.refused", case=case.name, error=error.message), str(case.file))
        problem = Message("cases.none-runs", count=count, case=case.name, error=error.message, ports=names)
        return EntryNeedsArguments(problem, str(case.file))


def _is_of_a_script(error: LoadError) -> bool:
    return getattr(error.message, "id", "").startswith(("cases.missing-package", "cases.script"))


def _says_something(expected: NDArray[Any]) -> bool:
    values = expected if expected.dtype.kind == "c" else expected.astype(np.float64)
    return bool(values[np.isfinite(values)].any())
