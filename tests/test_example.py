"""`emodist example`"""

import re
from pathlib import Path

import pandas as pd
import pytest

from emodist.cli.example import SOURCE
from emodist.cli.main import main
from emodist.corpus.ratings import read_ratings


@pytest.fixture(autouse=True)
def demo(tmp_path, monkeypatch):
    main(["example", str(tmp_path / "demo")])
    monkeypatch.chdir(tmp_path / "demo")


def test_the_ratings_are_a_recorded_sample_of_the_posts():
    posts, rated = pd.read_csv("posts.csv"), pd.read_csv("rated.csv")
    drawn = posts.iloc[rated["emodist_row"] - 2]
    assert drawn["text"].tolist() == rated["text"].tolist()
    assert set(drawn.groupby(["outlet", drawn["date"].str[:7]]).size()) == {20}
    assert set(rated["emodist_probability"]) == {len(rated) / len(posts)}
    ratings, truth = read_ratings(["rated.csv"]), pd.read_csv(SOURCE, index_col="text")
    assert (ratings.scores.to_numpy() == truth.loc[ratings.texts, list(ratings.scores)]).all(
        axis=None
    )
    assert "model-labelled" in Path("README.txt").read_text()


def test_it_replaces_nothing():
    Path("posts.csv").write_text("mine")
    with pytest.raises(SystemExit, match=r"posts\.csv exists"):
        main(["example", "."])
    assert Path("posts.csv").read_text() == "mine"


@pytest.mark.network
def test_its_first_command_finds_the_angrier_outlet():
    command = re.search(r"emodist (compare .+) --report", Path("README.txt").read_text())[1]
    main([*command.split(), *"--measure score --encoder fast".split()])
    gap = pd.read_csv("outlets.csv").query("label == 'anger' and against.notna()").iloc[0]
    means = pd.read_csv(SOURCE).groupby("outlet")["anger"].mean()
    assert gap["significant"]
    assert gap["low"] < means[gap["group"]] - means[gap["against"]] < gap["high"]
