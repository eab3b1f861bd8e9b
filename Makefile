# Every target sets up what it needs in .venv. `make test ISAS=avx2` builds one instruction set only.
PYTHON ?= python3
ISAS ?=
BIN := .venv/bin
CPP := $(shell find cpp -name '*.[ch]pp')
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: example test lint format bench study build clean

example: build
	$(BIN)/inercia ca examples/patients.csv --bootstrap 1000000 --seed 0 --plot build/patients.png

test: build .venv/group-test
	$(BIN)/pytest -q
	for isa in $$($(BIN)/python -c 'from inercia import kernels; print(*kernels.available_isas()[1:])'); do \
	  echo "Kernels on $$isa"; INERCIA_ISA=$$isa $(BIN)/pytest -q tests/kernels || exit 1; done

lint: build .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	printf '%s\n' $(filter %.cpp,$(CPP)) | xargs -P 2 -I FILE $(BIN)/clang-tidy --quiet FILE -- $(TIDY_FLAGS)

TIDY_FLAGS = -std=c++20 -Icpp -DINERCIA_MODULE=_baseline \
  $(subst -I,-isystem ,$(shell $(BIN)/python -m pybind11 --includes)) \
  -isystem $(wildcard .venv/lib/*/site-packages/cmeel.prefix/include/eigen3)

format: .venv/group-lint
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP)

# These two variables, where set, slow the peers' BLAS.
bench: build .venv/group-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/pytest -q bench $(ARGS)

study: build
	$(BIN)/python -m study $(ARGS)

build: .venv/tools
	$(BIN)/pip install -q --no-build-isolation -e '.[dask,parquet,spss]' -Cbuild-dir=build/cmake \
	  -Ccmake.define.INERCIA_WERROR=ON '-Ccmake.define.INERCIA_ISAS=$(ISAS)'

.venv/tools: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -c "import tomllib; print(*tomllib.load(open('$<', 'rb'))['build-system']['requires'], sep='\n')" \
	  | xargs $(BIN)/pip install -q 'pip>=25.1'
	touch $@

.venv/group-%: .venv/tools
	$(BIN)/pip install -q --group $*
	touch $@

clean:
	rm -rf .venv build
