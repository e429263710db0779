"""Makes one case ready to launch: its values, its outputs, and what its reference expects of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.errors import LoadError
from simulator.frontends.ascendc.host.arguments import with_contents
from simulator.frontends.ascendc.opdef.description import Kind, Port
from simulator.frontends.ascendc.operators.cases.binding import Binding, bind, bind_results
from simulator.frontends.ascendc.operators.cases.goldens import pair_goldens
from simulator.frontends.ascendc.operators.cases.outputs import inferred_outputs
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.operators.cases.tensors import arrays_of, as_argument, holding, named
from simulator.frontends.ascendc.operators.host import OperatorHost
from simulator.frontends.ascendc.project.cases.drawing import drawn
from simulator.frontends.ascendc.project.cases.model import (
    Argument,
    Case,
    Material,
    Operand,
    Order,
    Script,
    Tensors,
    Unusable,
    mapped,
    members,
    numpy_type,
    operands_of,
)
from simulator.frontends.ascendc.project.cases.references import References
from simulator.frontends.job import Job
from simulator.messages import Message


@dataclass(frozen=True)
class Fitted:
    case: Case
    material: Material
    binding: Binding
    failure: Message | None = None  # why it has no expected values, though the operator brings a reference

    @property
    def expected(self) -> list[NDArray[Any]]:
        outputs = [each.expected[0] for each in operands_of(self.binding.tensors.values()) if each.expected]
        return outputs + self.binding.updates


@dataclass(frozen=True)
class Fitter:
    job: Job
    host: OperatorHost
    signature: Signature
    references: References
    golden: Script | None  # the operator's golden.py

    def asks_golden(self, material: Material) -> bool:
        """golden.py is told what the kernel is, so only the values can mislead it."""
        return bool(self.golden) and not material.script and not _has_goldens(material)

    def fit(self, case: Case, material: Material, stated: Binding, with_reference: bool = True) -> Fitted:
        """Raises Unusable, and uses up `stated`. Without `with_reference`, no script is asked."""
        script = (self.golden if self.asks_golden(material) else material.script) if with_reference else None
        draw = partial(drawn, rng=np.random.default_rng(self.job.seed))
        if script and not material.script:
            is_made_up = any(
                each.contents is None and not each.spread for each in operands_of(self._inputs(stated).values())
            )
            stated.doubts = [Message("cases.doubt-values")] * is_made_up
        if material.order is Order.CALL and script is material.script is not None:
            material = replace(
                material, arguments=[replace(one, value=mapped(draw, one.value)) for one in material.arguments]
            )
            return Fitted(case, material, self._completed(self._from_executor(case, material), checks_shapes=True))
        binding, failure = stated, material.failure
        for port, value in self._inputs(binding).items():
            binding.tensors[port] = mapped(lambda each: draw(each) if script or each.spread else each, value)
        changed = self._take_users_values(binding)
        if script:
            self._ask_in_order(case, script, binding, prepares=not self.job.inputs)
            failure = None
        elif changed and _has_goldens(material) and (self.job.inputs or material.order is not Order.FILES):
            binding.tensors = {
                port: mapped(lambda each: replace(each, expected=()), value) for port, value in binding.tensors.items()
            }
            binding.updates, failure = [], Message("cases.changed", names=", ".join(changed))
        elif material.goldens and not self.signature.outputs:
            binding.updates = [*material.goldens.values()]
        elif material.goldens:
            unfit = pair_goldens(material.goldens, self.signature, self._completed(binding, checks_shapes=True))
            failure = Message("cases.no-fit", goldens=", ".join(unfit)) if unfit else failure
        return Fitted(case, material, self._completed(binding), failure)

    def reshaped(self, fitted: Fitted) -> Fitted | None:
        """With the shapes of the operator's own inference, where they differ only by axes of size 1."""
        binding, changed = fitted.binding, {}
        try:
            inferred = inferred_outputs(self.host, self.signature, self._inputs(binding), binding.attributes)
        except LoadError:
            return None
        for port, theirs in inferred.items():
            own = binding.tensors[port]
            if not (isinstance(own, Operand) and isinstance(theirs, Operand)) or own.shape == theirs.shape:
                continue
            if [size for size in own.shape if size != 1] == [size for size in theirs.shape if size != 1]:
                changed[port] = replace(own, shape=theirs.shape)
        return replace(fitted, binding=replace(binding, tensors=binding.tensors | changed)) if changed else None

    def with_modes_off(self, fitted: Fitted) -> Fitted | None:
        """An aclnn function may pass 0 for an attribute that it does not take, whatever the definition's default."""
        binding = fitted.binding
        unset = (one for one in self.signature.attributes if one.name not in binding.attributes)
        zeros = {one.name: 0 for one in unset if one.kind is Kind.INT and one.default != 0}
        if not zeros or not any(doubt.id == "cases.doubt-defaults" for doubt in binding.doubts):
            return None
        return replace(fitted, binding=replace(binding, attributes=binding.attributes | zeros))

    def _inputs(self, binding: Binding) -> dict[Port, Tensors]:
        return {port: binding.tensors[port] for port in self.signature.inputs}

    def _take_users_values(self, binding: Binding) -> list[str]:
        """The run's `inputs` and `kwargs` win over the case's. Gives the names of those that differ."""
        given, stated = (
            self.job.kwargs,
            {one.name: one.default for one in self.signature.attributes} | binding.attributes,
        )
        changed = [name for name in given if not _is_same_value(given[name], stated.get(name))]
        binding.attributes |= given
        if self.job.inputs:
            listed = list(named(self._inputs(binding)))
            filled = with_contents(self.job, [as_argument(operand, name) for name, _, operand in listed])
            news = {}
            for (_, port, operand), argument in zip(listed, filled, strict=True):
                assert argument.contents is not None
                contents = argument.contents.ravel().view(numpy_type(operand.dtype)).reshape(operand.shape)
                if not argument.is_made_up and (
                    operand.contents is None or contents.tobytes() != operand.contents.tobytes()
                ):
                    news[operand] = replace(operand, contents=contents)
                    changed.append(port.name)
            binding.tensors = {
                port: mapped(lambda each: news.get(each, each), value) for port, value in binding.tensors.items()
            }
        return list(dict.fromkeys(changed))

    def _from_executor(self, case: Case, material: Material) -> Binding:
        assert material.script
        binding, arguments = bind(material, self.signature), list(material.arguments)
        changed = self._take_users_values(binding)
        if unknown := [name for name in changed if name not in binding.origins]:
            raise Unusable(Message("cases.changed", names=", ".join(unknown)))
        passed = {port.name: value for port, value in binding.tensors.items()} | binding.attributes
        for name, position in binding.origins.items():  # a number is rounded to its tensor's type for both
            argument, value = arguments[position], passed.get(name)
            if not argument.is_tensor and isinstance(value, Operand) and value.contents is not None:
                if name not in changed and np.asarray(argument.value).dtype.kind == "i" and value.size > 1:
                    continue  # sizes, which the operator may take in another order
                numbers = value.contents.tolist()
                value = numbers if isinstance(argument.value, list) else numbers[0]
            elif name not in changed:
                continue
            arguments[position] = replace(argument, value=value)
        values, names = [one.value for one in arguments], [one.name for one in arguments]
        answer = self.references.ask(material.script, case.file, inputs=arrays_of(values), names=names)
        prepared = [
            replace(one, value=holding(one.value, new)) for one, new in zip(arguments, answer.inputs, strict=True)
        ]
        binding = bind(replace(material, arguments=prepared, results=_results(answer.results)), self.signature)
        ignored = [names[position] or str(position + 1) for position in answer.ignored]
        if ignored := [*ignored, *self._take_users_values(binding)]:
            binding.doubts.append(Message("cases.doubt-ignored", names=", ".join(ignored)))
        return binding

    def _ask_in_order(self, case: Case, script: Script, binding: Binding, prepares: bool) -> None:
        inputs = self._inputs(binding)
        if script.kind == "msopst" and binding.origins:  # its function takes those that the case lists
            inputs = {port: value for port, value in inputs.items() if port.name in binding.origins}
        outputs = [self._completed(binding).tensors[port] for port in self.signature.outputs]
        ask = partial(self.references.ask, script, case.file, inputs=arrays_of([*inputs.values()]))
        if script.kind == "msopst":
            blanks = mapped(lambda each: np.zeros(each.shape, numpy_type(each.dtype)), outputs)
            answer = ask(outputs=blanks, attributes=binding.attributes)
        else:
            keywords = {one.name: one.default for one in self.signature.attributes if one.default is not None}
            keywords |= _golden_keywords(case, [*inputs.values()], outputs) | binding.attributes
            answer = ask(operator=self.signature.name, keywords=keywords, prepares=prepares)
        prepared = {port: holding(inputs[port], new) for port, new in zip(inputs, answer.inputs, strict=True)}
        binding.tensors = self._inputs(binding) | prepared
        bind_results(_results(answer.results), self.signature, binding)
        for port, stated in zip(self.signature.outputs, outputs, strict=True):
            computed = members(binding.tensors.get(port))
            if stated is None or [each.size for each in members(stated)] == [each.size for each in computed]:
                merged = [
                    replace(own, expected=new.expected) for own, new in zip(members(stated), computed, strict=False)
                ]
                binding.tensors[port] = merged if port.is_list else next(iter(merged), None)
            elif computed:
                binding.doubts.append(Message("cases.doubt-shape", port=port.name))
            else:
                binding.tensors[port] = stated

    def _completed(self, binding: Binding, checks_shapes: bool = False) -> Binding:
        """Every output gets an entry. An aclnn function that does more than launch may want other shapes."""
        inputs = self._inputs(binding)
        for port in self.signature.outputs:
            if updated := self.signature.updated_input(port):
                expected = iter(members(binding.tensors.get(port)))
                binding.tensors[port] = mapped(partial(_in_place, expected=expected), inputs[updated])
        missing = [
            port for port in self.signature.outputs if binding.tensors.get(port) is None and not port.is_optional
        ]
        inferred: dict[Port, Tensors] = {}
        if missing or (checks_shapes and binding.doubts):
            try:
                inferred = inferred_outputs(self.host, self.signature, inputs, binding.attributes)
            except LoadError as error:
                if missing:
                    raise Unusable(Message("cases.no-output", port=missing[0].name, error=error.message)) from None
        for port in self.signature.outputs:
            own, theirs = binding.tensors.get(port), inferred.get(port)
            if port in missing or port not in binding.tensors:
                binding.tensors[port] = theirs
            elif isinstance(own, Operand) and isinstance(theirs, Operand) and own.size < theirs.size:
                raise Unusable(Message("cases.small-output", port=port.name))
        return binding


