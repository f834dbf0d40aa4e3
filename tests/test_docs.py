import re

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(source, id=page.name)
    for page in PAGES
    for source in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("source", EXAMPLES)
def test_an_example_prints_what_its_last_comment_says(source, capsys):
    exec(source, {"__name__": "example"})
    assert capsys.readouterr().out == source.rpartition("# ")[2]
