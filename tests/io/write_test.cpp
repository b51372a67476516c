#include <raglan/io.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "io/formats/formats.h"
#include "tests/support/device.h"
#include "tests/support/expect.h"
#include "tests/support/guarded.h"
#include "tests/support/process.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

namespace fs = std::filesystem;

class WriteTest : public testing::Test {
 protected:
  [[nodiscard]] std::int64_t files() const {
    return std::distance(fs::directory_iterator(folder.path()), {});
  }

  TemporaryFolder folder;
  const fs::path path = folder.path() / "tensors";
  const Tensor small = *Tensor::from_values({1, 2}, {2});
};

bool maps(const fs::path& path) {
  std::ifstream mappings("/proc/self/maps");
  return contains(std::string(std::istreambuf_iterator(mappings), {}), path.native());
}

TEST_F(WriteTest, EveryDtypeShapeAndLayoutComesBack) {
  Random random(1);
  for (const DType dtype : all_dtypes) {
    std::map<std::string, Array> arrays;
    NamedTensors tensors{{"odd", *fill_constant({3}, DType::int8, 1)}};
    for (const Ints& shape : {Ints{}, {0}, {3, 0, 2}, {7}, {5, 3}, Ints(9, 2)}) {
      Array& array = arrays["é \"" + to_string(Shape(shape))] = random.array(dtype, shape, Values::extreme);
      if (dtype != DType::bfloat16) {
        io::write_npy(path, Guarded(array, random.one_of(all_layouts)).tensor(), tested_context())
            .throw_if_error();
        EXPECT_TRUE(matches(read(*io::read(path)->only()), array));
      }
      if (!shape.empty()) array.lod = {{0, 0, 2}, {0, shape[0] / 2, shape[0]}};
    }
    for (const auto& [name, array] : arrays) {
      tensors[name] = Guarded(array, random.one_of(all_layouts)).tensor();
    }
    io::write_safetensors(path, tensors, {{"format", "pt"}}, tested_context()).throw_if_error();
    const io::Contents contents = *io::read(path, tested_context());
    EXPECT_EQ(contents.metadata, (io::Metadata{{"format", "pt"}}));
    for (const auto& [name, array] : arrays) EXPECT_TRUE(matches(read(*contents.find(name)), array));
  }
}

TEST_F(WriteTest, RefusesWhatTheFormatWouldLose) {
  EXPECT_TRUE(refused(io::write_npy(path, *Tensor::from_sequences<int>({{1}})), StatusCode::invalid_lod,
                      "would lose"));
  EXPECT_TRUE(
      refused(io::write_npy(path, *cast(small, DType::bfloat16)), StatusCode::invalid_dtype, "bfloat16"));
  EXPECT_TRUE(refused(io::write_safetensors(path, {{"__metadata__", small}}), StatusCode::invalid_argument,
                      "reserved"));
  EXPECT_TRUE(refused(io::write_safetensors(path, {}, {{"raglan.version", "2"}}),
                      StatusCode::invalid_argument, "reserved"));
  EXPECT_TRUE(
      refused(io::write_safetensors(path, {{"\xff", small}}), StatusCode::invalid_argument, "not UTF-8"));
  EXPECT_TRUE(refused(io::write_npy(path / "inside", small), StatusCode::io_error,
                      "inside: cannot write it: No such file"));
  EXPECT_EQ(files(), 0);
}

TEST_F(WriteTest, AWriteThatFailsHalfWayLeavesTheOldFileAndNoOther) {
  io::write_npy(path, small).throw_if_error();
  const Tensor large = *full({100'000}, 1);
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{4096, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::array failures{io::write_npy(path, large), io::write_safetensors(path, {{"x", large}})};
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);

  for (const Status& status : failures) EXPECT_TRUE(refused(status, StatusCode::io_error, "cannot write it"));
  EXPECT_TRUE(matches(read(*io::read(path)->only()), read(small)));
  EXPECT_EQ(files(), 1);
}

TEST_F(WriteTest, KeepsALinkAndTheOldFilesMode) {
  const fs::path link = folder.path() / "link";
  fs::create_symlink("tensors", link);
  io::write_npy(link, small).throw_if_error();
  fs::permissions(path, fs::perms(0660));
  io::write_safetensors(link, {}).throw_if_error();
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0660));
  EXPECT_EQ(io::read(path)->format, io::Format::safetensors);
}

TEST_F(WriteTest, WhatWasReadIsUntouchedByLaterWritesToTheFile) {
  io::write_safetensors(path, {{"x", *full({1 << 19}, 1)}}).throw_if_error();
  const Tensor x = *io::read(path)->only();
  const Tensor named = *io::read_tensor(path, "x");
  EXPECT_FALSE(maps(path));
  fs::resize_file(path, 0);
  for (const Tensor& tensor : {x, named}) {
    EXPECT_EQ(std::ranges::count(*tensor.values<float>(), 1.0F), 1 << 19);
  }
}

TEST_F(WriteTest, AFileThatIsWrittenWhileItIsReadIsRefused) {
  io::write_npy(path, *full({1 << 19}, 1)).throw_if_error();
  const io::Source source = io::Source::open(path);
  const auto status = [&] { return guarded("x", [&] { io::read_source(source, {}, Context::shared()); }); };
  EXPECT_TRUE(status().ok());
  fs::last_write_time(path, fs::last_write_time(path) + std::chrono::seconds(1));
  EXPECT_TRUE(refused(status(), StatusCode::io_error, "changed while it was read"));
  fs::resize_file(path, 1000);
  EXPECT_TRUE(refused(status(), StatusCode::io_error, "changed while it was read"));
}

TEST_F(WriteTest, ALargeSafetensorsFileIsMappedOnRequestAndMayBeReplacedMeanwhile) {
  io::write_safetensors(path, {{"x", *full({1 << 19}, 1)}}).throw_if_error();
  Tensor x = *io::read_mapped(path)->only();
  EXPECT_TRUE(maps(path));
  scale_into(x, x, {.scale = 2}).throw_if_error();
  EXPECT_EQ(read(*io::read(path)->only()).values.back(), 1);
  io::write_safetensors(path, {{"x", x}}).throw_if_error();
  EXPECT_TRUE(matches(read(*io::read(path)->only()), read(x)));
  x = Tensor();
  EXPECT_FALSE(maps(path));
}

}  // namespace
}  // namespace raglan::test
