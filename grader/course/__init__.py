"""Run a course through nbgrader: release, collect, grade, feedback, report and export."""
