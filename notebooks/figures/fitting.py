"""The figures of the lesson `fitting`."""

from typing import Any

import numpy as np

from grader.runner.kernels import Smooth
from grader.student.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, Data, Figure

Z95 = 1.96
PREDICTION = ("gp_predict_mean", "gp_predict_variance")
NAMES = ("lengthscale", "variance", "noise_var")

# The running example: `hidden_function` plus noise of standard deviation 0.2, rounded.
X_MEASURED = (-4.0, -3.3, -2.8, -1.9, -1.0, -0.7, 0.6, 1.3, 1.5, 2.7, 3.1, 4.1)
Y_MEASURED = (-2.2, -1.7, -0.8, -0.2, -0.8, -0.8, 0.9, 0.8, 0.3, 0.8, 0.9, 2.2)
RIPPLE, SLOPE = (1.08, 1.72, 0.037), (9.09, 7.18, 0.256)  # its two optima, as in NAMES
BAD_FITS = {"A": (30.0, 1.0, 0.9), "B": (0.08, 1.72, 0.037), "C": (0.75, 1.72, 0.0001)}


def hidden_function(x: np.ndarray) -> np.ndarray:
    return 0.4 * x + 0.6 * np.sin(2 * x)


def fresh_readings(n: int) -> tuple[np.ndarray, np.ndarray]:
    x = np.random.default_rng(1).uniform(-4, 4, n)
    return x, hidden_function(x) + np.random.default_rng(2).normal(0, 0.2, n)


def readings(n: int = len(X_MEASURED)) -> tuple[np.ndarray, np.ndarray]:
    """The running example, topped up to `n` points."""
    x, y = fresh_readings(n - len(X_MEASURED))
    return np.r_[X_MEASURED, x][:, None], np.r_[Y_MEASURED, y]


def grid() -> np.ndarray:
    return np.linspace(-5, 5, 201)


def _predict(f: Any, X: np.ndarray, y: np.ndarray, x: np.ndarray, params: Any) -> np.ndarray:
    """The mean at `x`, and the half-width of the 95% band for a new observation."""
    kernel, noise_var = Smooth(*params[:2]), params[2]
    L = np.linalg.cholesky(kernel(X, X) + noise_var * np.eye(len(X)))
    mean = f.gp_predict_mean(X, y, x[:, None], kernel, noise_var)
    var = f.gp_predict_variance(X, x[:, None], kernel, L, noise_var)
    return np.array([mean, Z95 * np.sqrt(var + noise_var)])


def _likelihood(f: Any, X: np.ndarray, y: np.ndarray, params: Any) -> float:
    return f.log_marginal_likelihood(X, y, Smooth(*params[:2]), params[2])


def _draw_fit(axes: Any, fit: np.ndarray, x: np.ndarray, measured: Any) -> None:
    mean, half = fit
    label = "95% band, new observation"
    axes.fill_between(x, mean - half, mean + half, color=BLUE, alpha=0.2, lw=0, label=label)
    axes.plot(x, mean, color=BLUE, label="mean")
    axes.plot(*measured, "o", color="black", ms=4, label="readings")


def _draw_example(axes: Any, fit: np.ndarray, title: str) -> None:
    _draw_fit(axes, fit, grid(), (X_MEASURED, Y_MEASURED))
    axes.set(xlabel="x", ylabel="y", xlim=(-5, 5), ylim=(-4, 4.5), title=title)


def _legend_below(part: Any, axes: Any) -> None:
    part.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)


def rivals(f: Any) -> Data:
    return {"fits": np.array([_predict(f, *readings(), grid(), p) for p in (RIPPLE, SLOPE)])}


def draw_rivals(part: Any, data: Data) -> None:
    titles = "A ripple, measured well", "A slope, measured badly"
    for axes, fit, title in zip(part.subplots(1, 2), data["fits"], titles, strict=True):
        _draw_example(axes, fit, title)
    _legend_below(part, axes)


