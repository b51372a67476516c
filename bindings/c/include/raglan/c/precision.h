/* The arithmetic of a layer's matrix products. <raglan/precision.h> has the rules. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <raglan/c/handles.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A precision is a pointer, and not an enum, so that a static program links the kernels of only the
 * precisions that it names. It is never freed, and two pointers to the same precision are equal. NULL means
 * float32. */
typedef struct raglan_precision raglan_precision;

RAGLAN_API const raglan_precision* raglan_precision_bfloat16(void);
RAGLAN_API const raglan_precision* raglan_precision_int8(void);

#define RAGLAN_PRECISION_FLOAT32 ((const raglan_precision*)0)
#define RAGLAN_PRECISION_BFLOAT16 (raglan_precision_bfloat16())
#define RAGLAN_PRECISION_INT8 (raglan_precision_int8())

/* Takes "float32", "bfloat16" or "int8". A program that calls this links them all. */
RAGLAN_API raglan_status raglan_precision_named(const raglan_precision** out, const char* name);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
