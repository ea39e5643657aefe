from xml.etree import ElementTree

import pypdfium2
import pytest

from evalsite.common.scales import PROPORTION
from evalsite.reports.figures.rankings import MOST_PAIRED, PlottedSystem, interval_plot, pair_chart

NAMES = ["xlm_roberta_large_crf_final", "Łódź", "Москва", '<b>&amp; #read("x") $x$', "W" * 40]
SVG = "{http://www.w3.org/2000/svg}"


def system(name, value, arm=0.02):
    bounds = {"low": round(value - arm, 4), "high": round(value + arm, 4)}
    score = {"value": value, **bounds, "reliable": False, "method": "model"}
    return PlottedSystem(name, score)


def figures(names):
    systems = [system(name, 0.9 - at / 100) for at, name in enumerate(names)]
    verdicts = [[(b > a + 1) - (a > b + 1) for b in range(len(names))] for a in range(len(names))]
    return interval_plot("Title", "F1", PROPORTION, systems), pair_chart("Title", systems, verdicts)


def texts(figure):
    return [each.text for each in ElementTree.fromstring(figure.to_svg()).iter(f"{SVG}text")]


def test_names_in_any_script_stay_text_in_svg():
    names = [*NAMES, "北京大学", "فريق", "አማርኛ"]
    for figure in figures(names):
        assert set(names) <= set(texts(figure))


def test_names_stay_text_in_the_pdf_and_end_before_the_drawing():
    for figure in figures(NAMES):
        (page,) = pypdfium2.PdfDocument(figure.to_pdf())
        assert page.get_width() == pytest.approx(figure.width, abs=0.1)
        drawing_start = min(line.x1 for line in figure.lines)
        beside = page.get_textpage().get_text_bounded(right=drawing_start - 3)
        assert all(name in beside for name in NAMES)


def test_a_bar_spans_its_interval_on_the_axis():
    figure = interval_plot("Title", "F1", PROPORTION, [system("a", 0.7, 0.1), system("b", 0.5, 0.1)])
    ticks = {text.text: text.x for text in figure.texts}
    first, second = (line for line in figure.lines if line.y1 == line.y2)
    assert (first.x1, figure.dots[0].x, first.x2) == pytest.approx((ticks["60"], ticks["70"], ticks["80"]))
    assert (second.x1, second.x2) == pytest.approx((ticks["40"], ticks["60"]))


def test_an_undefined_score_is_listed_without_a_dot():
    score = {"value": None, "low": None, "high": None, "reliable": False, "method": "none", "reason": "Flat."}
    figure = interval_plot("Title", "r", PROPORTION, [PlottedSystem("constant", score)])
    assert {"constant", "undefined"} <= set(texts(figure))
    assert not figure.dots


def test_a_long_ranking_says_where_it_is_cut():
    chart = figures([f"team {at}" for at in range(70)])[1]
    assert len(chart.squares) == MOST_PAIRED * (MOST_PAIRED - 1)
    assert "first 60 of 70" in " ".join(texts(chart))
