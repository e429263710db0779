"""Which of a case's arguments goes to which port or attribute, and how far that can be trusted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.ascendc.build.graph_types import DTYPE_NUMBERS
from simulator.frontends.ascendc.opdef.description import Attribute, Kind, Port
from simulator.frontends.ascendc.operators.cases.conventions import as_launched, kept_back, with_named_choice
from simulator.frontends.ascendc.operators.cases.names import Takes, by_name, by_order
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.project.cases.model import (
    GRAPH_NAMES,
    Argument,
    Material,
    Operand,
    Order,
    Tensors,
    Unusable,
    mapped,
    members,
    numpy_type,
    operands_of,
    plain_name,
)
from simulator.messages import Message

Slot = Port | Attribute

_OUTPUT_TYPE = re.compile(r"(?:dst|out|output|y)?d?type")


@dataclass
class Binding:
    tensors: dict[Port, Tensors] = field(default_factory=dict)  # an output that the case does not give has no entry
    attributes: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, int] = field(default_factory=dict)  # by the name of an input or attribute, its argument
    doubts: list[Message] = field(default_factory=list)
    updates: list[NDArray[Any]] = field(default_factory=list)  # with no output port: what some inputs are to become


def bind(material: Material, signature: Signature) -> Binding:
    """Raises Unusable if the case does not fit."""
    binding = Binding(doubts=list(material.doubts))
    results = {Order.DEFINITION: _in_order, Order.CALL: _from_call, Order.FILES: _from_files}[material.order](
        material, signature, binding
    )
    for port in signature.inputs:
        binding.tensors[port] = _shaped_for(port, binding.tensors.get(port))
        if binding.tensors[port] is None and not port.is_optional:
            raise Unusable(Message("cases.no-input", port=port.name))
    if material.order is not Order.DEFINITION and not signature.takes(binding.tensors):
        _convert(binding, signature)
    binding.tensors = signature.fitted(binding.tensors)
    bind_results(results, signature, binding, is_named=material.order is Order.FILES)
    if material.order is not Order.DEFINITION:
        _name_output_type(binding, signature)
    return binding


def bind_results(results: list[Argument], signature: Signature, binding: Binding, is_named: bool = False) -> None:
    """The type of a reference's result says little, since many compute in a wider one."""
    ports, values = signature.outputs, [result.value for result in results]
    if not ports:
        binding.updates = [each.expected[-1] for each in operands_of(values) if each.expected]
        return
    if len(ports) == 1 and ports[0].is_list and len(values) > 1:
        results = [Argument("", [each for value in values for each in members(value)])]
    fresh = [port for port in ports if not signature.updated_input(port)]
    if len(results) == len(fresh):
        ports = fresh
    inputs = {port: binding.tensors[port] for port in signature.inputs}

    def fits(port: Any, result: Argument) -> bool:
        listed = signature.dtypes_for(port, inputs)
        is_alike = ("float" in each.dtype and "float" in name for each in members(result.value) for name in listed)
        return not listed or all(each.dtype in listed for each in members(result.value)) or any(is_alike)

    chosen = by_name(ports, results, fits) if is_named else {}
    if len(ports) == len(results) and not chosen and all(map(fits, ports, results)):
        chosen = dict(enumerate(range(len(ports))))
        if is_named and len(ports) > 1:
            binding.doubts.append(Message("cases.doubt-outputs"))
    elif len(chosen) < len(results):
        chosen = by_order(ports, results, chosen, fits)
        chosen = by_order(ports, results, chosen, lambda *_: True)
        binding.doubts.append(Message("cases.doubt-outputs"))
    for place, position in sorted(chosen.items()):
        value = _shaped_for(ports[place], results[position].value)
        listed = signature.dtypes_for(ports[place], binding.tensors)
        if members(value) and listed and members(value)[0].dtype not in listed:
            if not (members(value)[0].expected or binding.doubts):  # else an aclnn function may cast it
                raise Unusable(Message("cases.other-types", types=f"{ports[place].name} {members(value)[0].dtype}"))
            changed = [replace(each, dtype=listed[0], contents=None) for each in members(value)]
            value = changed if isinstance(value, list) else changed[0]
        binding.tensors[ports[place]] = value
    binding.tensors = signature.fitted(binding.tensors)


