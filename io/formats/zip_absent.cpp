#include "io/formats/zip.h"
#include "runtime/core/refuse.h"

namespace raglan::io {

std::unique_ptr<ZipArchive> open_zip(const Source& /*source*/) {
  refuse(StatusCode::unsupported, "it is an .npz file, and this build has no libzip");
}

}  // namespace raglan::io
