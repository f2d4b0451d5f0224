"""The figures of the lesson `inference`."""

from typing import Any

import numpy as np
from matplotlib.colors import FuncNorm

from grader.runner.kernels import Smooth, Trend
from grader.student.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, Data, Figure

Z95 = 1.96
BAND = {"color": BLUE, "alpha": 0.2, "lw": 0}
RBF = Smooth()  # lengthscale 1, variance 1
CORRELATIONS = (-0.9, 0.0, 0.8, 0.9, 0.95)

# The running example, in the order in which the readings were taken.
X_READ = np.array([[1.0], [6.5], [2.2], [7.6], [0.2], [5.8], [2.9], [9.0]])
Y_READ = np.array([0.3, 0.9, -0.5, -0.2, 0.8, 1.1, 0.1, -0.6])
NOISE_VAR = 0.04
AXIS = np.linspace(0, 10, 101)
LIMIT = 1.5  # the level that f should not exceed
CANDIDATES, DRAWS = 20_000, 4000
FEATURE_COUNTS = (4, 6, 9, 12, 16, 24, 32)


def _points(x: Any) -> np.ndarray:
    return np.array(x, dtype=float)[:, None]


def _deviation(var: np.ndarray) -> np.ndarray:
    """A variance that is negative by rounding counts as 0. A truly negative one leaves a hole."""
    return np.sqrt(np.where(var > -1e-6, np.maximum(var, 0), np.nan))


def _summary(mean: np.ndarray, cov: np.ndarray) -> Data:
    return {"mean": mean, "deviation": _deviation(np.diagonal(cov))}


def _draw_band(axes: Any, x: np.ndarray, data: Data) -> None:
    mean, reach = data["mean"], Z95 * data["deviation"]
    axes.plot(x, mean, color=BLUE, label="mean")
    axes.fill_between(x, mean - reach, mean + reach, label="95% at each x, latent f", **BAND)


def _draw_readings(axes: Any, X: np.ndarray, y: np.ndarray) -> None:
    axes.plot(X[:, 0], y, "o", color="black", mec="white", ms=5, zorder=3, label="readings")
    axes.set(xlabel="x", ylabel="f(x)")


def bumps(x: np.ndarray, count: int, low: float = -2, high: float = 12) -> np.ndarray:
    """Features whose sum, with standard normal weights, tends to a GP with the kernel `RBF`."""
    centres, spacing = np.linspace(low, high, count, retstep=True)
    return np.sqrt(spacing * np.sqrt(2 / np.pi)) * np.exp(-(np.subtract.outer(x, centres) ** 2))


def survivors(f: Any, readings: int) -> Data:
    """Rejection sampling: keep each prior function with a chance in line with its likelihood."""
    rng, count = np.random.default_rng(0), 32
    weights = rng.standard_normal((CANDIDATES, count))
    misses = weights @ bumps(X_READ[:readings, 0], count).T - Y_READ[:readings]
    kept = rng.random(CANDIDATES) < np.exp(-(misses**2).sum(axis=1) / (2 * NOISE_VAR))
    shapes = bumps(AXIS, count)
    return {
        "prior": shapes @ weights[:60].T,
        "kept": shapes @ weights[kept][:60].T,
        "count": kept.sum(),
        "readings": readings,
    }


def draw_survivors(part: Any, data: Data) -> None:
    before, after = part.subplots(1, 2, sharex=True, sharey=True)
    before.plot(AXIS, data["prior"], color=GREY, lw=0.6, alpha=0.5)
    before.set(xlabel="x", ylabel="f(x)", xlim=(0, 10), ylim=(-3.5, 3.5))
    before.set_title(f"60 of {CANDIDATES:,} functions from the prior")
    for function in data["kept"].T:
        after.plot(AXIS, function, color=BLUE, lw=0.6, alpha=0.5)
    _draw_readings(after, X_READ[: data["readings"]], Y_READ[: data["readings"]])
    shown = " (60 shown)" if data["count"] > 60 else ""
    after.set_title(f"Those that fit the readings: {data['count']:,}{shown}")


PLANE_AXIS = np.linspace(-3, 3, 41)
WITH, AGAINST = np.array([1.5, 1.5]), np.array([0.7, -0.7])


def _pair(correlation: float) -> np.ndarray:
    return np.array([[1, correlation], [correlation, 1]])


