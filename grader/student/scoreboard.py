"""A result in the terminal: a line per task, the first failure in detail, one next step."""

from grader.checks.printing import advice, detail, task_line
from grader.checks.result import Result
from grader.terminal import WIDTH, bar, wrap


def scoreboard(result: Result, file: str, whole_unit: bool, option: str) -> str:
    width = max(len(task.name) for task in result.tasks)
    lines = [f"{result.unit} ({file})", *(task_line(task, width) for task in result.tasks)]
    unfinished = [task for task in result.tasks if task.status != "passed"]
    failing = next((task for task in unfinished if task.failure or task.findings), None)
    if failing:
        where = f"{file}:{failing.lines[0]}" if failing.lines else file
        lines += ["", f"{failing.name} ({where})", *detail(failing)]
    else:
        lines += [line for task in result.tasks for line in advice(task)]
    if notes := result.notes:
        lines += ["", *(wrap(note, rest="  ") for note in notes)]
    done, total = len(result.tasks) - len(unfinished), len(result.tasks)
    lines += ["", f"{bar(done, total)} {done} of {total} tasks passed"]
    if unfinished:
        name = (failing or unfinished[0]).name
        step, nudge = (
            f"Next: {'fix' if failing else 'write'} {name}.",
            f"For a nudge: make hint TASK={name}",
        )
        lines.append(f"{step}{' ' if len(step + nudge) < WIDTH else chr(10)}{nudge}")
    elif whole_unit:
        lines.append(f"Next: hand it in with make submit{option}")
    else:
        lines.append(f"Next: check the whole unit with make test{option}")
    return "\n".join(lines)
