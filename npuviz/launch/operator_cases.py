"""The test cases that a target brings, for `npuviz.cases` and whoever offers them."""

from npuviz.launch.source_kinds import source_kind
from simulator.frontends.ascendc.project.cases.catalog import find_cases, operator_folder
from simulator.frontends.ascendc.project.cases.model import Case
from simulator.frontends.job import Job


def cases_of(job: Job) -> list[Case]:
    """Only an operator project has any. Its files are read, and nothing is compiled or run."""
    is_operator = source_kind(job.source).language == "Ascend C" and operator_folder(job.source)
    return find_cases(job) if is_operator else []
