// A fit kept for later, as versioned JSON that docs/models.md describes:
//
//     mest::save(fit, "model.json");
//     const mest::Fit same = mest::load("model.json");  // It predicts the same bits.
//
// A model holds nothing about single rows, so a loaded fit has no residuals() or weights().
#pragma once

#include <mest/result.hpp>

#include <filesystem>

namespace mest {

/// All of these throw InputError. The file is written whole or not at all.
void save(const Fit& fit, const std::filesystem::path& path);
Fit load(const std::filesystem::path& path);

/// The text of that file. `with_rows` adds each row's results, which makes a whole copy of the fit.
std::string to_model(const Fit& fit, bool with_rows = false);
Fit parse_model(std::string_view text, const std::string& source = "the model");

/// A loss alone, formula included, for passing between processes of one version of mest.
std::string to_text(const Loss& loss);
Loss parse_loss(std::string_view text);

}  // namespace mest
