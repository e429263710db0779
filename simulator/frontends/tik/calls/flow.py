"""Loops, branches and synchronisation."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from simulator.chip import Pipe
from simulator.frontends.naming import assigned_name
from simulator.frontends.tik.block import MAX_BLOCKS, Block
from simulator.frontends.tik.calls.base import Calls, call
from simulator.frontends.tik.expressions import Expr, Whole, dtype_named
from simulator.frontends.tik.processor import Code
from simulator.frontends.tik.tensors import Tensor
from simulator.isa.sync import ALL_PIPES

_PIPES = {f"PIPE_{pipe.name}": int(pipe) for pipe in Pipe} | {"PIPE_ALL": ALL_PIPES}
_MAX_THREADS = 64


class FlowCalls(Calls):
    @call
    def for_range(
        self, begint: Whole, endt: Any, name: str = "i", thread_num: Whole = 1, thread_type: str = "whole",
        block_num: Whole = 1, dtype: str = "int32", for_type: str = "serial",
    ) -> AbstractContextManager[Expr]:  # fmt: skip
        end = self._program.whole(int(endt) if isinstance(endt, float) else endt, "endt")
        shown = assigned_name(self._program.host.job.source) or name
        kind = max(
            [dtype_named(dtype), *(each.element_type for each in (begint, end) if isinstance(each, Expr))],
            key=lambda each: (each.size, each.name.startswith("int")),
        )
        if isinstance(thread_num, Expr) or not 1 <= thread_num <= _MAX_THREADS:
            raise self._refuse(f"'s thread_num must be a fixed number from 1 to {_MAX_THREADS}, and is usually 1 or 2")
        if isinstance(block_num, int) and block_num == 1:
            if isinstance(begint, int) and isinstance(end, int) and 0 < end - begint < thread_num:
                raise self._refuse(f" has {end - begint} iterations, too few for a thread_num of {thread_num}")
            return self._control.loop(begint, end, shown, thread_num, kind)
        self._check_blocks(begint, end, block_num, thread_num)
        return self._control.blocks(block_num, end, shown, kind)

    @call
    def if_scope(self, cond: Any) -> AbstractContextManager[None]:
        return self._control.branch(cond)

    @call
    def elif_scope(self, cond: Any) -> AbstractContextManager[None]:
        return self._control.branch(cond, continues_chain=True)

    @call
    def else_scope(self) -> AbstractContextManager[None]:
        return self._control.branch(True, continues_chain=True, is_last=True)

    @contextmanager
    def new_stmt_scope(self, disable_sync: bool = False) -> Iterator[None]:
        program, outer = self._program, self._program.unsynced
        first_call = len(program.calls)
        if disable_sync and outer is None:
            program.unsynced = {}
        with program.nested():
            yield
        if disable_sync and outer is None:
            program.unsynced_calls.append(range(first_call, len(program.calls)))
        program.unsynced = outer

    new_scope = new_stmt_scope

    @call
    def tik_return(self) -> None:
        self._program.emit(Code.END)

    @call
    def tik_break(self) -> None:
        self._control.innermost_exits().breaks.append(self._program.jump_unless(0))

    @call
    def tik_continue(self) -> None:
        self._control.innermost_exits().continues.append(self._program.jump_unless(0))

    @call
    def pipe_barrier(self, pipe: str) -> None:
        self._program.issue("barrier", pipe=_PIPES[self._constant(pipe, "pipe", _PIPES)])

    @call
    def block_barrier(self, sync_workspace: Tensor) -> None:
        place = self._program.stack, self._program.lifetime.link

        def wait(block: Block) -> None:
            block.barrier = place

        self._program.issue("barrier", pipe=ALL_PIPES)
        self._program.ask_host(wait)

    def _check_blocks(self, begin: Whole, end: Whole, block_num: Whole, thread_num: int) -> None:
        if thread_num > 1:
            raise self._refuse(" cannot have both block_num and thread_num: nest two loops")
        if isinstance(block_num, int) and not 1 <= block_num <= MAX_BLOCKS:
            raise self._refuse(f"'s block_num must be from 1 to {MAX_BLOCKS:,}, not {block_num:,}")
        is_fixed = isinstance(end, int) and isinstance(block_num, int)
        if isinstance(begin, Expr) or begin != 0 or (is_fixed and end != block_num):
            raise self._refuse(" with a block_num must run from 0 to that number, one iteration a block")
