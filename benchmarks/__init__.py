"""Time whole commands against stock nbgrader. docs/speed.md has the method and the figures."""
