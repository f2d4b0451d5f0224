"""What gplab knows about each LMS. A new one is a module here, and an entry in these two lists."""

from grader.course.lms import canvas, moodle
from grader.course.lms.download import Download
from grader.course.lms.gradesheet import GradeSheet

DOWNLOADS: list[type[Download]] = [moodle.MoodleDownload, canvas.CanvasDownload]
SHEETS: list[type[GradeSheet]] = [moodle.Worksheet, canvas.CanvasGradebook]
