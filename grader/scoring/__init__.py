"""Score code. This package knows the answers, and nothing of nbgrader."""
