"""Pages in a browser, on a desk and on a phone."""

import re

import pytest
from PIL import Image

from browser import chromium, visit
from design_benchmarks.blocks import encoded
from design_benchmarks.harness.results import Skip
from design_benchmarks.reports.files import write_reports
from design_envs.core.canvas import HIGHLIGHT
from made_runs import about, runs

PICTURE = {"picture": encoded(Image.new("RGB", (720, 432))), "optimum": "best known"}
TRACES = "[...document.querySelectorAll('.js-plotly-plot')].map(plot => plot.data)"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    mine = runs(
        "x", "mine", about(0.9967), curve=[[10, 1, 0.1], [100, 9, 0.12]], picture_return=0.25, **PICTURE
    )
    mine[3].curve = [[5, 1, 0.1], [55, 4, 0.569], [99, 9, 0.11]]
    shipped = runs("x", "ppo", about(0.9962), curve=[[100, 1, 0.9]], baseline=True, optimum="best known")
    shipped += runs("x", "best-known-room", [1] * 5, reads_model=True, baseline=True, **PICTURE)
    out = tmp_path_factory.mktemp("report")
    write_reports(out, mine + runs("y", "ppo", about(0.5)), shipped, [Skip("y", "mine", "it needs a model")])
    return out / "report.html"


def test_a_benchmark_opens_with_its_answer_a_table_and_contents(report, browser):
    with visit(report, browser, 1280) as seen:
        page = seen.page
        opening = (
            "On x‡, the best learner is mine (interquartile mean 0.9967), 0.0005 ahead of ppo°, which is sig"
        )
        assert page.locator("h1 + p").inner_text().startswith(opening)
        table = page.locator("h1 + p + .table")
        assert [re.split(r"\s+", row.strip()) for row in table.locator("tr").all_inner_texts()] == [
            ["Agent", "x‡", "y"],
            ["mine", "0.9967"],
            ["ppo°", "0.9962", "0.5000"],
            ["best-known-room*°", "1.0000"],
        ]
        assert table.locator(".featured").all_inner_texts() == ["mine"]
        assert "Skipped mine on y" in page.locator(".note").inner_text()
        links = page.locator("nav a")
        assert links.all_inner_texts() == page.locator("h2").all_inner_texts()
        assert page.locator(links.last.get_attribute("href")).inner_text() == links.last.inner_text()
        assert page.locator(".picture figcaption span").all_inner_texts() == [
            "best-known-room*°, the best known policy. Return: 1 on average",
            "mine. Return: 0.25 in this episode, 0.9967 on average",
        ]

        plots = page.evaluate(TRACES)
        own = [trace for plot in plots for trace in plot if trace["name"] == "mine"]
        assert {(trace.get("line") or trace["marker"])["color"] for trace in own} == {HIGHLIGHT}
        bands = [trace["y"] for trace in own if trace.get("fill") and max(trace["x"]) in (9, 100)]
        assert [max(band) for band in bands] == [0.569, 0.569]
        assert (seen.errors, seen.requests) == ([], [])


def test_on_a_phone_plots_and_pictures_fill_the_width_and_enlarge(report, browser):
    with visit(report, browser, 390, 800) as seen:
        page = seen.page
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        for kind, drawing in (".plot", ".main-svg"), (".picture", "img"):
            figure, width = (
                page.locator(kind).first,
                f"document.querySelector('{kind} {drawing}').clientWidth",
            )
            page.wait_for_function(f"350 < {width} && {width} < 390")
            figure.get_by_role("button", name="Enlarge").click()
            page.wait_for_function(f"{width} > 700")
            page.keyboard.press("Escape")
            page.wait_for_function(f"{width} < 390")
        assert seen.errors == []
