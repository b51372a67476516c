#include <raglan/io.h>

#include "tests/io/file_bytes.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace raglan::test {
namespace {

using namespace std::string_literals;

Result<io::Contents> parse(const std::string& bytes) {
  return io::read_bytes(std::as_bytes(std::span(bytes)));
}

std::string printed(const std::string& bytes) {
  const io::Contents contents = *parse(bytes);
  std::string text(name_of(contents.format));
  for (const auto& [name, tensor] : contents.by_name()) text += " | " + name + " " + to_string(tensor);
  std::erase(text, '\n');
  return text;
}

std::string one_int(const std::string& fields) {
  return safetensors(R"({"x":{"dtype":"I32","shape":[1],"data_offsets":[0,4]})" + fields + "}", packed(7));
}

const std::string a_npy =
    npy("{'descr': '>i4', 'fortran_order': True, 'shape': (2L, 2L)}", "\0\0\0\1\0\0\0\2\0\0\0\3\0\0\1\0"s);
const std::string a_safetensors =
    one_int(R"(,"__metadata__":{"raglan.version":"1","raglan.lod.x":"[[0,2],[0,0,1]]"})");
const std::string a_paddle =
    paddle_record(packed(1L, 24L, 0L, 0L, 2L), "\x08\x05\x10\x02", packed(1.5F, 2.0F));
const std::string a_mxnet =
    mxnet(1, packed(mxnet_2, 0, 1, 2L, 1, 0, 7) + "\0\x09"s, packed(1L, 5L) + "arg:w");

TEST(Read, TellsFormatsApartByContent) {
  EXPECT_EQ(printed(a_npy), "npy | 0 int32 [2, 2][[1, 3], [2, 256]]");
  EXPECT_EQ(printed(a_safetensors), "safetensors | x int32 [1] lod [[0, 2], [0, 0, 1]][7]");
  EXPECT_EQ(printed(a_paddle), "paddle | 0 float32 [2] lod [[0, 0, 2]][1.5, 2]");
  EXPECT_EQ(printed(a_mxnet), "mxnet | arg:w bool [2][false, true]");
  EXPECT_EQ((*parse(a_mxnet)->only()->values<bool>())[1], true);
}

TEST(Read, ASafetensorsHeaderMayHaveALengthThatLooksLikeAnotherMagic) {
  for (const std::size_t length : {0x112, 0x280, 0x8b1f}) {
    EXPECT_EQ(printed(safetensors("{}" + std::string(length - 2, ' '), "")), "safetensors");
  }
}

TEST(Read, TakesArraysEndToEnd) {
  EXPECT_EQ(parse(a_npy + a_npy)->tensors.size(), 2U);
  const std::string scalar = paddle_record(packed(0L), "\x08\x03", packed(-9007199254740993L));
  const std::string wide = paddle_record(packed(0L), "\x08\x14\x10\0\x10\x82\x01"s, "");
  EXPECT_EQ(printed(scalar + wide), "paddle | 0 int64 []-9007199254740993 | 1 uint8 [0, 130][]");
}

TEST(Read, TakesEveryVersionOfMxnetsArrays) {
  const std::string rest = packed(2, 3, 4, 9);
  const std::string arrays =
      packed(1, 1) + rest + packed(mxnet_1, 1, 1L) + rest + packed(mxnet_3, 0, 0) + rest;
  EXPECT_EQ(printed(mxnet(3, arrays)), "mxnet | 0 int32 [1][9] | 1 int32 [1][9] | 2 int32 []9");
}

TEST(Read, RefusesAFileThatIsCutAnywhere) {
  for (const std::string& whole : {a_npy, a_safetensors, a_paddle, a_mxnet}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_EQ(parse(whole.substr(0, size)).status().code(), StatusCode::invalid_file) << size;
    }
  }
}

