"""What a lesson notebook calls: checks, figures and sliders on the student's own functions."""

import contextlib
import copy
import dataclasses
import io
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from grader import workspace
from grader.checks import printing
from grader.runner.child import describe
from grader.student.figures import GREY, STYLE, Data, Figure, figures_of
from grader.student.functions import NotReady, StudentFunctions, quietly
from grader.terminal import wrap

SAME_FIGURE_RTOL = 0.02  # less than an eye can see, more than any allowed jitter moves
SIDE_BY_SIDE_INCHES = 6  # wider figures are stacked
YOURS, TARGET, LIKE_TARGET = "Yours", "Target", "Yours, which looks like the target"


class Lesson:
    def __init__(self, unit: str) -> None:
        self.space = workspace.current()
        self.unit = self.space.find(unit)
        self.yours = StudentFunctions(self.space, self.unit)
        plt.close(plt.figure())  # start the notebook's backend before a student's file can
        plt.rcParams.update(STYLE)

    def check(self, task: str) -> None:
        """The public checks of one task, as in `make test`."""
        stage = os.environ.get("NBGRADER_EXECUTION")
        if stage == "autograde":
            raise RuntimeError("gplab grades this unit, but nbgrader_config.py does not load it.")
        try:
            passed, lines = self._report(task)
        except NotReady as pointer:
            passed, lines = False, [str(pointer)]
        # Validate counts a cell as failed if it writes to stderr. An exception would stop Run All.
        fails_validation = stage == "validate" and not passed
        print("\n".join(lines), file=sys.stderr if fails_validation else sys.stdout)

    @contextlib.contextmanager
    def trying(self) -> Iterator[StudentFunctions]:
        """For experiments with your functions: a failure is reported, and Run All goes on."""
        try:
            yield self.yours
        except NotReady as pointer:
            print(pointer)
        except (Exception, SystemExit) as error:
            raised = describe(error)
            where = f" at line {raised.line} of your file" if raised.line else ""
            print(f"That raised {raised.kind}{where}: {raised.text}")

    def show(self, name: str, **settings: Any) -> None:
        """Draw a figure with your functions, and the target too if yours differs."""
        if self._canvas(name, settings):
            plt.show()

    def _canvas(self, name: str, settings: dict[str, Any]) -> Any:
        """The matplotlib figure, or None if there is nothing to draw. Prints any pointers."""
        figure = figures_of(self.unit)[name]
        settings = figure.defaults | settings
        panels: dict[str, Data] = {}
        with self.trying() as yours, quietly():
            panels[YOURS] = figure.compute(_OnCopies(yours), **settings)
        wanted = None
        if figure.needs:
            with contextlib.suppress(np.linalg.LinAlgError, ValueError):  # broken on purpose
                wanted = self.space.target(self.unit, name, settings)
        if wanted and panels and self._agrees(figure, panels[YOURS], wanted):
            panels = {YOURS if figure.random else LIKE_TARGET: panels[YOURS]}
        elif wanted:
            panels[TARGET] = wanted
        return self._draw(figure, panels) if panels else None

    def explore(self, name: str) -> None:
        """`show`, with a slider for each setting."""
        import ipywidgets as widgets
        from IPython.display import DisplayHandle, display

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
        # Not an Output widget: with one, nbclient, and so Validate, now and then stalls.
        words, picture = DisplayHandle(), DisplayHandle()

        def redraw(change: object = None) -> None:
            with contextlib.redirect_stdout(io.StringIO()) as said:
                canvas = self._canvas(name, {key: each.value for key, each in sliders.items()})
            put = DisplayHandle.update if change else DisplayHandle.display
            put(words, {"text/plain": said.getvalue().rstrip()}, raw=True)
            put(picture, canvas or {"text/plain": ""}, raw=not canvas)
            if canvas:
                plt.close(canvas)

        for slider in sliders.values():
            slider.observe(redraw, "value")
        display(widgets.VBox(list(sliders.values())))
        redraw()

    def _report(self, task: str) -> tuple[bool, list[str]]:
        whole = self.yours.version(self.unit).result
        result = whole.task(task)
        # An import would go on using the file as it was before the next edit.
        imported = f"from {self.space.module(self.unit)} import {task}"
        paste = result.paste.replace(imported, f"{task} = lesson.yours.{task}")
        lines = [printing.task_line(result)]
        if result.status == "not_started" and not result.failure:
            lines.append(f"  Write it in {self.unit.filename}, save, and run this cell again.")
        elif result.status == "passed":
            lines += printing.advice(result)
        else:
            lines += printing.detail(dataclasses.replace(result, paste=paste))
            lines += ["", *map(wrap, whole.notes), f"For a nudge: make hint TASK={task}"]
        return result.status == "passed", lines

    def _agrees(self, figure: Figure, yours: Data, wanted: Data) -> bool:
        if figure.random:
            tasks = self.yours.version(self.unit).result.tasks
            return all(task.status == "passed" for task in tasks if task.name in figure.needs)
        return all(_close(yours.get(key), value) for key, value in wanted.items())

    def _draw(self, figure: Figure, panels: dict[str, Data]) -> Any:
        (width, height), count = figure.size, len(panels)
        rows, columns = (1, count) if width <= SIDE_BY_SIDE_INCHES else (count, 1)
        canvas = plt.figure(figsize=(width * columns, height * rows), layout="constrained")
        parts = canvas.subfigures(rows, columns, squeeze=False).ravel()
        for part, (title, data) in zip(parts, panels.items(), strict=True):
            if figure.needs:
                part.suptitle(title, fontweight="bold")
            if title == TARGET or not figure.needs:
                figure.draw(part, data)
            elif error := _drawing_error(figure, part, data):
                print(f"Your numbers cannot be drawn ({error}). Check their shapes.")
                part.clear()
                part.text(0.5, 0.5, "Yours cannot be drawn", ha="center", color=GREY)
        return canvas


class _OnCopies:
    """The student's functions, unable to spoil a figure's data by changing an argument."""

    def __init__(self, work: StudentFunctions) -> None:
        self._work = work

    def __getattr__(self, task: str) -> Callable[..., Any]:
        function = getattr(self._work, task)

        def on_copies(*args: Any, **options: Any) -> Any:
            copies = (arg if callable(arg) else copy.copy(arg) for arg in args)
            return function(*copies, **options)

        setattr(self, task, on_copies)  # a kernel may be looked up once per pair of points
        return on_copies


def _drawing_error(figure: Figure, part: Any, data: Data) -> Exception | None:
    """A wrong function can return anything at all."""
    try:
        with warnings.catch_warnings(action="ignore"):
            figure.draw(part, data)
    except Exception as error:
        return error
    return None


def _close(yours: Any, wanted: Any) -> bool:
    try:
        yours, wanted = np.asarray(yours), np.asarray(wanted)
    except ValueError:  # rows of different lengths
        return False
    if yours.shape != wanted.shape or yours.dtype.kind not in "fiub":
        return np.array_equal(yours, wanted)
    scale = np.abs(wanted[np.isfinite(wanted)].astype(float)).max(initial=0)
    return np.allclose(yours, wanted, rtol=0, atol=SAME_FIGURE_RTOL * scale + 1e-5, equal_nan=True)
