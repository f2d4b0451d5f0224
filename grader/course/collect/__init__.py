"""Put an LMS download, a zip or a folder into `submitted/`."""

import itertools
import shutil
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path, PurePosixPath

from grader.course.collect.store import OTHER_FILES, Store, staging, write_beside, write_notes
from grader.course.core import naming
from grader.course.core.archive import File, opened
from grader.course.core.chooser import (
    AS_SENT,
    CODE,
    NOTEBOOK,
    TIMESTAMP,
    Contents,
    SubmittedFiles,
    choose,
)
from grader.course.core.course import Course
from grader.course.core.gradebook import UnitGradebook
from grader.course.lms import DOWNLOADS
from grader.course.lms.download import Download, Upload
from grader.course.lms.times import Times, read_times
from grader.errors import UserError
from grader.tasks import Unit
from grader.terminal import wrap

MAX_NAMED = 10  # files named in one line
MAX_VERSIONS = 20  # of one student's code, or of their notebook


def collect(course: Course, unit: Unit, archive: Path, times: Path | None = None) -> list[str]:
    submitted = course.root / course.directory.submitted_directory
    if submitted.is_relative_to(archive.resolve()) or archive.resolve().is_relative_to(submitted):
        raise UserError(f"{archive} overlaps {submitted}. Keep the download in its own folder.")
    handed_in, store = (
        read_times(times, course.settings.timezone) if times else Times(),
        Store(course, unit),
    )
    with opened(archive) as files, course.gradebook() as gradebook:
        download, paths = _recognise(UnitGradebook(course, gradebook, unit), handed_in, files)
        uploads, claimed = download.sort_out(paths)
        # Work is read again when it is stored, so that a class need not fit in memory.
        with_work = {upload.key for upload in uploads if _is_usable(_choose(store, upload))}
        if not with_work:
            raise UserError(_nothing_found(store, archive, uploads, files))
        if handed_in.names and not handed_in.names.keys() & {upload.key for upload in uploads}:
            raise UserError(f"{times} lists nobody in {archive}. Is it another assignment's?")
        strays = [u for u in uploads if u.key not in with_work and not download.is_student(u)]
        students = download.enrol([upload for upload in uploads if upload not in strays])
        try:
            for student, upload in students.items():
                moment = handed_in.find(student, upload.key, students)
                _take(store, download, student, upload, moment)
                if times and not moment:
                    store.told.add(f"No time in {times}", student)
        finally:
            download.save()
            shutil.rmtree(staging(course))
        for stray in strays:
            _set_aside(store, naming.safe(stray.key), stray, _choose(store, stray))
        store.keep("unmatched", unmatched := [file for file in files if file not in claimed])
    for file in unmatched:
        store.told.add(
            f"Matched to no student, but kept in {store.saved / 'unmatched'}", str(file.path)
        )
    for notice in download.notices:
        store.told.add("Student ids", notice)
    return store.lines(f" from {download.source}" * (type(download) is not Download))


def _recognise(
    book: UnitGradebook, times: Times, files: list[File]
) -> tuple[Download, dict[File, PurePosixPath]]:
    """The kind of download, and each file's path below any folders that wrap it."""
    plain = Download(book, times)
    paths = {f: f.path for f in files if not f.path.is_absolute() and ".." not in f.path.parts}
    while not (lms := next((kind for kind in DOWNLOADS if kind.recognises(paths.values())), None)):
        if not (top := plain.wrapper(paths.values())):
            return plain, paths
        paths = {f: p.relative_to(top) for f, p in paths.items() if p.parent.parts[:1] == (top,)}
    return lms(book, times), paths


def _choose(store: Store, upload: Upload) -> SubmittedFiles:
    files = choose(upload.files, store.unit, store.course.known_units.values(), store.handed_out)
    if max(len(files.code), len(files.notebooks)) > MAX_VERSIONS:
        return SubmittedFiles(problems=[f"There are over {MAX_VERSIONS} versions of one file."])
    return files


