# The tests of the R package need this Python; see docs/r.md. All else runs on later ones too.
PINNED := python$(shell cat .python-version)
PYTHON ?= $(shell $(PINNED) -c '' 2>/dev/null && echo $(PINNED) || echo python3)
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
CORE := CMakeLists.txt $(shell find cpp r-bridge/reference -type f)
LEVEL ?= v3
R_ENV ?= $(VENV)/r
R_PACKAGES := "r-base 4.5.*" qpdf r-broom r-flexmix r-generics r-ggplot2 r-haven r-litedown r-marginaleffects r-mass \
	r-mgcv r-mice r-modelsummary r-osqp r-reticulate r-survey r-testthat r-tibble r-withr
export CLDRF_R_ENV := $(abspath $(R_ENV))
# Under --jobs, ninja would look for a job server that pip has closed.
unexport MAKEFLAGS

.PHONY: demo test dist release-check sanitize sanitize-address sanitize-thread sanitize-quick \
	old-cpu arm windows lint format benchmark quick clean

demo: $(VENV)/.installed
	$(BIN)/cldrf demo

# The workers fill the processors, so the libraries' own threads would only spin against them.
test: $(VENV)/.tested $(R_ENV)/.built
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

# The source package, and a wheel with every vector level made from it.
dist: $(VENV)/.packaged
	CLDRF_LEVELS=all $(BIN)/uv build --python $(BIN)/python

# Each install compiles the core anew, so it is built cheaply. BUILD= builds it as shipped, and ONLY picks tests by name.
BUILD ?= SKBUILD_CMAKE_BUILD_TYPE=None CXXFLAGS="$(CXXFLAGS) -O1 -DNDEBUG"
release-check: $(VENV)/.tested $(VENV)/.packaged $(R_ENV)/.built
	$(BUILD) $(BIN)/pytest release/test_release.py -v -k "$(ONLY)"

# With -j2, the two run side by side.
sanitize: sanitize-address sanitize-thread

sanitize-address sanitize-quick: RUNTIME = libasan.so
# Simulations of coverage only repeat the same paths. The other folders work in child processes, or on finished fits.
sanitize-address: SELECT = -k "not (cover or intervals)" $(addprefix --ignore tests/,statistics cli report r_package test_manual.py)
sanitize-quick: SELECT = $(addprefix tests/,kernels sanitized fit/test_awkward_tables.py binary/test_binary_interface.py \
	independence/test_curve.py)
sanitize-thread: RUNTIME = libtsan.so
# Neither a fork nor polars can run under this sanitizer, so it collects only the files that test threads.
sanitize-thread: SELECT = -k "thread and not fork" $(shell grep -rl "def test.*thread" tests --include "*.py")

# A sanitizer must be loaded first, and must find the C++ runtime there to follow exceptions.
sanitize-address sanitize-thread sanitize-quick: sanitize-%: $(VENV)/.tested $(R_ENV)/.built build/%/.sanitized
	tar -C python --exclude '*.so' -cf - cldrf | tar -C build/$* -xf -
	export PYTHONPATH=$(abspath tests/sanitized):$(abspath build/$*)$${PYTHONPATH:+:$$PYTHONPATH} ASAN_OPTIONS=detect_leaks=0 \
		TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1" \
		LD_PRELOAD="$$($(CXX) -print-file-name=$(RUNTIME)) $$($(CXX) -print-file-name=libstdc++.so)" && \
		$(BIN)/python -c "from cldrf.core import core; assert 'build/$*' in core.__file__, core.__file__" && \
		$(BIN)/pytest --capture=sys -m "not unsanitized" $(SELECT)

# Needs qemu-user. The processor has no AVX, so any newer instruction outside the chosen module is fatal.
old-cpu: $(VENV)/.tested
	$(BIN)/pytest release/test_processors.py
	env -u OPENBLAS_CORETYPE qemu-x86_64 -cpu Nehalem $(BIN)/python -m pytest tests/kernels tests/fit/test_summary.py

# A wheel for another platform, built with a cross-compiler and tested under qemu or Wine. See docs/platforms.md.
arm windows: $(VENV)/.tested $(VENV)/.packaged
	PATH="$(BIN):$$PATH" release/$@.sh

lint: $(VENV)/.linted $(VENV)/actionlint/.built
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	find cpp -type f | xargs $(BIN)/clang-format --dry-run --Werror
	$(BIN)/mypy
	$(VENV)/actionlint/bin/actionlint

