PYTHON ?= python3
BIN := .venv/bin
# Or each of the tests' many commands would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo stack stack-down demo-mesh check-gpu check-deploy browser test lint protos constraints

setup: .venv/installed
	$(BIN)/roadmesh models

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt --editable '.[export]' --group dev
	touch $@

# Through the environment and unexpanded, so that a name may hold spaces, quotes and $.
demo: export CLIP := $(value VIDEO)
demo: setup
	$(BIN)/roadmesh demo $(if $(CLIP),--video "$$CLIP")

stack: setup
	$(BIN)/python -m stack up

stack-down: .venv/installed
	$(BIN)/python -m stack down

demo-mesh: stack
	$(BIN)/python -m stack demo

check-gpu: setup
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt --editable '.[gpu]'
	$(BIN)/python -m loadtest gpu

# Its tests use the components of `make stack` if they are running, and otherwise start their own.
check-deploy: setup
	$(BIN)/pytest tests/deploy

# For the console's tests, which skip without one unless CI is set.
browser:
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium; } \
		|| echo "The console's tests need Chromium on PATH; on Debian, run: sudo apt-get install chromium"

# One process more than two cores, since many tests wait on a server.
test: setup lint browser
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint

PROTOC := $(BIN)/python -m grpc_tools.protoc -Iprotos
protos: .venv/installed
	$(PROTOC) --python_out=services --pyi_out=services protos/roadmesh/v1/*.proto
	$(PROTOC) --grpc_python_out=services --plugin=$(BIN)/protoc-gen-mypy_grpc --mypy_grpc_out=quiet:services \
		$$(grep -l '^service' protos/roadmesh/v1/*.proto)

# Pins the newest versions that pyproject.toml allows.
constraints: .venv/installed
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --upgrade --no-header --no-annotate \
		--all-extras --group dev --output-file constraints.txt pyproject.toml
