"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts, widened


def roughly(slack=1e-4, **parts):
    return Parts({name: Close(want, widened(slack)) for name, want in parts.items()})


def test_an_independent_component_tells_nothing(student):
    cov = np.array([[2.0, 0.0, -1.0], [0.0, 5.0, 0.0], [-1.0, 0.0, 3.0]])
    untouched = roughly(mean=[1.0, 3.0], cov=[[2.0, -1.0], [-1.0, 3.0]])
    student.gives(untouched, np.array([1.0, 2.0, 3.0]), cov, np.array([1]), np.array([40.0]))


def test_conditioning_gives_the_two_point_example(student):
    near, far = np.exp(-1 / 8), np.exp(-1 / 2)
    cov = np.array([[1.01, near, far], [near, 1.0, near], [far, near, 1.01]])  # y(0), f(0.5), y(1)
    known = roughly(mean=[1.6377608998], cov=[[0.0364540525]])
    student.gives(known, np.zeros(3), cov, np.array([2, 0]), np.array([2.0, 1.0]))
