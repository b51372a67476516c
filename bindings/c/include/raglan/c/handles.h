/* The types that the operators of the C interface take and return. <raglan/c_api.h> has the conventions. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <raglan/export.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "dlpack/dlpack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The version increases when something is added. Nothing is ever changed or removed. */
#define RAGLAN_C_API_VERSION 2

/* The C API version of the library in use. It must be at least the version of the header that the program was
 * compiled with. */
RAGLAN_API int32_t raglan_c_api_version(void);
/* Such as "0.1.0". */
RAGLAN_API const char* raglan_version(void);

/* Errors */

typedef int32_t raglan_status;
enum {
  RAGLAN_OK = 0,
  RAGLAN_INVALID_ARGUMENT = 1,
  RAGLAN_INVALID_DTYPE = 2,
  RAGLAN_INVALID_SHAPE = 3,
  RAGLAN_INVALID_LOD = 4,
  RAGLAN_OUT_OF_RANGE = 5,
  RAGLAN_OVERLAP = 6,
  RAGLAN_TOO_LARGE = 7,
  RAGLAN_OUT_OF_MEMORY = 8,
  RAGLAN_UNSUPPORTED = 9,
  RAGLAN_INTERNAL = 11,
  RAGLAN_IO_ERROR = 12,
  RAGLAN_INVALID_FILE = 13,
  RAGLAN_DEVICE_ERROR = 14
};

/* The message of this thread's last failure. It is valid until the thread's next failure. */
RAGLAN_API const char* raglan_last_error(void);
/* Such as "invalid_shape". */
RAGLAN_API const char* raglan_status_name(raglan_status status);

/* Attributes */

typedef int32_t raglan_dtype;
enum {
  RAGLAN_FLOAT32,
  RAGLAN_FLOAT64,
  RAGLAN_FLOAT16,
  RAGLAN_BFLOAT16,
  RAGLAN_INT8,
  RAGLAN_UINT8,
  RAGLAN_INT32,
  RAGLAN_INT64,
  RAGLAN_BOOL,
  RAGLAN_INT16,
  RAGLAN_UINT16,
  RAGLAN_UINT32,
  RAGLAN_UINT64
};

/* A number to be converted to a tensor element. An integer stays exact. */
typedef struct raglan_scalar {
  double real;
  int64_t integer;
  bool is_integer;
} raglan_scalar;

RAGLAN_API raglan_scalar raglan_real(double value);
RAGLAN_API raglan_scalar raglan_integer(int64_t value);

/* Contexts: the device, the memory and the threads that operators use */

typedef struct raglan_context raglan_context;

/* Any thread may call an allocator, until the context and the last tensor made with it are freed. */
typedef struct raglan_allocator {
  void* state;
  void* (*allocate)(void* state, size_t bytes, size_t alignment); /* Returns NULL on failure. */
  void (*deallocate)(void* state, void* memory, size_t bytes, size_t alignment);
} raglan_allocator;

typedef struct raglan_thread_pool {
  void* state;
  int32_t size; /* How many shares (parts of a job) can run at once. */
  /* Calls `job` for each share from 0 to `shares - 1`, on any threads, and returns when all have ended. */
  void (*run)(void* state, int shares, void (*job)(void* job_state, int share), void* job_state);
} raglan_thread_pool;

/* The structs that these options point to are copied. */
typedef struct raglan_context_options {
  uint32_t fields;
  int32_t threads;                       /* The size of a new pool. 0 shares the default one. */
  const raglan_thread_pool* thread_pool; /* Your own, in place of `threads`. */
  const raglan_allocator* allocator;     /* For results. */
  const raglan_allocator* workspace;     /* For scratch; by default, `allocator`. */
  DLDevice device;                       /* The CPU, CUDA or OpenCL. Every tensor of a call must be there. */
  void* stream; /* For CUDA, a stream that outlives the context. NULL is the default one. */
} raglan_context_options;
#define RAGLAN_CONTEXT_OPTIONS {6, 0, NULL, NULL, NULL, {kDLCPU, 0}, NULL}

