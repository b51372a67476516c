// The sets of dtypes that operators take, and that their kernels are built for.
#pragma once

#include <raglan/dtype.h>

#include <vector>

namespace raglan::decl {

using DTypes = std::vector<DType>;

inline const DTypes any_dtype(all_dtypes.begin(), all_dtypes.end());
inline const DTypes floats{DType::float32, DType::float64, DType::float16, DType::bfloat16};
inline const DTypes integers{DType::int32, DType::int64};
inline const DTypes numbers{DType::float32,  DType::float64, DType::float16,
                            DType::bfloat16, DType::int32,   DType::int64};

}  // namespace raglan::decl
