"""What a browser would make of a page, and a model whose explanations are known."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd

from emodist.estimator import DistributionEstimator

HOSTILE = (
    "\"'></title></style></table><script>alert(1)</script><img src=x> &amp; {{ 7 * 7 }} $a^$ <!--"
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.shape, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.shape.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def assert_self_contained(html):
    shape = Page(html).shape
    assert not {tag for tag, _ in shape} & {"script", "link", "img", "iframe"}
    assert not [x for _, names in shape for x in names if x == "src" or x.startswith("on")]
    assert not re.search(r'@import|href="[^#]|url\([^#]', html)


class Counting(DistributionEstimator):
    """Joy is a half, and a tenth more for each "good", and a fifth less for each "bad"."""

    @classmethod
    def make(cls):
        return cls().fit(["a", "b"], pd.DataFrame({"joy": [1, 0], "woe": [0, 1]}))

    def _fit(self, texts, distributions, unlabelled):
        pass

    def _predict(self, texts):
        joy = np.array([0.5 + x.count("good") / 10 - x.count("bad") / 5 for x in texts])
        return np.column_stack([joy, 1 - joy])