def _is_usable(files: SubmittedFiles) -> bool:
    """Without code, a notebook will do, unless the code may be in what could not be read."""
    return bool(files.code or (files.notebooks and not files.problems))


def _take(
    store: Store, download: Download, student: str, upload: Upload, moment: datetime | None
) -> None:
    unit, told, origin = store.unit, store.told, download.roster[student]
    files, folder = _choose(store, upload), store.course.folder("submitted", student, unit)
    if not _is_usable(files):
        origin.problem = _set_aside(store, student, upload, files)
        if folder.exists():  # the marker has to know of what came after it
            earlier = store.submission(folder)
            write_notes(folder, earlier.is_flagged_late, [*earlier.files.problems, origin.problem])
            told.add("An earlier attempt still stands", student)
        return
    staged = staging(store.course)
    _write_versions(staged, files.code, unit.filename)
    _write_versions(staged, files.notebooks, unit.notebook)
    for path, data in files.others.items():
        write_beside(staged / OTHER_FILES, path.name, data)
    write_notes(staged, upload.is_late, files.problems[:MAX_NAMED])
    if moment:
        (staged / TIMESTAMP).write_text(f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC")
    attempts = origin.attempts.setdefault(download.source, [])
    is_repeat = attempts[-1:] == [files.attempt]
    if not store.put(student, staged, is_repeat):
        return
    if not is_repeat:
        if files.attempt in attempts and not moment:
            told.add("Back to an attempt that was replaced before. Is it an old download?", student)
        attempts.append(files.attempt)
    origin.problem = ""
    if len(files.code) > 1 and (undecided := store.submission(folder).undecided):
        told.add("You need to choose a file", f"{student} sent {_some(files.code)}. {undecided}")
    if not files.code:
        told.add("A notebook but no code", student)
    if upload.is_late and not moment:
        told.add("Flagged late by Canvas. A late penalty needs the time (--times)", student)
    if files.unused:
        store.keep(f"unused/{student}", dict.fromkeys(files.unused.values()))
        line = " ".join([f"{student}: {_some(files.unused)}.", *files.problems[:MAX_NAMED]])
        told.add(f"Other files, kept in {store.saved / 'unused'}", line)


def _write_versions(folder: Path, versions: Contents, wanted: str) -> None:
    """Of several versions none gets the unit's own name, which would make it the chosen one."""
    stem, suffix = wanted.rsplit(".", 1)
    for path, data in versions.items():
        own = naming.safe(CODE.sub("", NOTEBOOK.sub("", path.name)))
        own = own if stem in own.lower() else f"{stem} - {own}"
        marks = itertools.chain([""], (f", {n}" for n in itertools.count(2)))
        names = [wanted] if len(versions) == 1 else (f"{own}{AS_SENT}{m}).{suffix}" for m in marks)
        next(folder / name for name in names if not (folder / name).exists()).write_bytes(data)


def _set_aside(store: Store, student: str, upload: Upload, files: SubmittedFiles) -> str:
    store.counts["without usable work"] += 1
    store.keep(f"unused/{student}", upload.files)
    sent = _some(file.path for file in upload.files)
    problem = " ".join([f"Sent {sent}, with no usable work.", *files.problems[:MAX_NAMED]])
    store.told.add(f"Not collected, but kept in {store.saved / 'unused'}", f"{student}: {problem}")
    return problem


def _nothing_found(store: Store, archive: Path, uploads: list[Upload], files: list[File]) -> str:
    problems = [problem for u in uploads[:MAX_NAMED] for problem in _choose(store, u).problems]
    found = " ".join([f"It holds {_some(file.path for file in files) or 'no files'}.", *problems])
    return wrap(
        f"{archive} has no student's work for unit {store.unit.name}, so nothing was collected. "
        f"{found} Give a Canvas or Moodle download, or a folder with "
        f"STUDENT/{store.unit.filename}, STUDENT.py or STUDENT.zip in it. "
        "For another unit, use --unit."
    )


def _some(paths: Iterable[object]) -> str:
    names = list(map(str, paths))
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more