def _name_output_type(binding: Binding, signature: Signature) -> None:
    """An aclnn function takes this attribute from the output that it is given."""
    for port in signature.outputs[:1]:
        types = [each.dtype for each in members(binding.tensors.get(port))] or signature.dtypes_for(
            port, binding.tensors
        )
        for one in signature.attributes if types else ():
            if one.kind is Kind.INT and one.default is None and _OUTPUT_TYPE.fullmatch(plain_name(one.name)):
                binding.attributes.setdefault(one.name, DTYPE_NUMBERS[GRAPH_NAMES[types[0]]])


def _convert(binding: Binding, signature: Signature) -> None:
    """An aclnn function may cast the inputs after the first. ATK marks one that is left out with the type bool."""
    first, *others = signature.inputs
    settled, converted = {first: binding.tensors[first]}, []
    for port in others:
        value, listed = binding.tensors[port], signature.dtypes_for(port, settled)
        if listed and not signature.takes(settled | {port: value}):
            own = members(value)[0].dtype
            dtype = next((name for name in listed if ("float" in name) == ("float" in own)), listed[0])
            value = None if own == "bool" and port.is_optional else mapped(partial(_cast, dtype=dtype), value)
            converted.append(port.name)
        settled[port] = value
    binding.tensors |= settled
    binding.doubts.append(Message("cases.doubt-types", names=", ".join(converted)))


def _cast(operand: Operand, dtype: str) -> Operand:
    with np.errstate(all="ignore"):
        contents = None if operand.contents is None else operand.contents.astype(numpy_type(dtype))
    return replace(operand, dtype=dtype, contents=contents)


def _in_order(material: Material, signature: Signature, binding: Binding) -> list[Argument]:
    ports, values = signature.inputs, [argument.value for argument in material.arguments]
    if len(ports) == 1 and ports[0].is_list and len(values) > 1:
        values = [[each for value in values for each in members(value)]]
    if any(values[len(ports) :]):
        raise Unusable(Message("cases.more-inputs", given=len(values), taken=len(ports)))
    given = [argument.name for argument in material.arguments]
    named = [port for port in ports if port.name in given]
    if [port.name for port in named] == given and named != list(ports[: len(named)]):  # it skips an optional input
        ports, binding.origins = named, {name: position for position, name in enumerate(given)}
    binding.tensors = dict(zip(ports, values, strict=False))
    for port, value in binding.tensors.items() if material.has_blanks else ():
        if port.is_optional and isinstance(value, Operand) and not value.shape:
            binding.tensors[port] = None
    stated, names = dict(material.attributes), [attribute.name for attribute in signature.attributes]
    for port, value in binding.tensors.items():  # the values of an input that the tiling function reads
        if (
            isinstance(value, Operand)
            and port.name not in names
            and np.size(stated.get(port.name, ())) == value.size > 0
        ):
            contents = np.array(stated.pop(port.name)).astype(numpy_type(value.dtype)).reshape(value.shape)
            binding.tensors[port] = replace(value, contents=contents)
    if material.has_attributes_in_order and not stated.keys() <= {*names}:
        stated = dict(zip(names or stated, stated.values(), strict=False))
    binding.attributes = {
        name: value for name, value in stated.items() if value is not None and name in (names or stated)
    }
    if not (names or material.has_attributes_in_order):
        binding.attributes = {}
    return material.results


