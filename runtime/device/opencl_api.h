// The part of OpenCL 1.2 that Raglan uses, declared here so that building needs no OpenCL headers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/device/library.h"

namespace raglan::gpu::opencl {

using Result = std::int32_t;
using Handle = void*;
using Flags = std::uint64_t;

inline constexpr Result success = 0, allocation_failed = -4, out_of_host_memory = -6,
                        invalid_buffer_size = -61;
inline constexpr Flags any_device = 0xFFFFFFFF, gpu_device = 4, read_write = 1, exact_divide_and_root = 128;
inline constexpr unsigned device_type = 0x1000, device_float_features = 0x101B, device_memory = 0x101F,
                          device_name = 0x102B, device_double_features = 0x1032;
inline constexpr unsigned build_log = 0x1183, event_status = 0x11D3;

struct Api {
  Symbol<Result(unsigned room, Handle* platforms, unsigned* count)> platforms{"clGetPlatformIDs"};
  Symbol<Result(Handle platform, Flags type, unsigned room, Handle* devices, unsigned* count)> devices{
      "clGetDeviceIDs"};
  Symbol<Result(Handle device, unsigned name, std::size_t room, void* value, std::size_t* size)> device_info{
      "clGetDeviceInfo"};
  Symbol<Handle(const std::intptr_t* properties, unsigned count, const Handle* devices, void* notify,
                void* state, Result* error)>
      make_context{"clCreateContext"};
  Symbol<Handle(Handle context, Handle device, Flags properties, Result* error)> make_queue{
      "clCreateCommandQueue"};
  Symbol<Result(Handle queue)> flush{"clFlush"};
  Symbol<Result(Handle queue)> finish{"clFinish"};
  Symbol<Handle(Handle context, Flags flags, std::size_t bytes, void* host, Result* error)> make_buffer{
      "clCreateBuffer"};
  Symbol<Result(Handle buffer)> release_buffer{"clReleaseMemObject"};
  Symbol<Result(Handle queue, Handle buffer, unsigned blocking, std::size_t offset, std::size_t bytes,
                const void* from, unsigned waits, const Handle* events, Handle* event)>
      write{"clEnqueueWriteBuffer"};
  Symbol<Result(Handle queue, Handle buffer, unsigned blocking, std::size_t offset, std::size_t bytes,
                void* to, unsigned waits, const Handle* events, Handle* event)>
      read{"clEnqueueReadBuffer"};
  Symbol<Result(Handle queue, Handle from, Handle to, std::size_t from_offset, std::size_t to_offset,
                std::size_t bytes, unsigned waits, const Handle* events, Handle* event)>
      copy{"clEnqueueCopyBuffer"};
  Symbol<Result(Handle queue, unsigned waits, const Handle* events, Handle* event)> enqueue_marker{
      "clEnqueueMarkerWithWaitList"};
  Symbol<Result(Handle event, unsigned name, std::size_t room, void* value, std::size_t* size)> event_info{
      "clGetEventInfo"};
  Symbol<Result(Handle event)> release_event{"clReleaseEvent"};
  Symbol<Handle(Handle context, unsigned count, const char** texts, const std::size_t* lengths,
                Result* error)>
      make_program{"clCreateProgramWithSource"};
  Symbol<Result(Handle program, unsigned count, const Handle* devices, const char* options, void* notify,
                void* state)>
      build{"clBuildProgram"};
  Symbol<Result(Handle program, Handle device, unsigned name, std::size_t room, void* value,
                std::size_t* size)>
      build_info{"clGetProgramBuildInfo"};
  Symbol<Result(Handle program)> release_program{"clReleaseProgram"};
  Symbol<Handle(Handle program, const char* name, Result* error)> make_kernel{"clCreateKernel"};
  Symbol<Result(Handle kernel, unsigned index, std::size_t bytes, const void* value)> set_argument{
      "clSetKernelArg"};
  Symbol<Result(Handle queue, Handle kernel, unsigned rank, const std::size_t* offsets,
                const std::size_t* global, const std::size_t* local, unsigned waits, const Handle* events,
                Handle* event)>
      launch{"clEnqueueNDRangeKernel"};

  void for_each(const auto& visit) {
    [&](auto&... symbols) { (visit(symbols), ...); }(
        platforms, devices, device_info, make_context, make_queue, flush, finish, make_buffer, release_buffer,
        write, read, copy, enqueue_marker, event_info, release_event, make_program, build, build_info,
        release_program, make_kernel, set_argument, launch);
  }
};

}  // namespace raglan::gpu::opencl
