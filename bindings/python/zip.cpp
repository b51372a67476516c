// Implements `io::open_zip` with Python's `zipfile`, so that building the package does not need libzip.
#include "io/formats/zip.h"

#include <algorithm>
#include <cstring>

#include "bindings/python/callbacks.h"
#include "bindings/python/errors.h"

namespace raglan::python {
namespace {

/// Runs `body` with the GIL. An exception from `zipfile` becomes an error that starts with `fault`.
auto in_python(std::string_view fault, const auto& body) {
  const WithGil lock;
  try {
    return body();
  } catch (nb::python_error& error) {
    if (error.matches(PyExc_MemoryError)) throw std::bad_alloc();
    const std::string cause = nb::repr(error.value()).c_str();
    if (!error.matches(PyExc_Exception)) store_callback_error(std::move(error));  // Such as Ctrl-C.
    refuse(StatusCode::invalid_file, "{}: {}", fault, cause);
  }
}

class Stream final : public io::ZipStream {
 public:
  explicit Stream(nb::handle member) : member_(retain(member)) {}

  std::size_t read_some(std::span<std::byte> memory) override {
    constexpr std::size_t max_chunk_bytes = 1 << 20;
    return in_python("it is corrupt", [&] {
      const nb::bytes part(
          call_python(nb::handle(member_.get()).attr("read"), std::min(memory.size(), max_chunk_bytes)));
      std::memcpy(memory.data(), part.data(), part.size());
      return part.size();
    });
  }

 private:
  std::shared_ptr<PyObject> member_;
};

nb::object open_zipfile(const io::Source& source) {
  const nb::object read_at = nb::cpp_function([&source](std::uint64_t offset, std::uint64_t count) {
    const std::string bytes = source.bytes_from(std::min(offset, source.size()), count);
    return nb::bytes(bytes.data(), bytes.size());
  });
  return callbacks().open_zip(source.size(), read_at);
}

class Archive final : public io::ZipArchive {
 public:
  explicit Archive(const io::Source& source)
      : archive_(in_python("the zip archive is cut short or corrupt",
                           [&] { return retain(open_zipfile(source)); })),
        members_(in_python("the zip archive is corrupt",
                           [&] { return retain(call_python(method("infolist"))); })) {}

  std::vector<io::ZipEntry> entries() override {
    return in_python("the zip archive is corrupt", [&] {
      std::vector<io::ZipEntry> all;
      for (const nb::handle member : nb::handle(members_.get())) {
        all.push_back({all.size(), from_python<std::string>({"a name", nb::object(member.attr("filename"))}),
                       nb::cast<std::uint64_t>(member.attr("file_size")),
                       nb::cast<std::uint64_t>(member.attr("compress_size")),
                       nb::cast<int>(member.attr("compress_type"))});
      }
      return all;
    });
  }

  std::unique_ptr<io::ZipStream> open(const io::ZipEntry& entry) override {
    return in_python("it cannot be unpacked", [&] {
      return std::make_unique<Stream>(
          call_python(method("open"), nb::object(nb::handle(members_.get())[entry.index])));
    });
  }

 private:
  [[nodiscard]] nb::object method(const char* name) const { return nb::getattr(archive_.get(), name); }

  std::shared_ptr<PyObject> archive_, members_;
};

}  // namespace
}  // namespace raglan::python

std::unique_ptr<raglan::io::ZipArchive> raglan::io::open_zip(const Source& source) {
  return std::make_unique<python::Archive>(source);
}
