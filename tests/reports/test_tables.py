import numpy as np

from evalsite.common.scales import PROPORTION
from evalsite.reports.latex import Italic
from evalsite.reports.tables import Column, Table

TABLE = Table.from_columns(
    "results",
    "Results",
    {
        Column("system", "System", "name"): ["<b>&", "=東京", Italic("Base")],
        Column("value", "Score", "score"): np.array([0.5, 0.0625, np.nan]),
    },
)


def test_text_aligns_wide_characters_and_numbers():
    assert TABLE.to_text(PROPORTION).splitlines() == [
        "System  Score",
        "------  -----",
        "<b>&    50.00",
        "=東京    6.25",
        "Base        –",
    ]


def test_csv_is_exact_and_holds_no_formula():
    lines = TABLE.to_csv().decode("utf-8-sig").splitlines()
    assert lines == ['"system","value"', '"<b>&",0.5', '"\'=東京",0.0625', '"Base",""']


def test_html_escapes_its_cells():
    assert '<td>&lt;b&gt;&amp;</td><td class="number">50.00</td>' in TABLE.to_html(PROPORTION)


def test_latex_escapes_its_cells_and_rules_off_later_rows():
    document = TABLE.to_latex(PROPORTION, rules_before=[2]).decode()
    assert r"\textless{}b\textgreater{}\& & 50.00 \\" in document
    assert "6.25 \\\\\n\\midrule\n\\textit{Base} & -- \\\\" in document
