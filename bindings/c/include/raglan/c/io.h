/* Tensor files. Link `raglan-text`. <raglan/c_api.h> has the conventions, and <raglan/io.h> the rules. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <raglan/c/handles.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The tensors of a file. */
typedef struct raglan_file raglan_file;

/* Reads an .npy, .npz, safetensors, Paddle or MXNet file, and detects the format from the content. */
RAGLAN_API raglan_status raglan_file_read(raglan_file** out, const char* path, const raglan_context* context);
RAGLAN_API void raglan_file_free(raglan_file* file);

RAGLAN_API size_t raglan_file_num_tensors(const raglan_file* file);
/* These return a tensor and its name, or NULL if `index` is out of range. The name is also NULL if the file
 * does not name its tensors. */
RAGLAN_API const raglan_tensor* raglan_file_tensor(const raglan_file* file, size_t index);
RAGLAN_API const char* raglan_file_tensor_name(const raglan_file* file, size_t index);
/* Finds a tensor by its name, or by a position such as "0" if the file has no names. */
RAGLAN_API raglan_status raglan_file_find(raglan_tensor** out, const raglan_file* file, const char* name);

/* Reads only that one tensor. */
RAGLAN_API raglan_status raglan_read_tensor(raglan_tensor** out, const char* path, const char* name,
                                            const raglan_context* context);

/* A write replaces the file atomically, so a failure leaves the old file intact. */
RAGLAN_API raglan_status raglan_write_npy(const char* path, const raglan_tensor* tensor,
                                          const raglan_context* context);
RAGLAN_API raglan_status raglan_write_safetensors(const char* path, const char* const* names,
                                                  const raglan_tensor* const* tensors, size_t size,
                                                  const raglan_context* context);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
