# A thin wrapper around the CMake presets. Each target first installs what it needs.
#
#   make             the library, the program, the examples, the tests and the benchmarks
#   make run         rank the paragraphs of FILE, by default the manual, against QUERY
#   make test        the quick tests
#   make bench       the benchmarks whose names match the regular expression FILTER
#   make bench-peers compare the Python package with its peers, RUNS times, on the workloads that match FILTER.
#                    PUBLISH=1 rewrites docs/benchmarks.md. AGAINST=FOLDER compares with another build's package instead
#   make bench-start compare the time, memory and disk space needed to embed one sentence with the peers'
#   make bench-tokenizer  compare the tokenizer with Hugging Face's, in its versions 0.23 and 1
#   make bench-encoders  compare MPNet and ModernBERT with the peers, on the workloads that match FILTER
#   make bench-training  compare forward and backward passes with PyTorch's, on the workloads that match FILTER
#   make bench-scaling  each family's time and peak memory at ten times a base size
#   make bench-all   all the benchmarks above, one after another
#   make bench-traffic  count the launches, uploads and bytes of the GPU workloads that match FILTER. It needs no GPU
#   make tune        tune the schedules of NAMES for this machine, for TIME, into the file TUNING
#   make gpu-check   build/gpu-check.tar.xz, whose script runs the tests and the benchmarks on any NVIDIA machine
#   make install     the portable libraries, their headers and the program, under PREFIX
#   make wheel       the Python package, into dist/, from the folder or the git URL in SOURCE
#   make test-opencl the operators' tests and the contract on OpenCL, which spend minutes in PoCL's compiler
#   make test-slow   the slow tests, which need 14 GB of memory
#   make test-wheel  build the wheel, and run its tests in a clean environment
#   make test-models published models against their own packages, and in each precision; it downloads 4 GB
#   make test-cpus   under emulation, the recorded cases on an old x86 and on AArch64, and every low-precision kernel
#   make test-sanitizers  the stress tests under AddressSanitizer and UBSan, and a few operators under ThreadSanitizer
#   make docs        bring the pages up to date, check them, and build the site in build/site/
#   make fuzz        the libFuzzer targets in NAMES, or all, for SECONDS_EACH
#   make interface   add what is new in the public interfaces to their listings
#   make lint        check the format, and lint all that has changed since the commit in .ci/tidied
#   make format      rewrite every file in the project's format
#   make check-all   every test, the slow ones and those under sanitizers too, and lint every file
#
# PRESET is dev (everything), release (no Python package), or checked or tsan (sanitizers). Any build uses the knobs in TUNING.

PRESET ?= dev
FILE ?= build/manual.txt
QUERY ?= how do threads keep the same bits
FILTER ?= .
RUNS ?= 1
SECONDS_EACH ?= 1200
PREFIX ?= /usr/local
SOURCE ?= .
TIME ?= 10m

# User-supplied text reaches programs through the environment, so neither make nor the shell expands it.
override FILE := $(value FILE)
override QUERY := $(value QUERY)
override FILTER := $(value FILTER)
override AGAINST := $(value AGAINST)
override PREFIX := $(value PREFIX)
override SOURCE := $(value SOURCE)
override TUNING := $(value TUNING)
override NAMES := $(value NAMES)
override TIME := $(value TIME)
override WIDTHS := $(value WIDTHS)
override LENGTHS := $(value LENGTHS)
export FILE QUERY FILTER AGAINST PREFIX SOURCE TUNING NAMES TIME WIDTHS LENGTHS
export PATH := $(CURDIR)/.tools/bin:$(PATH)

