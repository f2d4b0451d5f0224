"""The figures of the lesson `basics`."""

from typing import Any

import numpy as np

from grader.runner.kernels import Smooth
from grader.student.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, Data, Figure

Z95 = 1.96
COLOURS = (BLUE, ORANGE, GREEN, PURPLE)
LENGTHSCALES = (0.1, 0.3, 0.6, 1.0, 1.5, 3.0, 10.0)
VARIANCES = (0.25, 1.0, 4.0)
NOISE_VARS = (0.0001, 0.001, 0.01, 0.1, 1.0)

# The running example: `hidden_function` plus noise of standard deviation 0.1, rounded.
X_MEASURED = (0.4, 1.1, 1.7, 2.5, 3.1, 6.3, 7.0, 7.6)
Y_MEASURED = (0.94, 1.23, 0.83, 0.12, 0.0, 0.92, 1.53, 1.21)
PLACES = {"A": 1.4, "B": 4.7, "C": 11.0}


def hidden_function(x: np.ndarray) -> np.ndarray:
    return 1.2 * np.sin(1.1 * x) + 0.4 * np.sin(1.9 * x + 1)


def _points(x: Any) -> np.ndarray:
    return np.array(x, dtype=float)[:, None]


def grid() -> np.ndarray:
    return np.linspace(0, 12, 241)


def _draw_measurements(axes: Any) -> None:
    axes.plot(X_MEASURED, Y_MEASURED, "o", color="black", ms=4, zorder=3, label="measurements")
    axes.set(xlabel="x", ylabel="f(x)", xlim=(0, 12))
    for letter, x in PLACES.items():
        axes.axvline(x, color=GREY, lw=0.6, ls=":")
        axes.text(x + 0.1, 0.94, letter, color=GREY, transform=axes.get_xaxis_transform())


def draw_question(part: Any, data: Data) -> None:
    axes = part.subplots()
    _draw_measurements(axes)
    axes.set(ylim=(-3, 3), title="What is f at A, B and C? How sure are you?")


def two_values(f: Any, correlation: float) -> Data:
    first, fresh = np.random.default_rng(3).standard_normal((2, 400))
    second = correlation * first + np.sqrt(1 - correlation**2) * fresh
    return {"pairs": np.column_stack([first, second]), "correlation": correlation}


def draw_two_values(part: Any, data: Data) -> None:
    cloud, lines = part.subplots(1, 2, width_ratios=(1, 1.2))
    cloud.plot(*data["pairs"].T, ".", color=GREY, ms=3, alpha=0.4)
    for pair, colour in zip(data["pairs"], COLOURS, strict=False):
        cloud.plot(*pair, "o", color=colour, mec="white", ms=8)
        lines.plot([1, 2], pair, "o-", color=colour)
    limits = (-3.5, 3.5)
    cloud.set(xlabel="$f_1$", ylabel="$f_2$", xlim=limits, ylim=limits, aspect="equal")
    cloud.set_title(f"400 draws, correlation {data['correlation']:g}")
    lines.set(xlabel="component", ylabel="value", xlim=(0.7, 2.3), ylim=limits)
    lines.set_xticks([1, 2], ["$f_1$", "$f_2$"])
    lines.set_title("Four of them, one line each")


def many_values(f: Any) -> Data:
    # A sum of many random waves is as good as a draw from the prior, and gives no task away.
    rng, waves = np.random.default_rng(5), 500
    x = np.linspace(0, 5, 41)
    rates = rng.standard_normal((3, waves, 1))
    phases = rng.uniform(0, 2 * np.pi, (3, waves, 1))
    return {"x": x, "draws": np.sqrt(2 / waves) * np.cos(rates * x + phases).sum(axis=1)}


def draw_many_values(part: Any, data: Data) -> None:
    panels = part.subplots(1, 3, sharex=True, sharey=True)
    for axes, shown in zip(panels, (slice(0, 9, 8), slice(0, None, 8), slice(None)), strict=True):
        x = data["x"][shown]
        for draw, colour in zip(data["draws"], COLOURS, strict=False):
            axes.plot(x, draw[shown], "o-", color=colour, ms=3, lw=0.7)
        axes.set(xlabel="x", title=f"A Gaussian in {len(x)} dimensions")
    panels[0].set_ylabel("f(x)")


