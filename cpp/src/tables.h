// From the file's arrays to the records of schema.h.
#pragma once

#include "container.h"
#include "schema.h"

namespace blender_animator::file {

// Checks every type, count, index and range. Lists of numbers stay in the container's bytes.
Error read_tables(const Container& container, Arena& arena, const RuntimeFile*& file);

// What the runtime relies on beyond that.
Error check_asset(const RuntimeFile& file);
Error check_locomotion(const RuntimeFile& file, const Allocator& allocator);  // and IK, once the rest is sound

}  // namespace blender_animator::file
