#pragma once

#include <raglan/export.h>

/// Exports an internal function from libraglan.so, for libraglan_text.so of the same version. Programs may
/// not use it.
#define RAGLAN_INTERNAL_API RAGLAN_API
