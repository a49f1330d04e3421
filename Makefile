# Both commands install what they need into .venv, and do so again only when it changes.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
REQUIREMENTS := pyproject.toml constraints.txt
MESSAGES := $(shell find src/surefoot_msgs -type f)

# A sourced ROS 2 would mix its libraries with the wheels' own.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH PYTHONPATH LD_LIBRARY_PATH

.PHONY: walk test
.NOTPARALLEL:

walk: .venv/walk.installed .venv/messages.installed
	$(BIN)/surefoot walk --ros --goal 2 1 1.5708

test: .venv/test.installed .venv/messages.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

# The pip that comes with older Pythons searches without end for versions that fit.
$(BIN)/python:
	$(PYTHON) -m venv --upgrade-deps .venv

.venv/walk.installed: $(REQUIREMENTS) | $(BIN)/python
	@echo "Installing Surefoot and ROS 2 into .venv (a few minutes)"
	$(INSTALL) --quiet --editable ".[ros,video]"
	@touch $@

.venv/test.installed: $(REQUIREMENTS) | $(BIN)/python
	@echo "Installing Surefoot, ROS 2, the other robots and the test tools into .venv (a few minutes)"
	$(INSTALL) --quiet --editable ".[test]"
	@touch $@ .venv/walk.installed

.venv/messages.installed: $(MESSAGES) | $(BIN)/python
	@echo "Building the ROS 2 messages (a minute or two)"
	$(INSTALL) --quiet ./src/surefoot_msgs
	@touch $@
