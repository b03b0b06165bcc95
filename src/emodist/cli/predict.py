"""`emodist predict`"""

from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from emodist.cli.common import model_settings, say
from emodist.cluster import connected
from emodist.corpus.output import renamed
from emodist.errors import InputError
from emodist.scoring.inputs import Input, is_mirror, open_inputs, require_same_columns


def run(options: Namespace) -> None:
    mirror = is_mirror(options.file, options.output)
    if options.vectors and not options.model:
        raise InputError("--vectors is for a --model that edl_meta made.")
    inputs, notes = open_inputs(options.file, options.encoding, options.text)
    say(*notes, _summary(options.file, inputs))
    if not mirror:
        require_same_columns(inputs)

    # A faulty file need not wait for these.
    from emodist.scoring import stream
    from emodist.scoring.scorer import Scorer, open_model
    from emodist.scoring.workers import Here, OnCluster, Parcel, Workers
    from emodist.scoring.workspace import Checkpoints, workspace

    scorer = Scorer(open_model(options.model, model_settings(options)))
    parcel = Parcel.of(options.model, model_settings(options))
    columns = {name for source, _ in inputs for name in source.columns}
    for name, free in renamed(columns, stream.added_columns(scorer.labels)).items():
        say(f"The input's own column {name!r} is kept as {free!r}.")
    outputs: stream.Outputs = {None: inputs}
    stream.check(outputs, scorer)

    with ExitStack() as stack:
        workers: Workers = Here(scorer)
        if options.scheduler:
            workers = OnCluster(stack.enter_context(connected(options.scheduler)), parcel)
        if options.output:
            output = options.output.resolve() if mirror else options.output  # it may be "."
            space = stack.enter_context(workspace(output))
            if space.has_scores:
                say(f"Going on from the scores that an earlier run left in {space.folder}.")
            workers, outputs = Checkpoints(workers, space.folder, parcel.identity()), {}
            for each in inputs:
                below = Path(each.source.name).relative_to(options.file) if mirror else ""
                outputs.setdefault(space.draft / below, []).append(each)
        stream.score(outputs, scorer, workers, options.raw)


def _summary(path: str, inputs: list[Input]) -> str:
    name = inputs[0].source.name if len(inputs) == 1 else f"{len(inputs):,} files in {path}"
    texts = " or ".join(dict.fromkeys(repr(each.text) for each in inputs))
    return f"{name}: {sum(source.count for source, _ in inputs):,} rows, text from {texts}."
