// Releasing and taking the GIL in a thread that may outlive the interpreter.
#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>

namespace raglan::python {

/// Runs `step`, which may take the GIL. Once the interpreter is exiting, Python ends a daemon thread at that
/// point by unwinding its stack, which would abort in our `noexcept` frames. The thread sleeps until the
/// process ends instead, as it does in Python 3.14.
decltype(auto) hang_if_finalizing(const auto& step) {
  try {
    return step();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    hang_if_finalizing([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

class WithGil {
 public:
  WithGil() : state_(hang_if_finalizing([] { return PyGILState_Ensure(); })) {}
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

}  // namespace raglan::python
