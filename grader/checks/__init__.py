"""Judge a submission: expectations, the pytest plugin, diagnosis and the result record."""
