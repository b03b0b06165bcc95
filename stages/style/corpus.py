"""Fetch a corpus, and split it."""

from emodist.corpus import unify
from emodist.corpus.reading import read_table
from emodist.stages.common import Params, run, writing
from emodist.style import corpora
from stages.style.files import folder


def main(params: Params, name: str) -> None:
    settings = dict(params["corpora"][name])
    if name == "yelp":
        rows = corpora.yelp(params["urls"])
    else:
        file = settings.pop("unify", None)
        rows = unify.unified(read_table(file)) if file else corpora.emotion_sources(params["urls"])
        rows = corpora.split(rows, **settings)
    print(rows.groupby(["split", "label"], dropna=False).size().unstack(fill_value=0))
    with writing(folder(name) / "rows.parquet") as partial:
        rows.to_parquet(partial)


if __name__ == "__main__":
    run(main, "stages/style/params.yaml")