def density(f: Any, correlation: float) -> Data:
    logpdf, cov = f.gaussian_logpdf, _pair(correlation)
    table = [[logpdf(np.array([a, b]), np.zeros(2), cov) for a in PLANE_AXIS] for b in PLANE_AXIS]
    return {
        "table": np.maximum(table, -12),  # the far corners would dwarf what is drawn
        "marked": [logpdf(z, np.zeros(2), cov) for z in (WITH, AGAINST)],
        "correlation": correlation,
    }


def draw_density(part: Any, data: Data) -> None:
    axes = part.subplots()
    levels = np.arange(-8, 1)
    filled = axes.contourf(PLANE_AXIS, PLANE_AXIS, data["table"], levels, cmap="Blues")
    part.colorbar(filled, ax=axes, label="log density")
    marks = zip("AB", (WITH, AGAINST), data["marked"], "os", strict=True)
    for letter, z, value, marker in marks:
        axes.plot(*z, marker, color=ORANGE, mec="white", ms=7, label=f"{letter}: {value:.2f}")
    axes.set(xlabel="$z_0$", ylabel="$z_1$", aspect="equal")
    axes.set_title(f"Correlation {data['correlation']:g}")
    part.legend(loc="outside lower center", ncols=2)


def sliced(f: Any, correlation: float, seen: float) -> Data:
    mean, cov = f.condition_gaussian(
        np.zeros(2), _pair(correlation), np.array([0]), np.array([seen])
    )
    return _summary(mean, cov) | {"correlation": correlation, "seen": seen}


def draw_sliced(part: Any, data: Data) -> None:
    joint, side = part.subplots(1, 2, sharey=True, width_ratios=(1.3, 1))
    (mean,), (deviation,) = data["mean"], data["deviation"]
    turn, z = np.linspace(0, 2 * np.pi, 121), np.linspace(-3.5, 3.5, 281)
    lag = np.arccos(data["correlation"])
    for radius in (1, 2, 3):
        joint.plot(radius * np.cos(turn), radius * np.cos(turn - lag), color=GREY, lw=0.8)
    joint.axvline(data["seen"], color=BLUE, lw=1)
    joint.plot(data["seen"], mean, "o", color=BLUE)
    joint.set(xlabel="$z_0$", ylabel="$z_1$", xlim=(-3.5, 3.5), ylim=(-3.5, 3.5))
    joint.set_title(f"Correlation {data['correlation']:g}, cut at $z_0$ = {data['seen']:g}")
    curves = [(0, 1, GREY, "--", "marginal of $z_1$"), (mean, deviation, BLUE, "-", "given $z_0$")]
    for centre, width, colour, style, label in curves:
        bell = np.exp(-(((z - centre) / width) ** 2) / 2) / (width * np.sqrt(2 * np.pi))
        side.plot(bell, z, style, color=colour, label=label)
    side.set(xlabel="density", xlim=(0, 1.4), title=f"mean {mean:.2f}, deviation {deviation:.2f}")
    part.legend(loc="outside lower center", ncols=2)


PINNED_X, PINNED_F = np.array([[1.0], [2.0], [5.0]]), np.array([1.0, -0.5, 0.8])


def beads(f: Any, components: int) -> Data:
    x = np.linspace(0, 6, components)
    pinned = np.flatnonzero(np.isin(x, PINNED_X))
    # The small diagonal keeps the covariance positive definite, as the task promises.
    cov = RBF(_points(x), _points(x)) + 1e-3 * np.eye(components)
    others = f.condition_gaussian(np.zeros(components), cov, pinned, PINNED_F)
    return _summary(*others) | {"x": np.delete(x, pinned)}


def draw_beads(part: Any, data: Data) -> None:
    axes, reach = part.subplots(), Z95 * data["deviation"]
    axes.axhspan(-Z95, Z95, color=GREY, alpha=0.12, lw=0, label="95% before, latent f")
    style = {"fmt": "o", "color": BLUE, "ms": 3, "lw": 1}
    axes.errorbar(data["x"], data["mean"], reach, label="mean and 95% after, latent f", **style)
    axes.plot(PINNED_X, PINNED_F, "o", color="black", ms=5, label="observed")
    axes.set(xlabel="x", ylabel="f(x)", ylim=(-3, 3))
    axes.set_title(f"A Gaussian in {len(data['x']) + len(PINNED_X)} dimensions")
    part.legend(loc="outside lower center", ncols=2)


# Two readings 0.1 apart disagree by 0.5, which noise of deviation 0.2 explains with ease.
X_CLASH, Y_CLASH = np.vstack([X_READ, [[3.0]]]), np.append(Y_READ, -0.4)


def noise(f: Any, noise_var: float) -> Data:
    posterior = f.gp_posterior(X_CLASH, Y_CLASH, _points(AXIS), RBF, noise_var)
    return _summary(*posterior) | {"noise_var": noise_var}


