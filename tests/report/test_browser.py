"""The page in headless Chromium. An added script acts as a reader would, and records what it sees."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from support.reports import claim, loaded, sample

import eigencheck as ec
from eigencheck.claims.catalogue import PAPERS
from eigencheck.claims.more_is_better.explorer import explorer
from eigencheck.report.pages import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
FLAGS = "--headless --no-first-run --disable-background-networking --disable-component-update --disable-sync"
READER = """<script>
(async () => {
  const seen = {};
  const enter = (form, values) => {
    for (const [name, value] of Object.entries(values)) form[name].value = value;
    form.dispatchEvent(new Event("input"));
  };
  const attribute = (name, key) => document.getElementById(`explorer-${name}`).getAttribute(key);
  const listed = () => [...document.querySelectorAll(".claim")]
    .filter((claim) => claim.checkVisibility()).map((claim) => claim.id);
  const [filters, sliders] = [document.querySelector(".filters"), document.querySelector(".sliders")];
  seen.firstOptimum = ["cx", "cy"].map((key) => +attribute("optimum", key));
  seen.filtered = [{words: "Lemma 7"}, {words: "eq-7"}, {words: "stray"},
    {verdict: "refuted"}, {source: "post"}]
    .map((values) => (filters.reset(), enter(filters, values), listed()));
  await new Promise((done) => (addEventListener("hashchange", done), (location.hash = "lemma-7")));
  seen.opened = [...document.querySelectorAll(".claim details[open]")]
    .filter((each) => each.checkVisibility()).map((each) => each.parentNode.id);
  seen.optima = SETTINGS.map(([alpha, beta, noise]) => {
    enter(sliders, {alpha, beta, noise});
    return [+attribute("optimum", "cx"), +attribute("optimum", "cy"),
      document.getElementById("explorer-reading").textContent];
  });
  enter(sliders, {alpha: 1.5, beta: 7});
  seen.largestBeta = sliders.beta.valueAsNumber;
  document.body.style.width = "360px";
  seen.overflow = document.querySelector("#eq-82").scrollWidth - document.querySelector("#eq-82").clientWidth;
  seen.font = (await document.fonts.load("1em Report")).length;
  seen.requests = performance.getEntriesByType("resource").map((entry) => entry.name);
  document.body.innerHTML = "<pre></pre>";
  document.body.firstChild.textContent = JSON.stringify(seen);
})();
</script>"""
# On each side of the threshold, and at the pole β = α + 1.
SETTINGS = [[2, 1.5, 0], [1.5, 2, 0.5], [1.5, 2, 3], [2, 3, 2]]


@pytest.fixture(scope="module")
def page():
    report = sample()
    report["claims"].append(claim("eq-82", statement=r"x = \frac{" + "a b " * 60 + "}{2}"))
    report["papers"] = [report["papers"][0] | {"title": PAPERS[0].title}]
    return render(loaded(report), PAPERS)["report.html"]


@pytest.fixture(scope="module")
def seen(page, tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    (folder / "page.html").write_text(page + READER.replace("SETTINGS", json.dumps(SETTINGS)), "utf-8")
    command = [CHROMIUM, *FLAGS.split(), f"--user-data-dir={folder}", "--virtual-time-budget=10000"]
    command += ["--no-sandbox"] * (os.name == "posix" and os.geteuid() == 0)
    result = subprocess.run(
        [*command, "--dump-dom", (folder / "page.html").as_uri()],
        capture_output=True,
        timeout=120,
        check=True,
    )
    return json.loads(html.unescape(re.search("<body[^>]*><pre>(.*)</pre>", result.stdout.decode())[1]))


def test_search_and_filters(seen):
    assert seen["filtered"] == [
        ["lemma-7", "eq-79", "eq-80"],
        ["eq-7"],
        ["section-1-slip"],
        ["section-1-slip", "lemma-7", "eq-80"],
        ["post-bias"],
    ]


def test_a_link_lifts_the_filter_and_opens_the_evidence(seen):
    assert seen["opened"] == ["eq-79", "eq-80"]


@pytest.mark.parametrize("place", range(len(SETTINGS)))
def test_the_sliders_agree_with_the_exact_optimum_at_large_n(seen, place):
    (alpha, beta, relative_noise), (x, y, reading), n = SETTINGS[place], seen["optima"][place], 10**6
    noise = relative_noise * float(ec.predict(ec.Task.powerlaw(alpha, beta), n=n).test)
    task = ec.Task.powerlaw(alpha, beta, noise=noise)
    best, scales = ec.optimal_ridge(task, n=n), explorer()["scales"]
    assert x == pytest.approx(scales["ratio"].pixels(best.fitting_ratio), abs=0.2)
    assert y == pytest.approx(scales["risk"].pixels(best.test / ec.predict(task, n=n).test), abs=0.2)
    assert ("interpolation is best" in reading) == bool(best.fitting_ratio < 1e-6)


def test_the_sliders_stay_in_the_lemmas_domain(seen):
    assert seen["largestBeta"] == 3.95


def test_the_view_without_a_script_is_the_scripts_first_view(page, seen):
    drawn = re.search(r'id="explorer-optimum".*?cx="(.*?)" cy="(.*?)"', page).groups()
    np.testing.assert_allclose(np.array(drawn, float), seen["firstOptimum"], atol=0.1)


def test_the_page_brings_its_font_and_requests_nothing(seen):
    assert (seen["font"], seen["requests"]) == (1, [])


def test_a_wide_formula_does_not_widen_a_narrow_page(seen):
    assert seen["overflow"] == 0
