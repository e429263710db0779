"""Rewrites one function. Each value that may have a label gets a second value, which is that label."""

import re
from collections.abc import Callable
from typing import ClassVar

from simulator.frontends.ascendc.build.tracing.blocks import CHECK_BLOCKS, Block, Blocks
from simulator.frontends.ascendc.build.tracing.codes import Operation, Relation
from simulator.frontends.ascendc.build.tracing.ir import LOCALS, Argument, Call, Function, Module, access_in, call_in
from simulator.frontends.ascendc.build.tracing.selection import Selection, is_constructor
from simulator.recording.scalar_events import POSITIONS, Kind, Mark, code_of

# The logarithm of each type's bytes, for those that hooks take.
_SCALES = {"i1": 0, "i8": 0, "i16": 1, "i32": 2, "i64": 3, "ptr": 3, "float": 2, "double": 3}
_BITS_OF = {"float": "i32", "double": "i64"}
_OPERATIONS = {
    "add": Operation.ADD,
    "sub": Operation.SUBTRACT,
    "mul": Operation.MULTIPLY,
    "shl": Operation.SHIFT_LEFT,
    "lshr": Operation.SHIFT_RIGHT,
    "ashr": Operation.SHIFT_RIGHT,
    "and": Operation.AND,
    "udiv": Operation.DIVIDE,
    "sdiv": Operation.DIVIDE,
    "urem": Operation.REMAINDER,
    "srem": Operation.REMAINDER,
}
_RELATIONS = {"lt": Relation.LESS, "ge": Relation.LESS, "gt": Relation.GREATER, "le": Relation.GREATER}
_FREE = {"alloca", "phi", "zext", "sext", "trunc", "bitcast", "ptrtoint", "inttoptr", "getelementptr", "ret", "#dbg"}
_NONE, _RESULT_POINTER = "0", "%.result"

_INSTRUCTION = re.compile(r"\s+(?:(%[-\w.$]+) = )?(?:\w*tail )?(#dbg|\w+)")
_LOCATION = re.compile(r", !dbg !(\d+)")
_ALLOCA = re.compile(r" = alloca (.+), align \d+$")
_DECLARE = re.compile(r"#dbg_declare\(ptr (%[-\w.$]+), !(\d+), !DIExpression\(\), !(\d+)")
_BINARY = re.compile(r" (i\d+) ([^ ,]+), ([^ ,]+)(?:, !|$)")
_COMPARISON = re.compile(r" icmp (?:samesign )?(\w+) (i\d+) ([^ ,]+), ([^ ,]+)(?:, !|$)")
_CONVERSION = re.compile(r" (i\d+) (%[-\w.$]+) to (i\d+)")
_SELECTION = re.compile(r"select i1 (\S+), \w+ ([^ ,]+), \w+ ([^ ,]+)")
_INCOMING = re.compile(r"\[ ([^ ,]+), (%[-\w.$]+) \]")
_CONDITION = re.compile(r"(?:br|switch) (i\d+) (%[-\w.$]+),")
_MEMBER = re.compile(r"getelementptr .*, ptr (%[-\w.$]+), i32 0, i32 \d+(?=, !|$)")
_SIZE = re.compile(r"dereferenceable\((\d+)\)|(?:sret|byval)\((.+)\) align")
_LIBRARY_TYPE = re.compile(r'%"(?:class|struct)\.(?:AscendC|npuviz|std)::(?!SmallFloat)')

Span = tuple[int, int]  # the first and the last of the reads and calls that a value is made from


