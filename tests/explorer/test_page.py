import csv

import numpy as np
import pandas as pd
import pytest

from browser import chromium, visit
from design_agents.search import optimize
from design_benchmarks.explorer import explore, view
from design_benchmarks.papers.shading.findings import paper_analysis
from design_envs.shading import Building

HOSTILE = "</script><b>"
FORMULA = '=HYPERLINK("x", "<img src=beside.png>")'


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    width = np.tile([1, 2, 3, 4], 30)
    return pd.DataFrame(
        {
            "name": [f"n{row}" for row in range(120)],
            "in:width": width,
            f"in:{HOSTILE}": np.where(width > 2, FORMULA, "béton"),
            "out:cost": width + random.random(120),
            "out:light": width * random.random(120) - 1,
        }
    )


@pytest.fixture
def opened(browser, tmp_path):
    def each(found):
        found.write_page(tmp_path / "page.html")
        return visit(tmp_path / "page.html", browser)

    return each


def brush_upper_half(page, column):
    box = page.locator(f'[data-column="{column}"]').bounding_box()
    middle = box["x"] + box["width"] / 2
    drag(page, (middle, box["y"] + box["height"] / 2), (middle, box["y"] - 5))


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def pixels(page, selector):
    return page.locator(selector).first.evaluate("canvas => canvas.toDataURL()")


def downloaded(page):
    with page.expect_download() as download:
        page.click(".download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_brushing_filters_every_view_and_the_download(opened, table):
    found = explore(table, minimize="cost", maximize="light", clusters=2, subclusters=1)
    with opened(found) as seen:
        page, before = seen.page, pixels(seen.page, ".scatter canvas")
        brush_upper_half(page, "width")
        wide = found.frame().query("width > 2")
        assert page.inner_text(".count").startswith(
            f"60 of 120 designs selected, {wide.pareto_front.sum()} on"
        )
        assert pixels(page, ".scatter canvas") != before
        assert set(page.locator("tbody td:nth-child(4)").all_inner_texts()) == {"3", "4"}
        meters = page.locator(".meter i").evaluate_all("all => all.map(one => parseFloat(one.style.width))")
        shares = [100 * (table["in:width"][family.rows] > 2).mean() for family in found.tree.children]
        assert meters == pytest.approx(shares, abs=0.01)

        rows = downloaded(page)
        assert [row["name"] for row in rows] == wide.name.tolist()
        assert [float(row["out:light (maximize)"]) for row in rows] == wide.light.tolist()
        assert {row[f"in:{HOSTILE}"] for row in rows} == {"'" + FORMULA}

        page.click(".clear")
        assert pixels(page, ".scatter canvas") == before
        assert HOSTILE in page.locator("th").all_inner_texts()
        assert FORMULA in page.inner_text(".gallery")
        assert page.locator("b, img").all_inner_texts() == ["120"]
        assert (seen.errors, seen.requests) == ([], [])


def test_a_click_shows_the_design(opened, table):
    beacon = table.copy()
    beacon.loc[77, ["out:cost", "out:light"]] = 9, 9
    with opened(explore(beacon, archetypes=0)) as seen:
        page = seen.page
        page.click("tbody tr:nth-child(6)")
        assert page.locator(".design dd").last.inner_text() == "n5"
        box = page.locator(".scatter").bounding_box()
        page.click(".scatter", position={"x": box["width"] - 22, "y": 14})
        assert page.locator(".design dd").last.inner_text() == "n77"
        assert not seen.errors


def test_directions_set_on_the_page_give_the_same_front_as_python(opened, table):
    with opened(explore(table, archetypes=0)) as seen:
        page = seen.page
        assert "there is no Pareto front yet" in page.inner_text(".notices")
        page.get_by_label("Direction of cost").select_option("minimize")
        page.get_by_label("Direction of light").select_option("maximize")
        page.check(".front-only")
        front = explore(table, minimize="cost", maximize="light", archetypes=0).population.front
        assert [row["name"] for row in downloaded(page)] == table.name[front].tolist()
        assert not seen.errors


def test_exemplars_turn_and_invalid_ones_stand_beside_a_real_design(opened):
    building = Building()
    found = paper_analysis(
        building, building.numbered(np.random.default_rng(0).integers(len(building), size=90))
    )
    cluster = next(cluster for cluster in found.clusters if not all(one.valid for one in cluster.exemplars))
    invalid = [one for one in cluster.exemplars if not one.valid]
    with opened(found) as seen:
        page = seen.page
        page.click(f'[data-cluster="{cluster.name}"]')
        assert page.inner_text(".count b") == str(len(cluster))
        assert page.inner_text(".sentence") == cluster.sentence
        assert page.locator(".fault").all_inner_texts() == [fault for one in invalid for fault in one.faults]
        page.locator(".exemplar.invalid + .exemplar").first.click()
        assert f"{found.population['cost'][invalid[0].nearest]:,.0f}" in page.inner_text(".design dl")

        before = pixels(page, ".exemplar .solid")
        page.locator(".design .solid").hover()
        box = page.locator(".design .solid").bounding_box()
        drag(page, (box["x"] + 50, box["y"] + 150), (box["x"] + 150, box["y"] + 150))
        assert pixels(page, ".exemplar .solid") != before
        assert (seen.errors, seen.requests) == ([], [])


def test_an_office_is_drawn_with_its_map_and_its_site_which_turn_together(opened, tmp_path):
    optimize("office", "random-search", 12).history.write_csv(tmp_path / "office.csv")
    with opened(explore(tmp_path / "office.csv", clusters=2, subclusters=1)) as seen:
        page = seen.page
        assert "300 lux" in page.inner_text(".design .legend")
        room, site = pixels(page, ".design .solid"), pixels(page, ".design .site")
        page.locator(".design .site").press("ArrowLeft")
        assert pixels(page, ".design .solid") != room and pixels(page, ".design .site") != site
        assert (seen.errors, seen.requests) == ([], [])


def test_a_large_population_shows_its_front_and_a_sample_and_says_so(opened, table, monkeypatch):
    monkeypatch.setattr(view, "MOST_DRAWN", 40)
    found = explore(table, minimize="cost", maximize="light", archetypes=0)
    with opened(found) as seen:
        names = {row["name"] for row in downloaded(seen.page)}
        assert set(table.name[found.population.front]) < names and len(names) < 60
        assert f"draws {len(names)} of 120 designs: the whole Pareto front" in seen.page.inner_text(
            ".notices"
        )


def test_a_wide_table_is_sampled_to_fit(table, monkeypatch):
    monkeypatch.setattr(view, "MOST_BYTES", 50_000)
    assert len(explore(table.assign(name=table.name * 300), archetypes=0).app().data) <= 50_000


def test_a_notebook_shows_the_same_views(browser, table, tmp_path):
    cell = explore(table[:1], minimize="cost")._repr_html_()
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{cell}{cell}', encoding="utf-8")
    with visit(tmp_path / "notebook.html", browser, width=900) as seen:
        assert [frame.inner_text(".count b") for frame in seen.page.frames[1:]] == ["1", "1"]
        assert (seen.errors, seen.requests) == ([], [])


def test_in_a_narrow_window_no_control_leaves_its_card(opened, table):
    with opened(explore(table.rename(columns={"out:cost": "out:the cost of the whole building"}))) as seen:
        seen.page.set_viewport_size({"width": 1100, "height": 900})
        card, choice = (seen.page.locator(part).bounding_box() for part in (".trade", ".trade .across"))
        assert choice["x"] + choice["width"] <= card["x"] + card["width"]
