#!/usr/bin/env bash
# Installs what the given parts of the project need and this machine lacks, saying so first.
#   build     Halide, DLPack, CMake and Ninja, into .tools/
#   python    NumPy, nanobind and chardet, into .tools/; the system's headers of Python
#   python3.12  the same for Python 3.12, or for GPU_PYTHON, into .tools/python3.12/
#   test      pytest, safetensors, ptxas and cuda.h, into .tools/; the system's PoCL and Oclgrind
#   wheel     auditwheel and scikit-build-core, into .tools/
#   optional  PyTorch and the other packages that the Python package works with, into .tools/optional/
#   peers     the libraries that the benchmarks compare with, into .tools/peers/
#   emulation the system's QEMU and compiler for AArch64; Debian 13's Bochs and Linux, into .tools/bochs/
#   docs      MkDocs and codespell, into .tools/; the system's KaTeX
#   fuzz      the system's Clang, with libFuzzer
#   lint      clang-format, clang-tidy, ruff and mypy, into .tools/
#   icu       the system's package that `make run` reads text with
#   packages  the system's packages for the program, the examples, the tests and the benchmarks, and mimalloc
set -euo pipefail
cd "$(dirname "$0")/.."

python=${PYTHON:-python3}

install_packages() {
  local -a as_root=()
  if [ "$(id -u)" != 0 ]; then as_root=(sudo); fi
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-true}" >/dev/null; then
    echo "Please install these Debian packages, or their equivalents, and try again: $*" >&2
    exit 1
  fi
  echo "About to run: ${as_root[*]:+sudo }apt-get install $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

install_wheels() {
  local tools=${tools:-.tools}
  local wanted=cmake/requirements-$1.txt installed=$tools/requirements-$1.txt
  if cmp -s "$wanted" "$installed"; then return; fi
  if [ ! -x "$tools/bin/pip" ]; then
    "$python" -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    "$python" -m venv "$tools"
  fi
  echo "About to install into $tools/: $(grep -v '^#' "$wanted" | xargs)"
  "$tools/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: "${@:2}" -r "$wanted"
  cp "$wanted" "$installed"
}

# Each input line names a package and a program that the package provides.
install_missing_programs() {
  local -a missing=()
  while read -r package program; do command -v "$program" >/dev/null || missing+=("$package"); done
  if [ ${#missing[@]} -gt 0 ]; then install_packages "${missing[@]}"; fi
}

# Each input line names a package and a header that the package provides.
install_missing_libraries() {
  local -a missing=()
  while read -r package header; do
    "${CXX:-c++}" -std=c++20 -E -x c++ - <<<"#if !__has_include(<$header>)
#error
#endif" >/dev/null 2>&1 || missing+=("$package")
  done
  if [ ${#missing[@]} -gt 0 ]; then install_packages "${missing[@]}"; fi
}

for part in "$@"; do
  case $part in
    build) install_wheels build --no-deps ;; # Halide's dependencies serve only its Python bindings.
    python)
      install_wheels python --no-warn-conflicts
      [ -e "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ] ||
        install_packages python3-dev
      ;;
    python3.12)
      export PYENV_VERSION=3.12 # Where pyenv provides it, its shim runs only a version that is selected.
      other=${GPU_PYTHON:-python3.12}
      "$other" -c '' 2>/dev/null || { echo "Please install Python 3.12 with its headers, or set GPU_PYTHON" >&2 && exit 1; }
      python=$other tools=.tools/python3.12 install_wheels python --no-warn-conflicts
      ;;
    test)
      install_wheels test --no-warn-conflicts
      install_wheels cuda --no-deps
      install_missing_programs <<<"pkg-config pkg-config
oclgrind oclgrind"
      [ -e /etc/OpenCL/vendors/pocl.icd ] || install_packages pocl-opencl-icd ocl-icd-libopencl1
      ;;
    wheel) install_wheels wheel --no-warn-conflicts ;;
    optional)
      # conda-forge has a PyTorch for the CPU alone. Without micromamba, pip brings PyPI's, with gigabytes of CUDA.
      if [ ! -e .tools/optional ] && command -v micromamba >/dev/null; then
        echo "About to install into .tools/optional/: conda-forge's pytorch-cpu"
        micromamba create --yes --quiet --prefix "$PWD/.tools/optional" --channel conda-forge pytorch-cpu pip \
          "python=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')"
      fi
      tools=.tools/optional install_wheels optional --no-compile
      ;;
    peers)
      tools=.tools/peers install_wheels peers --no-compile
      # This package would send telemetry on each import.
      .tools/peers/bin/pip uninstall --quiet --quiet --yes openvino-telemetry
      tools=.tools/peers install_wheels fbgemm --no-deps || echo "FBGEMM does not install here, so it will not be compared"
      ;;
    emulation)
      install_missing_programs <<<"g++-aarch64-linux-gnu aarch64-linux-gnu-g++
mmdebstrap mmdebstrap
qemu-user qemu-aarch64
xorriso xorriso"
      # Debian 12's Bochs has no AVX-512 BF16. These packages are only unpacked.
      if [ ! -e .tools/bochs/usr/bin/bochs-bin ]; then
        echo "About to unpack into .tools/bochs/: Debian 13's Bochs, and a Linux for it to boot"
        rm -rf .tools/bochs
        mmdebstrap --quiet --variant=extract --include=bochs,bochs-term,bochsbios,vgabios,ncurses-base \
          --include=busybox-static,isolinux,syslinux-common,linux-image-cloud-amd64 trixie .tools/bochs
      fi
      ;;
    docs)
      install_wheels docs --no-warn-conflicts
      [ -e "${KATEX_DIR:-/usr/share/javascript/katex}" ] || install_packages libjs-katex
      ;;
    fuzz) compgen -G "$(clang++-19 -print-resource-dir 2>/dev/null)/lib/*/libclang_rt.fuzzer*" >/dev/null ||
      install_packages clang-19 libclang-rt-19-dev llvm-19 ;;
    lint) install_wheels lint --no-warn-conflicts ;;
    icu) install_missing_libraries <<<"libicu-dev unicode/brkiter.h" ;;
    packages) install_missing_libraries <<LIST ;;
libbenchmark-dev benchmark/benchmark.h
libcli11-dev CLI/CLI.hpp
libgmock-dev gmock/gmock.h
libgtest-dev gtest/gtest.h
libicu-dev unicode/brkiter.h
libmimalloc-dev mimalloc.h
libpcre2-dev pcre2.h
libutf8proc-dev utf8proc.h
libzip-dev zip.h
nlohmann-json3-dev nlohmann/json.hpp
LIST
    *) echo "usage: $0 PART..., as listed at its top" >&2 && exit 2 ;;
  esac
done
