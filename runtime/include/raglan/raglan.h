#pragma once

#if __cplusplus < 202002L
#error "Raglan needs C++20: compile with -std=c++20"
#endif

#include <raglan/context.h>
#include <raglan/device.h>
#include <raglan/dtype.h>
#include <raglan/initializers.h>
#include <raglan/layers.h>
#include <raglan/lod.h>
#include <raglan/ops.h>
#include <raglan/precision.h>
#include <raglan/print.h>
#include <raglan/rank_table.h>
#include <raglan/scalar.h>
#include <raglan/shape.h>
#include <raglan/status.h>
#include <raglan/tensor.h>
#include <raglan/version.h>
