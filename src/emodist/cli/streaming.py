"""From a file or folder of texts to its output, a part at a time, so that a run can resume."""

from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from emodist.cli.common import announce_renamed_columns, get_layout, say
from emodist.corpus.tables import describe_left_out
from emodist.scoring.inputs import (
    Input,
    check_output,
    name_mirror,
    open_inputs,
    require_same_columns,
)
from emodist.scoring.stream import Output, score_inputs
from emodist.scoring.survey import Survey
from emodist.scoring.workers import RowScorer, Workers
from emodist.scoring.workspace import CheckpointedWorkers, open_workspace


class Job:
    """Making one reads the inputs, and refuses a fault in them or in the output."""

    def __init__(self, options: Namespace) -> None:
        self._file, self._output = options.file, options.output
        self._mirror = check_output(self._file, self._output)
        self.survey = Survey(self._find_output, options.raw)
        layout = get_layout(options)
        self.inputs, notes = open_inputs(self._file, layout, self._mirror, self.survey.watch)
        self.count = sum(source.count for source, _ in self.inputs)
        say(*notes, self._summarise())
        if not self._mirror:
            require_same_columns(self.inputs)

    def write(self, scorer: RowScorer, workers: Workers, fingerprint: bytes) -> None:
        """An earlier run's parts are reused if it had the same `fingerprint`."""
        columns = {name for source, _ in self.inputs for name in source.columns}
        announce_renamed_columns(columns, scorer.make_example().columns)
        with ExitStack() as stack:
            draft = None
            if self._output:
                output = self._output.resolve() if self._mirror else self._output  # it may be "."
                space = stack.enter_context(open_workspace(output))
                if space.has_scores:
                    say(f"Going on from the scores that an earlier run left in {space.folder}.")
                workers, draft = (
                    CheckpointedWorkers(workers, space.folder, fingerprint),
                    space.draft,
                )
            score_inputs(self._list_outputs(draft), scorer, workers)

    def _find_output(self, file: str) -> Path | None:
        return name_mirror(file, self._file) if self._mirror else self._output

    def _list_outputs(self, draft: Path | None) -> list[Output]:
        if not (draft and self._mirror):
            return [Output(draft, self.survey.outlines[self._output], self.inputs)]
        by_name: dict[Path, list[Input]] = {}
        for each in self.inputs:
            by_name.setdefault(name_mirror(each.source.name, self._file), []).append(each)
        return [Output(draft / x, self.survey.outlines[x], by_name[x]) for x in by_name]

    def _summarise(self) -> str:
        inputs = self.inputs
        name = (
            inputs[0].source.name if len(inputs) == 1 else f"{len(inputs):,} files in {self._file}"
        )
        texts = " or ".join(dict.fromkeys(repr(each.text) for each in inputs))
        left_out = sum((source.left_out for source, _ in inputs), Counter[str]())
        return f"{name}: {self.count:,} rows, text from {texts}.{describe_left_out(left_out)}"
