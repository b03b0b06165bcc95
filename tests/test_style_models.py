"""Both style models, trained on the toy corpus: from Python, the command line and the stages."""

import io
import json
import re
import shutil
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import torch
import toy
from project import ROOT
from safetensors.numpy import load_file, save_file
from sklearn.base import clone
from tiny import make_encoder, make_language_model, make_writer

from emodist import InputError, StyleModel, StyleVAE, load
from emodist.cli.main import main
from emodist.corpus import sample
from emodist.scoring.rewriting import RewriteScorer
from emodist.stages import style as stages
from emodist.stages.params import read_params
from emodist.style import training
from emodist.style.metrics import measure_word_overlap, run_probes
from emodist.style.pretrained import LanguageModel

ROWS = toy.rows()
TRAIN, TEST = (ROWS[ROWS["split"] == x] for x in ("train", "test"))


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    makers = {
        "encoder": partial(make_encoder, width=96),
        "writer": make_writer,
        "proofreader": make_language_model,
    }
    return {name: make(tmp_path_factory.mktemp(name), toy.KNOWN) for name, make in makers.items()}


@pytest.fixture(scope="module")
def unfitted(parts):
    return {
        "infill": StyleModel(**parts, steps=200, learning_rate=0.005),
        "vae": StyleVAE(
            toy.vectors(),
            steps=200,
            hidden=48,
            batch_size=96,
            learning_rate=0.01,
            adversary_weight=5,
        ),
    }


@pytest.fixture(scope="module")
def fitted(unfitted):
    return {name: clone(x).fit(TRAIN["text"], TRAIN["label"]) for name, x in unfitted.items()}


@pytest.fixture(params=["infill", "vae"])
def kind(request):
    return request.param


@pytest.fixture
def model(kind, fitted):
    return fitted[kind]


def test_it_disentangles(model):
    seen, unseen = model.encode(TRAIN["text"]), model.encode(TEST["text"])
    style, content = (
        max(run_probes(a, TRAIN["label"].to_numpy(), b, TEST["label"].to_numpy()).values())
        for a, b in zip(seen, unseen, strict=True)
    )
    assert style > 0.95
    assert content < 0.6  # chance is a third
    found = []
    for place in 1, 6, 9, 10:  # who, what, where and when; the eraser's clusters may take one
        words = [x["text"].str.split().str[place].to_numpy() for x in (TRAIN, TEST)]
        found.append(run_probes(seen.content, words[0], unseen.content, words[1])["linear"])
    assert sorted(found)[1] > 0.6  # of 6
    assert measure_word_overlap(TEST["text"].tolist(), model.reconstruct(TEST["text"])) > 0.75


def test_a_rewrite_changes_the_feeling_and_nothing_else(model):
    right = []
    for target, words in toy.FEELINGS.items():
        sources = TEST["text"][TEST["label"] != target]
        for source, rewrite in zip(sources, model.rewrite(sources, target), strict=True):
            right.append(rewrite in [source.replace(source.split()[3], x) for x in words])
    assert np.mean(right) > 0.8


def test_names_and_rare_words_survive_and_blanks_stay_blank(model):
    kept = ["Okonkwo", "zither", "@ann_7", "https://example.org/a?b=1", "3.50", "\U0001f3bb"]
    texts = [f"the baker was sad about the {word} today" for word in kept]
    *rewrites, empty, blank = model.rewrite([*texts, "", " "], {"joy": 7, "anger": 3})
    assert all(word in text for word, text in zip(kept, rewrites, strict=True))
    assert (empty, blank) == ("", " ")
    assert not np.hstack(model.encode([""])).any()
    assert model.rewrite([], "joy") == []


def test_a_rewrites_columns(model):
    texts = pd.concat([TEST["text"][:6], pd.Series({"blank": ""})])
    found = model.rewrite_frame(texts, "joy")
    assert found["rewrite"].tolist() == model.rewrite(texts, "joy")
    assert found["changed"].to_dict() == (found["rewrite"] != texts).to_dict()
    for name, versions in ("target_before", texts), ("target_after", found["rewrite"]):
        shares = [*model.predict(versions[:6])[:, model.labels_.index("joy")], np.nan]
        np.testing.assert_allclose(found[name], shares, atol=1e-4)
    assert not model.rewrite_frame([""], "joy")["changed"].any()
    assert model.rewrite_frame([], "joy").shape == (0, 4)


