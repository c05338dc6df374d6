// The bytes of a checkpoint: a tally, and the fingerprint of the study that it belongs to.
#pragma once

#include "experiments/simulate/tally.hpp"

namespace mest {

std::string encode_checkpoint(const Tally& tally, const std::string& study_fingerprint);

/// Throws InputError, naming `path`, unless these are the bytes of that study's checkpoint.
Tally decode_checkpoint(std::string_view bytes, const std::string& study_fingerprint,
                        const std::filesystem::path& path);

}  // namespace mest
