// The PTX interpreter, where a GPU's rules differ from those of C++ or of x86. The expected values are worked
// out from the PTX specification.
#include <gmock/gmock.h>

#include "tests/gpu/ptx/launch.h"

namespace ptx {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Runs `body`, in which `%out` points to 1 kB. Returns the first 8 bytes of that.
Bits run_body(const std::string& body, unsigned threads = 1, Traffic* traffic = nullptr) {
  const Module module = Module::parse(R"(.version 6.0 .target sm_70 .address_size 64
    .func (.param .b64 doubled) twice(.param .b64 given) {
      .reg .b64 %t; ld.param.b64 %t,[given]; add.s64 %t,%t,%t; st.param.b64 [doubled],%t; ret;
    }
    .visible .entry test(.param .u64 .ptr .align 1 out) {
      .reg .pred %p; .reg .b16 %h; .reg .b32 %r<2>; .reg .b64 %d, %out;
      ld.param.b64 %out,[out];
      )" + body + "}");
  constexpr Bits address = Bits{1} << 50;
  std::array<Bits, 128> memory{};
  const std::array regions{Region{address, std::as_writable_bytes(std::span(memory))}};
  std::mt19937 random;
  run({module, module.kernels.at("test"), {1, 1, 1}, {threads, 1, 1}, 0, {address}}, regions, random,
      traffic);
  return memory[0];
}

Bits in_16_bits(const std::string& code) { return run_body(code + "; st.global.b16 [%out],%h;"); }
Bits in_32_bits(const std::string& code) { return run_body(code + "; st.global.b32 [%out],%r0;"); }
Bits in_64_bits(const std::string& code) { return run_body(code + "; st.global.b64 [%out],%d;"); }
bool holds(const std::string& code) { return in_32_bits(code + "; selp.b32 %r0,1,0,%p") == 1; }

TEST(Interpreter, ShiftsAreClampedToTheWidth) {
  EXPECT_EQ(in_32_bits("shl.b32 %r0,1,32"), 0);
  EXPECT_EQ(in_32_bits("shr.u32 %r0,-1,33"), 0);
  EXPECT_EQ(in_32_bits("shr.s32 %r0,-8,200"), 0xffffffff);
  EXPECT_EQ(in_64_bits("shl.b64 %d,1,64"), 0);
  EXPECT_EQ(in_32_bits("shf.l.wrap.b32 %r0,0x80000000,1,33"), 3);
}

TEST(Interpreter, FieldsAndBytesArePickedWithTheirSigns) {
  EXPECT_EQ(in_32_bits("bfe.u32 %r0,0xabcd,4,8"), 0xbc);
  EXPECT_EQ(in_32_bits("bfe.s32 %r0,0xabcd,4,8"), 0xffffffbc);
  EXPECT_EQ(in_32_bits("bfe.s32 %r0,0x90000000,28,8"), 0xfffffff9);
  EXPECT_EQ(in_32_bits("bfe.s32 %r0,-1,3,0"), 0);
  EXPECT_EQ(in_32_bits("prmt.b32 %r0,0x33221100,0x77665584,0x7c41U"), 0x77ff8411);
  EXPECT_EQ(in_32_bits("cvt.s8.s32 %r0,0x180"), 0xffffff80);
}

TEST(Interpreter, IntegersWrapAndCarry) {
  EXPECT_EQ(in_64_bits("mul.wide.s32 %d,-2,0x7fffffff"), 0xffffffff00000002);
  EXPECT_EQ(in_32_bits("mul.hi.s32 %r0,-2,3"), 0xffffffff);
  EXPECT_EQ(in_32_bits("mul.hi.u32 %r0,-2,3"), 2);
  EXPECT_EQ(in_32_bits("div.s32 %r0,0x80000000,-1"), 0x80000000);
  EXPECT_EQ(in_32_bits("rem.s32 %r0,-7,2"), 0xffffffff);
  EXPECT_EQ(in_32_bits("add.cc.u32 %r1,-1,1; addc.u32 %r0,2,3"), 6);
  EXPECT_EQ(in_32_bits("sub.cc.u32 %r1,0,1; subc.u32 %r0,5,3"), 1);
  EXPECT_EQ(in_32_bits("mad.lo.cc.u32 %r1,-1,1,1; madc.hi.u32 %r0,-1,2,10"), 12);
}

TEST(Interpreter, NanIsCanonicalAndUnordered) {
  EXPECT_EQ(in_32_bits("add.f32 %r0,0fFFC00001,0f3F800000"), 0x7fffffff);
  EXPECT_EQ(in_16_bits("cvt.rn.f16.f32 %h,0fFFC00001"), 0x7fff);
  EXPECT_EQ(in_32_bits("mov.f32 %r0,0fFFC00001"), 0xffc00001);
  EXPECT_EQ(in_32_bits("max.f32 %r0,0f7FC00000,0fBF800000"), 0xbf800000);
  EXPECT_EQ(in_32_bits("max.f32 %r0,0fBF800000,0f7FC00000"), 0xbf800000);
  EXPECT_EQ(in_32_bits("max.f32 %r0,0f80000000,0f00000000"), 0);
  EXPECT_EQ(in_32_bits("copysign.f32 %r0,0fBF800000,0f7FC00001"), 0xffc00001);
  EXPECT_FALSE(holds("setp.ne.f32 %p,0f7FC00000,0f00000000"));
  EXPECT_TRUE(holds("setp.neu.f32 %p,0f7FC00000,0f00000000"));
}

TEST(Interpreter, ConversionsSaturateAndRoundToEven) {
  EXPECT_EQ(in_32_bits("cvt.rzi.s32.f32 %r0,0f7F800000"), 0x7fffffff);
  EXPECT_EQ(in_16_bits("cvt.rzi.u16.f32 %h,0fBFC00000"), 0);
  EXPECT_EQ(in_32_bits("cvt.rzi.s32.f32 %r0,0f7FC00000"), 0);
  EXPECT_EQ(in_64_bits("cvt.rzi.s64.f32 %d,0f7FC00000"), 0x8000000000000000);
  EXPECT_EQ(in_32_bits("cvt.rni.s32.f64 %r0,0d4004000000000000"), 2);
  EXPECT_EQ(in_16_bits("cvt.rn.f16.u32 %h,2049"), 0x6800);
  EXPECT_EQ(in_16_bits("cvt.rn.f16.u32 %h,65519"), 0x7bff);
  EXPECT_EQ(in_16_bits("cvt.rn.f16.u32 %h,65520"), 0x7c00);
  EXPECT_EQ(in_16_bits("cvt.rn.f16.f32 %h,0f33C00000"), 2) << "1.5 times the least subnormal";
}

TEST(Interpreter, AFunctionReturnsToEachCaller) {
  const std::string call =
      "{ .param .b64 a; .param .b64 r; st.param.b64 [a],%d; call.uni (r),twice,(a); ld.param.b64 %d,[r]; }";
  EXPECT_EQ(in_64_bits("mov.b64 %d,5;" + call + call + "add.s64 %d,%d,1"), 21);
}

TEST(Interpreter, RefusesWhatItDoesNotKnow) {
  for (const auto& [body, cause] : {std::pair("atom.global.add.u32 %r0,[%out],1;", "unknown instruction"),
                                    {"add.ftz.f32 %r0,%r0,%r0;", "unknown instruction, in line 8"},
                                    {"ld.global.nc.b32 %r0,[%out];", "unknown instruction"},
                                    {"add.s32 %r0,%r0;", "wrong number of operands"},
                                    {"mov.u32 %r0,%envreg0;", "%envreg0 is not declared"},
                                    {"mov.f32 %r0,1.5;", "unknown form of number"},
                                    {"add.f32 %r0,%r0,0d3FF0000000000000;", "converting a constant"},
                                    {"bra $nowhere;", "there is no label $nowhere"}}) {
    EXPECT_THAT([code = body] { run_body(code); }, ThrowsMessage<Fault>(HasSubstr(cause))) << body;
  }
}

TEST(Interpreter, ThreadsMustMeetAtOneBarrier) {
  EXPECT_THAT([] { run_body("setp.eq.s32 %p,%tid.x,0; @%p bar.sync 0; @!%p bar.sync 0;", 2); },
              ThrowsMessage<Fault>(HasSubstr("different barrier")));
}

TEST(Interpreter, ThreadsRunInAnotherOrderAfterEachBarrier) {
  // After each of eight barriers, the thread that runs last leaves its index in one byte.
  std::string body;
  for (int byte = 0; byte < 8; ++byte) {
    body += "st.global.b8 [%out+" + std::to_string(byte) + "],%tid.x; bar.sync 0;";
  }
  const Bits last_threads = run_body(body, 64);
  EXPECT_NE(last_threads, (last_threads & 255) * 0x0101010101010101);
}

TEST(Interpreter, CountsTheSectorsThatEachWarpTouches) {
  const auto traffic_with = [](int stride) {
    Traffic traffic;
    run_body("mad.wide.u32 %d,%tid.x," + std::to_string(stride) + ",%out; ld.global.b32 %r0,[%d];", 64,
             &traffic);
    return std::pair(traffic.used_bytes, traffic.moved_bytes);
  };
  EXPECT_THAT(traffic_with(0), testing::Pair(8, 64));
  EXPECT_THAT(traffic_with(4), testing::Pair(256, 256));
  EXPECT_THAT(traffic_with(16), testing::Pair(256, 1024));
}

}  // namespace
}  // namespace ptx