def _as_weather(x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The same numbers as minutes and hectopascals."""
    return 300 + 60 * np.asarray(x), 1013 + 4 * np.asarray(y)


def units(f: Any) -> Data:
    minutes, pressure = _as_weather(*readings())
    x, params = _as_weather(grid(), 0)[0], (0.5, 1.0, 0.03)
    Z, x_mean, x_scale = f.standardize(minutes)
    z, y_mean, y_scale = f.standardize(pressure[:, None])
    mean, half = _predict(f, Z, z[:, 0], (x - x_mean) / x_scale, params)
    return {
        "raw": _predict(f, minutes, pressure, x, params),
        "restored": np.array([mean * y_scale + y_mean, half * y_scale]),
        "in_scales": mean,  # an error that is plain to see is still tiny beside 1013 hPa
    }


def draw_units(part: Any, data: Data) -> None:
    titles = {"raw": "As recorded", "restored": "Standardised, predicted, converted back"}
    for axes, (key, title) in zip(part.subplots(1, 2), titles.items(), strict=True):
        _draw_fit(axes, data[key], _as_weather(grid(), 0)[0], _as_weather(X_MEASURED, Y_MEASURED))
        axes.set(xlabel="time (minutes)", ylabel="pressure (hPa)", title=title)
    _legend_below(part, axes)


def _sweep() -> np.ndarray:
    return np.geomspace(0.1, 4, 50)


def terms(f: Any, lengthscale: float) -> Data:
    X, y = readings()
    # With targets of 0 the fit term vanishes, which leaves the other two.
    total, rest = np.array(
        [
            [_likelihood(f, X, targets, (scale, *RIPPLE[1:])) for scale in _sweep()]
            for targets in (y, 0 * y)
        ]
    )
    return {
        "fit": _predict(f, X, y, grid(), (lengthscale, *RIPPLE[1:])),
        "curves": np.array([total - rest, rest, total]),
        "lengthscale": lengthscale,
    }


def draw_terms(part: Any, data: Data) -> None:
    left, right = part.subplots(1, 2)
    _draw_example(left, data["fit"], f"lengthscale {data['lengthscale']:g}")
    left.legend(loc="upper left")
    labels = {"fit": ORANGE, "complexity + constant": GREEN, "total": "black"}
    for curve, (label, colour) in zip(data["curves"], labels.items(), strict=True):
        right.semilogx(_sweep(), curve, color=colour, label=label)
    right.axvline(data["lengthscale"], color=GREY, ls=":")
    right.set(xlabel="lengthscale", ylabel="log marginal likelihood", ylim=(-40, 5))
    right.legend(loc="lower left")


def _map_axes() -> tuple[np.ndarray, np.ndarray]:
    return np.geomspace(0.1, 50, 40), np.geomspace(1e-3, 10, 22)


def _heights(f: Any, n: int) -> np.ndarray:
    """Over lengthscale and noise_var / variance, each with the variance that suits it best."""
    X, y = readings(n)
    lengthscales, ratios = _map_axes()
    total, rest = np.array(
        [
            [
                [_likelihood(f, X, targets, (s, 1.0, ratio)) for s in lengthscales]
                for ratio in ratios
            ]
            for targets in (y, 0 * y)
        ]
    )
    best_variance = 2 * (rest - total) / n
    return rest - n / 2 * (1 + np.log(best_variance))


def _draw_map(part: Any, heights: np.ndarray) -> Any:
    axes = part.subplots()
    levels = (-16, -12, -8, -6, -4, -3, -2, -1.5, -1, -0.5, 0)
    shades = axes.contourf(
        *_map_axes(), heights - heights.max(), levels, cmap="Blues", extend="min"
    )
    axes.contour(shades, colors="white", linewidths=0.5, linestyles="solid")
    part.colorbar(shades, label="log marginal likelihood, less its highest", format="%g")
    axes.set(xscale="log", yscale="log", xlabel="lengthscale", ylabel="noise_var / variance")
    return axes


def surface(f: Any, points: int) -> Data:
    return {"heights": _heights(f, points), "points": points}


def draw_surface(part: Any, data: Data) -> None:
    _draw_map(part, data["heights"]).set_title(f"{data['points']} readings")


TANGENT_AT = (0.5, 5.0, 0.3)


def _steps() -> np.ndarray:
    return np.linspace(-2, 2, 41)


def tangents(f: Any) -> Data:
    X, y = readings()
    here = np.log(TANGENT_AT)
    slices = [
        [_likelihood(f, X, y, np.exp(here + step * axis)) for step in _steps()]
        for axis in np.eye(3)
    ]
    return {"slices": np.array(slices), "slopes": f.log_marginal_likelihood_grad(X, y, here)}


def draw_tangents(part: Any, data: Data) -> None:
    panels, reach = part.subplots(1, 3, sharey=True), np.array([-0.8, 0.8])
    for axes, name, here, curve, slope in zip(
        panels, NAMES, np.log(TANGENT_AT), data["slices"], data["slopes"], strict=True
    ):
        height = curve[len(curve) // 2]
        axes.plot(here + _steps(), curve, color="black", label="likelihood")
        axes.plot(here + reach, height + slope * reach, color=ORANGE, label="from the gradient")
        axes.plot(here, height, "o", color=ORANGE)
        axes.set(xlabel=f"log {name}", title=f"slope {slope:.2f}")
    panels[0].set_ylabel("log marginal likelihood")
    _legend_below(part, axes)


STARTS = ((0.5, 1, 0.01), (0.6, 1, 0.3), (4, 1, 1), (25, 3, 0.3), (15, 30, 0.15), (0.12, 1, 0.5))


def restarts(f: Any) -> Data:
    X, y = readings()
    ends = [f.fit_hyperparameters(X, y, np.log([start])) for start in STARTS]
    return {"heights": _heights(f, len(y)), "ends": np.array(ends)}


def draw_restarts(part: Any, data: Data) -> None:
    axes = _draw_map(part, data["heights"])
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    starts, ends = (np.c_[p[:, 0], p[:, 2] / p[:, 1]].T for p in (np.array(STARTS), data["ends"]))
    axes.plot([starts[0], ends[0]], [starts[1], ends[1]], color=ORANGE, lw=1)
    axes.plot(*starts, "o", color="white", mec=ORANGE, label="start")
    axes.plot(*ends, "*", color=ORANGE, mec="white", ms=14, label="end")
    axes.set(title="Six climbs, each from one start", **limits)
    _legend_below(part, axes)


def shuffled(f: Any) -> Data:
    rng, X = np.random.default_rng(0), np.linspace(-2, 2, 20)[:, None]
    y = np.sin(2 * X[:, 0]) + rng.normal(0, 0.1, len(X))
    starts = np.log([(0.3, 0.3, 0.1), (2.0, 0.3, 0.3)])
    orders = [y, *(rng.permutation(y) for _ in range(40))]
    return {"fits": np.array([f.fit_hyperparameters(X, order, starts) for order in orders])}


def draw_shuffled(part: Any, data: Data) -> None:
    axes = part.subplots()
    lengthscale, variance, noise_var = data["fits"].T
    share = variance / (variance + noise_var)
    axes.semilogx(lengthscale[0], share[0], "*", color=ORANGE, ms=13, label="targets in order")
    axes.plot(lengthscale[1:], share[1:], "o", color=BLUE, alpha=0.5, label="40 shuffles")
    axes.axvline(4 / 19, color=GREY, ls=":", label="spacing of the points")
    axes.set(xlabel="fitted lengthscale", ylabel="variance / (variance + noise_var)")
    _legend_below(part, axes)


def gallery(f: Any) -> Data:
    X, y = readings()
    x_new, y_new = fresh_readings(60)
    at_new = np.array([_predict(f, X, y, x_new, p) for p in BAD_FITS.values()])
    return {
        "fits": np.array([_predict(f, X, y, grid(), p) for p in BAD_FITS.values()]),
        "covered": (np.abs(y_new - at_new[:, 0]) < at_new[:, 1]).sum(axis=1),
    }


def draw_gallery(part: Any, data: Data) -> None:
    panels = part.subplots(1, 3, sharey=True)
    for axes, letter, fit, covered in zip(
        panels, BAD_FITS, data["fits"], data["covered"], strict=True
    ):
        _draw_example(axes, fit, f"{letter}: {covered} of 60 later readings in the band")
        axes.plot(*fresh_readings(60), ".", color=PURPLE, ms=4, label="later readings")
        axes.label_outer()
    _legend_below(part, axes)


LIKELIHOOD, FIT, WIDE = "log_marginal_likelihood", "fit_hyperparameters", (8.4, 3.2)
FIGURES: dict[str, Figure] = {
    "rivals": Figure(rivals, draw_rivals, PREDICTION, size=WIDE),
    "units": Figure(units, draw_units, ("standardize", *PREDICTION), size=WIDE),
    "terms": Figure(
        terms,
        draw_terms,
        (LIKELIHOOD, *PREDICTION),
        {"lengthscale": (0.1, 0.2, 0.35, 0.6, 1.1, 2.0, 3.5)},
        WIDE,
    ),
    "surface": Figure(surface, draw_surface, (LIKELIHOOD,), {"points": (12, 16, 30)}, (5.6, 3.6)),
    "tangents": Figure(
        tangents, draw_tangents, (LIKELIHOOD, "log_marginal_likelihood_grad"), size=WIDE
    ),
    # Right optimisers part ways on a plateau or between two hills, so these count as random.
    "restarts": Figure(restarts, draw_restarts, (LIKELIHOOD, FIT), size=(5.6, 3.8), random=True),
    "shuffled": Figure(shuffled, draw_shuffled, (FIT,), random=True),
    "gallery": Figure(gallery, draw_gallery, PREDICTION, size=(9.6, 3.2)),
}
