"""The two ways in which a command stops early."""


class UserError(Exception):
    """Something the person at the keyboard can put right. The message says what."""


class GraderFault(Exception):
    """The grader itself went wrong. This is never turned into a student's score."""
