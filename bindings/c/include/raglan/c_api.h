/* Raglan's C interface: C99, and a stable binary interface.
 *
 * - A function that can fail returns a status, and then has changed nothing. No exception gets out.
 * - Results come first. A handle that comes through `T**` is yours to free; one that is returned is borrowed
 *   from the argument, until that is freed or written into. The `_free` functions take NULL.
 * - Handles share what they refer to, so they may be freed in any order. Many threads may read one at once.
 * - A NULL LoD means a dense tensor, NULL options their defaults, and a NULL context the shared one.
 * - Start options from their macro. It sets `fields`, by which later versions know which members you have.
 */
#pragma once

#include <raglan/c/handles.h>
#include <raglan/c/initializers.h>
#include <raglan/c/layers.h>
#include <raglan/c/ops.h>