def _has_goldens(material: Material) -> bool:
    return bool(material.goldens) or any(each.expected for each in operands_of(one.value for one in material.results))


def _in_place(operand: Operand, expected: Any) -> Operand:
    result = next(expected, None)
    return replace(operand, contents=None, expected=result.expected if result and result.size == operand.size else ())


def _is_same_value(first: Any, second: Any) -> bool:
    if second is None or isinstance(first, str) or isinstance(second, str):
        return bool(isinstance(first, str) and first == second)
    try:
        return np.array_equal(np.array(first, np.float32), np.array(second, np.float32))
    except (ValueError, TypeError):
        return False


def _results(alternatives: list[list[Any]]) -> list[Argument]:
    def result(first: Any, *others: Any) -> Tensors:
        if isinstance(first, list):
            alike = [other for other in others if isinstance(other, list) and len(other) == len(first)]
            return [each for group in zip(first, *alike, strict=True) for each in members(result(*group))]
        if first is None or first.dtype.kind in "OSU":
            return None
        wider = [other for other in others if isinstance(other, np.ndarray) and other.shape == first.shape]
        return Operand(first.dtype.name, first.shape, expected=(first, *wider))

    alike = [each for each in alternatives if len(each) == len(alternatives[0])]
    return [Argument("", result(*group)) for group in zip(*alike, strict=True)]


def _golden_keywords(case: Case, inputs: list[Tensors], outputs: list[Tensors]) -> dict[str, Any]:
    """What ttk tells every golden function besides the attributes."""
    facts: dict[str, Callable[[Operand], Any]] = {
        "dtypes": lambda each: each.dtype,
        "shapes": lambda each: each.shape,
        "ori_shapes": lambda each: each.shape,
        "formats": lambda each: each.format,
        "ori_formats": lambda each: each.format,
    }
    keywords = {
        f"{side}_{name}": mapped(fact, tensors)
        for side, tensors in (("input", inputs), ("output", outputs))
        for name, fact in facts.items()
    }
    ranges = mapped(lambda each: (each.spread.low, each.spread.high) if each.spread else (None, None), inputs)
    chip = {"full_soc_version": "Ascend910B1", "short_soc_version": "Ascend910B"}
    return keywords | chip | {"input_ranges": ranges, "testcase_name": case.name}