def draw_noise(part: Any, data: Data) -> None:
    axes = part.subplots()
    _draw_band(axes, AXIS, data)
    reach = Z95 * np.sqrt(data["deviation"] ** 2 + data["noise_var"])
    axes.plot(AXIS, data["mean"] + reach, color=BLUE, lw=0.5, label="95%, new observation")
    axes.plot(AXIS, data["mean"] - reach, color=BLUE, lw=0.5)
    _draw_readings(axes, X_CLASH, Y_CLASH)
    axes.set(xlim=(0, 10), ylim=(-8, 3), title=f"noise_var {data['noise_var']:g}")
    part.legend(loc="outside lower center", ncols=2)


RISE = Trend(4.0, 0.8)
Y_RISING = Y_READ + RISE(X_READ)
WIDE_AXIS = np.linspace(0, 16, 129)
PRIOR_MEANS = {"zero": Trend(), "constant": Trend(float(Y_RISING.mean())), "line": RISE}


def prior_mean(f: Any, prior: str) -> Data:
    X_test, mean_fn = _points(WIDE_AXIS), PRIOR_MEANS[prior]
    posterior = f.gp_posterior(X_READ, Y_RISING, X_test, RBF, NOISE_VAR, mean_fn)
    return _summary(*posterior) | {"prior": mean_fn(X_test)}


def draw_prior_mean(part: Any, data: Data) -> None:
    axes = part.subplots()
    _draw_band(axes, WIDE_AXIS, data)
    axes.plot(WIDE_AXIS, data["prior"], "--", color=ORANGE, lw=1, label="prior mean")
    _draw_readings(axes, X_READ, Y_RISING)
    axes.set(xlim=(0, 16), ylim=(-3, 19))
    part.legend(loc="outside lower center", ncols=2)


def covariance(f: Any) -> Data:
    X_test = _points(AXIS)
    return {"cov": f.gp_posterior(X_READ, Y_READ, X_test, RBF, NOISE_VAR)[1]}


def draw_covariance(part: Any, data: Data) -> None:
    panels = part.subplots(1, 2, sharey=True)
    # A square-root colour scale, so that the faint negative entries show.
    scale = FuncNorm((lambda c: np.sign(c) * np.abs(c) ** 0.5, lambda t: t * np.abs(t)), -1, 1)
    matrices = {"Prior": RBF(_points(AXIS), _points(AXIS)), "Posterior": data["cov"]}
    for axes, (title, matrix) in zip(panels, matrices.items(), strict=True):
        image = axes.imshow(matrix, cmap="RdBu_r", norm=scale, extent=(0, 10, 10, 0), aspect="auto")
        axes.plot(X_READ, X_READ, "o", color="black", mec="white", ms=4)
        axes.set(xlabel="x'", title=title)
    panels[0].set_ylabel("x")
    ticks = (-1, -0.3, -0.05, 0, 0.05, 0.3, 1)
    part.colorbar(image, ax=panels, shrink=0.8, ticks=ticks, label="covariance of f(x) and f(x')")


def draws(f: Any) -> Data:
    joint = f.sample_gp_posterior(X_READ, Y_READ, _points(AXIS), RBF, NOISE_VAR, DRAWS)
    # Shuffling each column keeps every point's own distribution, and destroys all covariance.
    separate = np.random.default_rng(0).permuted(joint, axis=0)
    both = np.array([joint, separate])
    return {
        "shown": both[:, :4],
        "edges": np.quantile(both, [0.025, 0.975], axis=1).swapaxes(0, 1),
        "exceeding": (both.max(axis=2) > LIMIT).mean(axis=1),
    }


def draw_draws(part: Any, data: Data) -> None:
    panels = part.subplots(1, 2, sharex=True, sharey=True)
    titles = ("Joint draws", "Each x drawn on its own")
    for i, (axes, title) in enumerate(zip(panels, titles, strict=True)):
        axes.fill_between(AXIS, *data["edges"][i], label="95% at each x, latent f", **BAND)
        axes.set_prop_cycle(color=(BLUE, ORANGE, GREEN, PURPLE))
        axes.plot(AXIS, data["shown"][i].T, lw=0.9)
        axes.axhline(LIMIT, color="black", lw=0.8, ls="--", label="limit")
        _draw_readings(axes, X_READ, Y_READ)
        axes.set(xlim=(0, 10), ylim=(-3, 3))
        axes.set_title(f"{title}: {data['exceeding'][i]:.0%} exceed the limit")
    part.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _regression(f: Any, x: np.ndarray, count: int) -> Data:
    train, test = bumps(X_READ[:, 0], count), bumps(x, count)
    mean, var = f.weight_space_predict(train, Y_READ, test, np.eye(count), NOISE_VAR)
    return {"mean": mean, "deviation": _deviation(var)}


