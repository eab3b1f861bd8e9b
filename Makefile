# Every target sets up what it needs in .venv, and builds the instruction sets that this processor runs.
# `ISAS=avx2` builds one only, and `ISAS=` all.
PYTHON ?= python3
NATIVE := $(shell $(CXX) -march=native -dM -E -x c++ /dev/null)
ISAS ?= baseline$(if $(filter __AVX2__,$(NATIVE)),;avx2)$(if $(filter __AVX512VL__,$(NATIVE)),;avx512)
BIN := .venv/bin
CPP := $(shell find cpp tests/cpp -name '*.[ch]pp')
PYTEST = OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)
EIGEN = $(wildcard .venv/lib/*/site-packages/cmeel.prefix/include/eigen3)
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: example test lint format bench study portable browser build clean

example: build
	$(BIN)/inercia ca examples/patients.csv --bootstrap 1000000 --seed 0 --plot build/patients.png \
	  --report build/patients.html

test: build .venv/group-test browser
	$(PYTEST)
	for isa in $$($(BIN)/python -c 'from inercia import kernels; print(*kernels.available_isas()[1:])'); do \
	  echo "Kernels on $$isa"; INERCIA_ISA=$$isa $(PYTEST) tests/kernels || exit 1; done

lint: build .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	printf '%s\n' $(filter %.cpp,$(CPP)) | xargs -P 2 -I FILE $(BIN)/clang-tidy --quiet FILE -- $(TIDY_FLAGS)

TIDY_FLAGS = -std=c++20 -Icpp -DINERCIA_MODULE=_baseline \
  $(subst -I,-isystem ,$(shell $(BIN)/python -m pybind11 --includes)) \
  -isystem $(EIGEN)

format: .venv/group-lint
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP)

# These two variables, where set, slow the peers' BLAS.
bench: build .venv/group-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/pytest -q bench $(ARGS)

study: build
	$(BIN)/python -m study $(ARGS)

browser:
	command -v chromedriver >/dev/null || { $(APT) update && $(APT) install --no-install-recommends chromium-driver; }

APT = $(if $(filter 0,$(shell id -u)),,sudo) apt-get -qq -y

# Needs Debian's g++-aarch64-linux-gnu and qemu-user. Nehalem has no AVX.
portable: build
	aarch64-linux-gnu-g++ $(CORE_CHECK) -O2 -static -o build/check-aarch64 && qemu-aarch64 build/check-aarch64
	$(CXX) $(CORE_CHECK) -O1 -fsanitize=thread -o build/check-threads && build/check-threads
	qemu-x86_64 -cpu Nehalem $(BIN)/python $(BIN)/inercia ca examples/patients.csv --bootstrap 999 --seed 0

CORE_CHECK = -std=c++20 -ffp-contract=off -DEIGEN_FAST_MATH=0 -Icpp -isystem $(EIGEN) tests/cpp/core_check.cpp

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