def test_the_contents_encoder_does_not_see_the_feeling(fitted):
    texts = [f"the baker was {word} about the letter" for word in ("sad", "glad")]
    style, content = fitted["vae"].encode(texts)
    np.testing.assert_allclose(*content, atol=1e-5)
    assert not np.allclose(*style, atol=0.1)


def test_an_interrupted_rewrite_goes_on_and_ends_the_same(fitted, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    fitted["vae"].save("style")
    TEST[["text"]].to_csv("in.csv", index=False)
    rewrite, parts = RewriteScorer.__call__, []

    def rewrite_and_stop(self, texts):
        parts.append(len(texts))
        if len(parts) in (2, 4):
            raise KeyboardInterrupt
        return rewrite(self, texts)

    monkeypatch.setattr(RewriteScorer, "rows_at_once", 40)
    monkeypatch.setattr(RewriteScorer, "__call__", rewrite_and_stop)
    command = "style rewrite in.csv --model style -o out.parquet --to".split()
    for target in "anger", "joy":  # the first one's part is of no use to the second
        with pytest.raises(SystemExit):
            main([*command, target])
    assert not Path("out.parquet").exists()
    main([*command, "joy"])
    assert parts == [40, 40, 40, 40, 40, 10]
    found, expected = pd.read_parquet("out.parquet"), fitted["vae"].rewrite(TEST["text"], "joy")
    assert found["rewrite"].tolist() == expected
    assert f"{found['changed'].sum()} of 90 texts are changed" in capsys.readouterr().err


@pytest.mark.network
def test_the_real_model_changes_feelings_and_keeps_facts():
    table = sample.read()[:60]
    model = StyleModel(proofreader=None).fit(table["text"], table.drop(columns=["id", "text"]))
    facts = ["The vaccine is not safe.", "Three people died in the flood last night."]
    *kept, changed = model.rewrite([*facts, "I was so sad when Maria left for Lisbon."], "joy")
    assert kept == facts
    assert re.fullmatch(r"I was so (?!sad)\w+ when Maria left for Lisbon\.", changed)


def test_odd_texts_get_an_answer(model):
    texts = [
        "?!",
        "so sad \ud83d",
        "<extra_id_0> sad </s>",
        "sad\nsad\tsad",
        "İİİ sad",
        "sad " * 250,
        "x" * 1000,
    ]
    assert all(model.rewrite(texts, "joy"))
    assert len(model.reconstruct(texts)) == len(texts)
    assert np.isfinite(np.hstack(model.encode(texts))).all()


def test_it_comes_back_the_same(model, tmp_path):
    model.save(tmp_path / "a")
    load(tmp_path / "a").save(tmp_path / "b")
    back, texts = load(tmp_path / "b"), TEST["text"]
    assert back.rewrite(texts, "joy") == model.rewrite(texts, "joy")
    np.testing.assert_allclose(*(np.hstack(x.encode(texts)) for x in (back, model)), atol=1e-5)
    np.testing.assert_allclose(back.predict(texts), model.predict(texts), atol=1e-6)


def test_half_an_emoji_is_learned_from(kind, unfitted, tmp_path):
    model = clone(unfitted[kind]).set_params(steps=2)
    model.fit([f"{x} \ud83d" for x in TEST["text"]], TEST["label"]).save(tmp_path)
    assert load(tmp_path).predict(["so sad \ud83d"]).sum() == pytest.approx(1)


def test_texts_without_an_opinion_word_are_learned_from(unfitted, tmp_path):
    texts = TEST["text"].str.replace(r"was \w+ ", "was ", regex=True)
    clone(unfitted["infill"]).fit(texts, TEST["label"]).save(tmp_path)
    assert load(tmp_path).history_.empty
    assert load(tmp_path).rewrite(["the baker was sad"], "joy")[0].startswith("the baker was")


def test_it_survives_joblib(model, tmp_path):
    joblib.dump(model, tmp_path / "model")
    back, texts = joblib.load(tmp_path / "model"), TEST["text"][:10]
    assert back.rewrite(texts, "joy") == model.rewrite(texts, "joy")
    np.testing.assert_array_equal(back.predict(texts), model.predict(texts))


def test_the_writer_and_the_proofreader_are_checked_by_their_output(fitted, parts, tmp_path):
    fitted["infill"].save(tmp_path / "model")
    for part in "writer", "proofreader":
        moved = shutil.copytree(parts[part], tmp_path / part)
        assert load(tmp_path / "model", **{part: moved}).rewrite(["so sad"], "joy")
        changed = shutil.copytree(moved, tmp_path / f"other {part}") / "config.json"
        changed.write_text(
            json.dumps(json.loads(changed.read_text()) | {"layer_norm_epsilon": 1.0})
        )
        with pytest.raises(InputError, match="gives other answers"):
            load(tmp_path / "model", **{part: changed.parent}).rewrite(["so sad"], "joy")
    chosen = load(tmp_path / "model").set_params(proofreader=changed.parent)
    assert chosen.rewrite(["so sad"], "joy")


def test_another_writer_is_refused(fitted, parts, tmp_path):
    fitted["infill"].save(tmp_path / "model")
    with pytest.raises(InputError, match="other weights"):
        load(tmp_path / "model", writer=make_writer(tmp_path / "other", toy.KNOWN, seed=1))
    tuned = shutil.copytree(parts["writer"], tmp_path / "tuned") / "model.safetensors"
    weights = load_file(tuned)
    weights["decoder.block.0.layer.0.SelfAttention.q.weight"] += 0.01
    save_file(weights, tuned, {"format": "pt"})
    with pytest.raises(InputError, match="other weights"):
        load(tmp_path / "model", writer=tuned.parent)
    with pytest.raises(InputError, match="Cannot load the language model"):
        load(tmp_path / "model", writer=parts["encoder"])


def test_an_interrupted_fit_goes_on_and_ends_the_same(kind, unfitted, tmp_path, monkeypatch):
    file, write, steps = tmp_path / "checkpoint", training.Checkpoint.write, []

    def write_and_stop(self, optimiser, history):
        write(self, optimiser, history)
        steps.append(len(history))
        if len(steps) in (3, 4):
            raise KeyboardInterrupt

    def fit(**settings):
        return (
            clone(unfitted[kind]).set_params(steps=6, **settings).fit(TEST["text"], TEST["label"])
        )

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training.Checkpoint, "write", write_and_stop)
    for seed in 1, 0:  # the first one's checkpoint is of another run
        with pytest.raises(KeyboardInterrupt):
            fit(checkpoint=file, random_state=seed)
    resumed = fit(checkpoint=file)
    assert steps == [1, 2, 3, 1, 2, 3, 4, 5, 6]
    pd.testing.assert_frame_equal(resumed.history_, fit().history_)
    assert not file.exists()
    file.write_text("my notes")
    with pytest.raises(InputError, match="not a checkpoint"):
        fit(checkpoint=file)
    assert file.read_text() == "my notes"


