#pragma once

/* Marks what the shared library exports. */
#define RAGLAN_API __attribute__((visibility("default")))
