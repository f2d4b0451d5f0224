"""gplab: Gaussian-process exercises and their autograder."""
