"""Put an LMS download, a zip or a folder into `submitted/`."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from grader.course import naming
from grader.course.collect import download, store
from grader.course.collect.download import File
from grader.course.collect.senders import Sender, sort_out
from grader.course.collect.students import Register
from grader.course.collect.times import Times, read_times
from grader.course.collect.work import Work, pick
from grader.course.course import Course
from grader.course.handin import COLLECT_NOTES, TIMESTAMP
from grader.course.roster import FOLDER, Origin
from grader.errors import UserError
from grader.marking.files import holds, update
from grader.tasks import Unit
from grader.terminal import Digest, wrap

LATE_NOTE = "Canvas flags this as late. The flag has no time, so by itself it brings no penalty."
MAX_NAMED = 10  # files named in one line


def collect(course: Course, unit: Unit, archive: Path, times: Path | None = None) -> list[str]:
    submitted = course.root / course.directory.submitted_directory
    if submitted.is_relative_to(archive.resolve()) or archive.resolve().is_relative_to(submitted):
        raise UserError(f"{archive} overlaps {submitted}. Keep the download in its own folder.")
    handed_in = read_times(times, course.settings.timezone) if times else Times()
    with download.opened(archive) as files, course.gradebook() as gradebook:
        register = Register(course, gradebook, unit, handed_in)
        senders, unmatched = sort_out(files, unit, register.ids)
        # Work is read again when it is stored, so that a class need not fit in memory.
        with_work = {sender.key for sender in senders if pick(sender.files, unit).files}
        if not with_work:
            raise UserError(_nothing_found(archive, unit, senders, files))
        if handed_in.names and not handed_in.names.keys() & {sender.key for sender in senders}:
            raise UserError(f"{times} lists nobody in {archive}. Is it another assignment's?")
        # A folder or file without work may be anything, so it does not make a student.
        expected = with_work | register.ids
        strays = [s for s in senders if s.source == FOLDER and s.key not in expected]
        students = register.enrol([sender for sender in senders if sender not in strays])
        run = _Run(course, unit)
        try:
            for student, sender in students.items():
                moment = handed_in.find(student, sender, students)
                run.take(student, sender, register.roster[student], moment)
                if times and not moment:
                    run.told.add(f"No time in {times}", student)
        finally:
            register.save()
        for stray in strays:
            run.set_aside(naming.safe(stray.key), stray, pick(stray.files, unit))
        run.keep_unmatched(unmatched)
    for student, notice in register.notices:
        run.told.add("Student ids", f"{student} {notice}")
    return run.lines(senders[0].source)


def _nothing_found(archive: Path, unit: Unit, senders: list[Sender], files: list[File]) -> str:
    problems = [problem for s in senders[:MAX_NAMED] for problem in pick(s.files, unit).problems]
    found = " ".join([f"It holds {_some(file.path for file in files) or 'no files'}.", *problems])
    return wrap(
        f"{archive} has no student's work for unit {unit.name}, so nothing was collected. {found} "
        f"Give a Canvas or Moodle download, or a folder with STUDENT/{unit.filename}, STUDENT.py "
        "or STUDENT.zip in it. For another unit, use --unit."
    )


def _some(paths: Iterable[object]) -> str:
    names = list(map(str, paths))
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more


class _Run:
    """Stores each student's work, and remembers what to tell the instructor."""

    def __init__(self, course: Course, unit: Unit) -> None:
        self.course, self.unit = course, unit
        self.unused = store.saved(course, unit, "unused")
        self.counts: Counter[str] = Counter()
        self.told = Digest()

    def take(self, student: str, sender: Sender, origin: Origin, moment: datetime | None) -> None:
        work = pick(sender.files, self.unit)
        folder = self.course.folder("submitted", student, self.unit)
        if not work.files:
            origin.problem = self.set_aside(student, sender, work)
            if folder.exists():
                self.told.add("An earlier attempt still stands", student)
            return
        notes = [LATE_NOTE] * sender.is_late + work.problems[:MAX_NAMED]
        side = {COLLECT_NOTES: "".join(f"{note}\n" for note in notes).encode()} if notes else {}
        if moment:
            side[TIMESTAMP] = f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
        attempts = origin.attempts.setdefault(sender.source, [])
        # The digest, not the folder, decides: the instructor may have renamed or mended a file.
        is_repeat = attempts[-1:] == [work.digest] and folder.is_dir()
        if is_repeat or (not attempts and self._is_there(folder, work)):
            self.counts["unchanged"] += 1
            for name, data in ({COLLECT_NOTES: None} | side).items():
                update(folder / name, data)
        elif earlier := store.install(self.course, self.unit, student, work.files | side):
            self._tell_replaced(student, earlier, work.digest in attempts, moment)
        else:
            self.counts["new"] += 1
        if attempts[-1:] != [work.digest]:
            attempts.append(work.digest)
        origin.problem = ""
        self._tell_about(student, sender, work, folder)

    @staticmethod
    def _is_there(folder: Path, work: Work) -> bool:
        return all(holds(folder / name, data) for name, data in work.files.items())

    def _tell_replaced(
        self, student: str, earlier: Path, seen_before: bool, moment: datetime | None
    ) -> None:
        self.counts["replaced"] += 1
        self.told.add("Replaced. The earlier attempt is kept", f"{student}: {earlier}")
        if seen_before:
            self.told.add("Back to an attempt that was replaced before. An old download?", student)
        if not moment and (earlier / TIMESTAMP).exists():
            self.told.add("The earlier attempt had a time, and the new one has none", student)

    def _tell_about(self, student: str, sender: Sender, work: Work, folder: Path) -> None:
        unit = self.unit
        if work.rivals and not all((folder / name).exists() for name in self._wanted(work)):
            heading = f"Rival copies. Name the one that counts {unit.filename} or {unit.notebook}"
            self.told.add(heading, f"{student}: {', '.join(work.rivals)}, in {folder}")
        if not work.has_code:
            self.told.add("A notebook but no code", student)
        if sender.is_late:
            self.told.add("Flagged late by Canvas. Only a time (--times) brings a penalty", student)
        if work.unused:
            store.keep(self.unused / student, dict.fromkeys(work.unused.values()))
            line = " ".join([f"{student}: {_some(work.unused)}.", *work.problems[:MAX_NAMED]])
            self.told.add(f"Other files, kept in {self.unused}", line)

    def _wanted(self, work: Work) -> list[str]:
        suffixes = {Path(name).suffix for name in work.files}
        return [n for n in (self.unit.filename, self.unit.notebook) if Path(n).suffix in suffixes]

    def set_aside(self, student: str, sender: Sender, work: Work) -> str:
        self.counts["without usable work"] += 1
        store.keep(self.unused / student, sender.files)
        sent = _some(file.path for file in sender.files)
        problem = " ".join([f"Sent {sent}, with no usable work.", *work.problems[:MAX_NAMED]])
        self.told.add(f"Not collected, but kept in {self.unused}", f"{student}: {problem}")
        return problem

    def keep_unmatched(self, files: list[File]) -> None:
        folder = store.saved(self.course, self.unit, "unmatched")
        store.keep(folder, files)
        for file in files:
            self.told.add(f"Matched to no student, but kept in {folder}", str(file.path))

    def lines(self, source: str) -> list[str]:
        counts = ", ".join(f"{count} {what}" for what, count in sorted(self.counts.items()))
        lms = f" from {source}" * (source != FOLDER)
        return [f"Collected {self.unit.assignment}{lms}: {counts}.", *self.told.lines()]