class TracedFunction:
    def __init__(self, function: Function, module: Module, selection: Selection) -> None:
        self._function, self._module, self._selection = function, module, selection
        self._blocks = Blocks(function.body)
        self._labels: dict[str, str] = {}
        self._spans: dict[str, Span] = {}
        self._variables: dict[str, str] = {}  # the type of each `alloca`
        self._parameters = {one.value: at for at, one in enumerate(function.signature.arguments) if at < POSITIONS}
        self._after_invoke: dict[str, list[str]] = {}  # by the block that it goes on to
        self._out: list[str] = []
        self._names = self._turns = self._block = self._position = 0
        self._at = self._line = ""
        self._has_narrowed = False

    def body(self) -> str:
        for position, block in enumerate(self._blocks.blocks):
            self._block = position
            self._out += [f"{block.name}:", *self._after_invoke.pop(block.name, ())]
            if block.name.startswith(CHECK_BLOCKS):
                self._out += block.lines
            else:
                self._rewrite(block)
        return "\n".join(self._out)

    def _rewrite(self, block: Block) -> None:
        if not block.name.startswith(("cont", "invoke.cont")):
            self._line = ""
        if not self._block:
            self._enter()
        hook, work, choices = -1, 0, list[tuple[str, str]]()
        for position, text in enumerate(block.lines):
            self._position, found = position, _INSTRUCTION.match(text)
            assert found
            name, opcode = found.groups()
            location = _LOCATION.search(text)
            self._at = location[0] if location else ""
            if opcode == "phi":
                choices += self._phi(name, text)
                continue
            while choices and opcode != "landingpad":
                value, label = choices.pop()
                self._labels[value] = self._hook("choose", _NONE, label)
            line = self._module.lines.get(location[1], "0") if location else "0"
            is_statement = block.jumps if text.startswith("  br label") else opcode != "landingpad"
            if is_statement and line not in ("0", self._line):
                self._set_work(hook, work)
                hook, work, self._line = len(self._out), 0, line
                self._out.append(f"  call void @npuviz_line(i32 {{}}){self._at}")
            work += opcode not in _FREE and not self._is_own_variable(opcode, text) and "!nosanitize" not in text
            if "!nosanitize" in text:
                self._check(text)
            else:
                self._REWRITERS.get(opcode, TracedFunction._other)(self, name, opcode, text)
        self._set_work(hook, work)

    def _set_work(self, hook: int, work: int) -> None:
        if hook >= 0:
            self._out[hook] = self._out[hook].format(code_of(Kind.LINE, low=min(work, 255), block=self._block))

    def _is_own_variable(self, opcode: str, text: str) -> bool:
        """An optimising compiler keeps that in a register."""
        return opcode in ("load", "store") and text.rpartition(" ptr ")[2].partition(",")[0] in self._variables

    def _enter(self) -> None:
        self._out.append(f"  call void @npuviz_line(i32 {code_of(Kind.LINE, marks=Mark.ENTERS)})")
        for position, (kind, value, text) in enumerate(self._function.signature.arguments[:POSITIONS]):
            if " sret(" in text:
                # A variable that is built in its caller's memory has no place of its own by which to find it.
                self._out.append(f"  {_RESULT_POINTER} = alloca ptr")
                self._do("write", code_of(Kind.WRITE, 3), f"ptr {_RESULT_POINTER}, i64 0, ptr {value}, i64 0")
            elif " byval(" in text:
                self._do("receive", code_of(Kind.RECEIVE, position=position), f"ptr {value}", _size_in(text))
            elif kind in _SCALES and value != "%this" and "dereferenceable" not in text:
                code = code_of(0, _SCALES[kind], position=position)
                self._labels[value] = self._call("i64", "parameter", f"i32 {code}, {self._bits(kind, value)}")

    # Pieces of IR

    def _new(self, instruction: str) -> str:
        self._names += 1
        self._out.append(f"  %.{self._names} = {instruction}{self._at}")
        return f"%.{self._names}"

    def _call(self, kind: str, hook: str, arguments: str) -> str:
        return self._new(f"call {kind} @npuviz_{hook}({arguments})")

    def _hook(self, hook: str, *labels: str) -> str:
        return self._call("i64", hook, ", ".join(f"i64 {label}" for label in labels))

    def _do(self, hook: str, code: int, *arguments: str) -> None:
        self._out.append(f"  call void @npuviz_{hook}(i32 {code}, {', '.join(arguments)}){self._at}")

    def _label(self, value: str) -> str:
        return self._labels.get(value, _NONE)

    def _bits(self, kind: str, value: str) -> str:
        """As an argument in an integer register."""
        if kind in _BITS_OF:
            return f"{_BITS_OF[kind]} {self._new(f'bitcast {kind} {value} to {_BITS_OF[kind]}')}"
        return f"i1 zeroext {value}" if kind == "i1" else f"{kind} {value}"

    def _labelled(self, kind: str, value: str) -> str:
        return f"{self._bits(kind, value)}, i64 {self._label(value)}"

    def _take_label(self, name: str) -> None:
        self._labels[name] = self._new("load i64, ptr @npuviz_label, !nosanitize !{}")

    def _take_turn(self, name: str | None) -> int:
        self._turns += 1
        self._spans[name or ""] = self._turns, self._turns
        return self._turns

    def _derive(self, name: str, values: list[str]) -> None:
        if spans := [self._spans[value] for value in values if value in self._spans]:
            self._spans[name] = min(span[0] for span in spans), max(span[1] for span in spans)

    def _code(self, kind: Kind, scale: int, value: str, marks: int = 0, position: int = 0) -> int:
        first, last = self._spans.get(value, (1, 0))
        return code_of(kind, scale, marks, last, min(last - first + 1, 255), position)

    # Instructions

    def _check(self, text: str) -> None:
        """Labels see a variable narrowed, so the compiler's check is needed only for constants."""
        if text.startswith("  br i1 %"):
            text = f"  br label {LOCALS.findall(text)[1]}"
        self._has_narrowed |= text.startswith("  br i1 false")
        self._out.append(text)

    def _other(self, name: str | None, opcode: str, text: str, hook: str = "mix") -> None:
        self._out.append(text)
        if name:
            values = LOCALS.findall(text)[1:]
            self._derive(name, values)
            labels = [self._labels[value] for value in values if value in self._labels]
            if len(labels) == 1 and opcode in ("ptrtoint", "inttoptr", "extractvalue", "fpext", "fptrunc", "fneg"):
                self._labels[name] = labels[0]
            elif labels:
                self._labels[name] = self._hook(hook, labels[0], labels[-1])

    def _keep(self, name: str, value: str, text: str) -> None:
        self._out.append(text)
        self._derive(name, [value])
        if value in self._labels:
            self._labels[name] = self._labels[value]

    def _alloca(self, name: str, opcode: str, text: str) -> None:
        self._out.append(text)
        found = _ALLOCA.search(text)
        self._variables[name] = found[1] if found and ", i64 %" not in text else ""

    def _declare(self, name: None, opcode: str, text: str) -> None:
        found = _DECLARE.search(text)
        if found and found[1] == "%agg.result":
            text = text.replace(found[1], _RESULT_POINTER).replace("!DIExpression()", "!DIExpression(DW_OP_deref)")
        self._out.append(text)
        kind = self._variables.get(found[1]) if found and found[2] not in self._module.parameters else None
        if not (found and kind) or _LIBRARY_TYPE.match(kind):
            return
        later = self._blocks.blocks[self._block].lines[self._position + 1 :]
        use = next((line for line in later if f"ptr {found[1]}," in line), "")
        if not (kind in _SCALES and use.startswith("  store ") and f"ptr {found[1]}, align" in use):
            self._out.append(f"  call void @npuviz_declare(ptr {found[1]}, {_size_of(kind)}), !dbg !{found[3]}")

    def _load(self, name: str, opcode: str, text: str) -> None:
        found = access_in(text)
        if not found or found.pointer == "%this.addr":
            return self._out.append(text)
        kind, _, pointer = found
        turn = self._take_turn(name)
        self._derive(name, [name, pointer])
        if kind not in _SCALES or kind == "i1":
            self._out.append(text)
            self._labels[name] = self._call("i64", "peek", f"ptr {pointer}, {_size_of(kind)}")
            return None
        arguments = f"i32 {code_of(Kind.READ, _SCALES[kind], low=turn)}, ptr {pointer}, i64 {self._label(pointer)}"
        if kind in _BITS_OF:
            bits = self._call(_BITS_OF[kind], "read", arguments)
            self._out.append(f"  {name} = bitcast {_BITS_OF[kind]} {bits} to {kind}")
        else:
            self._out.append(f"  {name} = call {kind} @npuviz_read({arguments}){self._at}")
        return self._take_label(name)

    def _store(self, name: None, opcode: str, text: str) -> None:
        found = access_in(text)
        if not found:
            return self._out.append(text)
        kind, value, pointer = found
        if kind not in _SCALES:
            self._out.append(text)
            return self._do("copied", 0, f"ptr {pointer}, ptr null", _size_of(kind), f"i64 {self._label(value)}")
        marks = Mark.PARAMETER if value in self._parameters else 0
        code = self._code(Kind.WRITE, _SCALES[kind], value, marks, self._parameters.get(value, 0))
        return self._do("write", code, f"ptr {pointer}, i64 {self._label(pointer)}", self._labelled(kind, value))

    def _arithmetic(self, name: str, opcode: str, text: str) -> None:
        found = _BINARY.search(text)
        if not found or found[1] not in _SCALES or found[1] == "i1":
            return self._other(name, opcode, text)
        kind, left, right = found.groups()
        operation = _OPERATIONS[opcode]
        marks = Mark.SIGNED if " nsw " in text or opcode in ("sdiv", "srem", "ashr") else 0
        code = code_of(operation, _SCALES[kind], marks | (Mark.NEGATES if left == "0" else 0))
        arguments = f"i32 {code}, {self._labelled(kind, left)}, {self._labelled(kind, right)}"
        self._derive(name, [left, right])
        if operation >= Operation.DIVIDE:
            self._out.append(f"  {name} = call {kind} @npuviz_divide({arguments}){self._at}")
            return self._take_label(name)
        self._out.append(text)
        if operation <= Operation.SHIFT_LEFT or left in self._labels or right in self._labels:
            self._labels[name] = self._call("i64", "calculate", arguments)
        return None

    def _logic(self, name: str, opcode: str, text: str) -> None:
        found = _BINARY.search(text)
        if found and found[3] == "true":
            self._keep(name, found[2], text)
        else:
            self._other(name, opcode, text, "merge")

    def _compare(self, name: str, opcode: str, text: str) -> None:
        found = _COMPARISON.search(text)
        if not found or found[2] not in _SCALES:
            return self._other(name, opcode, text)
        predicate, kind, left, right = found.groups()
        self._out.append(text)
        self._derive(name, [left, right])
        if left in self._labels or right in self._labels:
            relation = _RELATIONS.get(predicate[1:], Relation.EQUAL)
            code = code_of(relation, _SCALES[kind], Mark.SIGNED if predicate[0] == "s" else 0)
            operands = f"{self._labelled(kind, left)}, {self._labelled(kind, right)}"
            self._labels[name] = self._call("i64", "compare", f"i32 {code}, {operands}")
        return None

    def _convert(self, name: str, opcode: str, text: str) -> None:
        found = _CONVERSION.search(text)
        if not found or found[1] not in _SCALES or found[3] not in _SCALES:
            return self._other(name, opcode, text)
        source, value, target = found.groups()
        self._keep(name, value, text)
        if "i1" not in (source, target) and (opcode == "trunc" or value in self._labels):
            code = code_of(0, _SCALES[source], Mark.SIGNED if opcode == "sext" else 0, int(target[1:]))
            self._labels[name] = self._call("i64", "convert", f"i32 {code}, {self._labelled(source, value)}")
        return None

    def _address(self, name: str, opcode: str, text: str) -> None:
        values = LOCALS.findall(text.partition(", ptr ")[2])
        base = values.pop(0) if ", ptr %" in text else ""
        self._keep(name, base, text)
        self._derive(name, [base, *values])
        for index in filter(self._labels.__contains__, values):
            self._labels[name] = self._hook("index", self._label(name), self._labels[index])

    def _select(self, name: str, opcode: str, text: str) -> None:
        found = _SELECTION.search(text)
        if not found:
            return self._other(name, opcode, text)
        self._out.append(text)
        self._derive(name, list(found.groups()))
        condition, first, second = map(self._label, found.groups())
        chosen = first if first == second else self._new(f"select i1 {found[1]}, i64 {first}, i64 {second}")
        self._labels[name] = self._hook("choose", condition, chosen)
        return None

    def _phi(self, name: str, text: str) -> list[tuple[str, str]]:
        """Gives the value with the label that it comes with, to which the way that it came may add."""
        self._out.append(text)
        incoming = _INCOMING.findall(text)
        if len(incoming) != text.count("[ "):
            return []
        self._derive(name, [value for value, _ in incoming])
        return [(name, self._new("phi i64 " + ", ".join(f"[ {self._label(one)}, {at} ]" for one, at in incoming)))]

    def _branch(self, name: None, opcode: str, text: str) -> None:
        found = _CONDITION.search(text)
        if found and found[2] in self._labels:
            blocks = self._blocks
            meeting, loops = blocks.meeting(self._block), opcode == "br" and blocks.decides_loop(self._block)
            has_calls = any(block.has_calls for block in blocks.blocks[self._block + 1 : meeting])
            scale, skipped = self._first_store(blocks.plain_arm(self._block, meeting))
            marks = (Mark.LOOPS if loops else 0) | (Mark.GUARDS_CALLS if has_calls else 0)
            outcome = self._bits("i1", found[2]) if opcode == "br" else "i32 0"
            code = code_of(0, scale, marks, block=meeting)
            self._do("branch", code, f"i64 {self._labels[found[2]]}", outcome, f"ptr {skipped}")
        self._out.append(text)

    def _first_store(self, arm: list[str]) -> tuple[int, str]:
        """Its size and its address, where that is a variable or a member."""
        store = next((access_in(line) for line in arm if line.startswith("  store ")), None)
        if store and store.type in _SCALES:
            if store.pointer in self._variables:
                return _SCALES[store.type], store.pointer
            member = _MEMBER.search(next((line for line in arm if line.startswith(f"  {store.pointer} = ")), ""))
            if member and (member[1] in self._variables or member[1] == "%this1"):
                return _SCALES[store.type], self._new(member[0])
        return 0, "null"

    def _return(self, name: None, opcode: str, text: str) -> None:
        described = text.partition(", !")[0]
        kind, value = described.split()[1], described.rpartition(" ")[2]
        is_plain = kind in _SCALES and len(described.split()) == 3
        given = self._labelled(kind, value) if is_plain else f"i64 0, i64 {self._label(value)}"
        self._do("give", self._code(Kind.GIVE, _SCALES.get(kind, 3), value), given)
        self._out.append(text)

    def _invoke(self, name: str | None, opcode: str, text: str) -> None:
        call = call_in(text)
        if not call:
            return self._out.append(text)
        if call.callee.startswith("@llvm."):
            return self._intrinsic(call, text)
        is_traced = call.callee in self._selection.traced
        data = set() if is_traced else self._selection.data_positions(call.callee)
        passed = len(self._out)
        for position, argument in enumerate(call.arguments[:POSITIONS]):
            self._pass(call.callee, position, argument, is_traced, position in data)
        has_passed, self._has_narrowed = len(self._out) > passed, False
        self._out.append(text)
        if name or (has_passed and not is_traced):
            out, self._out = self._out, [] if opcode == "invoke" else self._out
            self._result(call, is_traced)
            if opcode == "invoke":
                self._after_invoke[self._blocks.blocks[self._block].targets[0]] = self._out
            self._out = out
        return None

    def _pass(self, callee: str, position: int, argument: Argument, is_traced: bool, is_data: bool) -> None:
        kind, value, text = argument
        marks = Mark.DATA if is_data or kind in _BITS_OF else 0
        is_object = kind == "ptr" and value[0] == "%" and (not is_traced or " byval(" in text)
        if is_object:
            if position == 0 and is_constructor(callee):
                marks |= Mark.NEW | (0 if "Tensor" in callee else Mark.FIELDS)
            code = self._code(Kind.OBJECT, 3, value, marks | (Mark.NEW if " sret(" in text else 0), position)
            self._do("pass_object", code, f"ptr {value}", _size_in(text), f"i64 {self._label(value)}")
        elif kind in _SCALES and value[-1] != ")":
            takes_constant = kind[0] == "i" and (self._has_narrowed or (is_constructor(callee) and not is_traced))
            if value in self._labels or value in self._spans or takes_constant:
                code = self._code(Kind.PASS, _SCALES[kind], value, marks, position)
                self._do("pass", code, self._labelled(kind, value))

    def _result(self, call: Call, is_traced: bool) -> None:
        marks = Mark.TRACED if is_traced else 0 if self._selection.is_defined(call.callee) else Mark.UNKNOWN
        code = code_of(Kind.RESULT, _SCALES.get(call.type, 3), marks, self._take_turn(call.result))
        value = self._bits(call.type, call.result) if call.result and call.type in _SCALES else "i64 0"
        label = self._call("i64", "result", f"i32 {code}, {value}")
        if call.result:
            self._labels[call.result] = label

    def _intrinsic(self, call: Call, text: str) -> None:
        if not call.callee.startswith(("@llvm.memcpy.p", "@llvm.memmove", "@llvm.memset")):
            return self._other(call.result, "call", text)
        self._out.append(text)
        target, source, size = call.arguments[:3]
        if target.value[0] == "%" and size.type == "i64" and size.value[-1] != ")":
            origin = source.value if source.type == "ptr" and source.value[0] == "%" else "null"
            self._do("copied", code_of(Kind.COPY), f"ptr {target.value}, ptr {origin}, i64 {size.value}, i64 0")
        return None

    _REWRITERS: ClassVar[dict[str, Callable[..., None]]] = {
        **dict.fromkeys(_OPERATIONS, _arithmetic),
        **dict.fromkeys(("or", "xor"), _logic),
        **dict.fromkeys(("trunc", "zext", "sext"), _convert),
        **dict.fromkeys(("br", "switch"), _branch),
        **dict.fromkeys(("call", "invoke"), _invoke),
        "alloca": _alloca,
        "#dbg": _declare,
        "load": _load,
        "store": _store,
        "icmp": _compare,
        "getelementptr": _address,
        "select": _select,
        "ret": _return,
    }


def _size_of(kind: str) -> str:
    if kind in _SCALES:
        return f"i64 {1 << _SCALES[kind]}"
    return f"i64 ptrtoint (ptr getelementptr ({kind}, ptr null, i32 1) to i64)"


def _size_in(argument: str) -> str:
    """Of what a pointer points to, or 0."""
    found = _SIZE.search(argument)
    return "i64 0" if not found else f"i64 {found[1]}" if found[1] else _size_of(found[2])
