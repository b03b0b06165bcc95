"""What a browser would make of a page."""

import re
from html.parser import HTMLParser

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
