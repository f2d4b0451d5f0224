"""Give each sender one student id, the same in every unit, and never another person's."""

import itertools
import re
import shutil
from collections import Counter, defaultdict

from nbgrader import api
from sqlalchemy import select

from grader.course import naming, roster
from grader.course.collect.senders import Sender
from grader.course.collect.times import Times
from grader.course.course import Course
from grader.course.roster import CANVAS, FOLDER, MOODLE, Origin
from grader.tasks import Unit, units

ANONYMOUS = "participant"  # everyone's name in Moodle while marking is anonymous


def _spelling(name: str) -> str:
    return " ".join(naming.words(name))


def _twins(names: dict[str, str]) -> list[str]:
    counts = Counter(map(_spelling, filter(None, names.values())))
    return [key for key, name in names.items() if counts[_spelling(name)] > 1]


class Register:
    def __init__(self, course: Course, gradebook: api.Gradebook, unit: Unit, times: Times) -> None:
        self.course, self.db, self.unit, self.times = course, gradebook.db, unit, times
        self.rows = {row.id: row for row in self.db.scalars(select(api.Student))}
        self.rosters = {other.name: roster.load(course, other) for other in units().values()}
        self.roster = self.rosters[unit.name]
        self.ids = {*self.rows, *course.submitters(unit), *itertools.chain(*self.rosters.values())}
        self.taken = {student.casefold() for student in self.ids}
        self.notices: list[tuple[str, str]] = []
        self._renamed: set[str] = set()  # students whose id is not their folder's name
        self._shared: set[str] = set()  # names that several people are known to have
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)

    def enrol(self, senders: list[Sender]) -> dict[str, Sender]:
        """By student id. The gradebook and the rosters are saved."""
        self._survey(senders)
        self._undo_doubtful_links()
        known = {key: s for s, origin in self.roster.items() for key in origin.keys.items()}
        enrolled: dict[str, Sender] = {}
        # Whoever can have their own name as their id goes first.
        for sender in sorted(senders, key=lambda s: (s.key not in self.ids, s.key != _id_for(s))):
            student = known.get((sender.source, sender.key)) or self._place(sender)
            self._describe(student, sender)
            enrolled[student] = sender
        self.save()
        self.db.commit()
        return dict(sorted(enrolled.items()))

    def save(self) -> None:
        for name, origins in self.rosters.items():
            if origins:
                roster.save(self.course, units()[name], origins)

    def _survey(self, senders: list[Sender]) -> None:
        index = self._index
        for student in self.ids:
            index["id", student.casefold()].add(student)
        for row in self.rows.values():
            index[CANVAS, row.lms_user_id].add(row.id)
            index["email", (row.email or row.id).casefold()].add(row.id)
            index["name", _spelling(f"{row.first_name or ''} {row.last_name or ''}")].add(row.id)
        for name, origins in self.rosters.items():
            participants = {}
            for student, origin in origins.items():
                if folder := origin.keys.get(FOLDER):
                    index[FOLDER, folder].add(student)
                    if folder.casefold() != student.casefold():
                        self._renamed.add(student)
                if MOODLE in origin.keys:
                    participants[origin.keys[MOODLE]] = origin.name
                    index["name", _spelling(origin.name)].add(student)
                if origin.has_namesake:
                    self._shared.add(_spelling(origin.name))
            if name == self.unit.name:
                participants |= {s.key: s.name for s in senders if s.source == MOODLE}
                # The worksheet also lists those who sent nothing.
                self._shared |= {
                    _spelling(participants.get(k, "")) for k in _twins(self.times.names)
                }
            self._shared |= {_spelling(participants[key]) for key in _twins(participants)}

    def _undo_doubtful_links(self) -> None:
        """A link made on a name alone falls when a second person of that name turns up."""
        for name, origins in self.rosters.items():
            for student, origin in list(origins.items()):
                if not origin.by_name or _spelling(origin.name) not in self._shared:
                    continue
                origin.by_name = False
                if student in self._index["email", self._email(origin.keys[MOODLE])]:
                    continue
                sender = Sender(MOODLE, origin.keys[MOODLE], origin.name)
                new = self._new_id(sender)
                origins[new], origin.has_namesake = origins.pop(student), True
                self._row(new, sender)
                self._move(units()[name], student, new)
                self.notices.append(
                    (new, f"was {student} in unit {name}, but two people have that name. The work "
                     "and its marks have moved. Move any extension in gplab.toml too.")
                )  # fmt: skip

    def _move(self, unit: Unit, old: str, new: str) -> None:
        query = select(api.SubmittedAssignment).filter_by(student_id=old).join(api.Assignment)
        for submission in self.db.scalars(query.where(api.Assignment.name == unit.assignment)):
            submission.student = self.rows[new]
        shutil.rmtree(self.course.folder("feedback", old, unit), ignore_errors=True)
        for step in ("submitted", "autograded"):
            before, after = (self.course.folder(step, student, unit) for student in (old, new))
            if before.exists():
                after.parent.mkdir(parents=True, exist_ok=True)
                before.rename(after)

    def _email(self, participant: str) -> str:
        return self.times.emails.get(participant, "").casefold()

    def _place(self, sender: Sender) -> str:
        """The one student who can be this sender, or else a new one."""
        index, key, by_name = self._index, sender.key, False
        spelling = _spelling(sender.name)
        if sender.source == FOLDER:
            alike = {key} & self.ids or index["id", key.casefold()]
            fits = index[FOLDER, key] or alike - self._renamed
        elif sender.source == CANVAS:
            same_id = {key} & self.ids
            unlinked = {s for s in same_id if s not in self.rows or not self.rows[s].lms_user_id}
            fits = index[CANVAS, key] or unlinked
        else:
            email = self._email(key)
            fits = index["email", email]
            if not fits and spelling not in ("", ANONYMOUS) and spelling not in self._shared:
                named = index["name", spelling] & self.rows.keys()
                fits = {s for s in named if not (email and self.rows[s].email)}
                by_name = not self.times.names.get(key)  # a worksheet would show any namesake
        student = next(iter(fits)) if len(fits) == 1 else None
        if student is None or sender.source in self.roster.get(student, Origin()).keys:
            student, by_name = self._new_id(sender), False
            if sender.source == MOODLE and spelling in self._shared - {ANONYMOUS}:
                self.notices.append((student, "shares a name, and has an id of their own."))
            elif sender.source == FOLDER and student != key:
                self.notices.append((student, f"is the id given to {key}"))
        origin = self.roster.setdefault(student, Origin())
        origin.keys[sender.source] = key
        origin.by_name |= by_name
        return student

    def _new_id(self, sender: Sender) -> str:
        base = _id_for(sender)
        if sender.source == MOODLE and (
            base.casefold() in self.taken or _spelling(sender.name) in {ANONYMOUS, *self._shared}
        ):
            base = f"{base}-{sender.key}"
        options = itertools.chain([base], (f"{base}-{n}" for n in itertools.count(2)))
        student = next(option for option in options if option.casefold() not in self.taken)
        self.taken.add(student.casefold())
        return student

    def _describe(self, student: str, sender: Sender) -> None:
        row, origin = self._row(student, sender), self.roster[student]
        if sender.source != FOLDER:
            origin.name, origin.feedback_path = sender.name, sender.feedback_path
        if sender.source == CANVAS and sender.key.isdigit():
            row.lms_user_id = sender.key
        if sender.source == MOODLE:
            origin.has_namesake = _spelling(sender.name) in self._shared
            origin.by_name &= not self.times.names.get(sender.key)
            row.email = row.email or self.times.emails.get(sender.key) or None

    def _row(self, student: str, sender: Sender) -> api.Student:
        """What the instructor has entered stays."""
        if student not in self.rows:
            self.rows[student] = api.Student(id=student)
            self.db.add(self.rows[student])
        row = self.rows[student]
        if sender.name and not row.first_name and not row.last_name:
            # The formgrader writes names into its pages unescaped.
            first, _, last = re.sub(r'[<>"]', "", sender.name)[:128].rpartition(" ")
            row.first_name, row.last_name = first or None, last
        return row


def _id_for(sender: Sender) -> str:
    readable = "-".join(naming.words(sender.name)) or ANONYMOUS
    return naming.safe(readable if sender.source == MOODLE else sender.key)
