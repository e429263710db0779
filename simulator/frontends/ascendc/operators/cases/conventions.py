"""aclnn functions take arguments as torch does. A definition may want them otherwise."""

from dataclasses import replace

from simulator.frontends.ascendc.opdef.description import Kind
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.operators.cases.steps import after_steps
from simulator.frontends.ascendc.project.cases.model import Argument, Operand, mapped, operands_of, plain_name

_CHOICES = {
    "reduction": ("none", "mean", "sum"),
    "interpolationmode": ("bilinear", "nearest", "bicubic"),
    "paddingmode": ("zeros", "border", "reflection"),
}
_FOR_ACLNN = ("cubemathtype", "implmode", "outputmask")  # they choose what the function launches
_RESULT = "out"  # which some lists of cases have among the inputs
_IMAGE_RANK = 4


def with_named_choice(argument: Argument, signature: Signature) -> Argument:
    """torch numbers some choices that a definition names."""
    name = plain_name(argument.name)
    takes_text = any((plain_name(one.name), one.kind) == (name, Kind.STRING) for one in signature.attributes)
    if takes_text and isinstance(argument.value, int) and 0 <= argument.value < len(_CHOICES.get(name, ())):
        return replace(argument, value=_CHOICES[name][argument.value])
    return argument


def as_launched(
    function: str, arguments: list[Argument], results: list[Argument], signature: Signature
) -> tuple[list[Argument], list[Argument]]:
    """What a function passes on of its arguments and results, as far as custom tells. Each keeps its position."""
    arguments = [with_named_choice(one, signature) for one in arguments]
    if signature.is_generated(function):
        return arguments, results
    arguments, results = after_steps(function, arguments, results, signature)
    arguments = [
        replace(one, value=1 / one.value)
        if isinstance(one.value, float) and one.value > 0 and signature.inverts(function, one.name)
        else one
        for one in arguments
    ]
    paddings = [one for one in arguments if one.name == "padding" and isinstance(one.value, list) and not one.is_tensor]
    first = next(operands_of(one.value for one in arguments), None)
    if not (paddings and first and any(port.name == "paddings" for port in signature.inputs)):
        return arguments, results
    # torch lists pairs from the last axis backwards. The operator takes one for each axis of a batch of images.
    pairs = [paddings[0].value[at : at + 2] for at in range(0, len(paddings[0].value), 2)]
    rank = max(len(first.shape), len(pairs) + 2, _IMAGE_RANK)
    listed = [0, 0] * (rank - len(pairs)) + [size for pair in reversed(pairs) for size in pair]

    def lifted(each: Operand) -> Operand:
        return replace(each, shape=(1,) * (rank - len(each.shape)) + each.shape)

    def changed(one: Argument) -> Argument:
        return replace(one, value=listed if one is paddings[0] else mapped(lifted, one.value))

    return list(map(changed, arguments)), list(map(changed, results))


def kept_back(arguments: list[Argument], signature: Signature) -> set[str]:
    """The names of those that a function keeps to itself. Of a gradient's `self`, it may want only the shape."""
    slots = {plain_name(port.name) for port in signature.inputs}
    slots |= {plain_name(attribute.name) for attribute in signature.attributes}
    names = {one.name for one in arguments if plain_name(one.name) in {*_FOR_ACLNN, _RESULT} - slots}
    tensors = [plain_name(one.name) for one in arguments if one.is_tensor]
    takes_one = sum(any("FLOAT" in name for name in port.dtypes) for port in signature.inputs) == 1
    return names | ({"self"} if takes_one and tensors == ["gradoutput", "self"] else set())