@pytest.mark.parametrize(
    ("settings", "texts", "labels", "message"),
    [
        ({"steps": 0}, TEST["text"], TEST["label"], "steps must be"),
        ({}, TEST["text"][:9], TEST["label"][:9], "needs 10 such texts"),
        ({}, TEST["text"], ["joy"] * len(TEST), "two|2"),
        ({}, TEST["text"] * 40, TEST["label"], "Split it into sentences"),
        ({}, TEST["text"], pd.get_dummies(TEST["label"]).assign(fear=0), "above 0 for fear"),
    ],
)
def test_bad_input_is_named(kind, unfitted, settings, texts, labels, message):
    with pytest.raises(InputError, match=message):
        clone(unfitted[kind]).set_params(**settings).fit(texts, labels)


def test_the_negative_log_likelihood_is_the_models_own_loss(parts):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    texts, name = ["the nurse was sad about the train", "glad"], parts["proofreader"]
    nats, tokens = LanguageModel(name, torch.device("cpu")).negative_log_likelihood(texts)
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(name),
        AutoTokenizer.from_pretrained(name),
    )
    for text, found in zip(texts, nats / tokens, strict=True):
        ids = torch.tensor([[1, *tokenizer.encode(text, add_special_tokens=False)]])
        assert found == pytest.approx(model(ids, labels=ids).loss.item(), abs=0.02)


