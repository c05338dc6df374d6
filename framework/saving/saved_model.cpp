#include <mest/saved_model.hpp>

#include <mest/output.hpp>
#include <mest/version.hpp>

#include "framework/data/file_text.hpp"
#include "framework/fail.hpp"
#include "framework/saving/fit.hpp"

namespace mest {
namespace {

using saving::Json;

constexpr auto format_name = "mest model";
/// A change to the format raises this, and brings a migration and a sample in tests/models/.
constexpr Index format_version = 1;

constexpr std::size_t most_bytes = std::size_t{512} << 20U;
constexpr std::size_t most_nesting = 16;
constexpr Index most_members = 100;

void check_size(std::size_t bytes, const std::string& name) {
  if (bytes <= most_bytes) return;
  fail("{} has {} MB, and the limit for a saved model is {} MB", name, bytes >> 20U,
       most_bytes >> 20U);
}

// Deep nesting would cost the parser far more memory than its text, and huge objects more time.
void check_structure(std::string_view text) {
  std::vector<Index> members{0};
  for (std::size_t at = 0; at < text.size() && !members.empty(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    }
    if (c == ':' && ++members.back() > most_members)
      fail("an object has more than {} members", most_members);
    if (c == '[' || c == '{') members.push_back(0);
    if (c == ']' || c == '}') members.pop_back();
    if (members.size() > most_nesting) fail("it is nested more than {} deep", most_nesting);
  }
}

}  // namespace

std::string to_model(const Fit& fit, bool with_rows) {
  Json json{{"format", format_name},
            {"format_version", format_version},
            {"written_by", fmt::format("mest {}", version)}};
  saving::write_fit(fit, with_rows, json);
  try {
    // A line for each member is easy to read, and wastes no room on a large covariance.
    std::string text;
    for (const auto& [key, value] : json.items()) {
      text += fmt::format("{}\n  \"{}\": {}", text.empty() ? '{' : ',', key, value.dump());
    }
    return text + "\n}\n";
  } catch (const Json::type_error&) {
    fail("the model cannot be saved, since a name or a level is not UTF-8");
  }
}

Fit parse_model(std::string_view text, const std::string& source) {
  const auto damaged = [&](std::string_view reason) {
    reason.remove_prefix(reason.starts_with("[json.") ? reason.find(' ') + 1 : 0);
    return InputError(
        fmt::format("{} is not a model that mest saved, or is damaged: {:.300}", source, reason));
  };
  Index saved_version = 0;
  try {
    check_structure(text);
    const Json json = Json::parse(text);
    if (!json.contains("format") || json["format"] != format_name) {
      fail("it has no \"format\": \"{}\". Make one with mest fit --save", format_name);
    }
    saved_version = saving::read_count(json.at("format_version"), INT32_MAX);
    if (saved_version <= format_version) return saving::read_fit(json);
  } catch (const Json::exception& error) {
    throw damaged(error.what());
  } catch (const InputError& error) {
    throw damaged(error.what());
  }
  fail("{} has format version {}, from a later mest. This one, {}, reads up to version {}.", source,
       saved_version, version, format_version);
}

std::string to_text(const Loss& loss) { return saving::write_loss(loss).dump(); }

Loss parse_loss(std::string_view text) {
  try {
    check_structure(text);
    return saving::read_loss(Json::parse(text));
  } catch (const Json::exception& error) {
    fail("this is not a loss that mest wrote: {:.300}", error.what());
  }
}

void save(const Fit& fit, const std::filesystem::path& path) {
  if (!fit.converged()) fail("{} was not written, since the fit did not converge", path.string());
  // Each entry of the covariance takes at least four bytes.
  check_size(4 * fit.estimates().size() * fit.estimates().size(), "the model");
  const std::string text = to_model(fit);
  check_size(text.size(), "the model");
  write_file(path, text);
}

Fit load(const std::filesystem::path& path) {
  const FileText file(path, most_bytes);
  return parse_model(file.text(), file.name());
}

}  // namespace mest
