// A driver's library is loaded at first use, so the same program also runs on machines without that driver.
#pragma once

#include <dlfcn.h>

#include "runtime/core/refuse.h"

namespace raglan::gpu {

template <class Signature>
struct Symbol {
  const char* name;
  Signature* function = nullptr;
};

/// `needed` says what to install.
inline void* open_library(const char* file, const char* needed) {
  void* const library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) refuse(StatusCode::unsupported, "{} is not installed ({})", needed, dlerror());
  return library;
}

/// Fills in each symbol that `Api::for_each` visits.
template <class Api>
Api load_api(void* library, const char* needed) {
  Api api;
  api.for_each([&](auto& symbol) {
    symbol.function = reinterpret_cast<decltype(symbol.function)>(dlsym(library, symbol.name));
    if (symbol.function == nullptr) {
      refuse(StatusCode::unsupported, "{} is too old: it has no {}", needed, symbol.name);
    }
  });
  return api;
}

}  // namespace raglan::gpu
