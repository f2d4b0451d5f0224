"""The side that knows the answers: references, hidden suites and the catalogue of mistakes."""
