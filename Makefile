# Needs Python, git, make and Node 26+. uv fetches the rest, and the Python of .python-version if need be.

PYTHON ?= python3
UV := .tools/uv/bin/uv
BIN := .venv/bin
AWS_TOOLS := .tools/aws/.ready
CFN_LINT := .tools/cfn-lint/bin/cfn-lint
GITEA := .tools/gitea/.ready
CONTRACTS := tests/contracts/node_modules/.ready
DBOS := .tools/dbos/bin/dbos
PEERS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/towline-peers
WEB_BUILD := infra/towline_infra/web/index.html
WEB_SOURCES := $(shell find web -name node_modules -prune -o -type f -print)
# End-to-end tests spend a third of their time waiting, so there are more workers than cores.
WORKERS ?= $(shell echo $$(( $$(getconf _NPROCESSORS_ONLN) * 3 / 2 )))
PYTEST := scripts/isolated $(BIN)/pytest -n $(WORKERS) --dist worksteal

SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: run web test test-agents test-hosted check format types bench bench-peers chaos fuzz screenshots

## Start Towline and open it in the browser. Options go in ARGS, as in ARGS="--port 8000".
run: .venv/.for-use $(WEB_BUILD)
	@echo "The towline command is $(CURDIR)/$(BIN)/towline"
	@exec env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS $(BIN)/towline up $(ARGS)

web: $(WEB_BUILD)

test: .venv/.for-development $(WEB_BUILD) tests/agents/node_modules/.ready $(AWS_TOOLS) $(GITEA) $(CONTRACTS)
	npm --prefix web test
	installs=$$(mktemp -d); trap 'rm -rf "$$installs"' EXIT; \
	scripts/install-elsewhere "$$installs"; \
	TOWLINE_TEST_INSTALLS=$$installs $(PYTEST) $(ARGS)

## The end-to-end tests that `make test` runs only on the laptop's server, on the stack.
test-hosted:
	$(MAKE) test ARGS="-m more_hosted $(ARGS)"

## The generated tests, with many more examples and new ones. It takes about EFFORT / 3 minutes.
EFFORT ?= 100
fuzz: .venv/.for-development
	scripts/isolated env TOWLINE_TEST_EFFORT=$(EFFORT) $(BIN)/pytest --timeout=0 -rP tests/fuzz \
		$$(git grep -l 'support.properties' tests/features tests/runner) $(ARGS)

## All five real agents, in both modes. `make test` runs three of them.
test-agents: .venv/.for-development tests/agents/node_modules/.ready
	$(PYTEST) -m "" tests/e2e/test_real_agents*.py tests/e2e/test_playbooks.py $(ARGS)

check: .venv/.for-development web/node_modules/.ready $(CFN_LINT)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(CFN_LINT) template.yaml
	npm --prefix web run check
	scripts/generate --check

format: .venv/.for-development
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

## The web app's types, and the reference pages.
types: .venv/.for-development web/node_modules/.ready
	scripts/generate

bench: .venv/.for-development $(WEB_BUILD) $(AWS_TOOLS) $(DBOS) $(GITEA) $(CONTRACTS)
	scripts/isolated $(BIN)/python -m tests.bench $(ARGS)

## Towline beside vibe-kanban and Cline kanban, which take 1.3 GB in PEERS. ARGS=--help lists the options.
bench-peers: .venv/.for-development $(WEB_BUILD)
	scripts/install-peers "$(PEERS)"
	scripts/isolated $(BIN)/python -m tests.bench.peers --installed "$(abspath $(PEERS))" $(ARGS)

## 200 tickets through the Pipeline under seeded faults. ARGS=--help lists the options.
chaos: .venv/.for-development $(WEB_BUILD) $(AWS_TOOLS)
	scripts/isolated $(BIN)/python -m tests.chaos $(ARGS)

screenshots: .venv/.for-development $(WEB_BUILD) tests/agents/node_modules/.ready
	scripts/isolated $(BIN)/python scripts/screenshots.py

# Any Python will do for this. Inside the checkout, pyenv would insist on that of .python-version.
$(UV):
	cd / && $(PYTHON) -m venv "$(CURDIR)/.tools/uv"
	.tools/uv/bin/pip install --quiet 'uv>=0.14,<0.15'

.venv/.for-use: pyproject.toml uv.lock .python-version | $(UV)
	$(UV) sync --quiet --frozen --no-dev --inexact
	@touch $@

.venv/.for-development: pyproject.toml uv.lock .python-version | $(UV)
	$(UV) sync --quiet --frozen
	@touch $@

$(CFN_LINT): | $(UV)
	$(UV) venv --quiet --clear .tools/cfn-lint
	$(UV) pip install --quiet --python .tools/cfn-lint cfn-lint==1.64.0

$(GITEA):
	@command -v micromamba >/dev/null || { echo "Without micromamba, Gitea's tests are skipped."; exit; }; \
	micromamba create --quiet --yes --prefix $(CURDIR)/$(@D) --channel conda-forge gitea=1.25.5 && touch $@

$(DBOS): | $(UV)
	$(UV) venv --quiet --clear .tools/dbos
	$(UV) pip install --quiet --python .tools/dbos dbos==3.9.0

$(AWS_TOOLS): scripts/install-aws-tools uv.lock | .venv/.for-development
	scripts/install-aws-tools
	@touch $@

# Of the 400 MB in @octokit/openapi, the tests read one file.
$(CONTRACTS): tests/contracts/package-lock.json
	npm --prefix $(<D) ci --include=dev --ignore-scripts --no-fund --no-audit --loglevel=error
	find $(@D)/@octokit/openapi/generated -type f ! -name api.github.com.json -delete
	@touch $@

%/node_modules/.ready: %/package-lock.json
	@command -v npm >/dev/null && node -e 'process.exit(+(parseInt(process.versions.node) < 26))' || \
		{ echo "Towline needs Node.js 26 or later, with npm."; exit 1; }
	npm --prefix $* ci --include=dev --no-fund --no-audit --loglevel=error
	@touch $@

$(WEB_BUILD): web/node_modules/.ready $(WEB_SOURCES)
	npm --prefix web run --silent build -- --logLevel warn
