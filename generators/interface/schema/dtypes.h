// The sets of dtypes that operators take, and that their kernels are built for.
#pragma once

#include <raglan/dtype.h>

#include <vector>

namespace raglan::decl {

using DTypes = std::vector<DType>;

inline const DTypes any_dtype(all_dtypes.begin(), all_dtypes.end());
inline const DTypes floats{DType::float32, DType::float64, DType::float16, DType::bfloat16};
inline const DTypes integers{DType::int32, DType::int64};
/// The dtypes of ids, indices, keys and lengths. Kernels are built only for `integers`, and the others are
/// widened.
inline const DTypes id_types{DType::int32,  DType::int64,  DType::int16,
                             DType::uint16, DType::uint32, DType::uint64};
/// The codes of categories, and the parts of a date, often have 8 bits.
inline const DTypes key_types{DType::int32,  DType::int64,  DType::int16, DType::uint16,
                              DType::uint32, DType::uint64, DType::int8,  DType::uint8};
inline const DTypes numbers{DType::float32,  DType::float64, DType::float16,
                            DType::bfloat16, DType::int32,   DType::int64};

}  // namespace raglan::decl
