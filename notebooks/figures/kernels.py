"""The figures of the lesson `kernels`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm

from grader.runner.kernels import Polynomial, Smooth
from grader.student.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, Data, Figure

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]

Z95 = 1.96
COLOURS = (BLUE, ORANGE, GREEN)
NUS = (0.5, 1.5, 2.5)
FAMILY = {"Matérn 0.5": ORANGE, "Matérn 1.5": GREEN, "Matérn 2.5": PURPLE, "RBF": BLUE}
ZERO = np.zeros((1, 1))
PREDICTION = ("gp_predict_mean", "gp_predict_variance")
ARD_LENGTHSCALES = np.logspace(-1.5, 2, 8)
RECIPES = ("short RBF", "linear + periodic", "linear + periodic + linear * periodic")
WIDE = (8.0, 3.0)


def _column(low: float, high: float, n: int) -> np.ndarray:
    return np.linspace(low, high, n)[:, None]


def _with(kernel: Callable[..., np.ndarray], *parameters: Any) -> Kernel:
    """By position, since a student may have renamed the parameters."""
    return lambda A, B: kernel(A, B, *parameters)


def _family(f: Any) -> list[Kernel]:
    """In the order of FAMILY, each with lengthscale and variance 1."""
    return [*(_with(f.matern_kernel, 1.0, 1.0, nu) for nu in NUS), Smooth()]


def _rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _fit(f: Any, problem: Data, kernel: Kernel) -> np.ndarray:
    """Two rows: the mean and the latent standard deviation at problem["x"]."""
    X, Xs, noise_var = problem["seen"][:, None], problem["x"][:, None], problem["noise_var"]
    L = np.linalg.cholesky(kernel(X, X) + noise_var * np.eye(len(X)))
    mean = f.gp_predict_mean(X, problem["y"], Xs, kernel, noise_var)
    variance = f.gp_predict_variance(X, Xs, kernel, L, noise_var)
    return np.array([mean, np.sqrt(np.maximum(variance, 0))])


def _draw_fit(axes: Any, data: Data, fit: np.ndarray, name: str, start: float = 0.0) -> None:
    """The title scores the fit against the true function, from x = `start` on."""
    x, (mean, sd) = data["x"], fit
    band = "95% band (latent)"
    axes.fill_between(x, mean - Z95 * sd, mean + Z95 * sd, color=BLUE, alpha=0.2, lw=0, label=band)
    axes.plot(x, data["truth"], color=ORANGE, lw=0.9, label="true function")
    axes.plot(x, mean, color=BLUE, lw=1.2, label="mean")
    axes.plot(data["seen"], data["y"], "o", color="black", ms=2.5, label="measurements")
    errors = (mean - data["truth"])[x >= start]
    inside = np.mean(np.abs(errors) <= Z95 * sd[x >= start])
    axes.set(xlabel="x", xlim=(x[0], x[-1]))
    axes.set_title(f"{name}: RMS error {_rmse(errors):.2f}, {inside:.0%} inside the band")


def _legend_below(part: Any, axes: Any) -> None:
    part.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)


def _draw_paths(axes: Any, x: np.ndarray, draws: np.ndarray, title: str) -> None:
    for draw, colour in zip(draws, COLOURS, strict=False):
        axes.plot(x, draw, color=colour, lw=1)
    axes.set(xlabel="x", title=title, xlim=(x[0], x[-1]))


def mystery(f: Any) -> Data:
    # A sum of many random waves is as good as a draw from the prior, and gives no task away.
    # How their rates are distributed decides the kernel.
    rng, size = np.random.default_rng(8), (2, 2000, 1)
    x = np.linspace(0, 8, 320)
    rates = [
        rng.standard_t(3, size),  # Matern 1.5
        np.pi * (rng.poisson(0.8, size) - rng.poisson(0.8, size)),  # periodic, with period 2
        rng.standard_t(1, size),  # Matern 0.5
        rng.standard_normal(size),  # RBF
    ]
    waves = (np.cos(rate * x + rng.uniform(0, 2 * np.pi, size)) for rate in rates)
    return {"x": x, "draws": np.array([np.sqrt(2 / size[1]) * wave.sum(axis=1) for wave in waves])}


def draw_mystery(part: Any, data: Data) -> None:
    panels = part.subplots(2, 2, sharex=True, sharey=True).ravel()
    for axes, draws, letter in zip(panels, data["draws"], "ABCD", strict=True):
        _draw_paths(axes, data["x"], draws, letter)
        axes.set_ylabel("f(x)")
        axes.label_outer()


def matern_shapes(f: Any) -> Data:
    r, steps = _column(0, 3, 121), np.logspace(-2, 0.5, 26)[:, None]
    return {
        "r": r[:, 0],
        "k": np.array([kernel(ZERO, r)[0] for kernel in _family(f)]),
        "steps": steps[:, 0],
        "change": np.array([np.sqrt(2 - 2 * kernel(ZERO, steps)[0]) for kernel in _family(f)]),
    }


def draw_matern_shapes(part: Any, data: Data) -> None:
    curves, changes = part.subplots(1, 2)
    for (name, colour), k, change in zip(FAMILY.items(), data["k"], data["change"], strict=True):
        curves.plot(data["r"], k, color=colour, label=name)
        changes.loglog(data["steps"], change, color=colour)
    curves.set(xlabel="distance r", ylabel="k(r)", title="Lengthscale 1, variance 1")
    curves.legend()
    changes.set(xlabel="step h", ylabel="sd of f(x + h) - f(x)", title="How far f moves in a step")


def matern_draws(f: Any, nu: float, lengthscale: float) -> Data:
    X, kernel = _column(0, 8, 240), _with(f.matern_kernel, lengthscale, 1.0, nu)
    title = f"Matérn {nu:g}, lengthscale {lengthscale:g}"
    return {"x": X[:, 0], "draws": f.sample_gp_prior(X, kernel, 3), "title": title}


def draw_matern_draws(part: Any, data: Data) -> None:
    axes = part.subplots()
    _draw_paths(axes, data["x"], data["draws"], str(data["title"]))
    axes.set(ylabel="f(x)", ylim=(-3.6, 3.6))


def rough_problem() -> Data:
    """A random walk that is pulled back towards 0: a Matern 0.5 process with lengthscale 3."""
    rng, x = np.random.default_rng(4), np.linspace(0, 10, 251)
    kept = np.exp(-x[1] / 3)
    truth = rng.standard_normal(len(x))
    for i in range(1, len(x)):
        truth[i] = kept * truth[i - 1] + np.sqrt(1 - kept**2) * truth[i]
    chosen = rng.choice(np.flatnonzero((x < 6) | (x > 7.5)), 40, replace=False)
    y = truth[chosen] + 0.05 * rng.standard_normal(len(chosen))
    return {"x": x, "truth": truth, "seen": x[chosen], "y": y, "noise_var": 0.05**2}


def rough(f: Any, lengthscale: float) -> Data:
    problem, matern = rough_problem(), _with(f.matern_kernel, lengthscale, 1.0, 0.5)
    return problem | {
        "rbf": _fit(f, problem, Smooth(lengthscale)),
        "matern": _fit(f, problem, matern),
    }


def draw_rough(part: Any, data: Data) -> None:
    left, right = part.subplots(1, 2, sharey=True)
    _draw_fit(left, data, data["rbf"], "RBF")
    _draw_fit(right, data, data["matern"], "Matérn 0.5")
    left.set(ylabel="f(x)", ylim=(-3.2, 3.2))
    _legend_below(part, left)


def periodic(f: Any, lengthscale: float, period: float) -> Data:
    X, kernel = _column(0, 8, 241), _with(f.periodic_kernel, lengthscale, 1.0, period)
    return {"x": X[:, 0], "k": kernel(ZERO, X)[0], "draws": f.sample_gp_prior(X, kernel, 2)}


def draw_periodic(part: Any, data: Data) -> None:
    curve, paths = part.subplots(1, 2)
    curve.plot(data["x"], data["k"], color=BLUE)
    curve.set(xlabel="distance r", ylabel="k(r)", xlim=(0, 8), ylim=(0, 1.05), title="The kernel")
    _draw_paths(paths, data["x"], data["draws"], "Two draws")
    paths.set(ylabel="f(x)", ylim=(-3.6, 3.6))


def _season(x: np.ndarray) -> np.ndarray:
    """Has period 2."""
    return np.sin(np.pi * x) + 0.5 * np.cos(2 * np.pi * x + 1)


def _forecasting(function: Callable[[np.ndarray], np.ndarray], until: float, n: int) -> Data:
    """n measurements before x = `until`, with noise of standard deviation 0.1."""
    rng, x = np.random.default_rng(1), np.linspace(0, 16, 241)
    seen = rng.uniform(0, until, n)
    y = function(seen) + 0.1 * rng.standard_normal(n)
    return {"x": x, "truth": function(x), "seen": seen, "y": y, "noise_var": 0.01, "until": until}


def cycle(f: Any, period: float) -> Data:
    problem = _forecasting(_season, 4.0, 25)
    fit = _fit(f, problem, _with(f.periodic_kernel, 1.0, 1.0, period))
    return problem | {"fit": fit, "name": f"Forecast with period {period:g}"}


def forecast(f: Any, recipe: str) -> Data:
    problem = _forecasting(lambda x: 0.35 * x - 1 + (0.4 + 0.1 * x) * _season(x), 9.0, 60)
    line, ramp = Polynomial(0.1, 1.0), Polynomial(0.01)
    season = _with(f.periodic_kernel, 1.0, 1.0, 2.0)
    terms = [[[Smooth(0.35, 2.0)]], [[line], [season]], [[line], [season], [ramp, season]]]
    fit = _fit(f, problem, _with(f.combine_kernels, terms[RECIPES.index(recipe)]))
    return problem | {"fit": fit, "name": f"Forecast with {recipe}"}


def draw_forecast(part: Any, data: Data) -> None:
    axes = part.subplots()
    _draw_fit(axes, data, data["fit"], str(data["name"]), float(data["until"]))
    axes.axvline(data["until"], color=GREY, lw=0.6, ls=":")
    axes.set_ylabel("f(x)")
    _legend_below(part, axes)


def relevance(f: Any, effect: float) -> Data:
    rng = np.random.default_rng(2)
    X = rng.uniform(0, 1, (80, 2))
    y = np.sin(7 * X[:, 0]) + effect * np.sin(7 * X[:, 1]) + 0.1 * rng.standard_normal(len(X))
    fitted, held_back = slice(30), slice(30, None)

    def error(*lengthscales: float) -> float:
        kernel = _with(f.ard_rbf_kernel, np.array(lengthscales), 1.0)
        mean = f.gp_predict_mean(X[fitted], y[fitted], X[held_back], kernel, 0.01)
        return _rmse(mean - y[held_back])

    errors = [[error(first, second) for first in ARD_LENGTHSCALES] for second in ARD_LENGTHSCALES]
    return {"X": X[fitted], "y": y[fitted], "errors": np.array(errors)}


def draw_relevance(part: Any, data: Data) -> None:
    cloud, table = part.subplots(1, 2)
    dots = cloud.scatter(*data["X"].T, c=data["y"], cmap="RdBu_r", vmin=-2, vmax=2, ec=GREY, s=50)
    cloud.set(xlabel="$x_1$", ylabel="$x_2$", title="30 measurements")
    part.colorbar(dots, ax=cloud, label="y")
    errors, ticks = data["errors"], [f"{value:.2g}" for value in ARD_LENGTHSCALES[:-1]] + ["100"]
    image = table.imshow(errors, cmap="Blues", norm=LogNorm(0.1, 1), origin="lower", aspect="auto")
    row, column = np.unravel_index(errors.argmin(), errors.shape)
    table.plot([0, len(ticks) - 1], [0, len(ticks) - 1], ":", color="black", lw=1)
    table.plot(column, row, "*", color=ORANGE, ms=13)
    table.set_xticks(range(len(ticks)), ticks, fontsize=8)
    table.set_yticks(range(len(ticks)), ticks, fontsize=8)
    table.set(xlabel="lengthscale of $x_1$", ylabel="lengthscale of $x_2$")
    table.set_title(f"Best pair {errors.min():.2f}; best equal pair {errors.diagonal().min():.2f}")
    bar = part.colorbar(image, ax=table, label="RMS error on 50 other points", format="%g")
    bar.set_ticks([0.1, 0.2, 0.5, 1])
    bar.minorticks_off()


def combinations(f: Any) -> Data:
    X, season = _column(0, 16, 280), _with(f.periodic_kernel, 0.6, 1.0, 2.0)
    choices = {
        "RBF + periodic": [[Smooth(4.0, 6.0)], [season]],
        "RBF * periodic": [[Smooth(7.0), season]],
        "linear * periodic": [[Polynomial(0.01), season]],
    }
    draws = [f.sample_gp_prior(X, _with(f.combine_kernels, terms), 1) for terms in choices.values()]
    return {"x": X[:, 0], "draws": np.array(draws), "names": list(choices)}


def draw_combinations(part: Any, data: Data) -> None:
    panels = part.subplots(3, sharex=True)
    for axes, draws, name in zip(panels, data["draws"], data["names"], strict=True):
        _draw_paths(axes, data["x"], draws, str(name))
        axes.set_ylabel("f(x)")
        axes.grid(axis="x")  # one line per period
        axes.label_outer()


def spectrum(f: Any, points: int) -> Data:
    X = _column(0, 4, points)
    return {"eigenvalues": np.array([np.linalg.eigvalsh(k(X, X))[::-1] for k in _family(f)])}


def draw_spectrum(part: Any, data: Data) -> None:
    axes = part.subplots()
    ranks = np.arange(1, data["eigenvalues"].shape[1] + 1)
    for (name, colour), values in zip(FAMILY.items(), data["eigenvalues"], strict=True):
        axes.semilogy(ranks[values > 0], values[values > 0], ".", color=colour, label=name)
        axes.semilogy(ranks[values < 0], -values[values < 0], "x", color=colour, ms=4)
    axes.plot([], [], "x", color=GREY, ms=4, label="negative")
    axes.axhline(
        np.finfo(float).eps * data["eigenvalues"].max(), color=GREY, ls=":", label="rounding"
    )
    axes.set(xlabel="rank, from the largest", ylabel="size of the eigenvalue", ylim=(1e-19, 1e3))
    axes.set_title(f"K for {len(ranks)} points on [0, 4], lengthscale 1")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


FIGURES = {
    "mystery": Figure(mystery, draw_mystery, size=(8.0, 4.2)),
    "matern_shapes": Figure(matern_shapes, draw_matern_shapes, ["matern_kernel"], size=WIDE),
    "matern_draws": Figure(
        matern_draws,
        draw_matern_draws,
        ["matern_kernel", "sample_gp_prior"],
        {"nu": NUS, "lengthscale": (0.3, 1.0, 3.0)},
        random=True,
    ),
    "rough": Figure(
        rough,
        draw_rough,
        ["matern_kernel", *PREDICTION],
        {"lengthscale": (0.1, 0.2, 0.5, 1.0, 3.0, 6.0, 20.0)},
        size=(8.0, 3.4),
    ),
    "periodic": Figure(
        periodic,
        draw_periodic,
        ["periodic_kernel", "sample_gp_prior"],
        {"lengthscale": (0.4, 1.0, 3.0), "period": (1.0, 2.0, 4.0)},
        size=WIDE,
        random=True,
    ),
    "cycle": Figure(
        cycle,
        draw_forecast,
        ["periodic_kernel", *PREDICTION],
        {"period": (1.0, 1.9, 2.0, 2.1, 4.0)},
        size=WIDE,
    ),
    "relevance": Figure(
        relevance,
        draw_relevance,
        ["ard_rbf_kernel", "gp_predict_mean"],
        {"effect": (0.0, 0.3, 1.0)},
        size=(8.0, 3.3),
    ),
    "combinations": Figure(
        combinations,
        draw_combinations,
        ["combine_kernels", "periodic_kernel", "sample_gp_prior"],
        size=(8.0, 4.8),
        random=True,
    ),
    "forecast": Figure(
        forecast,
        draw_forecast,
        ["combine_kernels", "periodic_kernel", *PREDICTION],
        {"recipe": RECIPES},
        size=WIDE,
    ),
    "spectrum": Figure(
        spectrum, draw_spectrum, ["matern_kernel"], {"points": (10, 20, 50, 100, 200)}, (5.8, 3.4)
    ),
}
