#include <raglan/status.h>

#include <new>

namespace raglan {

std::string_view name_of(StatusCode code) noexcept {
  switch (code) {
    case StatusCode::ok: return "ok";
    case StatusCode::invalid_argument: return "invalid_argument";
    case StatusCode::invalid_dtype: return "invalid_dtype";
    case StatusCode::invalid_shape: return "invalid_shape";
    case StatusCode::invalid_lod: return "invalid_lod";
    case StatusCode::out_of_range: return "out_of_range";
    case StatusCode::overlap: return "overlap";
    case StatusCode::too_large: return "too_large";
    case StatusCode::out_of_memory: return "out_of_memory";
    case StatusCode::unsupported: return "unsupported";
    case StatusCode::unknown_operator: return "unknown_operator";
    case StatusCode::internal: return "internal";
    case StatusCode::io_error: return "io_error";
    case StatusCode::invalid_file: return "invalid_file";
    case StatusCode::device_error: return "device_error";
  }
  return "unknown";
}

Status::Status(StatusCode code, std::string_view message) noexcept : code_(code) {
  try {
    message_ = std::make_shared<const std::string>(message);
  } catch (const std::bad_alloc&) {
    message_ = nullptr;
  }
}

void Status::raise() const { throw Error(*this); }

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a message ends in a null character.
const char* Error::what() const noexcept { return status_.message().data(); }

}  // namespace raglan
