#include <mest/registry.hpp>
#include <mest/typed_loss.hpp>

#include "framework/builtin.hpp"
#include "framework/expression/syntax.hpp"
#include "framework/fail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <ranges>

namespace mest {
namespace {

const std::string& name_of(const Loss& loss) { return loss.name(); }
std::string name_of(const std::shared_ptr<const Solver>& solver) { return solver->name(); }

template <class Entry>
class Registry {
 public:
  Registry(std::string_view kind, std::vector<Entry> entries)
      : kind_(kind), entries_(std::move(entries)) {}

  void add(Entry entry) {
    const std::string name = name_of(entry);
    const std::scoped_lock lock(mutex_);
    if (name == "auto" || position(name) != entries_.end()) {
      fail("the name `{}` is taken by another {}", name, kind_);
    }
    entries_.push_back(std::move(entry));
  }

  Entry find(std::string_view name) const {
    const std::scoped_lock lock(mutex_);
    if (const auto found = position(name); found != entries_.end()) return *found;
    std::vector<std::string> names;
    names.reserve(entries_.size());
    for (const Entry& entry : entries_) names.push_back(name_of(entry));
    fail("there is no {} `{}`.{} Choose from: {}", kind_, name, suggestion(name, names),
         fmt::join(names, ", "));
  }

  template <class View = std::identity>
  auto all(View view = {}) const {
    const std::scoped_lock lock(mutex_);
    return std::vector(std::from_range, entries_ | std::views::transform(view));
  }

 private:
  auto position(std::string_view name) const {
    return std::ranges::find_if(entries_,
                                [&](const Entry& entry) { return name_of(entry) == name; });
  }

  std::string_view kind_;
  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
};

Registry<Loss>& losses() {
  static Registry registry("loss", builtin_losses());
  return registry;
}

Registry<std::shared_ptr<const Solver>>& solvers() {
  static Registry registry("solver", builtin_solvers());
  return registry;
}

}  // namespace

void register_loss(const Loss& loss) { losses().add(loss); }

void register_solver(std::shared_ptr<const Solver> solver) {
  if (!solver) fail("the solver to register is null");
  solvers().add(std::move(solver));
}

Loss named_loss(const std::string& name, const std::filesystem::path& folder) {
  return name.ends_with(".toml") ? read_loss(folder / name) : find_loss(name);
}

Loss find_loss(std::string_view text) {
  const Parsed parsed("the loss", text);
  const Syntax& call = parsed.root();
  if (call.kind != Syntax::Kind::name && call.kind != Syntax::Kind::call) {
    parsed.fail_at(call.position, "expected NAME or NAME(key=value, ...)");
  }
  Loss loss = losses().find(call.text);
  std::vector<std::string_view> given;
  for (const Syntax& setting : call.operands) {
    if (!setting.is("=", 2) || setting.operands[0].kind != Syntax::Kind::name) {
      parsed.fail_at(setting.position, "expected key=value");
    }
    const Syntax& key = setting.operands[0];
    if (std::ranges::contains(given, key.text)) parsed.fail_at(key.position, "this is given twice");
    given.push_back(key.text);
    const double value = parsed.to_number(setting.operands[1]);
    try {
      loss = loss.with(key.text, value);
    } catch (const InputError& error) {
      fail("the loss \"{}\": {}", text, error.what());
    }
  }
  return loss;
}

const Solver& find_solver(std::string_view name) { return *solvers().find(name); }

std::vector<Loss> registered_losses() { return losses().all(); }

std::vector<const Solver*> registered_solvers() {
  return solvers().all([](const auto& solver) { return solver.get(); });
}

}  // namespace mest
