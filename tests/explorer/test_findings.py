import numpy as np

from design_benchmarks.papers.shading.findings import check_findings, paper_analysis
from design_envs.shading import Building
from design_envs.shading.factors import ROTATION


def verdicts(building, *steps):
    genes = building.numbered(np.random.default_rng(0).integers(len(building), size=400))
    runs = []
    for step in steps:
        genes[:, ROTATION] = step
        runs.append(paper_analysis(building, genes, exemplars=False))
    return {finding.claim: finding.holds for finding in check_findings(building, runs)}


def test_a_finding_about_the_search_follows_most_of_its_runs():
    claim = "In the coolest family, long façades mostly face north and south"
    assert verdicts(Building(), 0, 3, 6)[claim]
    assert not verdicts(Building(), 0, 3, 9)[claim]


def test_a_finding_about_the_building_can_fail():
    usual, overturned = Building(), Building()
    overturned.factors = usual.factors._replace(solar=usual.factors.solar.max() - usual.factors.solar)
    before, after = verdicts(usual, 0), verdicts(overturned, 0)
    assert before["Long façades to north and south let in least heat"]
    assert not after["Long façades to north and south let in least heat"]
    assert before["Self-shading affords more glass for the same heat"]
    assert not after["Self-shading affords more glass for the same heat"]
