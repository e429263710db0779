"""A CSV table with a row for each step."""

from typing import IO

import numpy as np

from npuviz.export.selection import Selection, Writing
from npuviz.export.text import csv_cell, fill, texts
from simulator.chip import Pipe
from simulator.replay.columns import describe_steps

_HEADER = (
    "step,op,call,file,line,launch,block,core,pipe,start,end,busy,waited_for,dst,src0,src1,read_bytes,written_bytes"
)
_ROW = "%d,%s,%s,%s,%d,%d,%d,%d,%s,%s,%s,%d,%d\n"


def write_instructions(selection: Selection, file: IO[str]) -> Writing:
    trace, schedule = selection.trace, selection.trace.schedule
    recording, machine = trace.recording, trace.recording.new_machine()
    sites = texts(
        f"{site.op},{csv_cell(site.call)},{csv_cell(site.stack[0].file)},{site.stack[0].line}" for site in trace.sites
    )
    contexts = texts(
        f"{context.launch},{context.block},{csv_cell(trace.cores[context.core].name)}"
        for context in recording.catalog.contexts
    )
    pipes = texts(pipe.name for pipe in Pipe)
    tensors = texts([*(csv_cell(tensor.unique_name) for tensor in trace.tensors), ""])  # ABSENT is the last
    file.write(f"{_HEADER}\n")
    for steps, done in selection.chunks():
        columns = describe_steps(machine, steps)
        places = sites[trace.site_of[steps]], contexts[recording.rows["context"][steps]], pipes[trace.pipe_of[steps]]
        times = (column[steps] for column in (schedule.start, schedule.end, schedule.busy, schedule.waited_for))
        operands = np.transpose(tensors[columns.tensors])
        file.write(fill(_ROW, steps, *places, *times, *operands, columns.read_bytes, columns.written_bytes))
        yield done
