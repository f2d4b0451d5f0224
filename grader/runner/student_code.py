"""One student's file, loaded in a child that is replaced whenever it has to be stopped."""

import dataclasses
import marshal
from collections import defaultdict

from grader.runner import libraries
from grader.runner.connection import Connection, Stopped
from grader.runner.launch import Launcher
from grader.runner.limits import Budget, Limits
from grader.runner.source import Program, Skipped, Statement
from grader.runner.wire import Outcome, Raised

TRYOUT_SHARE = 0.25  # of a task's time, for a top-level statement that no function relies on
MAX_STOPS = 3  # after this many, try-outs are skipped unseen; after twice as many, we give up


class StudentCode:
    def __init__(self, program: Program, launcher: Launcher, limits: Limits, seed: int) -> None:
        self.program = program
        self.launcher = launcher
        self.limits = limits
        self.seed = seed
        self.not_run: dict[int, Skipped] = {}  # by position among the statements
        self.budgets: dict[str, Budget] = defaultdict(lambda: Budget.of(limits))
        self.connection: Connection | None = None
        self.last_called: str | None = None
        self.stops = 0

    @property
    def skipped(self) -> list[Skipped]:
        return sorted([*self.program.broken, *self.not_run.values()], key=lambda s: s.line)

    def call(
        self, name: str, arguments: bytes, memory_mb: int | None = None, traced: bool = False
    ) -> Outcome:
        """Call a function with pickled arguments, on its own time budget. May raise Stopped."""
        connection = self._connect(memory_mb)
        try:
            if name != self.last_called:
                connection.request(self.budgets[name], "reseed", self.seed)
                self.last_called = name
            return connection.request(self.budgets[name], "call", name, arguments, traced)
        except Stopped:
            self.close()
            raise

    def defines(self, name: str, memory_mb: int | None = None) -> bool:
        """Whether there is a function to call. May raise Stopped."""
        connection = self._connect(memory_mb)
        return not connection.request(self.budgets[name], "look_up", name).error

    def runnable(self) -> list[Statement]:
        """Load the file, and return the top-level statements that ran to their end."""
        self._load(self.limits)
        return [s for i, s in enumerate(self.program.statements) if i not in self.not_run]

    def close(self) -> None:
        connection, self.connection, self.last_called = self.connection, None, None
        if connection:
            connection.close()

    def _connect(self, memory_mb: int | None) -> Connection:
        limits = dataclasses.replace(self.limits, memory_mb=memory_mb) if memory_mb else self.limits
        if self.connection and self.connection.limits != limits:
            self.close()
        return self.connection or self._load(limits)

    def _load(self, limits: Limits) -> Connection:
        modules = libraries.slow_imports(self.program.text, limits.libraries)
        while self.stops < 2 * MAX_STOPS:
            self.connection = Connection(self.launcher, limits, modules)
            try:
                self._run_top_level(self.connection)
                return self.connection
            except Stopped:
                self.stops += 1
                self.close()
        raise Stopped("could not be loaded: top-level code kept hanging or crashing", 0, True)

    def _run_top_level(self, connection: Connection) -> None:
        spent = 0.0
        for position, statement in enumerate(self.program.statements):
            if position in self.not_run:
                continue
            needed = self.program.is_needed(statement)
            if not needed and (self.stops >= MAX_STOPS or spent > self.limits.wall_seconds):
                self._skip(position, statement, "was not run: the code above it took too long")
                continue
            budget = Budget.of(self.limits, 1 if needed else TRYOUT_SHARE)
            try:
                error = connection.request(budget, "run", marshal.dumps(statement.code)).error
            except Stopped as stop:
                self._skip(position, statement, stop.reason)
                raise
            spent += budget.wall
            if spent > 3 * self.limits.wall_seconds:
                self.stops = 2 * MAX_STOPS
                raise Stopped("took too long to load", 0, by_limit=True)
            if error:
                self._skip(position, statement, _failure(error))

    def _skip(self, position: int, statement: Statement, reason: str) -> None:
        self.not_run[position] = Skipped(statement.node.lineno, reason, statement.binds)


def _failure(error: Raised) -> str:
    if error.kind == "EOFError":
        return "asks for input"
    if error.kind == "SystemExit":
        return "exits"
    return f"raised {error.kind}: {error.text}"
