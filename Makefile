# A thin front for the CMake presets. Each target first installs what it needs.
#
#   make             the library, the program, the examples, the tests and the benchmarks
#   make run         rank the paragraphs of FILE, by default the manual, against QUERY
#   make test        the quick tests, and the size budgets
#   make bench       the benchmarks whose names match the regular expression FILTER
#   make docs        bring the pages up to date, check them, and build the site in build/site/
#   make fuzz        each libFuzzer target, for SECONDS_EACH
#   make lint         check the format, and lint the files that are new or lately changed
#   make format      rewrite every file in the project's format
#   make check-all   every test on every preset, the slow ones too, and lint every file
#
# PRESET is dev (this CPU), release (any CPU) or checked (sanitizers).

PRESET ?= dev
FILE ?= build/manual.txt
QUERY ?= how do threads keep the same bits
FILTER ?= .
SECONDS_EACH ?= 600

# Users' text reaches programs through the environment, so neither make nor the shell reads it.
override FILE := $(value FILE)
override QUERY := $(value QUERY)
override FILTER := $(value FILTER)
export FILE QUERY FILTER
export PATH := $(CURDIR)/.tools/bin:$(PATH)

BIN := build$(if $(filter dev,$(PRESET)),,/$(PRESET))/bin
build = cmake --preset $(1) --log-level=WARNING >/dev/null && cmake --build --preset $(1) $(if $(2),--target $(2))

.PHONY: all run test bench docs fuzz lint format check-all clean
.NOTPARALLEL:
.SILENT:

all:
	cmake/setup.sh build packages
	$(call build,$(PRESET))

run:
	cmake/setup.sh build icu
	$(call build,$(PRESET),rank_paragraphs)
	sed -s '$$G' README.md docs/*.md >build/manual.txt
	$(BIN)/rank_paragraphs "$$FILE" "$$QUERY"

test: all
	cmake/setup.sh test docs
	.tools/bin/ctest --preset $(PRESET) --parallel --label-exclude slow
ifeq ($(PRESET),dev)
	$(call build,release,raglan_size_probes)
	.tools/bin/ctest --preset release --tests-regex size
endif

bench:
	cmake/setup.sh build packages
	$(call build,$(PRESET),raglan_bench)
	$(BIN)/raglan_bench --benchmark_filter="$$FILTER"

docs:
	cmake/setup.sh build docs packages
	$(call build,$(PRESET),docgen)
	$(BIN)/docgen .
	.tools/bin/codespell
	NO_MKDOCS_2_WARNING=1 .tools/bin/mkdocs build
	echo "Open build/site/index.html"

fuzz:
	cmake/setup.sh build test fuzz packages
	$(call build,fuzz)
	.tools/bin/python tests/fuzz/run.py --seconds $(SECONDS_EACH)

lint:
	cmake/setup.sh lint docs
	$(MAKE) all PRESET=dev
	.tools/bin/python tools/lint.py $(LINT_FLAGS)

format:
	cmake/setup.sh lint
	.tools/bin/python tools/lint.py --format

check-all:
	for preset in dev release checked; do $(MAKE) test PRESET=$$preset || exit; done
	.tools/bin/ctest --preset release --parallel --label-regex slow --verbose
	$(MAKE) lint LINT_FLAGS=--all

clean:
	rm -rf build