def _gp(f: Any, x: np.ndarray) -> Data:
    return _summary(*f.gp_posterior(X_READ, Y_READ, _points(x), RBF, NOISE_VAR))


def _beside_gp(f: Any, x: np.ndarray, count: int) -> Data:
    gp = {f"gp_{name}": values for name, values in _gp(f, x).items()}
    return _regression(f, x, count) | gp | {"x": x, "count": count}


def features(f: Any, p: int) -> Data:
    return _beside_gp(f, AXIS, p)


def beyond_features(f: Any) -> Data:
    return _beside_gp(f, np.linspace(0, 18, 145), FEATURE_COUNTS[-1])


def draw_features(part: Any, data: Data) -> None:
    axes, below = part.subplots(2, 1, sharex=True, height_ratios=(4, 1))
    x, reach = data["x"], Z95 * data["gp_deviation"]
    _draw_band(axes, x, data)
    axes.plot(x, data["gp_mean"], "--", color=ORANGE, lw=1, label="GP: mean")
    axes.plot(x, data["gp_mean"] + reach, ":", color=ORANGE, lw=1, label="GP: 95%, latent f")
    axes.plot(x, data["gp_mean"] - reach, ":", color=ORANGE, lw=1)
    _draw_readings(axes, X_READ, Y_READ)
    axes.set(xlabel="", xlim=(x[0], x[-1]), ylim=(-3, 3))
    axes.set_title(f"Linear regression on {data['count']} bumps")
    below.plot(x, bumps(x, int(data["count"])), color=GREY, lw=0.7)
    below.set(xlabel="x", ylabel="features")
    part.legend(loc="outside lower center", ncols=3)


def convergence(f: Any) -> Data:
    gp, fits = _gp(f, AXIS), [_regression(f, AXIS, count) for count in FEATURE_COUNTS]
    return {name: [np.abs(fit[name] - gp[name]).max() for fit in fits] for name in gp}


def draw_convergence(part: Any, data: Data) -> None:
    axes = part.subplots()
    axes.semilogy(FEATURE_COUNTS, data["mean"], "o-", color=BLUE, label="mean")
    axes.semilogy(FEATURE_COUNTS, data["deviation"], "s--", color=ORANGE, label="latent deviation")
    axes.set(xlabel="number of features, p", ylabel="largest gap to the GP on [0, 10]")
    axes.set_xticks(FEATURE_COUNTS)
    axes.legend()


BOTH_VIEWS = ["weight_space_predict", "gp_posterior"]
FIGURES = {
    "survivors": Figure(
        survivors, draw_survivors, sliders={"readings": (0, 1, 2, 3, 4, 6, 8)}, size=(8.0, 3.0)
    ),
    "density": Figure(
        density, draw_density, ["gaussian_logpdf"], {"correlation": CORRELATIONS}, size=(4.2, 3.8)
    ),
    "slice": Figure(
        sliced,
        draw_sliced,
        ["condition_gaussian"],
        {"correlation": CORRELATIONS, "seen": (-2.0, 0.0, 1.0, 1.5, 2.5)},
        size=(5.4, 3.5),
    ),
    "beads": Figure(beads, draw_beads, ["condition_gaussian"], {"components": (7, 13, 49)}),
    "noise": Figure(
        noise,
        draw_noise,
        ["gp_posterior"],
        {"noise_var": (0.0001, 0.001, NOISE_VAR, 0.25, 1.0)},
        size=(5.2, 3.8),
    ),
    "prior_mean": Figure(
        prior_mean,
        draw_prior_mean,
        ["gp_posterior"],
        {"prior": ("constant", "zero", "line")},
        size=(5.2, 3.8),
    ),
    "covariance": Figure(covariance, draw_covariance, ["gp_posterior"], size=(6.8, 3.3)),
    "draws": Figure(draws, draw_draws, ["sample_gp_posterior"], size=(8.0, 3.3), random=True),
    "features": Figure(features, draw_features, BOTH_VIEWS, {"p": FEATURE_COUNTS}, size=(5.4, 4.2)),
    "convergence": Figure(convergence, draw_convergence, BOTH_VIEWS),
    "beyond_features": Figure(beyond_features, draw_features, BOTH_VIEWS, size=(5.4, 4.2)),
}
