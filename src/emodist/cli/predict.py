"""`emodist predict`"""

from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from emodist.cli.common import (
    announce_renamed_columns,
    check_model_options,
    get_layout,
    get_model_settings,
    open_scorer,
    say,
)
from emodist.corpus.tables import describe_left_out
from emodist.scoring.cluster import connect_to_cluster
from emodist.scoring.inputs import (
    Input,
    check_output,
    name_mirror,
    open_inputs,
    require_same_columns,
)
from emodist.scoring.stream import Output, score_inputs
from emodist.scoring.survey import Survey
from emodist.scoring.workers import (
    DaskWorkers,
    LocalWorkers,
    ModelBundle,
    ProcessWorkers,
    Workers,
    count_processes,
)
from emodist.scoring.workspace import CheckpointedWorkers, open_workspace


def run(options: Namespace) -> None:
    mirror = check_output(options.file, options.output)
    check_model_options(options)

    def find_output(file: str) -> Path | None:
        return name_mirror(file, options.file) if mirror else options.output

    survey = Survey(find_output, options.raw)
    inputs, notes = open_inputs(options.file, get_layout(options), mirror, survey.watch)
    say(*notes, _summarise(options.file, inputs))
    if not mirror:
        require_same_columns(inputs)
    scorer = open_scorer(options, inputs, survey)
    columns = {name for source, _ in inputs for name in source.columns}
    announce_renamed_columns(columns, scorer.model.name_columns())

    with ExitStack() as stack:
        workers: Workers = LocalWorkers(scorer)
        bundle = ModelBundle.pack(options.model, get_model_settings(options))
        if options.scheduler:
            client = stack.enter_context(connect_to_cluster(options.scheduler))
            workers = DaskWorkers(client, bundle)
        elif (count := count_processes(scorer, sum(x.source.count for x in inputs))) > 1:
            workers = stack.enter_context(ProcessWorkers(count, bundle))
        target = None
        if options.output:
            output = options.output.resolve() if mirror else options.output  # it may be "."
            space = stack.enter_context(open_workspace(output))
            if space.has_scores:
                say(f"Going on from the scores that an earlier run left in {space.folder}.")
            workers = CheckpointedWorkers(workers, space.folder, bundle.fingerprint())
            target = space.draft
        if target and mirror:
            by_name: dict[Path, list[Input]] = {}
            for each in inputs:
                by_name.setdefault(name_mirror(each.source.name, options.file), []).append(each)
            outputs = [Output(target / x, survey.outlines[x], by_name[x]) for x in by_name]
        else:
            outputs = [Output(target, survey.outlines[options.output], inputs)]
        score_inputs(outputs, scorer, workers)


def _summarise(path: str, inputs: list[Input]) -> str:
    name = inputs[0].source.name if len(inputs) == 1 else f"{len(inputs):,} files in {path}"
    texts = " or ".join(dict.fromkeys(repr(each.text) for each in inputs))
    left_out = sum((source.left_out for source, _ in inputs), Counter[str]())
    rows = sum(source.count for source, _ in inputs)
    return f"{name}: {rows:,} rows, text from {texts}.{describe_left_out(left_out)}"
