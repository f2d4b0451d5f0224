"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Smooth

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])


def test_a_pick_makes_its_neighbour_less_attractive(student):
    student.gives(Close([2, 0]), X[:1], np.array([[-1.0], [1.5], [2.0]]), RBF, 0.01, 2)


def test_no_candidate_is_chosen_twice_however_noisy_its_observation(student):
    student.gives(Close([1, 0]), np.zeros((5, 1)), np.array([[0.0], [50.0]]), RBF, 10.0, 2)


def test_the_last_of_150_candidates_can_win(student):
    candidates = np.append(np.linspace(0, 1, 149), 50.0)[:, None]
    student.gives(Close([149]), X, candidates, RBF, 0.1, 1)


def test_a_narrow_lead_decides(student):
    # The variances are 0.5 on the training point, and 0.9908 and 0.9922 at the other two.
    candidates = np.array([[0.0], [-2.0], [2.04]])
    student.gives(Close([2]), X[:1], candidates, RBF, 1.0, 1)