def _from_call(material: Material, signature: Signature, binding: Binding) -> list[Argument]:
    arguments, results, function = material.arguments, material.results, material.function
    if material.has_results_among_arguments:
        names = signature.parameter_names(function)
        if len(names) == len(arguments):
            arguments = [replace(argument, name=name) for argument, name in zip(arguments, names, strict=True)]
        arguments, results = _split_call(arguments, signature)
    arguments, results = as_launched(function, arguments, results, signature)
    slots: list[Slot] = [*signature.inputs, *signature.attributes]
    unused = kept_back(arguments, signature)

    def takes(slot: Slot, one: Argument) -> bool:
        return one.name not in unused and _takes(slot, one)

    is_generated, chosen = signature.is_generated(function), by_name(slots, arguments, takes)
    is_in_order = len(slots) == len(arguments) and all(map(_takes, slots, arguments))
    if is_generated and is_in_order and all(place == position for place, position in chosen.items()):
        chosen = dict(enumerate(range(len(slots))))
    else:
        named = set(chosen)
        chosen = by_order(slots, arguments, chosen, lambda slot, one: takes(slot, one) and _is_alike(slot, one))
        chosen = by_order(slots, arguments, chosen, lambda slot, one: takes(slot, one) and _is_needed(slot))
        guessed = [slots[place] for place in chosen if place not in named]
        if len({type(slot) for slot in guessed}) < len(guessed):
            binding.doubts.append(Message("cases.doubt-order", names=", ".join(slot.name for slot in guessed)))
    if not signature.is_named(function):
        binding.doubts.append(Message("cases.doubt-function", function=function, operator=signature.name))
    elif steps := signature.other_steps(function):
        binding.doubts.append(Message("cases.doubt-steps", function=function, steps=", ".join(steps)))
    left = [
        one.name or str(at + 1)
        for at, one in enumerate(arguments)
        if at not in chosen.values() and one.value is not None
    ]
    if left:
        binding.doubts.append(Message("cases.doubt-left", names=", ".join(left)))
    if unset := [slot.name for place, slot in enumerate(slots) if isinstance(slot, Attribute) and place not in chosen]:
        binding.doubts.append(Message("cases.doubt-defaults", names=", ".join(unset)))

    for place, position in sorted(chosen.items(), key=lambda pair: not arguments[pair[1]].is_tensor):
        slot, argument = slots[place], arguments[position]
        if position < len(material.arguments):
            binding.origins[slot.name] = position
        if isinstance(slot, Port):
            is_plain = not argument.is_tensor and argument.value is not None
            binding.tensors[slot] = _as_tensor(argument.value, slot, signature, binding) if is_plain else argument.value
        elif argument.value is not None:
            binding.attributes[slot.name] = argument.value
    return results


def _from_files(material: Material, signature: Signature, binding: Binding) -> list[Argument]:
    ports, arguments, results = signature.inputs, material.arguments, material.results
    if any(port.is_list for port in ports):
        arguments = _in_lists(arguments)
    chosen = by_name(ports, arguments, _takes, _by_place(ports, arguments, material.places))
    named = len(chosen)
    typed, chosen = (_needed_first(ports, arguments, chosen, takes) for takes in (_takes_its_type, _takes))
    if len(typed) == len(chosen) and all(at in typed for at in chosen if _is_needed(ports[at])):
        chosen = typed
    binding.tensors = {ports[place]: arguments[position].value for place, position in chosen.items()}
    if len(chosen) - named > 1 or len(chosen) < len(arguments):
        binding.doubts.append(Message("cases.doubt-order", names=", ".join(port.name for port in binding.tensors)))
    _from_variables(material, signature, binding)
    if unset := [one for one in signature.attributes if one.name not in binding.attributes]:
        binding.doubts.append(Message("cases.doubt-defaults", names=", ".join(one.name for one in unset)))
        needed = (one for one in unset if one.default is None and not _OUTPUT_TYPE.fullmatch(plain_name(one.name)))
        binding.attributes |= {one.name: 0 for one in needed if one.kind in (Kind.INT, Kind.FLOAT, Kind.BOOL)}
    is_pair = len(ports) == 2 and ports[0].dtypes == ports[1].dtypes and not ports[1].is_optional
    if is_pair and len(arguments) == len(binding.tensors) == 1:  # the test reads its one file twice
        binding.tensors = {port: mapped(replace, arguments[0].value) for port in ports}
        binding.doubts.append(Message("cases.doubt-order", names=", ".join(port.name for port in ports)))
    if not arguments and len(ports) == len(results) == 1:  # the result depends on the input's shape alone
        binding.tensors[ports[0]] = replace(results[0].value, expected=())
        binding.doubts.append(Message("cases.doubt-values"))
    return _in_lists(results) if any(port.is_list for port in signature.outputs) else results


def _needed_first(ports: list[Port], arguments: list[Argument], chosen: dict[int, int], takes: Takes) -> dict[int, int]:
    chosen = by_order(ports, arguments, chosen, lambda port, one: takes(port, one) and _is_needed(port))
    return by_order(ports, arguments, chosen, takes)


def _takes_its_type(port: Port, argument: Argument) -> bool:
    return _takes(port, argument) and all(GRAPH_NAMES.get(one.dtype) in port.dtypes for one in members(argument.value))