BIN := build$(if $(filter dev,$(PRESET)),,/$(PRESET))/bin
TUNING_PATH = "$${TUNING:+$$(realpath -m -- "$${TUNING/\#\~/$$HOME}")}"
build = cmake/configure.sh $@ $(1) -DRAGLAN_TUNING=$(TUNING_PATH) $(3) && cmake --build --preset $(1) $(if $(2),--target $(2))
PIP_WHEEL := .tools/bin/python -m pip wheel --disable-pip-version-check --no-deps --wheel-dir build/wheel
RECORDED_CASES := build/bin/raglan_tests --gtest_brief=1 --gtest_filter='*Conformance*'

SHELL := bash
.PHONY: all run test bench bench-peers bench-start bench-tokenizer bench-encoders bench-training bench-scaling bench-all bench-traffic tune gpu-check install wheel test-opencl test-slow test-wheel test-models test-cpus test-sanitizers docs fuzz interface lint format check-all clean
.NOTPARALLEL:
.SILENT:

all:
	cmake/setup.sh build python packages
	$(call build,$(PRESET),all raglan_benchmarks)

run:
	cmake/setup.sh build icu
	$(call build,$(PRESET),rank_paragraphs)
	sed -s '$$G' README.md docs/*.md >build/manual.txt
	$(BIN)/rank_paragraphs "$$FILE" "$$QUERY"

test:
	cmake/setup.sh build python packages test docs
	$(call build,$(PRESET))
	.tools/bin/ctest --preset $(PRESET) --parallel --label-exclude 'slow|opencl'

test-opencl:
	cmake/setup.sh build packages test
	$(call build,dev,raglan_tests raglan_contract_tests)
	.tools/bin/ctest --preset dev --parallel --label-regex opencl

test-slow:
	cmake/setup.sh build python packages test
	$(call build,dev)
	.tools/bin/ctest --preset dev --parallel --label-regex slow --verbose

bench:
	cmake/setup.sh build packages
	$(call build,$(PRESET),raglan_bench)
	$(BIN)/raglan_bench --benchmark_filter="$$FILTER"

bench-peers:
	cmake/setup.sh build python packages peers
	$(call build,dev,raglan_python fma_peak)
	PYTHONPATH=build/python .tools/peers/bin/python bench/peers/compare.py --filter="$$FILTER" --runs=$(RUNS) \
	  $(if $(filter-out 0,$(PUBLISH)),--publish) $${AGAINST:+--against="$${AGAINST/#\~/$$HOME}"} build/peers

bench-start:
	cmake/setup.sh build python packages peers
	$(call build,dev,raglan_python)
	PYTHONPATH=build/python .tools/peers/bin/python bench/peers/footprint.py

bench-tokenizer:
	cmake/setup.sh build python packages peers
	$(call build,dev,raglan_python)
	.tools/peers/bin/pip install --quiet --disable-pip-version-check --no-deps --upgrade --target build/tokenizers-1 'tokenizers>=1,<2'
	for path in build/python build/python:build/tokenizers-1; do for threads in 1 2; do \
	  PYTHONPATH=$$path .tools/peers/bin/python bench/peers/tokenizing.py $$threads || exit; \
	done; done

bench-encoders:
	cmake/setup.sh build python packages peers
	$(call build,dev,raglan_python)
	for threads in 1 2; do PYTHONPATH=build/python .tools/peers/bin/python bench/peers/other_encoders.py $$threads "$$FILTER" || exit; done

bench-training:
	cmake/setup.sh build python packages peers
	$(call build,dev,raglan_python)
	for threads in 1 2; do PYTHONPATH=build/python .tools/peers/bin/python bench/peers/training.py $$threads "$$FILTER" || exit; done
	PYTHONPATH=build/python .tools/peers/bin/python bench/peers/training_scaling.py
	PYTHONPATH=build/python .tools/peers/bin/python bench/peers/converted.py

bench-scaling:
	cmake/setup.sh build packages
	$(call build,dev,raglan_scaling)
	build/bin/raglan_scaling

bench-all: bench bench-start bench-tokenizer bench-training bench-scaling bench-peers bench-encoders

bench-traffic:
	cmake/setup.sh build packages
	$(call build,dev,raglan_gpu_traffic)
	build/bin/raglan_gpu_traffic "$$FILTER"

# The TUNING file may not exist yet, so the tuner is built without it.
tune:
	cmake/setup.sh build python packages
	TUNING= && $(call build,$(PRESET),raglan_tune)
	set -f && $(BIN)/raglan-tune --time="$$TIME" $(if $(TUNING),--database=$(TUNING_PATH)) \
	  $${WIDTHS:+--widths="$$WIDTHS"} $${LENGTHS:+--lengths="$${LENGTHS/#\~/$$HOME}"} $$NAMES

gpu-check:
	cmake/setup.sh build packages python3.12
	$(call build,release,raglan_gpu_check,-DRAGLAN_PYTHON_PACKAGE=ON -DPython_EXECUTABLE=$(CURDIR)/.tools/python3.12/bin/python)
	rm -rf build/gpu-check
	.tools/bin/cmake --install build/release --strip --component gpu_check --prefix build/gpu-check >/dev/null
	.tools/bin/cmake --install build/release --strip --component python --prefix build/gpu-check/python >/dev/null
	.tools/python3.12/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --only-binary :all: \
	  --target build/gpu-check/spare -r cmake/requirements-gpu-check.txt
	tar -C build -c gpu-check | xz --lzma2=preset=6,dict=128MiB >build/gpu-check.tar.xz
	echo "Copy build/gpu-check.tar.xz ($$(du -m build/gpu-check.tar.xz | cut -f1) MB) to the machine, unpack it, and run its check"

install:
	cmake/setup.sh build packages
	$(call build,dev,raglan_package)
	.tools/bin/cmake --install build --strip --prefix "$${PREFIX/#\~/$$HOME}"

# If SOURCE is this folder, the wheel is packed from build/python. pip compiles any other source.
wheel:
	cmake/setup.sh build wheel
	rm -rf build/wheel dist/raglan_ops-*.whl
	if [ "$$SOURCE" = . ]; then \
	  cmake/setup.sh python packages && $(call build,dev,raglan_python) && \
	  $(PIP_WHEEL) --no-build-isolation --config-settings=cmake.define.RAGLAN_WHEEL_FROM="$$PWD/build" .; \
	else \
	  cmake/setup.sh packages && $(PIP_WHEEL) --config-settings=cmake.define.RAGLAN_TUNING=$(TUNING_PATH) "$$SOURCE"; \
	fi
	.tools/bin/auditwheel repair --wheel-dir dist build/wheel/*.whl

test-wheel: wheel
	cmake/setup.sh build python test packages optional
	$(call build,dev,saved_lstm raglan_mock_cuda)
	.tools/bin/python -m pytest --quiet --durations=0 tests/package/test_wheel.py

test-models:
	cmake/setup.sh build python packages peers
	$(call build,dev,raglan_python)
	RAGLAN_ALL_MODELS=1 PYTHONPATH=build/python .tools/peers/bin/python -m pytest --quiet -rsP tests/python/test_published_*.py

test-cpus:
	cmake/setup.sh build packages emulation
	$(call build,dev,raglan_tests raglan_isa_tests)
	$(call build,aarch64,raglan_program raglan_isa_tests)
	RAGLAN_EVAL="qemu-x86_64 -cpu Nehalem build/bin/raglan eval" $(RECORDED_CASES)
	RAGLAN_EVAL="qemu-aarch64 -L /usr/aarch64-linux-gnu build/aarch64/bin/raglan eval" $(RECORDED_CASES)
	qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu cortex-a53 build/aarch64/bin/raglan_isa_tests neon
	qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu neoverse-n1 build/aarch64/bin/raglan_isa_tests dotprod
	tests/isas/in_bochs.sh 'for isa in avxvnni avx512 avx512vnni avx512bf16 amx-interpreted; do raglan_isa_tests $$isa; done' \
	  build/bin/raglan_isa_tests

test-sanitizers:
	cmake/setup.sh build packages
	$(call build,checked,raglan_contract_tests raglan_allocation_tests raglan_fuzzers)
	.tools/bin/ctest --preset checked --parallel --label-regex memory
	$(call build,tsan,raglan_tsan_tests)
	.tools/bin/ctest --preset tsan --label-regex tsan

docs:
	cmake/setup.sh build python docs packages
	$(call build,dev,docgen raglan_python)
	build/bin/docgen .
	PYTHONPATH=build/python .tools/bin/python docgen/classes.py
	.tools/bin/codespell
	NO_MKDOCS_2_WARNING=1 .tools/bin/mkdocs build
	echo "Open build/site/index.html"

fuzz:
	cmake/setup.sh build test fuzz packages
	$(call build,fuzz)
	set -f && .tools/bin/python tests/fuzz/run.py --seconds $(SECONDS_EACH) $$NAMES

interface:
	$(MAKE) all PRESET=dev
	cmake/setup.sh test
	PYTHONPATH=build/python .tools/bin/python tests/compatibility/interface.py

lint:
	cmake/setup.sh lint docs
	$(MAKE) all PRESET=dev
	.tools/bin/python tools/lint.py $(LINT_FLAGS)

format:
	cmake/setup.sh lint
	.tools/bin/python tools/lint.py --format

check-all:
	.ci/check-all

clean:
	rm -rf build
