"""The figures of the lesson `practice`, and the data behind them."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from grader.runner.kernels import Smooth
from grader.student.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, Data, Figure

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]
GP_TASKS = ("gp_predict_mean", "gp_predict_variance")
LEAST_NOISE = 1e-4  # the least that a task must handle; with it, an interval is as good as latent
WIDE = (8.0, 3.2)

# The reactor is simulated. Its kernel and noise maximise the marginal likelihood, to two digits.
TEMPERATURES = np.concatenate([np.linspace(150, 204, 28), np.linspace(228, 260, 17)])
TRUE_NOISE_SD = 2.5
PRIOR_MEAN, REACTOR_KERNEL, REACTOR_NOISE = 50.0, Smooth(25.0, 760.0), 6.2
PLACES = {"A": 180, "B": 216, "C": 300}
FAULTY_RUN = 28  # the first one after the gap
TEMPERATURE, CONVERSION = "temperature (°C)", "conversion (%)"

SEARCH_KERNEL, SEARCH_NOISE = Smooth(0.9, 1.0), 0.01
SEARCH_STARTS = (1.0, 2.8, 5.0)
STRATEGIES = ("highest mean", "expected improvement")

# Each kernel and noise_var maximises the marginal likelihood, to two digits.
MISFIT_MODELS = {"A jump": (Smooth(0.46, 0.62), 0.022), "Noise that grows": (Smooth(1.8), 0.15)}

CO2_HELD_BACK_FROM = 1992
# Each model's parameters maximise its marginal likelihood on the earlier years, to three digits.
# A part is (lengthscale, variance); `season` adds the lengthscale, in years, of its slow change.
CO2_MODELS: dict[str, dict[str, Any]] = {
    "trend": {"trend": (43.8, 1610.0), "noise_var": 4.17},
    "+ season": {"trend": (49.4, 2100.0), "season": (2.35, 30.3, 165.0), "noise_var": 0.174},
    "+ irregular": {
        "trend": (48.7, 2100.0),
        "season": (1.57, 11.3, 145.0),
        "irregular": (0.41, 0.132),
        "noise_var": 0.0429,
    },
}


def predict(
    f: Any, X: np.ndarray, y: np.ndarray, X_test: np.ndarray, kernel: Kernel, noise_var: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the latent variance, from the functions of unit `basics`."""
    mean = f.gp_predict_mean(X, y, X_test, kernel, noise_var)
    return mean, _latent_variance(f, X, X_test, kernel, noise_var)


def _latent_variance(
    f: Any, X: np.ndarray, X_test: np.ndarray, kernel: Kernel, noise_var: float
) -> np.ndarray:
    L = np.linalg.cholesky(kernel(X, X) + noise_var * np.eye(len(X)))
    return np.maximum(f.gp_predict_variance(X, X_test, kernel, L, noise_var), 0)


def _share_inside(y: np.ndarray, interval: Any) -> float:
    lower, upper = interval
    return float(np.mean((lower <= y) & (y <= upper)))


def _band(axes: Any, x: np.ndarray, ends: Any, label: str, **style: Any) -> None:
    axes.fill_between(x, *ends, label=label, **{"color": BLUE, "alpha": 0.2, "lw": 0} | style)


def _legend(part: Any, axes: Any, columns: int = 4) -> None:
    part.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def true_conversion(temperature: np.ndarray) -> np.ndarray:
    """The reaction lights off near 190 °C, and the catalyst fails near 285 °C."""
    rising, failing = np.exp((190 - temperature) / 10), np.exp((temperature - 285) / 14)
    return 8 + 84 / (1 + rising) / (1 + failing)


def _run_reactor(temperature: np.ndarray, seed: int) -> np.ndarray:
    noise = np.random.default_rng(seed).normal(0, TRUE_NOISE_SD, len(temperature))
    return true_conversion(temperature) + noise


def reactor() -> tuple[np.ndarray, np.ndarray]:
    """The 45 runs: temperatures (45, 1), and conversions less the prior mean (45,)."""
    return TEMPERATURES[:, None].copy(), _run_reactor(TEMPERATURES, seed=2) - PRIOR_MEAN


