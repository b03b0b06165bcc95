"""SemEval-2007 Task 14, Affective Text (Strapparava & Mihalcea 2007): 1,250 rated headlines."""

import re
from pathlib import Path

import pandas as pd

from emodist.corpus.download import fetch_files, find_local_copy
from emodist.corpus.emotions import BASIC_EMOTIONS

CHECKSUMS = {
    "AffectiveText.test/affectivetext_test.xml": (
        "34e2d815c9b18a3abddbac8f6e6b4515242010df4e24af30f3e464fc624b0345"
    ),
    "AffectiveText.test/affectivetext_test.emotions.gold": (
        "551dd5077fa3ffc0576db4f91a87b82824ae9b92b6d8fe48867ac958ee21f05c"
    ),
    "AffectiveText.trial/affectivetext_trial.xml": (
        "b41b9910d6bd70b4b5f18e73b2e0e2c06bb1ab0ad3d638f498c89b5ee4992983"
    ),
    "AffectiveText.trial/affectivetext_trial.emotions.gold": (
        "232f3d75bc84a3cb5e67fd40d6331b2f2106d778ab0264856a70fda57a8f8bfb"
    ),
}

# The files are SGML, and hold bare ampersands that an XML parser refuses.
_INSTANCE = re.compile(r'<instance id="(\d+)">(.*)</instance>')


def fetch(url: str) -> list[Path]:
    return fetch_files("semeval2007", CHECKSUMS, url)


def read(folder: Path) -> pd.DataFrame:
    """The test rows and then the trial rows: the order that the reference splits assume."""
    parts = []
    for part in ("test", "trial"):
        instances = _INSTANCE.findall((folder / f"affectivetext_{part}.xml").read_text("utf-8"))
        texts = pd.DataFrame(instances, columns=["id", "text"]).astype({"id": "int64"})
        gold = folder / f"affectivetext_{part}.emotions.gold"
        scores = pd.read_csv(gold, sep=r"\s+", names=["id", *BASIC_EMOTIONS])
        parts.append(texts.merge(scores, on="id", how="left", validate="one_to_one"))
    return pd.concat(parts, ignore_index=True)


def find_cut_vectors(vectors: str) -> Path | None:
    """Google News word2vec cut to these headlines, if at hand: it saves a 1.7 GB download."""
    if vectors != "word2vec-google-news-300":
        return None
    sha256 = "7550020a2f12bcb5c20ab1e2ea263914dd8c5387dac8649994ac6177497330d8"
    return find_local_copy("vectors/GoogleNews-semeval2007.bin", sha256)
