import mest
import numpy as np
import pytest
from mest.sklearn import Regressor
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, QuantileRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator


# The checks fit constant columns, exact lines and Gaussian noise, of all of which mest warns.
@pytest.mark.filterwarnings("ignore::mest.FitWarning", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("loss", ["gaussian", "huber", "laplace", "student_t"])
def test_scikit_learn_s_own_checks(loss):
    check_estimator(Regressor(loss))


def test_sample_weight_is_a_count_and_not_a_precision(arrays):
    x, y = arrays
    counts = np.arange(200) % 4
    model = Regressor("student_t").fit(x, y, sample_weight=counts)
    repeated = mest.fit(np.repeat(x, counts, axis=0), np.repeat(y, counts), "student_t")
    assert_allclose([model.intercept_, *model.coef_], repeated.estimates)
    assert_allclose(model.fit_.covariance, repeated.covariance)
    assert not np.allclose(model.coef_, mest.fit(x, y, "student_t", weights=counts).estimates[1:])


@pytest.mark.parametrize("unit", [0.37, 1e12])
@pytest.mark.parametrize(
    ("loss", "peer"),
    [
        ("gaussian", LinearRegression()),
        ("quantile(tau=0.8)", QuantileRegressor(quantile=0.8, alpha=0)),
    ],
)
def test_counts_that_cannot_be_repeated_match_scikit_learn(loss, peer, unit, arrays):
    counts = np.arange(200) % 7
    model = Regressor(loss).fit(*arrays, sample_weight=unit * counts)
    assert_allclose(model.coef_, peer.fit(*arrays, sample_weight=counts).coef_)
    assert model.fit_ is None
    with pytest.raises(mest.InputError, match="count of repeats"):
        Regressor("huber").fit(*arrays, sample_weight=unit * counts)


def test_a_search_over_losses_prefers_a_robust_one(arrays):
    x, y = arrays
    y[::10] += 50
    losses = ["gaussian", mest.robust_loss(lambda u: np.sqrt(1 + u**2))]
    search = GridSearchCV(Regressor(), {"loss": losses}, scoring="neg_median_absolute_error")
    assert search.fit(x, y).best_params_["loss"] is losses[1]