def test_the_commands(fitted, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model, texts = fitted["infill"], [*TEST["text"][:4], "", "=sad"]
    model.save("style")
    pd.DataFrame({"text": texts, "rewrite": "mine"}).to_csv("in.csv", index=False, sep=";")

    def table(command):
        main(command.split())
        return pd.read_csv(io.StringIO(capsys.readouterr().out), keep_default_na=False)

    found = table("style rewrite in.csv --model style --to Joy=0.7,anger=0.3")
    expected = model.rewrite_frame(texts[:5], {"joy": 0.7, "anger": 0.3})
    assert list(found) == ["text", "input_rewrite", *expected]
    for name in "rewrite", "changed":
        assert found[name][:5].tolist() == expected[name].tolist()
    np.testing.assert_allclose(
        found["target_after"][:4].astype(float), expected["target_after"][:4]
    )
    assert found["rewrite"][5].startswith("'=")
    found = table("style encode in.csv --model style")
    for name, vectors in model.encode(texts)._asdict().items():
        np.testing.assert_allclose(found.filter(like=f"{name}_"), vectors, atol=1e-5)
    found = table("predict in.csv --model style")
    assert found["dominant"][:4].tolist() == TEST["label"][:4].tolist()

    model.reader_.save("reader")
    for command, message in {
        "rewrite in.csv --model style --to fear": "no label 'fear'. It has anger, joy, sadness",
        "rewrite in.csv --model reader --to joy": "not a style model",
        "encode in.csv --model style -o in.csv": "also the input",
        "fit in.csv -o in.csv": "not an emodist model",
        "fit in.csv -o new --vectors x": "--vectors is for --method vae",
    }.items():
        with pytest.raises(SystemExit, match=message):
            main(["style", *command.split()])


@pytest.mark.parametrize("file", ["names.csv", "scored.csv", "unify.jsonl"])
def test_fit_reads_names_and_predictions_and_unify(file, fitted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("vectors.txt").write_text("sad 1 0\nglad 0 1\nthe 1 1\n")
    TEST[["text", "label"]].to_csv("names.csv", index=False)
    ticks = pd.get_dummies(TEST["label"], dtype=int)
    emotions = ticks.assign(fear=0, trust=None).to_dict("records")
    TEST[["text"]].assign(source="toy", emotions=emotions).to_json(
        "unify.jsonl", orient="records", lines=True
    )
    fitted["infill"].reader_.save("reader")
    TEST[["text"]].assign(Joy=1, stars=3).to_csv("raw.csv", index=False)
    main("predict raw.csv --model reader -o scored.csv".split())
    main(f"style fit {file} -o style --method vae --vectors vectors.txt --steps 2".split())
    assert load("style").labels_ == ["anger", "joy", "sadness"]
    assert not list(tmp_path.glob(".*"))


def test_the_stages(fitted, parts, tmp_path, monkeypatch):
    settings = read_params(stages.StyleParams, ROOT / "stages/style/params.yaml").model_dump()
    settings["vectors"]["source"], settings["corpora"] = parts["encoder"], {}
    settings["gru"] |= {"steps": {"toy": 2}, "strength": {"toy": 1}}
    for ablation in settings["ablations"].values():
        ablation |= {"corpus": "toy", "changes": ablation["changes"] | {"steps": 1}}
    settings["evaluate"] |= {"judge": parts["encoder"], "language_model": parts["proofreader"]}
    params = stages.StyleParams(**settings)
    monkeypatch.chdir(tmp_path)
    (data := Path("data/style/toy")).mkdir(parents=True)
    ROWS.assign(reference=ROWS["text"]).to_parquet(data / "rows.parquet")
    stages.look_up_vectors(params, "toy")
    stages.train_gru(params, "toy")
    for name in params.ablations:
        stages.train_ablation(params, name)
    assert load(data / "ablations/thesis").network_.encoder.num_layers == 8
    thesis = {"thesis": params.ablations["thesis"]}
    stages.compare_ablations(params.model_copy(update={"ablations": thesis}))
    assert pd.read_csv("metrics/style/ablations.csv")["name"].tolist() == ["default", "thesis"]

    fitted["infill"].save(data / "default")
    for stage in stages.evaluate_default, stages.evaluate_gru, stages.write_report:
        stage(params, "toy")
    rewrites = pd.read_parquet(data / "rewrites.parquet")
    assert len(rewrites.drop_duplicates(["source", "target"])) == len(rewrites) == 2 * len(TEST)
    assert (rewrites["label"] != rewrites["target"]).all()
    found = json.loads(Path("metrics/style/toy.json").read_text())
    named = rewrites["rewrite"].map(toy.feeling_in).dropna()
    assert len(named) > len(TEST)
    assert (named == rewrites["judged"][named.index]).mean() > 0.95
    hits = rewrites["judged"] == rewrites["target"]
    assert found["transfer_accuracy"] == pytest.approx(hits.mean(), abs=1e-4)
    assert (found["chance"], found["supervised_accuracy"], found["source_bleu"]) == (0.3333, 1, 100)
    assert found["origin_accuracy"] == 0.3333
    assert found["frame_probe"] < 0.7  # 1 on whole texts; the tiny reader may leave a feeling in
    page = (data / "report.html").read_text()
    assert page.count("<svg") == 7
    assert page.count('class="example"') == 30
