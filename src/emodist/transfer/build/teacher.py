"""What `large` makes of the English texts, for the smaller encoders to learn from."""

from typing import NamedTuple, Self

import numpy as np
from sklearn.decomposition import PCA

from emodist.text.bert import BertEncoder
from emodist.text.static import list_vocabulary
from emodist.transfer.prior import Prior


class Teacher(NamedTuple):
    rows: np.ndarray  # the numbers of those that it read, in order
    logits: np.ndarray  # (rows, heads)
    embeddings: np.ndarray  # (rows, width), centred and with a total variance of 1
    tokens: np.ndarray  # (vocabulary, width): the embedding of each token alone

    @classmethod
    def compute(
        cls, encoder: BertEncoder, prior: Prior, texts: list[str], rows: np.ndarray, width: int
    ) -> Self:
        embeddings = encoder.encode(texts)
        alone = encoder.encode([x.removeprefix("##") for x in list_vocabulary(encoder.tokenizer)])
        pca = PCA(width, svd_solver="covariance_eigh").fit(embeddings)
        spread = pca.explained_variance_.sum() ** 0.5
        reduced = (pca.transform(x) / spread for x in (embeddings, alone))
        return cls(rows, prior.compute_logits(embeddings), *reduced)
