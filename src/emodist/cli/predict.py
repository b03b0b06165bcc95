"""`emodist predict`"""

from argparse import Namespace
from collections import Counter
from contextlib import ExitStack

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


def run(options: Namespace) -> None:
    mirror = check_output(options.file, options.output)
    check_model_options(options)
    inputs, notes = open_inputs(options.file, get_layout(options), mirror)
    say(*notes, _summarise(options.file, inputs))
    if not mirror:
        require_same_columns(inputs)

    from emodist.scoring import stream
    from emodist.scoring.workers import DaskWorkers, LocalWorkers, ModelBundle, Workers
    from emodist.scoring.workspace import CheckpointedWorkers, open_workspace

    scorer = open_scorer(options, inputs)
    columns = {name for source, _ in inputs for name in source.columns}
    announce_renamed_columns(columns, scorer.model.name_columns())
    outputs: stream.Outputs = {None: inputs}

    with ExitStack() as stack:
        workers: Workers = LocalWorkers(scorer)
        if options.scheduler or options.output:
            bundle = ModelBundle.pack(options.model, get_model_settings(options))
        if options.scheduler:
            client = stack.enter_context(connect_to_cluster(options.scheduler))
            workers = DaskWorkers(client, bundle)
        if options.output:
            output = options.output.resolve() if mirror else options.output  # it may be "."
            space = stack.enter_context(open_workspace(output))
            if space.has_scores:
                say(f"Going on from the scores that an earlier run left in {space.folder}.")
            workers, outputs = CheckpointedWorkers(workers, space.folder, bundle.fingerprint()), {}
            for each in inputs:
                below = name_mirror(each.source.name, options.file) if mirror else ""
                outputs.setdefault(space.draft / below, []).append(each)
        stream.score_inputs(outputs, scorer, workers, options.raw)


def _summarise(path: str, inputs: list[Input]) -> str:
    name = inputs[0].source.name if len(inputs) == 1 else f"{len(inputs):,} files in {path}"
    texts = " or ".join(dict.fromkeys(repr(each.text) for each in inputs))
    left_out = sum((source.left_out for source, _ in inputs), Counter[str]())
    rows = sum(source.count for source, _ in inputs)
    return f"{name}: {rows:,} rows, text from {texts}.{describe_left_out(left_out)}"