RAGLAN_API raglan_status raglan_context_make(raglan_context** out, const raglan_context_options* options);
RAGLAN_API void raglan_context_free(raglan_context* context);

/* Counts the devices of a `DLDeviceType`. If there are none, the call fails and says why. */
RAGLAN_API raglan_status raglan_device_count(int32_t* out, int32_t device_type);
/* Waits for the stream, since a call on a GPU only enqueues work. Fails with the first error that a kernel in
 * the stream has found since the last synchronisation, such as an id outside its table. */
RAGLAN_API raglan_status raglan_context_synchronize(const raglan_context* context);
/* Returns the cached memory of the context's GPU, which freed tensors leave behind, to the driver. */
RAGLAN_API void raglan_context_release_cached_memory(const raglan_context* context);

/* LoDs: how rows form sequences. A LoD is validated when it is made, and any number of tensors can share
 * it */

typedef struct raglan_lod raglan_lod;

/* Makes a LoD from the levels of `outer`, which may be NULL, and a new innermost level. That level is a copy
 * of the `size` offsets, of which there is one more than there are entries. */
RAGLAN_API raglan_status raglan_lod_from_offsets32(raglan_lod** out, const raglan_lod* outer,
                                                   const int32_t* offsets, size_t size);
RAGLAN_API raglan_status raglan_lod_from_offsets64(raglan_lod** out, const raglan_lod* outer,
                                                   const int64_t* offsets, size_t size);
/* The same, from the `size` lengths of the entries. */
RAGLAN_API raglan_status raglan_lod_from_lengths32(raglan_lod** out, const raglan_lod* outer,
                                                   const int32_t* lengths, size_t size);
RAGLAN_API raglan_status raglan_lod_from_lengths64(raglan_lod** out, const raglan_lod* outer,
                                                   const int64_t* lengths, size_t size);
/* Makes an owned handle to the same LoD, so that a borrowed one can be kept. */
RAGLAN_API raglan_status raglan_lod_share(raglan_lod** out, const raglan_lod* lod);
RAGLAN_API void raglan_lod_free(raglan_lod* lod);

RAGLAN_API int32_t raglan_lod_depth(const raglan_lod* lod);
/* Level 0 is the outermost, and -1 the last. A level that does not exist has no entries and NULL offsets. */
RAGLAN_API int64_t raglan_lod_entries(const raglan_lod* lod, int32_t level);
RAGLAN_API const int64_t* raglan_lod_offsets(const raglan_lod* lod, int32_t level);

/* Specs: tensors without data, as the `_spec` functions return them */

typedef struct raglan_spec raglan_spec;
typedef struct raglan_spec_list raglan_spec_list;

/* The result has NULL data and strides. Set its data, and it is ready for `raglan_tensor_view`. */
RAGLAN_API DLTensor raglan_spec_dl(const raglan_spec* spec);
RAGLAN_API const raglan_lod* raglan_spec_lod(const raglan_spec* spec);
RAGLAN_API void raglan_spec_free(raglan_spec* spec);

RAGLAN_API size_t raglan_spec_list_size(const raglan_spec_list* list);
/* NULL past the end. */
RAGLAN_API const raglan_spec* raglan_spec_list_at(const raglan_spec_list* list, size_t index);
RAGLAN_API void raglan_spec_list_free(raglan_spec_list* list);

/* Tensors */

typedef struct raglan_tensor raglan_tensor;
typedef struct raglan_tensor_list raglan_tensor_list;
struct DLManagedTensorVersioned;

/* Makes a view of your memory. The memory must outlive this tensor and any views that operators make of it.
 * NULL strides mean row-major order. A read-only tensor is refused as an output. */
RAGLAN_API raglan_status raglan_tensor_view(raglan_tensor** out, const DLTensor* dl, const raglan_lod* lod,
                                            bool read_only);
