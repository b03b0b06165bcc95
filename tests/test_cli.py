"""The commands, as a user runs them."""

import io
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emodist import EDLMeta, EmotionModel, load
from emodist.cli.main import main
from emodist.corpus.output import write_table
from emodist.corpus.reading import read_table
from emodist.text.encoding import ChunkingEncoder
from emodist.text.record import PROBE_TEXT


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, headlines, tiny_encoder):
    monkeypatch.chdir(tmp_path)
    headlines[:40].to_csv("rated.csv", index=False)
    headlines[["id", "text"]][:80].to_csv("pile.csv", index=False)

    def run(command):
        main(command.replace("TINY", tiny_encoder).split())
        return capsys.readouterr()

    return run


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def test_fit_and_predict_give_what_python_gives(run, tmp_path, tiny_encoder, texts, scores):
    out, err = run("fit rated.csv -o model --encoder TINY")
    assert "text from 'text', labels from anger, disgust" in err
    assert "always the mean" in out
    (tmp_path / "new.csv").write_text("id,text,intensity\n007,=storm,a\n008, ,b\n009,NA,c\n")
    found = table(run("predict new.csv --model model").out)
    added = [*scores.add_prefix("p_"), "dominant", "intensity", "uncertainty"]
    added += [*scores.add_prefix("score_"), "language"]
    assert list(found) == ["id", "text", "input_intensity", *added]
    assert found.iloc[:, :2].to_numpy().tolist() == [
        ["007", "'=storm"],
        ["008", " "],
        ["009", "NA"],
    ]
    assert set(found.loc[1, added]) == {""}
    model = EmotionModel(tiny_encoder).fit(texts[:40], scores[:40])
    mix, *rest = model.predict_details(["=storm", "NA"])
    numbers = found.loc[[0, 2], added].drop(columns=["dominant", "language"]).astype(float)
    expected = np.column_stack([mix, *rest, model.predict_scores(["=storm", "NA"])])
    np.testing.assert_allclose(numbers, expected, atol=1e-6)
    assert found["dominant"][0] == model.predict_frame(["=storm"])["dominant"][0]


def test_fit_says_when_it_is_no_better_than_the_mean(run, headlines):
    noise = np.random.default_rng(0).integers(4, size=(60, 2))
    pd.DataFrame(noise, columns=["joy", "fear"]).assign(text=headlines["text"]).to_csv("noise.csv")
    assert "no better than" in run("fit noise.csv -o model --encoder TINY").out


def test_edl_meta_from_the_command_line(run, headlines):
    headlines[:8].to_csv("few.csv")
    assert (
        "cross-validated on 8" in run("fit few.csv -o model --method edl_meta --vectors TINY").out
    )
    found = table(run("predict few.csv --model model").out)
    expected = load("model").predict(headlines["text"][:8])
    np.testing.assert_allclose(found.filter(like="p_").astype(float), expected, atol=1e-6)
    assert set(found["intensity"]) == {""}


def test_the_labelling_loop_closes(run, scores):
    run("fit rated.csv -o model --encoder TINY")
    run("suggest pile.csv --model model -n 10 -o next.xlsx")
    sheet = pd.read_excel("next.xlsx", engine="openpyxl")
    assert list(sheet) == ["id", "text", "emodist_draw", *scores]
    assert sheet["id"].is_unique
    assert not sheet["id"].isin(pd.read_csv("rated.csv")["id"]).any()
    sheet.assign(joy=3).to_excel("next.xlsx", index=False)
    assert "50 labelled texts" in run("fit rated.csv next.xlsx -o model --encoder TINY").err
    with pytest.raises(SystemExit, match="may have ratings"):
        run("suggest pile.csv --model model -o next.xlsx")


def test_suggest_without_a_model_skips_the_rated_rows(run, headlines):
    pd.concat([headlines[:40], headlines[["id", "text"]][40:45]]).to_csv("part.csv", index=False)
    found = table(run("suggest part.csv --encoder TINY").out)
    assert sorted(found["text"]) == sorted(headlines["text"][40:45])
    assert list(table(run("suggest pile.csv --encoder TINY --labels a,b").out))[3:] == ["a", "b"]


@pytest.mark.parametrize(
    "command",
    [
        "fit rated.csv -o model",
        "fit rated.csv -o model --method edl_meta",
        "evaluate rated.csv",
        "suggest pile.csv --labels a,b",
        "compare rated.csv --random",
    ],
)
def test_no_text_is_encoded_twice(run, monkeypatch, command):
    encoded, encode = Counter(), ChunkingEncoder.encode
    monkeypatch.setattr(ChunkingEncoder, "encode", lambda *x: encoded.update(x[1]) or encode(*x))
    monkeypatch.setitem(EDLMeta.__init__.__kwdefaults__, "iterations", 2)
    monkeypatch.setattr("emodist.text.vector_sources._REFERENCE_WORDS", 2)
    run(f"{command} --encoder TINY")
    del encoded[PROBE_TEXT], encoded["a"]  # which is also a word that centres the word vectors
    assert len(encoded) >= 40
    assert max(encoded.values()) == 1


def test_evaluate_runs_edl_meta_only_if_it_is_asked_to(run, monkeypatch):
    monkeypatch.setitem(EDLMeta.__init__.__kwdefaults__, "iterations", 2)
    assert "edl_meta" not in run("evaluate rated.csv --encoder TINY").out
    assert "edl_meta" in run("evaluate rated.csv --encoder TINY --vectors TINY").out


