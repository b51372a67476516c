#pragma once

#include <unistd.h>

#include <cerrno>
#include <concepts>
#include <system_error>

#include "runtime/core/refuse.h"

namespace raglan::io {

/// Returns the result of a system call. If the call failed, refuses with "cannot `act`" and the reason.
template <std::signed_integral Number>
Number or_refuse(Number result, const char* act) {
  if (result < 0) refuse(StatusCode::io_error, "cannot {}: {}", act, std::generic_category().message(errno));
  return result;
}

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  operator int() const { return number_; }

 private:
  int number_;
};

}  // namespace raglan::io
