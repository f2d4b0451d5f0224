"""What a lesson notebook calls: checks, figures and sliders on the student's own functions."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from grader.runner.child import describe
from grader.student import scoreboard
from grader.student.figures import STYLE, Data, Figure, figures_of, target
from grader.student.work import NotReady, Work
from grader.tasks import find_unit

SAME_FIGURE_RTOL = 0.02  # less than an eye can see, more than any allowed jitter moves
SIDE_BY_SIDE_INCHES = 6  # wider figures are stacked


class Lesson:
    def __init__(self, unit: str) -> None:
        self.unit = find_unit(unit)
        self.yours = Work(self.unit)
        plt.rcParams.update(STYLE)

    def check(self, task: str) -> None:
        """The public checks of one task, as in `make test`."""
        stage = os.environ.get("NBGRADER_EXECUTION")
        if stage == "autograde":
            raise RuntimeError("gplab grades this unit, but nbgrader_config.py does not load it.")
        result = self.yours.version(self.unit).result.task(task)
        lines = [
            scoreboard.task_line(result),
            *scoreboard.detail(result),
            *scoreboard.advice(result),
        ]
        if result.status == "not_started":
            lines.append(f"  Write it in {self.unit.filename}, save, and run this cell again.")
        # Validate counts a cell as failed if it writes to stderr. An exception would stop Run All.
        fails_validation = stage == "validate" and result.status != "passed"
        print("\n".join(lines), file=sys.stderr if fails_validation else sys.stdout)

    @contextlib.contextmanager
    def trying(self) -> Iterator[Work]:
        """For experiments with your functions: a failure is reported, and Run All goes on."""
        try:
            yield self.yours
        except NotReady as pointer:
            print(pointer)
        except Exception as error:
            raised = describe(error)
            where = f" at line {raised.line} of your file" if raised.line else ""
            print(f"That raised {raised.kind}{where}: {raised.text}")

    def show(self, name: str, **settings: Any) -> None:
        """Draw a figure with your functions, and the target too if yours differs."""
        figure = figures_of(self.unit)[name]
        settings = figure.defaults | settings
        panels: dict[str, Data] = {}
        with self.trying() as yours, np.errstate(all="ignore"):
            panels["Yours"] = figure.compute(yours, **settings)
        wanted = None
        if figure.needs:
            with contextlib.suppress(np.linalg.LinAlgError, ValueError):  # broken on purpose
                wanted = target(self.unit, name, settings)
        if wanted and not (panels and self._agrees(figure, panels["Yours"], wanted)):
            panels["Target"] = wanted
        if panels:
            self._draw(figure, panels)

    def explore(self, name: str) -> None:
        """`show`, with a slider for each setting."""
        import ipywidgets as widgets
        from IPython.display import display

        figure = figures_of(self.unit)[name]
        sliders = {
            key: widgets.SelectionSlider(
                options=values,
                value=figure.defaults[key],
                description=key,
                continuous_update=False,
                style={"description_width": "8em"},
                layout={"width": "28em"},
            )
            for key, values in figure.sliders.items()
        }
        output = widgets.interactive_output(lambda **chosen: self.show(name, **chosen), sliders)
        display(widgets.VBox([*sliders.values(), output]))

    def _agrees(self, figure: Figure, yours: Data, wanted: Data) -> bool:
        if figure.random:
            tasks = self.yours.version(self.unit).result.tasks
            return all(task.status == "passed" for task in tasks if task.name in figure.needs)
        return all(_close(yours.get(key), value) for key, value in wanted.items())

    def _draw(self, figure: Figure, panels: dict[str, Data]) -> None:
        (width, height), count = figure.size, len(panels)
        rows, columns = (1, count) if width <= SIDE_BY_SIDE_INCHES else (count, 1)
        canvas = plt.figure(figsize=(width * columns, height * rows), layout="constrained")
        parts = canvas.subfigures(rows, columns, squeeze=False).ravel()
        for part, (title, data) in zip(parts, panels.items(), strict=True):
            if "Target" in panels:
                part.suptitle(title, fontweight="bold")
            try:
                figure.draw(part, data)
            except (ValueError, TypeError, IndexError) as error:
                if title == "Target" or not figure.needs:
                    raise
                print(f"Your numbers cannot be drawn ({error}). Check their shapes.")
        plt.show()


def _close(yours: Any, wanted: Any) -> bool:
    yours, wanted = np.asarray(yours), np.asarray(wanted)
    if yours.shape != wanted.shape or yours.dtype.kind not in "fiub":
        return np.array_equal(yours, wanted)
    scale = np.abs(wanted[np.isfinite(wanted)].astype(float)).max(initial=0)
    return np.allclose(yours, wanted, rtol=0, atol=SAME_FIGURE_RTOL * scale + 1e-5, equal_nan=True)