def test_fit_and_evaluate_give_the_raters_agreement(run, headlines):
    rows = headlines[["text", "joy", "fear"]][:30]
    backwards = rows.assign(**(100 - rows[["joy", "fear"]]))
    raters = {"Ann": rows, "Bob": rows, "Cy": rows, "Di": backwards}
    pd.concat(raters, names=["rater"]).reset_index("rater").to_csv("several.csv", index=False)
    for command in "fit several.csv -o model", "evaluate several.csv":
        out, err = run(f"{command} --encoder TINY")
        assert "Krippendorff" in out
        assert "one rater" in out
        assert re.search("warning: .*Di", err)


def test_evaluate_keeps_repeats_together_and_writes_the_report(run, tmp_path, headlines):
    pd.concat([headlines[:20]] * 3).to_csv("thrice.csv", index=False)  # one of them is all zero
    out, _ = run("evaluate thrice.csv --encoder TINY --methods transfer,edl_cnn")
    assert out.split()[:2] == ["Pearson", "r"]
    mix = out.partition("The mix:")[2].splitlines()
    assert [line.split()[0] for line in mix[2:5]] == ["transfer", "edl_cnn", "mean"]
    assert "From 8 to 16 labels" in out
    assert "<p>19 texts with" in (tmp_path / "thrice.report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.csv -o out", "absent.csv: No such file"),
        ("fit pile.csv -o out", "no scores"),
        ("fit rated.csv -o . --encoder TINY", "not an emodist model"),
        ("fit rated.csv -o out --labels joy,glee", "no column called 'glee'"),
        ("predict pile.csv --model absent -o out.csv", "not an emodist model"),
        ("predict pile.csv -o pile.csv", "also the input"),
        ("predict pile.csv -o out.doc", "must end in"),
        ("predict pile.csv --encoder TINY -o out.csv", "Without labels"),
        ("evaluate rated.csv --methods magic", "not a method"),
        ("init . --corpus rated.csv", "not an empty folder"),
        ("init out --corpus pile.csv", "no scores"),
    ],
)
def test_a_fault_is_one_message_and_no_output(run, tmp_path, command, message):
    with pytest.raises(SystemExit, match=f"^error: .*{message}"):
        run(command)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pile.csv", "rated.csv"]


@pytest.mark.parametrize("command", ["fit", "predict", "evaluate", "suggest", "init"])
def test_help_has_an_example_and_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "emodist", command, "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert f"example: emodist {command}" in result.stdout
    assert "numpy" not in result.stderr


@pytest.mark.network
def test_lines_on_standard_input_get_the_priors_answer(run, monkeypatch):
    lines = io.BytesIO(b"I am so happy, thank you\n\nI am terrified\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(lines))
    assert table(run("predict -").out)["dominant"].tolist() == ["joy", "", "fear"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_sheet_from_suggest_is_read_as_the_models_own_file_was(run, headlines, suffix):
    scores = {"cost": 1 + headlines["fear"] % 5, "taste": 1 + headlines["joy"] % 5}
    pile = headlines[["text"]].assign(
        prompt=headlines["text"][::-1].tolist(), clicks=range(600, 0, -2)
    )
    pile = pile.rename(columns={"text": "story"})
    pile.assign(**scores)[:20].to_csv("odd.csv", index=False)
    pile[20:40].to_csv("more.csv", index=False)
    run("fit odd.csv -o model --encoder TINY --text story --labels cost,taste --floor 1")
    run(f"suggest more.csv --model model -n 6 -o next{suffix}")
    sheet = read_table(f"next{suffix}").cells.assign(cost=[2, 3, 4, 5, 2, 3], taste=4)
    write_table(sheet, Path(f"next{suffix}"))

    run(f"fit next{suffix} -o alone --encoder TINY")
    (layout,) = load("alone").layouts_
    assert (layout["text"], layout["labels"], layout["floor"]) == ("story", ["cost", "taste"], 1)
    err = run(f"fit odd.csv next{suffix} -o model --encoder TINY").err
    assert "26 labelled texts" in err
    assert "odd.csv is read as the model's own file was" in err


def test_predict_reads_the_chosen_rows_and_keeps_nested_columns(run, tmp_path, static_model):
    rows = [{"n": -n, "post": {"text": f"the fire number {n}"}} for n in range(3)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    err = run(f"predict a.jsonl --model {static_model} --where n!=-1 -o b.json").err
    assert "2 rows, text from 'post.text'. Left out: 1 not chosen by --where." in err
    scored = json.loads((tmp_path / "b.json").read_text())
    assert [row["post"] for row in scored] == [rows[0]["post"], rows[2]["post"]]


def test_style_fit_takes_the_shares_of_what_predict_wrote(run, static_model, monkeypatch):
    run(f"predict pile.csv --model {static_model} -o scored.csv")
    scored = pd.read_csv("scored.csv").assign(dominant=["none", "joy"] * 40)
    scored.to_csv("scored.csv", index=False)
    taken = []
    monkeypatch.setattr(
        "emodist.style.infill.model.StyleModel.fit", lambda *x: sys.exit(taken.extend(x))
    )
    with pytest.raises(SystemExit):
        run("style fit scored.csv -o style")
    expected = scored.filter(like="p_").mul([0, 1] * 40, axis=0)
    assert taken[1] == scored["text"].tolist()
    assert list(taken[2].add_prefix("p_")) == list(expected)
    np.testing.assert_allclose(taken[2], expected)


def test_codes_may_start_with_a_minus(run, headlines):
    headlines[:30].replace({"joy": {0: -9}}).to_csv("gaps.csv", index=False)
    assert (
        "no answer for some label" in run("fit gaps.csv -o m --encoder TINY --missing -9,999").err
    )


def test_no_command_gives_the_help(capsys):
    with pytest.raises(SystemExit, match="0"):
        main([])
    assert "example: emodist" in capsys.readouterr().out
