# Every target sets up what it needs in $(VENV), and builds the instruction sets that this processor runs.
# `ISAS=avx2` builds one only, and `ISAS=` all.
PYTHON ?= python3
VENV ?= .venv
NATIVE := $(shell $(CXX) -march=native -dM -E -x c++ /dev/null)
RUNNABLE := baseline $(if $(filter __AVX2__,$(NATIVE)),avx2) $(if $(filter __AVX512VL__,$(NATIVE)),avx512)
ISAS ?= $(subst $() ,;,$(strip $(RUNNABLE)))
BIN := $(VENV)/bin
CPP := $(shell find cpp tests/cpp -name '*.[ch]pp')
PYTEST = $(TEST_ENV) OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)
EIGEN = $(wildcard $(VENV)/lib/*/site-packages/cmeel.prefix/include/eigen3)
BUILD_OPTIONS = --no-build-isolation -Cbuild-dir=$(VENV)/objects -Ccmake.define.INERCIA_WERROR=$(WERROR) \
  '-Ccmake.define.INERCIA_ISAS=$(ISAS)' $(CMAKE_OPTIONS)
WERROR ?= ON
export PATH := $(abspath $(BIN)):$(PATH)

.PHONY: example test lint format stubs docs bench study \
  installs oldest newest sanitize sanitize-threads portable browser build clean

example: build
	$(BIN)/inercia ca examples/patients.csv --bootstrap 1000000 --seed 0 --plot build/patients.png \
	  --report build/patients.html

test: build $(VENV)/group-test browser
	$(PYTEST)
	for isa in $$($(TEST_ENV) $(BIN)/python -c 'from inercia import kernels; print(*kernels.available_isas()[1:])'); do \
	  echo "Kernels on $$isa"; INERCIA_ISA=$$isa $(PYTEST) tests/kernels || exit 1; done

lint: build $(VENV)/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)
	printf '%s\n' $(filter %.cpp,$(CPP)) | xargs -P 2 -I FILE $(BIN)/clang-tidy --quiet FILE -- $(TIDY_FLAGS)

TIDY_FLAGS = -std=c++20 -Icpp -DINERCIA_MODULE=_baseline \
  $(subst -I,-isystem ,$(shell $(BIN)/python -m pybind11 --includes)) \
  -isystem $(EIGEN)

format: $(VENV)/group-lint
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP)

docs: build $(VENV)/group-test
	$(BIN)/python docs/build_api.py

stubs: build $(VENV)/group-lint
	$(BIN)/python -m tests.kernels.stubs
	$(BIN)/ruff format python/inercia/kernels

# These two variables, where set, slow the peers' BLAS.
bench: build $(VENV)/group-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/pytest -q bench $(ARGS)

study: build
	$(BIN)/python -m study $(ARGS)

installs: build
	rm -rf dist
	$(BIN)/pip wheel -q --no-deps -w dist . $(BUILD_OPTIONS)
	$(BIN)/python -c 'from scikit_build_core.build import build_sdist; build_sdist("dist")'
	PYTHON=$(PYTHON) .ci/installs dist/*.whl dist/*.tar.gz 'git+file://$(CURDIR)'

# The next three run the tests in an environment of their own, on the best instruction set.
TEST_APART = $(MAKE) test VENV=build/$@ ISAS=$(lastword $(RUNNABLE))

oldest: build/oldest.txt
	PIP_CONSTRAINT=$< $(TEST_APART)

build/oldest.txt: pyproject.toml
	mkdir -p build
	grep -oE '"[a-z0-9-]+(\[[a-z,]+\])?>=[0-9.]+"' $< | sed -E 's/"|\[.*\]//g; s/>=/==/' > $@

newest:
	micromamba create -qy -p $(CURDIR)/build/newest-python -c conda-forge python
	$(TEST_APART) PYTHON=build/newest-python/bin/python

# Python itself is not instrumented, so the runtime is preloaded. It frees little at exit, hence no leak check.
sanitize:
	CXXFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS' $(TEST_APART) \
	  WERROR=OFF CMAKE_OPTIONS=-Ccmake.build-type=None ARGS='-m "not capped and not browser" --capture=sys $(ARGS)' \
	  TEST_ENV='ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	    LD_PRELOAD=$(shell $(CXX) -print-file-name=libasan.so):$(shell $(CXX) -print-file-name=libstdc++.so)'

sanitize-threads: $(VENV)/tools
	mkdir -p build
	$(CXX) $(CORE_CHECK) -O1 -march=native -fsanitize=thread -o build/check-threads && build/check-threads

# Needs Debian's g++-aarch64-linux-gnu and qemu-user. Nehalem has no AVX, which OpenBLAS must not be told to use.
portable: build
	aarch64-linux-gnu-g++ $(CORE_CHECK) -O2 -static -o build/check-aarch64 && qemu-aarch64 build/check-aarch64
	env -u OPENBLAS_CORETYPE qemu-x86_64 -cpu Nehalem $(BIN)/python $(BIN)/inercia ca examples/patients.csv --bootstrap 999 --seed 0

CORE_CHECK = -std=c++20 -ffp-contract=off -DEIGEN_FAST_MATH=0 -Icpp -isystem $(EIGEN) tests/cpp/core_check.cpp

browser:
	command -v chromedriver >/dev/null || { $(APT) update && $(APT) install --no-install-recommends chromium-driver; }

APT = $(if $(filter 0,$(shell id -u)),,sudo) apt-get -qq -y

build: $(VENV)/tools
	mkdir -p build
	$(BIN)/pip install -q -e '.[dask,parquet,spss]' $(BUILD_OPTIONS)

$(VENV)/tools: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -c "import tomllib; print(*tomllib.load(open('$<', 'rb'))['build-system']['requires'], sep='\n')" \
	  | xargs $(BIN)/pip install -q 'pip>=25.1'
	touch $@

$(VENV)/group-%: $(VENV)/tools
	$(BIN)/pip install -q --group $*
	touch $@

clean:
	rm -rf $(VENV) build dist
