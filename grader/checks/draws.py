"""Judge random draws by their distribution. docs/grading.md derives the false-alarm rate.

Every comparison uses a tail bound that holds exactly at any sample size, and gives a right
sampler a chance of at most `ALARM` per tail of failing it.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from grader.checks.allowances import allowed_jitter, widened
from grader.checks.expect import Expectation, Fault, Shaped
from grader.checks.form import Reading

ALARM = 1e-11
SURPRISE = -math.log(ALARM)
Z_LIMIT = math.sqrt(2 * SURPRISE)
ASPECTS = ("mean", "independence", "covariance", "shape")
# A direction may gain the allowed jitter a few times over, or lose it to a clipped eigenvalue.
JITTER_GAIN, JITTER_LOSS = 4e-6, 1e-6  # at the default jitter; a course can widen them
DRIFT = 1e-3  # relative: what jitter on a training covariance does to a posterior
CLEAR_VARIANCE = 1e-2  # directions with this much are whitened; jitter is lost in it
MANY = 200  # draws needed before anything finer than the variances is looked at
MAX_DIRECTIONS = 8  # whitened, for the checks whose number grows with the dimension
LAGS = (1, 2, 3)
BIN_EDGES = (0.0, 0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 3.1, 4.0, math.inf)  # of |z|
LIKENESS = 5  # standard errors within which two samples show the same mistake


@dataclass(frozen=True)
class Draws(Expectation):
    """`n` independent rows from N(mean, cov). `aspects` limits what is looked at."""

    mean: np.ndarray
    cov: np.ndarray
    n: int
    aspects: tuple[str, ...] = ASPECTS

    @cached_property
    def _axes(self) -> tuple[np.ndarray, np.ndarray]:
        """Variances and principal axes, largest first. Along these, draws are independent."""
        variances, axes = np.linalg.eigh(self.cov)
        return np.maximum(variances[::-1], 0), axes[:, ::-1]

    def read(self, value: Any, turned: bool) -> Reading:
        return Shaped((self.n, len(self.mean))).read(value, turned)

    def fault(self, value: Any) -> Fault | None:
        if malformed := Shaped((self.n, len(self.mean))).fault(value):
            return malformed
        along = self._along_axes(value)
        variances = self._axes[0]
        clear = min(int((variances >= CLEAR_VARIANCE).sum()), MAX_DIRECTIONS)
        white = along[:clear] / np.sqrt(variances[:clear, None])
        for aspect in self.aspects:
            text = None
            if aspect == "covariance":
                text = self._wrong_variances(along, value)
            if self.n >= MANY and clear:
                text = text or FINE_CHECKS[aspect](white)
            if text:
                return Fault("values", text)
        return None

    def _along_axes(self, value: np.ndarray) -> np.ndarray:
        return self._axes[1].T @ (value - self.mean).T  # (N, n): one direction per row

    def _wrong_variances(self, along: np.ndarray, value: np.ndarray) -> str | None:
        centred = value - self.mean
        # Along each axis, and then at each point.
        variances = np.concatenate([self._axes[0], np.diag(self.cov)])
        squares = [np.einsum("ij,ij->i", along, along), np.einsum("ij,ij->j", centred, centred)]
        seen = np.concatenate(squares) / self.n
        low = np.maximum(variances * (1 - _drift()) - widened(JITTER_LOSS), 0)
        high = variances * (1 + _drift()) + widened(JITTER_GAIN)
        off = _too_large(seen / high, self.n) | _too_small(seen, low, self.n)
        is_axis = np.arange(len(seen)) < len(along)
        for group in (
            is_axis & (variances < widened(JITTER_LOSS)),
            is_axis & (variances >= CLEAR_VARIANCE),
        ):
            if count := int(group.sum()) * self.n:  # pooled, which sees a small shared error
                off[group] |= _too_large((seen / high)[group].mean(), count)
                if low[group].all():
                    off[group] |= _too_small((seen[group] / low[group]).mean(), 1, count)
        if not off.any():
            return None
        sample = centred.T @ centred / self.n
        i, j = np.unravel_index(np.abs(sample - self.cov).argmax(), sample.shape)
        noise = math.sqrt(2 * self.cov[i, i] * self.cov[j, j] / self.n)
        if abs(sample[i, j] - self.cov[i, j]) > LIKENESS * noise:
            what = f"variance at point {i}" if i == j else f"covariance of points {i} and {j}"
            return f"{sample[i, j]:.3g} for the {what}, expected {self.cov[i, j]:.3g}"
        k = int(np.argmax(off * np.abs(np.log((seen + widened(JITTER_LOSS)) / high))))
        where = (
            "along an eigenvector of the covariance" if is_axis[k] else f"at point {k - len(along)}"
        )
        return f"variance {seen[k]:.3g} {where}, expected {variances[k]:.3g}"

    def summarise(self, value: Any) -> Any:
        """A few moments: the draws themselves differ between any two samplers."""
        if not isinstance(value, np.ndarray):
            return value
        form = {"shape": list(value.shape), "finite": bool(np.isfinite(value).all())}
        if self.n < MANY and not Shaped((self.n, len(self.mean))).fault(value):
            return {"form": form, "vague": True}
        if self.n < MANY or Shaped((self.n, len(self.mean))).fault(value):
            return {"form": form}
        along = self._along_axes(value)
        centre = along.mean(axis=1)
        along = along - centre[:, None]
        cov = along @ along.T / self.n
        lead = along[0] / (math.sqrt(cov[0, 0]) + 1e-9)
        form["recentred"] = bool(np.abs(centre).max() < 1e-9)
        form["mirrored"] = len(np.unique(np.abs(value.sum(axis=1)))) < 0.75 * self.n
        moments = {"lag": float(lead[1:] @ lead[:-1]) / self.n, "fourth": float(np.mean(lead**4))}
        return {"form": form, "mean": centre, "cov": cov, **moments}

    def resembles(self, theirs: Any, known: Any) -> bool:
        if not (isinstance(theirs, dict) and isinstance(known, dict)):
            return super().resembles(theirs, known)
        if theirs["form"] != known["form"] or theirs.keys() != known.keys():
            return False
        if "cov" not in known:
            return True
        error = LIKENESS * math.sqrt(2 / self.n)  # of a difference, in units of the spread
        spread = np.sqrt(np.diag(known["cov"]) + widened(JITTER_GAIN) / error)
        if abs(theirs["lag"] - known["lag"]) > error:
            return False
        if known["lag"] > 0.5 or np.trace(known["cov"]) < widened(JITTER_LOSS):
            # Rows this dependent leave the moments to chance; only a frozen sample is telling.
            return bool((np.trace(theirs["cov"]) < widened(JITTER_LOSS)) == (known["lag"] <= 0.5))
        return bool(
            (np.abs(theirs["mean"] - known["mean"]) <= error * spread).all()
            and (
                np.abs(theirs["cov"] - known["cov"]) <= 1.5 * error * np.outer(spread, spread)
            ).all()
            and abs(theirs["fourth"] - known["fourth"]) <= error * known["fourth"] ** 1.5
        )


def is_vague(behaviour: Any) -> bool:
    """Whether this is of a few well-formed draws, which cannot tell one mistake from another."""
    return isinstance(behaviour, dict) and "vague" in behaviour


def _drift() -> float:
    """A wider jitter is no longer lost in the variance of the whitened directions."""
    return max(DRIFT, 2 * allowed_jitter() / CLEAR_VARIANCE)


def _rate(ratio: Any) -> Any:
    """Chernoff: the mean of k squared normals passes `ratio` with chance < exp(-k * rate)."""
    ratio = np.clip(ratio, 1e-300, 1e300)
    return (ratio - 1 - np.log(ratio)) / 2


def _too_large(ratio: Any, count: int) -> Any:
    return ~(np.less_equal(ratio, 1) | (count * _rate(ratio) <= SURPRISE))  # true of nan too


def _too_small(seen: Any, low: Any, count: int) -> Any:
    return (seen < low) & (count * _rate(seen / np.maximum(low, 1e-300)) > SURPRISE)


def _lopsided(terms: np.ndarray) -> bool:
    """Hoeffding: whether the signs in some row are not fair coins, whatever their sizes."""
    sums, squares = terms.sum(axis=1), np.einsum("ij,ij->i", terms, terms)
    sums, squares = np.append(sums, sums.sum()), np.append(squares, squares.sum())
    return not (np.abs(sums) < (Z_LIMIT + 0.1) * np.sqrt(squares)).all()  # 0.1 covers DRIFT


def _wrong_mean(white: np.ndarray) -> str | None:
    return "draws that are not centred on the mean" if _lopsided(white) else None


def _dependent(white: np.ndarray) -> str | None:
    size, n = white.shape
    if any(_lopsided(white[:, lag:] * white[:, :-lag]) for lag in (*LAGS, n // 2)):
        return "rows that depend on one another, expected independent draws"
    # Even in single precision, chance repeats are nowhere near a tenth of the rows.
    if (np.diff(np.sort(np.abs(white[0]))) == 0).mean() > 0.1:
        return "rows that repeat, expected independent draws"
    if _too_small(n * np.mean(white.mean(axis=1) ** 2), np.mean(white**2) / 4, size):
        return "rows that average out exactly, which independent draws never do"
    return None


def _correlated(white: np.ndarray) -> str | None:
    size, n = white.shape
    sample = white @ white.T / n
    i, j = np.triu_indices(size, 1)
    both = (sample[i, i] + sample[j, j]) / 2
    ratios = np.concatenate([both + sample[i, j], both - sample[i, j]])
    if (_too_large(ratios / (1 + _drift()), n) | _too_small(ratios, 1 - _drift(), n)).any():
        return "draws whose points covary in the wrong way"
    return None


def _not_gaussian(white: np.ndarray) -> str | None:
    sizes = np.abs(white)
    beyond = [np.count_nonzero(sizes >= edge) / white.size for edge in BIN_EDGES]
    normal = [math.erfc(edge / math.sqrt(2)) for edge in BIN_EDGES]
    shares = [
        (a - b, p - q) for (a, b), (p, q) in zip(pairwise(beyond), pairwise(normal), strict=True)
    ]
    shares.append((np.count_nonzero(white > 0) / white.size, 0.5))
    if len(white) > 1:  # one scale for a whole row, as in Student's t, shows in the joint sizes
        large = sizes[:2] > 1
        shares.append((np.mean(large[0] & large[1]), normal[3] ** 2))
    counts = [white.size] * len(BIN_EDGES) + [white.shape[1]]
    if np.count_nonzero(sizes > sizes.max() * (1 - 1e-9)) > 3:
        return "draws that are clipped"
    if any(_unlikely(*share, count) for share, count in zip(shares, counts, strict=False)):
        return "draws that are not Gaussian with this covariance"
    return None


def _unlikely(seen: float, chance: float, count: int) -> bool:
    """Chernoff for a binomial share, against the nearest chance that DRIFT allows."""
    chance = min(max(seen, chance * (1 - 10 * _drift())), chance * (1 + 10 * _drift()))
    pairs = ((seen, chance), (1 - seen, 1 - chance))
    return count * sum(p * math.log(p / q) for p, q in pairs if p > 0) > SURPRISE


FINE_CHECKS = {
    "mean": _wrong_mean,
    "independence": _dependent,
    "covariance": _correlated,
    "shape": _not_gaussian,
}
