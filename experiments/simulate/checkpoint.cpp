#include "experiments/simulate/checkpoint.hpp"

#include <mest/version.hpp>

#include "framework/fail.hpp"
#include "framework/random.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace mest {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunningMean, count, mean, squares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunningRatio, top, bottom, products)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoefficientTally, error, squared_error, efficiency, covered,
                                   width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CellTally, failures, first_failure, seconds, coefficients)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, jobs_done, cells)

namespace {

// A line for people comes first, then one with the study's fingerprint and a digest of the rest.
// The rest is CBOR, which keeps the infinities that JSON would lose.
constexpr std::string_view first_line = "mest simulate checkpoint\n";

std::string digest(std::string_view bytes) {
  std::uint64_t state = 0;
  for (const char byte : bytes) state = scramble(state, static_cast<unsigned char>(byte));
  return fmt::format("{:016x}", state);
}

// Its values too, since a formula can be edited under the same name.
std::string describe(const Loss& loss) {
  std::string text =
      fmt::format("{} {} {}", loss.label(), loss.traits().robust, fmt::join(loss.values(), " "));
  for (const Shape& shape : loss.shapes()) text += fmt::format(" {} {}", shape.above, shape.below);
  for (const double u : {-31.0, -4.3, -1.1, -0.2, 0.3, 0.9, 1.7, 2.9, 7.1, 101.0}) {
    text += fmt::format(" {:.10g}", loss.rho(u));
  }
  return text + '\n';
}

}  // namespace

std::string fingerprint(const Study& study) {
  const StudyDesign& design = study.design;
  std::string text = fmt::format("{}\n{}\n{}\n{} {} {} {} {} {} {}\n", version,
                                 fmt::join(study.sizes, " "), fmt::join(study.coefficients, " "),
                                 static_cast<int>(design.law), design.correlation, design.intercept,
                                 design.fixed, study.scale, study.level, study.seed);
  for (const Loss& noise : study.noise) text += describe(noise);
  for (const Contamination& contamination : study.contamination) text += contamination.label();
  for (StudyEstimator estimator : study.estimators) {
    estimator.name.clear();
    text += estimator.label() + describe(estimator.loss);
  }
  return digest(text);
}

std::string encode_checkpoint(const Tally& tally, const std::string& study_fingerprint) {
  std::string body;
  nlohmann::json::to_cbor(tally, body);
  return fmt::format("{}{} {}\n{}", first_line, study_fingerprint, digest(body), body);
}

Tally decode_checkpoint(std::string_view bytes, const std::string& study_fingerprint,
                        const std::filesystem::path& path) {
  if (!bytes.starts_with(first_line)) {
    fail("{} exists and is no checkpoint. Name another file.", path.string());
  }
  bytes.remove_prefix(first_line.size());
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  const std::string_view body = bytes.substr(std::min(line.size() + 1, bytes.size()));
  if (!line.ends_with(digest(body))) {
    fail("the checkpoint {} is damaged. Remove it to start afresh.", path.string());
  }
  if (!line.starts_with(study_fingerprint)) {
    fail(
        "{} is the checkpoint of another study, or of another version of mest. Name another "
        "file, or remove it to start afresh.",
        path.string());
  }
  return nlohmann::json::from_cbor(body).get<Tally>();
}

}  // namespace mest
