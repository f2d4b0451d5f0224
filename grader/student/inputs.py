"""The kernels and mean functions of the checks, for a student's own experiments.

A file that is checked or graded cannot import this, or any other part of the grader.
"""

from grader.runner.kernels import Polynomial, Product, Smooth, Sum, Trend

__all__ = ["Polynomial", "Product", "Smooth", "Sum", "Trend"]
