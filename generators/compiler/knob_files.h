// The files through which generators exchange knobs with the build and the tuner. Each line is an entry's
// name, followed by pairs of a knob and its value. tools/raglan_tune/database.py writes them from tuning
// databases that it has checked.
#pragma once

#include <filesystem>

#include "schedules/tuning/knobs.h"

namespace raglan::gen {

tuning::Database read_knob_file(const std::filesystem::path& path);

/// Leaves the file alone if it already holds these entries, so that the build recompiles nothing.
void write_knob_file(const std::filesystem::path& path, const tuning::Database& entries);

}  // namespace raglan::gen
