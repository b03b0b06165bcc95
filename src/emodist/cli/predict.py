"""`emodist predict`"""

from argparse import Namespace
from contextlib import ExitStack

from emodist.cli.common import check_model_options, get_model_settings, open_scorer
from emodist.cli.streaming import Job
from emodist.scoring.cluster import connect_to_cluster
from emodist.scoring.workers import (
    DaskWorkers,
    LocalWorkers,
    ModelBundle,
    ProcessWorkers,
    Workers,
    count_processes,
)


def run(options: Namespace) -> None:
    check_model_options(options)
    job = Job(options)
    scorer = open_scorer(options, job.inputs, job.survey)
    with ExitStack() as stack:
        workers: Workers = LocalWorkers(scorer)
        bundle = ModelBundle.pack(options.model, get_model_settings(options))
        if options.scheduler:
            client = stack.enter_context(connect_to_cluster(options.scheduler))
            workers = DaskWorkers(client, bundle)
        elif (count := count_processes(scorer, job.count)) > 1:
            workers = stack.enter_context(ProcessWorkers(count, bundle))
        job.write(scorer, workers, bundle.fingerprint())
