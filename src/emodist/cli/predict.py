"""`emodist predict`"""

from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from emodist.cli.common import model_settings, say
from emodist.cluster import connected
from emodist.errors import InputError
from emodist.scoring.inputs import Input, files_in, is_mirror, require_same_columns


def run(options: Namespace) -> None:
    mirror = is_mirror(options.file, options.output)
    if options.vectors and not options.model:
        raise InputError("--vectors is for a --model that edl_meta made.")
    inputs = _inputs(options)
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
    for name, free in stream.renamed(columns, scorer.labels).items():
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


def _inputs(options: Namespace) -> list[Input]:
    files, others = [options.file], list[Path]()
    if Path(options.file).is_dir():
        files, others = files_in(Path(options.file))
    if others:
        say(f"{len(others):,} other files, such as {others[0]}, are left out.")
    shown = tqdm(files, "Reading", unit="file", delay=2, leave=False)
    inputs = [Input.of(str(file), options.encoding, options.text) for file in shown]
    say(*(note for source, _ in inputs for note in source.notes))
    name = inputs[0].source.name if len(inputs) == 1 else f"{len(inputs):,} files in {options.file}"
    texts = " or ".join(dict.fromkeys(repr(each.text) for each in inputs))
    say(f"{name}: {sum(source.count for source, _ in inputs):,} rows, text from {texts}.")
    return inputs
