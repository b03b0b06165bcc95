"""Both style models, trained on the toy corpus: from Python, the command line and the stages."""

import io
import json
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
            kl_weight=0.03,
            adversary_weight=60,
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
    topics = [x["text"].str.split().str[1].to_numpy() for x in (TRAIN, TEST)]
    assert run_probes(seen.content, topics[0], unseen.content, topics[1])["linear"] > 0.6  # of 6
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
    assert list(found) == ["text", "input_rewrite", "rewrite"]
    assert found["rewrite"][:5].tolist() == model.rewrite(texts[:5], {"joy": 0.7, "anger": 0.3})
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
    settings["gru"] |= {"steps": {"toy": 2}, "ablation_steps": 1}
    settings["evaluate"] |= {"judge": parts["encoder"], "language_model": parts["proofreader"]}
    params = stages.StyleParams(**settings)
    monkeypatch.chdir(tmp_path)
    (data := Path("data/style/toy")).mkdir(parents=True)
    ROWS.assign(reference=ROWS["text"]).to_parquet(data / "rows.parquet")
    stages.look_up_vectors(params, "toy")
    stages.train_gru(params, "toy")
    for name in params.ablations:
        stages.train_ablation(params, "toy", name)
    assert load(data / "ablations/thesis").network_.encoder.num_layers == 8
    stages.compare_ablations(params.model_copy(update={"ablations": {"thesis": {}}}), "toy")
    assert pd.read_csv("metrics/style/ablations.csv")["name"].tolist() == ["thesis"]

    fitted["infill"].save(data / "default")
    for stage in stages.evaluate_default, stages.evaluate_gru, stages.write_report:
        stage(params, "toy")
    rewrites = pd.read_parquet(data / "rewrites.parquet")
    assert len(rewrites.drop_duplicates(["source", "target"])) == len(rewrites) == 2 * len(TEST)
    assert (rewrites["label"] != rewrites["target"]).all()
    found = json.loads(Path("metrics/style/toy.json").read_text())
    hits = rewrites["rewrite"].map(toy.feeling_in) == rewrites["target"]
    assert found["transfer_accuracy"] == pytest.approx(hits.mean(), abs=0.05)
    assert (found["chance"], found["supervised_accuracy"], found["source_bleu"]) == (0.3333, 1, 100)
    assert found["origin_accuracy"] == 0.3333
    assert found["frame_probe"] < 0.5
    page = (data / "report.html").read_text()
    assert page.count("<svg") == 7
    assert page.count('class="example"') == 30
