#include "io/formats/zip.h"

#include <zip.h>

#include <algorithm>

#include "io/formats/cursor.h"

namespace raglan::io {
namespace {

class LibzipError : public zip_error_t {
 public:
  LibzipError() : zip_error_t{} { zip_error_init(this); }
  LibzipError(const LibzipError&) = delete;
  LibzipError& operator=(const LibzipError&) = delete;
  ~LibzipError() { zip_error_fini(this); }
};

class LibzipStream final : public ZipStream {
 public:
  LibzipStream(zip_t* archive, std::size_t index) : file_(zip_fopen_index(archive, index, 0), zip_fclose) {
    if (file_ == nullptr) refuse_file("it cannot be unpacked: {}", zip_strerror(archive));
  }

  std::size_t read_some(std::span<std::byte> memory) override {
    const zip_int64_t count =
        zip_fread(file_.get(), memory.data(), std::min<std::size_t>(memory.size(), 1 << 30));
    if (count < 0) refuse_file("it is corrupt: {}", zip_file_strerror(file_.get()));
    return count;
  }

 private:
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
};

class LibzipArchive final : public ZipArchive {
 public:
  explicit LibzipArchive(const Source& source) : source_(source) {
    const auto callback = [](void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
      return static_cast<LibzipArchive*>(self)->serve(command, data, size);
    };
    LibzipError error;
    zip_source_t* const bytes = zip_source_function_create(callback, this, &error);
    archive_.reset(bytes != nullptr ? zip_open_from_source(bytes, ZIP_RDONLY, &error) : nullptr);
    if (archive_ == nullptr) {
      zip_source_free(bytes);
      refuse_file("the zip archive is cut short or corrupt: {}", zip_error_strerror(&error));
    }
  }

  std::vector<ZipEntry> entries() override {
    std::vector<ZipEntry> all;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
      zip_stat_t info;
      if (zip_stat_index(archive_.get(), index, 0, &info) != 0) {
        refuse_file("the zip archive is corrupt: {}", zip_strerror(archive_.get()));
      }
      all.push_back({info.index, info.name, info.size, info.comp_size, info.comp_method});
    }
    return all;
  }

  std::unique_ptr<ZipStream> open(const ZipEntry& entry) override {
    return std::make_unique<LibzipStream>(archive_.get(), entry.index);
  }

 private:
  /// The libzip source callback, which supplies the file's bytes. Returns -1 on failure.
  zip_int64_t serve(zip_source_cmd_t command, void* data, zip_uint64_t size) noexcept {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_OPEN: return position_ = 0;
      case ZIP_SOURCE_TELL: return position_;
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&source_error_, data, size);
      case ZIP_SOURCE_READ:
        return read({static_cast<std::byte*>(data), std::min(size, source_.size() - position_)});
      case ZIP_SOURCE_SEEK: {
        const zip_int64_t to =
            zip_source_seek_compute_offset(position_, source_.size(), data, size, &source_error_);
        if (to >= 0) position_ = to;
        return std::min<zip_int64_t>(to, 0);
      }
      case ZIP_SOURCE_STAT: {
        auto* const info = static_cast<zip_stat_t*>(data);
        info->size = source_.size();
        info->valid |= ZIP_STAT_SIZE;
        return sizeof *info;
      }
      default: return 0;
    }
  }

  zip_int64_t read(std::span<std::byte> to) noexcept {
    if (!guarded("", [&] { source_.read(position_, to); })) {
      zip_error_set(&source_error_, ZIP_ER_READ, 0);
      return -1;
    }
    position_ += std::ssize(to);
    return std::ssize(to);
  }

  const Source& source_;
  zip_int64_t position_ = 0;
  LibzipError source_error_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
};

}  // namespace

std::unique_ptr<ZipArchive> open_zip(const Source& source) { return std::make_unique<LibzipArchive>(source); }

}  // namespace raglan::io
