PYTHON ?= python3
RUN = $(PYTHON) run.py
WHICH = $(if $(UNIT),--unit "$(UNIT)")
ONE = $(if $(TASK),"$(TASK)")

.DEFAULT_GOAL := help
.PHONY: help test watch hint lab submit python

help: ## list these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-7s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

test: ## check your work; TASK=name checks one task
	@$(RUN) test $(ONE) $(WHICH)

watch: ## check again on every save
	@$(RUN) watch $(ONE) $(WHICH)

hint: ## show the next hint; TASK=name picks the task
	@$(RUN) hint $(ONE) $(WHICH)

lab: ## open the lesson in JupyterLab
	@$(RUN) lab $(WHICH)

submit: ## write a zip of the files to hand in
	@$(RUN) submit $(WHICH)

python: ## start Python, to try your functions by hand
	@$(RUN) python