def _reactor_posterior(f: Any, temperature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, var = predict(f, *reactor(), temperature[:, None], REACTOR_KERNEL, REACTOR_NOISE)
    return mean + PRIOR_MEAN, var


def _draw_runs(axes: Any) -> None:
    axes.plot(TEMPERATURES, reactor()[1] + PRIOR_MEAN, "o", color="black", ms=3, label="runs")
    axes.set(xlabel=TEMPERATURE, ylabel=CONVERSION)


def _draw_truth(axes: Any, x: np.ndarray, y: np.ndarray) -> None:
    axes.plot(x, y, "--", color=GREY, lw=1, label="truth")


def _draw_places(axes: Any) -> None:
    for letter, x in PLACES.items():
        axes.axvline(x, color=GREY, lw=0.6, ls=":")
        axes.text(x + 1.5, 0.93, letter, color=GREY, transform=axes.get_xaxis_transform())


def draw_question(part: Any, data: Data) -> None:
    axes = part.subplots()
    _draw_runs(axes)
    _draw_places(axes)
    axes.set(xlim=(140, 320), ylim=(0, 105), title="What will the next run give at A, B and C?")


def intervals(f: Any, level: float) -> Data:
    x, new_x = np.linspace(150, 260, 111), np.random.default_rng(0).uniform(150, 260, 400)
    new_y = _run_reactor(new_x, seed=1)
    (mean, var), at_new = _reactor_posterior(f, x), _reactor_posterior(f, new_x)
    data = {"x": x, "mean": mean, "level": level, "new": np.array([new_x, new_y])}
    for name, noise_var in (("latent", LEAST_NOISE), ("observation", REACTOR_NOISE)):
        data[name] = np.array(f.prediction_interval(mean, var, noise_var, level))
        data[f"{name} holds"] = _share_inside(
            new_y, f.prediction_interval(*at_new, noise_var, level)
        )
    return data


def draw_intervals(part: Any, data: Data) -> None:
    whole, close = part.subplots(1, 2)
    x, mean, level = data["x"], data["mean"], float(data["level"])
    new_x, new_y = data["new"]
    for axes, base in ((whole, 0), (close, mean)):
        _band(axes, x, data["observation"] - base, f"{level:.0%}, new observation")
        _band(axes, x, data["latent"] - base, f"{level:.0%}, latent", alpha=0.45)
    _draw_runs(whole)
    whole.set(ylim=(0, 105), title="The fit")
    errors = new_y - np.interp(new_x, x, mean)
    close.plot(new_x, errors, ".", color=ORANGE, ms=2.5, label="new runs")
    wide, narrow = float(data["observation holds"]), float(data["latent holds"])
    close.set(xlabel=TEMPERATURE, ylabel="conversion less the mean", ylim=(-10, 10))
    close.set_title(f"400 new runs: the bands hold {wide:.0%} and {narrow:.0%}")
    _legend(part, close)


def extrapolation(f: Any, degree: int) -> Data:
    x, y = np.linspace(130, 320, 96), reactor()[1] + PRIOR_MEAN
    mean, var = _reactor_posterior(f, x)
    powers, new_powers = (np.vander((t - 205) / 55, degree + 1) for t in (TEMPERATURES, x))
    least_squares = np.linalg.pinv(powers)
    scatter = np.sum((y - powers @ least_squares @ y) ** 2) / (len(y) - degree - 1)
    weights = new_powers @ least_squares
    fit, fit_var = weights @ y, scatter * np.sum(weights**2, axis=1)
    return {
        "x": x,
        "degree": degree,
        "gp": np.array([mean, *f.prediction_interval(mean, var, REACTOR_NOISE)]),
        "polynomial": np.array([fit, *f.prediction_interval(fit, fit_var, scatter)]),
    }


def draw_extrapolation(part: Any, data: Data) -> None:
    panels, x = part.subplots(1, 2, sharey=True), data["x"]
    titles = {"gp": "Gaussian process", "polynomial": f"Polynomial of degree {data['degree']}"}
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        _band(axes, x, data[name][1:], "95%, new observation")
        axes.plot(x, data[name][0], color=BLUE, label="prediction")
        _draw_truth(axes, x, true_conversion(x))
        _draw_runs(axes)
        _draw_places(axes)
        axes.set(xlim=(130, 320), ylim=(-25, 135), title=title)
        axes.label_outer()
    _legend(part, panels[0])


def outlier(f: Any, fault: float) -> Data:
    X, y = reactor()
    y[FAULTY_RUN] += fault
    mean, var = f.leave_one_out(X, y, REACTOR_KERNEL, REACTOR_NOISE)
    seen_mean, seen_var = predict(f, X, y, X, REACTOR_KERNEL, REACTOR_NOISE)
    return {
        "y": y + PRIOR_MEAN,
        "mean": mean + PRIOR_MEAN,
        "left in": (y - seen_mean) / (seen_var + REACTOR_NOISE) ** 0.5,
        "left out": (y - mean) / var**0.5,
    }


def draw_outlier(part: Any, data: Data) -> None:
    runs, errors = part.subplots(1, 2)
    x, faulty = TEMPERATURES, FAULTY_RUN
    runs.plot(x, data["y"], "o", color="black", ms=3, label="runs")
    runs.plot(x, data["mean"], "_", color=BLUE, label="predicted from the other 44")
    runs.set(xlabel=TEMPERATURE, ylabel=CONVERSION, ylim=(0, 110), title="One run is tampered with")
    _band(errors, x[[0, -1]], (-1.96, 1.96), "95%, new observation", color=GREY, alpha=0.15)
    errors.plot(x, data["left out"], "o", color=BLUE, ms=3, label="z, left out")
    errors.plot(x, data["left in"], "x", color=GREEN, ms=3, label="z, left in")
    for axes, values in ((runs, data["y"]), (errors, data["left out"])):
        axes.plot(x[faulty], values[faulty], "o", mfc="none", mec=ORANGE, ms=10)
    out, seen = data["left out"][faulty], data["left in"][faulty]
    errors.set(xlabel=TEMPERATURE, ylabel="z", ylim=(-9, 9))
    errors.set_title(f"Its z is {out:.1f} left out, and {seen:.1f} left in")
    part.legend(loc="outside lower center", ncols=5)


def calibration(f: Any, noise_sd: float) -> Data:
    X, y = reactor()
    mean, var = f.leave_one_out(X, y, REACTOR_KERNEL, noise_sd**2)
    factor, levels = f.calibration_factor(y, mean, var), np.linspace(0.05, 0.95, 10)

    def held(var: np.ndarray) -> list[float]:
        return [_share_inside(y, f.prediction_interval(mean, var, LEAST_NOISE, p)) for p in levels]

    return {"levels": levels, "factor": factor, "raw": held(var), "scaled": held(factor**2 * var)}


def draw_calibration(part: Any, data: Data) -> None:
    axes = part.subplots()
    axes.plot([0, 1], [0, 1], "--", color=GREY, lw=1, label="honest")
    axes.plot(data["levels"], data["raw"], "o-", color=ORANGE, ms=4, label="as predicted")
    axes.plot(data["levels"], data["scaled"], "s-", color=BLUE, ms=4, label="scaled by the factor")
    axes.set(xlabel="level of the interval for a left-out run", ylabel="share of runs inside")
    axes.set_title(f"Calibration factor {float(data['factor']):.2f}")
    _legend(part, axes)


def design(f: Any, n_points: int) -> Data:
    X, candidates = reactor()[0], np.arange(140.0, 301.0, 2.0)[:, None]

    def latent_sd(picks: Any) -> np.ndarray:
        seen = np.concatenate([X, candidates[picks]])
        return np.sqrt(_latent_variance(f, seen, candidates, REACTOR_KERNEL, REACTOR_NOISE))

    in_turn = f.choose_next_points(X, candidates, REACTOR_KERNEL, REACTOR_NOISE, n_points)
    before = latent_sd([])
    at_once = np.argsort(-before)[:n_points]
    return {
        "x": candidates[:, 0],
        "before": before,
        "picks": candidates[np.array([at_once, in_turn]), 0],
        "after": np.array([latent_sd(at_once), latent_sd(in_turn)]),
    }


def draw_design(part: Any, data: Data) -> None:
    panels, x = part.subplots(1, 2, sharey=True), data["x"]
    titles = ("Ranked once", "Chosen in turn")
    for axes, title, picks, after in zip(panels, titles, data["picks"], data["after"], strict=True):
        axes.plot(x, data["before"], color=GREY, lw=1, label="now")
        axes.plot(x, after, color=BLUE, label="after the new runs")
        axes.plot(TEMPERATURES, np.full(45, 0.55), "|", color="black", label="runs so far")
        axes.plot(picks, np.full(len(picks), 0.55), "^", color=ORANGE, ms=5, label="new runs")
        axes.set(xlabel=TEMPERATURE, ylabel="latent standard deviation", yscale="log")
        axes.set_yticks([0.5, 1, 2, 5, 10, 20], ["0.5", "1", "2", "5", "10", "20"])
        axes.set_title(f"{title}: at worst {after.max():.1f} is left")
        axes.label_outer()
    _legend(part, panels[0])


def objective(x: np.ndarray) -> np.ndarray:
    """A low peak at 2.2 and a high one at 7.6."""
    return np.exp(-((x - 2.2) ** 2) / 2) + 1.7 * np.exp(-((x - 7.6) ** 2) / 1.5) - 0.2


def search(f: Any, strategy: str, runs: int) -> Data:
    x, tried = np.linspace(0, 10, 101), list(SEARCH_STARTS)
    for _ in range(runs + 1):
        X, y = np.array(tried)[:, None], objective(np.array(tried))
        mean, var = predict(f, X, y, x[:, None], SEARCH_KERNEL, SEARCH_NOISE)
        score = mean if strategy == "highest mean" else f.expected_improvement(mean, var, y.max())
        tried.append(x[np.argmax(score)])
    band = np.array(f.prediction_interval(mean, var, LEAST_NOISE))
    return {"x": x, "tried": tried, "mean": mean, "band": band, "score": score, "by": strategy}


def draw_search(part: Any, data: Data) -> None:
    model, score = part.subplots(2, 1, sharex=True, height_ratios=(2, 1))
    x, tried, upcoming = data["x"], np.array(data["tried"][:-1]), data["tried"][-1]
    _band(model, x, data["band"], "95%, latent")
    model.plot(x, data["mean"], color=BLUE, label="mean")
    _draw_truth(model, x, objective(x))
    model.plot(tried, objective(tried), "o", color="black", ms=4, label="tried")
    model.set(ylabel="f(x)", ylim=(-2.2, 2.4))
    model.set_title(f"Best so far {objective(tried).max():.2f}, of a possible 1.50")
    score.plot(x, data["score"], color=GREEN)
    score.set(xlabel="x", ylabel=str(data["by"]).replace(" ", "\n"))
    for axes in (model, score):
        axes.axvline(upcoming, color=ORANGE, lw=1, label="next")
    _legend(part, model, 5)


def waves(n: int) -> tuple[np.ndarray, np.ndarray]:
    """`n` points on [0, 10] with noise variance 0.09, to go with a unit RBF kernel."""
    rng = np.random.default_rng(4)
    x = rng.uniform(0, 10, n)
    return x[:, None], np.sin(1.3 * x) + 0.5 * np.cos(0.6 * x) + rng.normal(0, 0.3, n)


def inducing_points(f: Any, n_inducing: int) -> Data:
    (X, y), x, z = waves(300), np.linspace(-2, 12, 141), np.linspace(0, 10, n_inducing)
    mean, var = f.sparse_gp_predict(X, y, x[:, None], z[:, None], Smooth(), 0.09)
    exact = predict(f, X, y, x[:, None], Smooth(), 0.09)
    return {
        "x": x,
        "z": z,
        "mean": mean,
        "band": np.array(f.prediction_interval(mean, var, LEAST_NOISE)),
        "exact": np.array(f.prediction_interval(*exact, LEAST_NOISE)),
    }


def draw_inducing_points(part: Any, data: Data) -> None:
    axes, x, z = part.subplots(), data["x"], data["z"]
    axes.plot(*waves(300), ".", color=GREY, ms=2)
    _band(axes, x, data["band"], "sparse: 95%, latent", alpha=0.3)
    axes.plot(x, data["mean"], color=BLUE, label="sparse: mean")
    axes.plot(x, data["exact"].T, color=ORANGE, lw=0.8, label=["exact: 95%, latent", None])
    axes.plot(z, np.full(len(z), -2.8), "^", color=PURPLE, label="inducing points")
    axes.set(xlabel="x", ylabel="f(x)", ylim=(-3, 3))
    axes.set_title(f"300 observations, {len(z)} inducing points")
    _legend(part, axes)


def misfits(f: Any) -> Data:
    x, noise = np.linspace(0, 10, 120), np.random.default_rng(1).standard_normal(120)
    cases = [np.sign(x - 5) + 0.05 * noise, np.sin(x) + 0.01 * x**2 * noise]
    data: Data = {"x": x, "y": cases, "band": [], "factor": []}
    for y, (kernel, noise_var) in zip(cases, MISFIT_MODELS.values(), strict=True):
        left_out = f.leave_one_out(x[:, None], y, kernel, noise_var)
        fitted = predict(f, x[:, None], y, x[:, None], kernel, noise_var)
        data["band"].append(f.prediction_interval(*fitted, noise_var))
        data["factor"].append(f.calibration_factor(y, *left_out))
    return data


def draw_misfits(part: Any, data: Data) -> None:
    panels = part.subplots(1, 2)
    for i, (axes, name) in enumerate(zip(panels, MISFIT_MODELS, strict=True)):
        _band(axes, data["x"], data["band"][i], "95%, new observation", alpha=0.3)
        axes.plot(data["x"], data["y"][i], ".", color="black", ms=3, label="observations")
        title = f"{name}: calibration factor {float(data['factor'][i]):.2f}"
        axes.set(xlabel="x", ylabel="y", title=title)
    _legend(part, panels[0])


@cache
def _monthly_co2() -> tuple[np.ndarray, np.ndarray]:
    date, weekly = np.loadtxt(Path(__file__).with_name("practice_co2.csv"), delimiter=",").T
    months, month = np.unique(date // 100, return_inverse=True)
    year = months // 100 + (months % 100 - 0.5) / 12
    return year, np.bincount(month, weekly) / np.bincount(month)


def co2() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Monthly averages in ppm against the year: X, y, and then X and y of the held-back years."""
    year, ppm = _monthly_co2()
    early = year < CO2_HELD_BACK_FROM
    return year[early, None], ppm[early], year[~early, None], ppm[~early]


def _draw_co2(axes: Any) -> None:
    X, y, _, _ = co2()
    axes.plot(X, y, ".", color="black", ms=1.5, label="training months")
    axes.set(xlabel="year", ylabel="CO$_2$ (ppm)")


def draw_co2_question(part: Any, data: Data) -> None:
    axes = part.subplots()
    _draw_co2(axes)
    axes.axvspan(CO2_HELD_BACK_FROM, 2002, color=GREY, alpha=0.12, lw=0)
    axes.text(1997, 320, "held back", ha="center", color=GREY)
    axes.set(xlim=(1957, 2002), ylim=(310, 380), title="Mauna Loa: what comes next?")


def co2_kernel(f: Any, model: str) -> Kernel:
    parts = CO2_MODELS[model]
    terms: list[list[Kernel]] = [[Smooth(*parts["trend"])]]
    if season := parts.get("season"):
        terms.append([lambda A, B: f.periodic_kernel(A, B, *season[:2], 1.0), Smooth(season[2])])
    if irregular := parts.get("irregular"):
        terms.append([lambda A, B: f.matern_kernel(A, B, *irregular, 1.5)])
    return lambda A, B: f.combine_kernels(A, B, terms)


def co2_forecast(f: Any, model: str) -> Data:
    X, y, X_later, y_later = co2()
    noise_var = CO2_MODELS[model]["noise_var"]
    mean, var = predict(f, X, y - y.mean(), X_later, co2_kernel(f, model), noise_var)
    mean = mean + y.mean()
    band = np.array(f.prediction_interval(mean, var, noise_var))
    return {
        "model": model,
        "errors": y_later - mean,
        "band": band - mean,
        "rmse": f.calibration_factor(y_later, mean, np.ones(len(mean))),
        "inside": _share_inside(y_later, band),
        "factor": f.calibration_factor(y_later, mean, var + noise_var),
    }


def draw_co2_forecast(part: Any, data: Data) -> None:
    forecast, errors = part.subplots(1, 2)
    _, _, X_later, y_later = co2()
    year, mean = X_later[:, 0], y_later - data["errors"]
    _draw_co2(forecast)
    forecast.plot(year, mean, color=BLUE, lw=0.8, label="forecast")
    for axes, centre in ((forecast, mean), (errors, 0)):
        _band(axes, year, centre + data["band"], "95%, new observation", alpha=0.3)
        axes.plot(year, centre + data["errors"], ".", color=ORANGE, ms=2.5, label="held back")
    rmse, inside, factor = (float(data[name]) for name in ("rmse", "inside", "factor"))
    forecast.set(xlim=(1986, 2002), ylim=(342, 380), xticks=(1988, 1992, 1996, 2000))
    forecast.set_title(f"Model '{data['model']}': RMS error {rmse:.2f} ppm")
    errors.set(xlabel="year", ylabel="observed less forecast (ppm)", ylim=(-7.5, 7.5))
    errors.set_title(f"{inside:.0%} inside the band; calibration factor {factor:.2f}")
    _legend(part, forecast)


def _nothing(f: Any) -> Data:
    return {}


BANDS = (*GP_TASKS, "prediction_interval")
CHECKS = ("leave_one_out", "calibration_factor")
KERNELS = ("periodic_kernel", "matern_kernel", "combine_kernels")
FIGURES = {
    "question": Figure(_nothing, draw_question, size=(6.5, 3.0)),
    "intervals": Figure(
        intervals, draw_intervals, BANDS, {"level": (0.5, 0.8, 0.95, 0.99)}, size=WIDE
    ),
    "extrapolation": Figure(
        extrapolation, draw_extrapolation, BANDS, {"degree": (1, 2, 3, 5, 9)}, size=WIDE
    ),
    "outlier": Figure(
        outlier,
        draw_outlier,
        (*GP_TASKS, "leave_one_out"),
        {"fault": (-20, -15, -10, -5, 0)},
        size=WIDE,
    ),
    "calibration": Figure(
        calibration,
        draw_calibration,
        (*CHECKS, "prediction_interval"),
        {"noise_sd": (0.25, 0.5, 1.0, 2.5, 8.0)},
        size=(4.6, 3.6),
    ),
    "design": Figure(
        design,
        draw_design,
        ("gp_predict_variance", "choose_next_points"),
        {"n_points": (1, 2, 4, 6, 8)},
        size=WIDE,
    ),
    "search": Figure(
        search,
        draw_search,
        (*BANDS, "expected_improvement"),
        {"strategy": STRATEGIES, "runs": range(9)},
        size=(6.5, 3.8),
    ),
    "inducing_points": Figure(
        inducing_points,
        draw_inducing_points,
        (*BANDS, "sparse_gp_predict"),
        {"n_inducing": (3, 4, 6, 9, 13)},
        size=(7.0, 3.2),
    ),
    "misfits": Figure(misfits, draw_misfits, (*BANDS, *CHECKS), size=WIDE),
    "co2_question": Figure(_nothing, draw_co2_question, size=(6.5, 3.0)),
    "co2_forecast": Figure(
        co2_forecast,
        draw_co2_forecast,
        (*BANDS, *KERNELS, "calibration_factor"),
        {"model": tuple(CO2_MODELS)},
        size=WIDE,
    ),
}
