"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Smooth

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])


def test_a_pick_makes_its_neighbour_less_attractive(student):
    student.gives(Close([2, 0]), X[:1], np.array([[-1.0], [1.5], [2.0]]), RBF, 0.01, 2)


def test_no_candidate_is_chosen_twice_however_noisy_its_observation(student):
    student.gives(Close([1, 0]), np.zeros((5, 1)), np.array([[0.0], [50.0]]), RBF, 10.0, 2)
