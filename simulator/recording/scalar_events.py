"""The events in which compiled scalar code logs what it does.

An event has a code, a place (the low half of an address) and a word. A code's bits hold: 0 to 3 the kind; 4 and 5 the
logarithm of a value's bytes; 6, 7 and 24 marks; and then, for a line, 8 to 15 its operations and 16 to 31 its block.
The reads and calls of a function have turns, counted in the order of its code. For them, bits 8 to 15 hold that turn.
For a value that is written, passed or given back, they hold the last turn that it is made from, 16 to 23 how many turns
that takes, and 28 to 31 which argument it is.
"""

from enum import IntEnum, auto

UNSET_BYTE = 0xAA  # fills a variable that nothing has set
POSITIONS = 16  # of arguments


class Kind(IntEnum):
    """With an event's place and word."""

    LINE = 1  # the address in the code, and the frame pointer
    CALLER = auto()  # the same, of a call that is under way as a chunk begins
    ROW = auto()  # the word is the step of an instruction
    READ = auto()  # an address and its value
    WRITE = auto()
    CHANGE = auto()  # the same, written by the copy before it or by a call that is not traced
    COPY = auto()  # a source's address and size
    RECEIVE = auto()  # the same, of an argument
    DECLARE = auto()  # a variable's address and size
    PASS = auto()  # the word is an argument
    OBJECT = auto()  # the address and size of what an argument points to
    GIVE = auto()  # the word is what a function returns
    RESULT = auto()  # and what its caller gets


class Mark(IntEnum):
    """Different hooks use the same bits."""

    ENTERS = 1 << 6  # a line that starts a call
    LOOPS = 1 << 6  # a branch
    GUARDS_CALLS = 1 << 7
    SIGNED = 1 << 6  # arithmetic
    NEGATES = 1 << 7
    PARAMETER = 1 << 6  # a write of one
    DATA = 1 << 6  # an argument to compute with, which is no address or count
    NEW = 1 << 7  # an object that the call makes
    FIELDS = 1 << 24  # and whose fields are the arguments
    TRACED = 1 << 6  # a result
    UNKNOWN = 1 << 7  # of a function that may be traced


def code_of(
    kind: int, scale: int = 0, marks: int = 0, low: int = 0, span: int = 0, position: int = 0, block: int = 0
) -> int:
    return kind | scale << 4 | marks | low % 256 << 8 | span << 16 | position << 28 | min(block, 0xFFFF) << 16