def kernel(f: Any, lengthscale: float, variance: float) -> Data:
    x, inputs = np.linspace(-5, 5, 201), np.linspace(0, 5, 21)
    return {
        "x": x,
        "row": f.rbf_kernel_manual(_points([0]), _points(x), lengthscale, variance)[0],
        "K": f.rbf_kernel_manual(_points(inputs), _points(inputs), lengthscale, variance),
        "lengthscale": lengthscale,
        "variance": variance,
    }


def draw_kernel(part: Any, data: Data) -> None:
    curve, matrix = part.subplots(1, 2)
    lengthscale, variance = float(data["lengthscale"]), float(data["variance"])
    curve.plot(data["x"], data["row"], color=BLUE)
    curve.plot(lengthscale, 0.6065 * variance, "o", color=ORANGE, label="61% at one lengthscale")
    curve.set(xlabel="x", ylabel="k(0, x)", xlim=(-5, 5), title="Covariance with f(0)")
    curve.set_ylim(0, 1.1 * max(variance, 1))
    part.legend(loc="outside lower left")
    image = matrix.imshow(data["K"], cmap="Blues", vmin=0, vmax=variance, extent=(0, 5, 5, 0))
    matrix.set(xlabel="x'", ylabel="x", title="K for 21 inputs")
    part.colorbar(image, ax=matrix, shrink=0.6, label="k(x, x')")


def two_points(f: Any) -> Data:
    x = np.linspace(-3, 4, 141)

    def mean(y: list[float]) -> np.ndarray:
        return f.gp_predict_mean(_points([0, 1]), np.array(y), _points(x), Smooth(), 0.01)

    return {"x": x, "mean": mean([1.0, 2.0]), "first": mean([1.0, 0.0]), "second": mean([0.0, 2.0])}


def draw_two_points(part: Any, data: Data) -> None:
    axes, x = part.subplots(), data["x"]
    axes.axhline(0, color=GREY, lw=0.6)
    axes.plot(x, data["mean"], color=BLUE, lw=2, label="mean")
    axes.plot(x, data["first"], "--", color=ORANGE, lw=1, label="share of $y_1 = 1$")
    axes.plot(x, data["second"], "--", color=GREEN, lw=1, label="share of $y_2 = 2$")
    axes.plot([0, 1], [1, 2], "o", color="black", ms=4, label="measurements")
    axes.plot(0.5, 1.5, "x", color="black", ms=5, label="their average")
    axes.set(xlabel="x", ylabel="f(x)")
    part.legend(loc="outside lower center", ncols=3)


def _factor(kernel_fn: Any, noise_var: float) -> np.ndarray:
    """The `L` that gp_predict_variance is given."""
    X = _points(X_MEASURED)
    return np.linalg.cholesky(kernel_fn(X, X) + noise_var * np.eye(len(X)))


def uncertainty(f: Any, noise_var: float) -> Data:
    L = _factor(Smooth(), noise_var)
    var = f.gp_predict_variance(_points(X_MEASURED), _points(grid()), Smooth(), L, noise_var)
    return {"var": var, "noise_var": noise_var}


def draw_uncertainty(part: Any, data: Data) -> None:
    axes, noise_var = part.subplots(), float(data["noise_var"])
    var = np.reshape(data["var"], len(grid()))  # refuse a matrix: it would be hundreds of curves
    axes.plot(grid(), var, color=BLUE, label="latent f")
    axes.plot(grid(), var + noise_var, "--", color=ORANGE, label="a new observation")
    axes.axhline(noise_var, color=GREY, lw=0.8, ls=":", label="noise_var")
    axes.plot(X_MEASURED, np.zeros(len(X_MEASURED)), "^", color="black", ms=5, label="inputs")
    axes.set(xlabel="x", ylabel="variance", xlim=(0, 12))
    part.legend(loc="outside lower center", ncols=4)


