"""compare, race, simulate, check, reports, and the code in the docs."""

import copy
import json
import pickle
import re
import runpy
from pathlib import Path
from xml.etree import ElementTree

import mest
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

CHECKOUT = Path(__file__).resolve().parents[2]
STUDY = {"sizes": [200], "coefficients": [1, 2], "noise": ["gaussian"], "replications": 400}


def test_compare_ranks_the_fits_that_fit_gives(columns):
    ranking = mest.compare(columns, "y ~ x + group", ["gaussian", "student_t", np.abs], folds=3)
    frame = ranking.table.to_pandas()
    assert frame.loss[0] == "student_t"
    assert_allclose(ranking.best.aic, mest.fit(columns, "y ~ x + group", "student_t").aic)
    assert_allclose(frame.delta_aic, frame.aic - frame.aic.min())
    assert (frame.held_out_mean_absolute_error_se > 0).all()
    assert len(json.loads(ranking.to_json())["fits"]) == 3


def test_compare_warns_of_a_loss_that_it_skips(arrays):
    with pytest.warns(mest.ConvergenceWarning, match="student_t"):
        ranking = mest.compare(*arrays, ["gaussian", "student_t"], solver="closed-form")
    assert list(ranking.skipped) == ["student_t"]
    assert_allclose(ranking.best.predict(arrays[0]), mest.fit(*arrays).predict(arrays[0]))


def test_the_solvers_of_a_race_agree(arrays):
    race = mest.race(*arrays, "logistic")
    assert "lp" in race.skipped
    assert set(race.traces["solver"]) == set(race.table["solver"]) >= {"newton", "irls"}
    assert_allclose(race.fits["irls"].estimates, race.fits["newton"].estimates)


def test_a_study_finds_the_efficiency_of_the_median():
    steps = []
    study = mest.simulate(
        **STUDY,
        estimators=["gaussian", {"loss": np.abs, "name": "median"}],
        design={"law": "uniform"},
        contamination=[{"kind": "none"}, {"kind": "outliers", "share": 0.1, "size": 20}],
        progress=lambda done, total: steps.append(done / total),
    )
    rows = study.table.to_pandas().query("estimator == 'median' and coefficient == 'x1'")
    clean, dirty = rows.itertuples()
    assert abs(clean.efficiency - 2 / np.pi) < 4 * clean.efficiency_se
    assert dirty.efficiency > 5
    assert steps[-1] == 1


def test_a_study_from_a_file_resumes_after_it_is_stopped(tmp_path):
    def stop(done, _total):
        if done:
            raise TimeoutError

    path = min((CHECKOUT / "examples/studies").glob("*.toml"))
    changes = {"sizes": [100], "replications": 20, "estimators": ["gaussian"]}
    with pytest.raises(TimeoutError):
        mest.simulate(path, **changes, checkpoint=tmp_path / "done", progress=stop)
    resumed = mest.simulate(path, **changes, checkpoint=tmp_path / "done")
    assert_array_equal(resumed.table["bias"], mest.simulate(path, **changes).table["bias"])


def test_a_study_s_mistakes_are_named():
    with pytest.raises(mest.InputError, match="one of: none, outliers"):
        mest.simulate(**STUDY, contamination=[{"kind": "outlier"}])
    with pytest.raises(TypeError, match="Did you mean `estimators`"):
        mest.simulate(**STUDY, estimator=["gaussian"])


def test_check_tells_a_sound_loss_from_one_that_is_no_density():
    assert_allclose(mest.check("huber").gaussian_efficiency, 0.95, atol=1e-3)
    assert mest.check(mest.losses()["logistic"]).sound
    bounded = mest.check(lambda u: -np.exp(-(u**2)))
    assert not bounded.sound
    assert not bounded.table["passed"].all()


def test_every_result_has_a_report(columns, arrays, tmp_path):
    frame_as_x = {"x": columns["x"]}
    reports = [
        mest.fit(columns, "y ~ x + group", "huber").report(columns),
        mest.fit(*arrays).report(*arrays),
        mest.fit(frame_as_x, columns["y"]).report(frame_as_x, columns["y"]),
        mest.compare(*arrays, ["gaussian", "laplace"]).report(),
        mest.race(*arrays, "huber").report(),
        mest.simulate(**STUDY, estimators=["gaussian", "huber"]).report(),
    ]
    for report in reports:
        report.save(tmp_path / "page.html")
        assert (tmp_path / "page.html").read_text() == report.html
        tags = {ElementTree.fromstring(svg).tag for svg in report.plots.values()}
        assert tags == {"{http://www.w3.org/2000/svg}svg"}


def test_every_result_can_be_pickled(arrays):
    for result in (
        mest.compare(*arrays, ["gaussian", "laplace"]),
        mest.race(*arrays, "huber"),
        mest.simulate(**STUDY, estimators=["gaussian", "huber"]),
    ):
        twin = copy.deepcopy(pickle.loads(pickle.dumps(result)))
        assert (str(twin), twin.to_json()) == (str(result), result.to_json())
        assert twin.report().html == result.report().html
        assert str(twin.table) == str(result.table)


def test_the_example_recovers_the_noise_that_it_drew():
    best = runpy.run_path(str(CHECKOUT / "examples/explore_noise.py"))["ranking"].best
    assert_allclose([best.shapes["skew"], best.shapes["tail"]], [0.5, 0.7], atol=0.1)


def test_the_code_in_the_docs_runs(tmp_path, monkeypatch):
    blocks = re.findall(
        r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.DOTALL
    )
    monkeypatch.chdir(tmp_path)
    Path("page.py").write_text("\n".join(blocks))
    assert runpy.run_path("page.py")["fit"].converged