/* Like `raglan_tensor_view`, but on success the tensor owns `managed`, and calls its deleter after the last
 * view is freed. */
RAGLAN_API raglan_status raglan_tensor_from_dlpack(raglan_tensor** out,
                                                   struct DLManagedTensorVersioned* managed,
                                                   const raglan_lod* lod);
/* Shares the elements with another library, until that library calls the deleter. On CUDA, you must order
 * that library's stream after the context's stream. If the elements depend on a range check on the GPU, such
 * as a check of ids, this function waits for the check and fails if it failed. */
RAGLAN_API raglan_status raglan_tensor_to_dlpack(struct DLManagedTensorVersioned** out,
                                                 const raglan_tensor* tensor);
/* New memory, not initialised. */
RAGLAN_API raglan_status raglan_tensor_empty(raglan_tensor** out, const raglan_spec* spec,
                                             const raglan_context* context);
/* A contiguous copy. */
RAGLAN_API raglan_status raglan_tensor_clone(raglan_tensor** out, const raglan_tensor* tensor,
                                             const raglan_context* context);
/* These three copy between the host and the context's device. A copy to the host synchronises first. If the
 * tensor is already on the target device, the first two return another handle to it. */
RAGLAN_API raglan_status raglan_tensor_to_device(raglan_tensor** out, const raglan_tensor* tensor,
                                                 const raglan_context* context);
RAGLAN_API raglan_status raglan_tensor_to_host(raglan_tensor** out, const raglan_tensor* tensor,
                                               const raglan_context* context);
RAGLAN_API raglan_status raglan_tensor_copy_from(raglan_tensor* tensor, const raglan_tensor* source,
                                                 const raglan_context* context);
/* Another handle to the same elements, under `lod`. */
RAGLAN_API raglan_status raglan_tensor_with_lod(raglan_tensor** out, const raglan_tensor* tensor,
                                                const raglan_lod* lod);
RAGLAN_API void raglan_tensor_free(raglan_tensor* tensor);

/* The result's strides are never NULL, and its byte offset is 0. On OpenCL its data is NULL. */
RAGLAN_API DLTensor raglan_tensor_dl(const raglan_tensor* tensor);
RAGLAN_API const raglan_lod* raglan_tensor_lod(const raglan_tensor* tensor);
RAGLAN_API bool raglan_tensor_is_read_only(const raglan_tensor* tensor);

RAGLAN_API raglan_status raglan_tensor_list_make(raglan_tensor_list** out,
                                                 const raglan_tensor* const* tensors, size_t size);
RAGLAN_API size_t raglan_tensor_list_size(const raglan_tensor_list* list);
/* NULL past the end. */
RAGLAN_API const raglan_tensor* raglan_tensor_list_at(const raglan_tensor_list* list, size_t index);
RAGLAN_API void raglan_tensor_list_free(raglan_tensor_list* list);

/* Rank tables, from `raglan_lod_rank_table` */

typedef struct raglan_rank_table raglan_rank_table;

RAGLAN_API int64_t raglan_rank_table_size(const raglan_rank_table* table);
RAGLAN_API const int64_t* raglan_rank_table_indices(const raglan_rank_table* table);
RAGLAN_API const int64_t* raglan_rank_table_lengths(const raglan_rank_table* table);
/* The number of time steps, and the batch size at `step`. */
RAGLAN_API int64_t raglan_rank_table_longest(const raglan_rank_table* table);
RAGLAN_API int64_t raglan_rank_table_longer_than(const raglan_rank_table* table, int64_t step);
/* The last level of this LoD is the level that was ranked. */
RAGLAN_API const raglan_lod* raglan_rank_table_lod(const raglan_rank_table* table);
RAGLAN_API void raglan_rank_table_free(raglan_rank_table* table);

/* Initializers, from the `raglan_init_` functions */

typedef struct raglan_initializer raglan_initializer;

RAGLAN_API void raglan_initializer_free(raglan_initializer* initializer);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