def posterior(f: Any, lengthscale: float, variance: float, noise_var: float) -> Data:
    rbf = f.rbf_kernel_manual

    def kernel_fn(A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return rbf(A, B, lengthscale, variance)

    X, X_test = _points(X_MEASURED), _points(grid())
    mean = f.gp_predict_mean(X, np.array(Y_MEASURED), X_test, kernel_fn, noise_var)
    var = f.gp_predict_variance(X, X_test, kernel_fn, _factor(kernel_fn, noise_var), noise_var)
    # A variance that is negative by rounding counts as 0. A truly negative one leaves a hole.
    deviation = np.sqrt(np.where(var > -1e-6, np.maximum(var, 0), np.nan))
    return {"mean": mean, "deviation": deviation, "settings": [lengthscale, variance, noise_var]}


def draw_posterior(part: Any, data: Data) -> None:
    axes, x, mean = part.subplots(), grid(), data["mean"]
    lengthscale, variance, noise_var = data["settings"]
    latent = Z95 * data["deviation"]
    observed = Z95 * np.sqrt(data["deviation"] ** 2 + noise_var)
    axes.plot(x, mean, color=BLUE, label="mean")
    axes.plot(x, hidden_function(x), "--", color=ORANGE, lw=1, label="true f")
    band = {"color": BLUE, "alpha": 0.2, "lw": 0}
    axes.fill_between(x, mean - latent, mean + latent, label="95%, latent f", **band)
    axes.plot(x, mean + observed, color=BLUE, lw=0.5, label="95%, new observation")
    axes.plot(x, mean - observed, color=BLUE, lw=0.5)
    _draw_measurements(axes)
    reach = max(3, 2.2 * np.sqrt(variance + noise_var), 1.1 * np.abs(mean).max())
    axes.set_ylim(-reach, reach)
    axes.set_title(f"lengthscale {lengthscale:g}, variance {variance:g}, noise_var {noise_var:g}")
    part.legend(loc="outside lower center", ncols=3)


def prior(f: Any, lengthscale: float, variance: float) -> Data:
    draws = f.sample_gp_prior(_points(grid()), Smooth(lengthscale, variance), len(COLOURS))
    return {"draws": draws, "settings": [lengthscale, variance]}


def draw_prior(part: Any, data: Data) -> None:
    axes, (lengthscale, variance) = part.subplots(), data["settings"]
    edge = Z95 * np.sqrt(variance)
    axes.axhspan(-edge, edge, color=GREY, alpha=0.12, lw=0, label="95% at each x, latent f")
    axes.set_prop_cycle(color=COLOURS)
    axes.plot(grid(), np.transpose(data["draws"]), lw=1.2)
    axes.set(xlabel="x", ylabel="f(x)", xlim=(0, 12), ylim=(-6, 6))
    axes.set_title(f"Prior draws: lengthscale {lengthscale:g}, variance {variance:g}")
    axes.legend(loc="upper right")


KERNEL_SLIDERS: dict[str, Any] = {"lengthscale": LENGTHSCALES, "variance": VARIANCES}
FIGURES = {
    "question": Figure(lambda f: {}, draw_question),
    "two_values": Figure(
        two_values,
        draw_two_values,
        sliders={"correlation": (-0.9, 0.0, 0.3, 0.6, 0.8, 0.9, 0.99)},
        size=(6.4, 3.0),
    ),
    "many_values": Figure(many_values, draw_many_values, size=(8.0, 2.6)),
    "kernel": Figure(kernel, draw_kernel, ["rbf_kernel_manual"], KERNEL_SLIDERS, size=(5.6, 3.0)),
    "two_points": Figure(two_points, draw_two_points, ["gp_predict_mean"], size=(5.2, 3.6)),
    "uncertainty": Figure(
        uncertainty, draw_uncertainty, ["gp_predict_variance"], {"noise_var": NOISE_VARS}
    ),
    "posterior": Figure(
        posterior,
        draw_posterior,
        ["rbf_kernel_manual", "gp_predict_mean", "gp_predict_variance"],
        KERNEL_SLIDERS | {"noise_var": NOISE_VARS},
        size=(5.2, 3.8),
    ),
    "prior": Figure(prior, draw_prior, ["sample_gp_prior"], KERNEL_SLIDERS, random=True),
}