TEST(Read, RefusalsNameTheFileAndTheCause) {
  const auto npy_of = [](const std::string& descr, const std::string& shape) {
    return npy("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}", packed(0));
  };
  const std::string float_array = packed(1, 0, 0, 0.0F);
  const std::vector<std::pair<std::string, std::string>> broken{
      {"", "it is empty"},
      {"\x80\x04\x95 and so on", "pickle"},
      {"(dp0\n.", "pickle"},
      {std::string(4096, 0), "only zeros"},
      {one_int(R"(,"x":{"dtype":"F32","shape":[1],"data_offsets":[0,4]})"), "the same name"},
      {"version https://git-lfs.example/spec/v1", "Git LFS"},
      {"hello\x1b[2J", R"("hello\x1b[2J")"},
      {"PK\3\4 and so on", "zip archive"},
      {npy_of("'<f4'", "(1000000000000,)"), "needs 4000000000000 bytes, but 4 are left"},
      {npy_of("'<f4'", "(4294967296, 4294967296)"), "2^63"},
      {npy_of("'<f4'", "(-1,)"), "negative size"},
      {npy_of("'<f2'", "(1,)"), "2 bytes follow"},
      {npy_of("'<c8'", "(2,)"), "dtype \"<c8\""},
      {npy_of("[('a', '<f4')]", "(1,)"), "structured"},
      {npy_of("'<f4'", "1"), "header is corrupt"},
      {packed(1L << 31) + "{}", "the header needs 2147483648 bytes"},
      {safetensors("{" + std::string(100'000, '['), ""), "nests"},
      {one_int(R"(,"y":{"dtype":"I32","shape":[1],"data_offsets":[0,4]})"),
       "starts at byte 0 of the data, expected 4"},
      {one_int(R"(,"y":{"dtype":"I32","shape":[9],"data_offsets":[4,8]})"),
       "\"y\": int32 [9] needs 36 bytes"},
      {one_int(R"(,"__metadata__":{"raglan.version":"2"})"), "raglan.version is \"2\""},
      {one_int(R"(,"__metadata__":{"raglan.version":"1","raglan.lod.x":"[[0,5]]"})"), "offsets end at 5"},
      {"\1" + a_paddle.substr(1), "version is 1"},
      {paddle_record(packed(1L << 60), "", ""), "number of LoD levels"},
      {paddle_record(packed(1L, 4L, 0), "", ""), "multiple of 8"},
      {paddle_record(packed(1L, 16L, 0L, 3L), "\x08\x02\x10\x01", packed(0)), "offsets end at 3"},
      {a_paddle + paddle_record(packed(0L), "\x08\x17", ""), "Paddle record 1: Paddle's dtype 23"},
      {mxnet(1L << 40, ""), "the number of arrays"},
      {mxnet(1, packed(mxnet_2, 0, 0) + float_array), "holds no array"},
      {mxnet(1, packed(mxnet_2, 1, 1, 1L) + float_array), "sparse"},
      {mxnet(1, packed(mxnet_3 + 1, 0, 0) + float_array), "neither a known version"},
      {mxnet(2, packed(1, 1) + float_array + packed(1, 1) + float_array, packed(2L, 0L, 0L)),
       "two tensors have the name"}};
  TemporaryFolder folder;
  for (const auto& [bytes, words] : broken) {
    const std::filesystem::path path = folder.write("weights", bytes);
    const Status status = io::read(path).status();
    EXPECT_TRUE(status.message().starts_with(path.native() + ": ") && contains(status.message(), words))
        << status << "\nexpected " << words;
  }
  EXPECT_TRUE(refused(io::read(folder.path() / "none").status(), StatusCode::io_error,
                      "none: cannot open it: No such file"));
  EXPECT_TRUE(refused(io::read(folder.path()).status(), StatusCode::io_error, "Is a directory"));
}

TEST(Read, OneTensorMayLieBesideOthersThatAreNotSupported) {
  TemporaryFolder folder;
  const std::string others =
      R"(,"short":{"dtype":"I16","shape":[0],"data_offsets":[4,4]},"far":{"dtype":"U8","shape":[1],"data_offsets":[9,10]})";
  const std::filesystem::path path = folder.write("weights", one_int(others));
  EXPECT_EQ(to_string(*io::read_tensor(path, "x")), "int32 [1]\n[7]");
  EXPECT_TRUE(refused(io::read_tensor(path, "far").status(), StatusCode::invalid_file, "cut short"));
  EXPECT_TRUE(
      refused(io::read_tensor(path, "shrot").status(), StatusCode::invalid_argument, "did you mean short?"));
  EXPECT_EQ(io::read_tensor(folder.write("list", a_paddle + a_paddle), "1")->lod().sequences(), 2);
}

TEST(Read, FindNamesTheNearestTensor) {
  EXPECT_TRUE(
      refused(parse(a_mxnet)->find("arg:x").status(), StatusCode::invalid_argument, "did you mean arg:w?"));
}

}  // namespace
}  // namespace raglan::test
