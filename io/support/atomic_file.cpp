#include "io/support/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>

#include "runtime/core/context_internals.h"

namespace raglan::io {
namespace {

namespace fs = std::filesystem;

/// Follows symbolic links, even to a file that does not exist yet, so that the rename replaces the target and
/// not the link.
fs::path resolve_links(fs::path path) {
  std::error_code not_a_link;
  for (int hops = 0; hops < 40; ++hops) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
  refuse(StatusCode::io_error, "cannot write it: its links form a loop");
}

}  // namespace

int AtomicFile::open_temporary(const fs::path& path) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return or_refuse(open(path.c_str(), O_WRONLY | O_CLOEXEC), "write it");
  // Renaming would replace even a file that is protected from writing.
  if (exists) or_refuse(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS), "write it");

  target_ = resolve_links(path);
  std::random_device random;
  temporary_ = target_.parent_path() / format(".raglan-{}-{}.tmp", random(), random());
  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
  // An unnamed temporary file leaves nothing behind if the process is killed. Not every file system supports
  // `O_TMPFILE`.
  int file = access("/proc/self/fd", X_OK) == 0
                 ? open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode)
                 : -1;
  is_nameless_ = file >= 0;
  if (!is_nameless_) {
    file = or_refuse(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), "write it");
  }
  // Restores the bits that the umask cleared. Some file systems have no modes.
  if (exists) fchmod(file, mode);
  return file;
}

AtomicFile::AtomicFile(const fs::path& path) : file_(open_temporary(path)) {}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::append(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file_, bytes.data(), bytes.size());
    if (count >= 0 || errno != EINTR) bytes = bytes.subspan(or_refuse(count, "write it"));
  }
}

void AtomicFile::append(const Tensor& tensor, const Context& context) {
  const Tensor local = tensor.to_host(context).value();
  const Tensor contiguous =
      local.is_contiguous() ? local : local.clone(ContextInternals::host_of(context)).value();
  append(Bytes(static_cast<const std::byte*>(contiguous.data()),
               contiguous.elements() * size_of(contiguous.dtype())));
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  or_refuse(fsync(file_), "write it");
  if (is_nameless_) {
    const std::string self = format("/proc/self/fd/{}", static_cast<int>(file_));
    or_refuse(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW), "write it");
  }
  or_refuse(std::rename(temporary_.c_str(), target_.c_str()), "write it");
  temporary_.clear();
  // The file is complete either way. Syncing the folder only makes the rename survive a power cut.
  const Descriptor folder(open((target_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (folder >= 0) fsync(folder);
}

}  // namespace raglan::io
