// The zip library of the Python package is Python's own, so that building it needs no libzip.
#include "io/formats/zip.h"

#include <algorithm>
#include <cstring>

#include "bindings/python/convert.h"

namespace raglan::python {
namespace {

/// Runs `body` with the GIL. An exception of zipfile's becomes a refusal that starts with `fault`.
auto in_python(std::string_view fault, const auto& body) {
  const WithGil lock;
  try {
    return body();
  } catch (nb::python_error& error) {
    if (error.matches(PyExc_MemoryError)) throw std::bad_alloc();
    const std::string cause = nb::repr(error.value()).c_str();
    if (!error.matches(PyExc_Exception)) keep_callback_error(std::move(error));  // Such as Ctrl-C.
    refuse(StatusCode::invalid_file, "{}: {}", fault, cause);
  }
}

class Stream final : public io::ZipStream {
 public:
  explicit Stream(nb::handle member) : member_(hold(member)) {}

  std::size_t read_some(std::span<std::byte> memory) override {
    constexpr std::size_t most = 1 << 20;
    return in_python("it is corrupt", [&] {
      const nb::bytes part(Helper{nb::handle(member_.get()).attr("read")}(std::min(memory.size(), most)));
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
  return helper("raglan._zip", "open_archive")(source.size(), read_at);
}

class Archive final : public io::ZipArchive {
 public:
  explicit Archive(const io::Source& source)
      : archive_(
            in_python("the zip archive is cut short or corrupt", [&] { return hold(open_zipfile(source)); })),
        members_(in_python("the zip archive is corrupt", [&] { return hold(method("infolist")()); })) {}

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
      return std::make_unique<Stream>(method("open")(nb::object(nb::handle(members_.get())[entry.index])));
    });
  }

 private:
  [[nodiscard]] Helper method(const char* name) const { return {nb::handle(archive_.get()).attr(name)}; }

  std::shared_ptr<PyObject> archive_, members_;
};

}  // namespace
}  // namespace raglan::python

std::unique_ptr<raglan::io::ZipArchive> raglan::io::open_zip(const Source& source) {
  return std::make_unique<python::Archive>(source);
}