def _by_place(ports: list[Port], arguments: list[Argument], places: Mapping[str, int]) -> dict[int, int]:
    chosen = {}
    for ending, place in places.items():
        named = [at for at, one in enumerate(arguments) if one.name == ending]
        named = named or [at for at, one in enumerate(arguments) if one.name.endswith(ending)]
        if len(named) == 1 and place < len(ports) and _takes(ports[place], arguments[named[0]]):
            chosen[place] = named[0]
    return chosen


def _from_variables(material: Material, signature: Signature, binding: Binding) -> None:
    """A script saves no attribute, and often no small input. It may have variables of their names."""
    missing = [port for port in signature.inputs if port not in binding.tensors and not port.is_optional]
    slots: list[Slot] = [*missing, *signature.attributes]
    variables = [Argument(name, value, is_tensor=False) for name, value in material.variables.items()]
    variables = [with_named_choice(variable, signature) for variable in variables]
    chosen = by_name(slots, variables, _takes, is_strict=True)
    for place, position in sorted(chosen.items()):
        slot, value = slots[place], variables[position].value
        if isinstance(slot, Port):
            binding.tensors[slot] = _as_tensor(value, slot, signature, binding)
        else:
            binding.attributes[slot.name] = value
    if chosen:
        binding.doubts.append(
            Message("cases.doubt-variables", names=", ".join(slots[at].name for at in sorted(chosen)))
        )


def _in_lists(arguments: list[Argument]) -> list[Argument]:
    """Files whose names differ only in a closing number make one list."""
    groups: dict[str, list[Operand]] = {}
    for argument in arguments:
        groups.setdefault(re.sub(r"_?\d+$", "", argument.name), []).append(argument.value)
    return [Argument(name, group if len(group) > 1 else group[0]) for name, group in groups.items()]


def _split_call(arguments: list[Argument], signature: Signature) -> tuple[list[Argument], list[Argument]]:
    """The results are the last tensors of the call. Settings of the function itself may follow them."""
    own = kept_back(arguments, signature)
    while arguments and not arguments[-1].is_tensor and arguments[-1].name in own:
        arguments = arguments[:-1]
    fresh = sum(not signature.updated_input(port) for port in signature.outputs)
    last = next((count for count, one in enumerate(reversed(arguments)) if not one.is_tensor), None)
    if last is None:
        last = max(len(arguments) - sum(not port.is_optional for port in signature.inputs), 1)
    split = len(arguments) - min(fresh, last)
    return arguments[:split], arguments[split:]


def _takes(slot: Slot, argument: Argument) -> bool:
    value = argument.value
    if value is None:
        return isinstance(slot, Attribute) or slot.is_optional
    if isinstance(slot, Port):
        return slot.is_list or len(members(value)) == 1 if argument.is_tensor else not isinstance(value, str)
    if argument.is_tensor or isinstance(value, str) != (slot.kind is Kind.STRING):
        return False
    items = value if isinstance(value, list) else [value]
    is_whole = all(not isinstance(item, float) or item.is_integer() for item in items)
    return (slot.kind.is_list or len(items) == 1) and (is_whole or slot.kind.element == "f")


def _is_alike(slot: Slot, argument: Argument) -> bool:
    if isinstance(slot, Port):
        return argument.is_tensor
    items = argument.value if isinstance(argument.value, list) else [argument.value]
    wanted = {"q": int, "f": float, "?": bool, "c": str}[slot.kind.element]
    return slot.kind.is_list == isinstance(argument.value, list) and all(type(item) is wanted for item in items)


def _is_needed(slot: Slot) -> bool:
    return isinstance(slot, Attribute) or not slot.is_optional


def _as_tensor(value: Any, port: Port, signature: Signature, binding: Binding) -> Operand:
    """A number or a list for an input, in the type that goes with the others."""
    listed, values = signature.dtypes_for(port, binding.tensors), np.array(value).reshape(-1)
    dtype = next((name for name in listed if ("float" in name) == (values.dtype.kind == "f")), (*listed, "float32")[0])
    with np.errstate(all="ignore"):
        return Operand(dtype, values.shape, contents=values.astype(numpy_type(dtype)))


def _shaped_for(port: Port, value: Tensors) -> Tensors:
    operands = members(value)
    if len(operands) > 1 and not port.is_list:
        raise Unusable(Message("cases.list-for-one", port=port.name))
    return (operands if port.is_list else operands[0]) if operands else None