format:
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .
	find cpp -type f | xargs $(BIN)/clang-format -i

benchmark: $(VENV)/.tested $(R_ENV)/.built
	$(BIN)/python benchmarks/targets.py
	$(BIN)/python benchmarks/baselines.py --rows scale exact coverage
	$(BIN)/python benchmarks/curves.py speed
	$(BIN)/python benchmarks/curves.py accuracy
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/features.py
	$(BIN)/python benchmarks/few_units.py
	$(BIN)/python benchmarks/out_of_core.py
	$(call EXTRA,benchmark)
	$(BIN)/python benchmarks/binary.py
	$(BIN)/python benchmarks/fixed_effects.py

# One vector level, rebuilt folder by folder into python/cldrf. Use it with PYTHONPATH=python.
quick:
	PATH="$(BIN):$$PATH" cmake -S . -B build/quick-$(LEVEL) -G Ninja -DCMAKE_BUILD_TYPE=Release --log-level=WARNING \
		-DCLDRF_LEVELS=$(LEVEL) -DCLDRF_UNITY=OFF -DPython_EXECUTABLE=$(BIN)/python \
		-DCMAKE_PREFIX_PATH=$$($(BIN)/python -c "import sysconfig; print(sysconfig.get_path('purelib'))")
	$(BIN)/cmake --build build/quick-$(LEVEL)
	$(BIN)/cmake --install build/quick-$(LEVEL) --prefix python

clean:
	rm -rf build dist $(VENV) python/cldrf/*.so python/cldrf/r-reference

# Named after pip, because a venv that fails for want of it leaves its python behind.
# Inside R, Debian's Python looks for an editable install only under the name dist-packages.
$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 14) or sys.exit( \
		'cldrf needs Python 3.14 or later. Name one, as in: make demo PYTHON=python3.14')"
	$(PYTHON) -m venv $(VENV)
	cd $(VENV)/lib/python3* && ln -sfn site-packages dist-packages

$(VENV)/.installed: pyproject.toml $(CORE) | $(BIN)/pip
	@echo "Compiling the core for this processor, which takes two to three minutes."
	$(BIN)/pip install --quiet --no-compile --editable .
	touch $@

# The tests run the kernels at every vector level. This install serves the demo too.
$(VENV)/.every-level: pyproject.toml $(CORE) | $(BIN)/pip
	@echo "Compiling the core at every vector level, which takes a few minutes."
	CLDRF_LEVELS=all $(BIN)/pip install --quiet --editable .
	touch $(VENV)/.installed $@

# An extra's packages alone: asking pip for ".[extra]" would compile the core again.
EXTRA = $(BIN)/python -c "import tomllib; \
	print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['$(1)'], sep='\n')" \
	| $(BIN)/pip install --quiet --requirement /dev/stdin

# In ABI mode rpy2 compiles nothing, so it installs before there is an R.
$(VENV)/.tested: export RPY2_CFFI_MODE = ABI
$(VENV)/.tested: $(VENV)/.every-level
	$(call EXTRA,test)
	touch $@

$(VENV)/.linted: $(VENV)/.tested
	$(call EXTRA,lint)
	touch $@

$(VENV)/.packaged: pyproject.toml | $(BIN)/pip
	$(call EXTRA,release)
	touch $@

$(R_ENV)/.built: Makefile | $(VENV)/.tested
	$(BIN)/python tests/conda_forge.py $(CLDRF_R_ENV) $(R_PACKAGES)

$(VENV)/actionlint/.built: | $(VENV)/.tested
	$(BIN)/python tests/conda_forge.py $(abspath $(@D)) actionlint

# The package compiled with a sanitizer, in a folder of its own. Assertions stay on, so Eigen checks every index.
SANITIZERS_address := address,undefined,float-cast-overflow
SANITIZERS_thread := thread
# These checks of every pointer and temporary take more than half of the code generator's time.
SANITIZERS_quick := $(SANITIZERS_address) -fno-sanitize=null,vptr,pointer-overflow,object-size,alignment \
	-fno-sanitize-address-use-after-scope
build/%/.sanitized: pyproject.toml $(CORE) | $(BIN)/pip
	CXXFLAGS="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=$(SANITIZERS_$*) -fno-sanitize-recover=all" \
		$(BIN)/pip install --quiet --no-deps --upgrade --target $(@D) . \
		--config-settings cmake.build-type=None --config-settings cmake.define.CLDRF_LEVELS=$(LEVEL)
	touch $@
