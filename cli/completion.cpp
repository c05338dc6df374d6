#include "completion.hpp"

#include <mest/registry.hpp>

#include <algorithm>

namespace mest::cli {
namespace {

struct Candidate {
  std::string word;
  std::string description;
};

std::vector<Candidate> values_of(const Argument& argument) {
  std::vector<Candidate> values;
  if (argument.type == "LOSS") {
    for (const Loss& loss : registered_losses()) values.push_back({loss.name(), loss.summary()});
  } else if (argument.option() == "--solver") {
    values.push_back({"auto", "the fastest that takes the problem"});
    for (const Solver* solver : registered_solvers()) {
      values.push_back({solver->name(), solver->summary()});
    }
  } else if (argument.option() == "--covariance") {
    for (const char* kind : {"auto", "model", "hc0", "hc1", "hc2", "hc3", "bootstrap"}) {
      values.push_back({kind, ""});
    }
  }
  return values;
}

std::vector<Candidate> candidates(const Command& command, const std::string& previous,
                                  const std::string& last) {
  for (const Argument& argument : command.arguments) {
    if (argument.option() == previous && argument.takes_value()) return values_of(argument);
  }
  std::vector<Candidate> found;
  if (last.starts_with('-')) {
    for (const Argument& argument : command.arguments) {
      found.push_back({argument.option(), argument.help});
    }
    found.push_back({"--help", "Describe this command"});
  } else if (previous == command.name && command.arguments.front().is_positional()) {
    found = values_of(command.arguments.front());
  }
  return found;
}

}  // namespace

std::string completions(const std::vector<Command>& commands, std::span<const std::string> words) {
  if (words.empty()) return {};
  std::vector<Candidate> found;
  const auto chosen = std::ranges::find(commands, words.front(), &Command::name);
  if (words.size() == 1 && words.back().starts_with('-')) {
    found = {{"--help", "List the commands"}, {"--version", "Print the version"}};
  } else if (words.size() == 1) {
    for (const Command& command : commands) found.push_back({command.name, command.summary});
  } else if (chosen != commands.end()) {
    found = candidates(*chosen, words[words.size() - 2], words.back());
  }
  std::string lines;
  for (const auto& [word, description] : found) {
    if (word.starts_with(words.back())) lines.append(word).append("\t").append(description) += '\n';
  }
  return lines;
}

}  // namespace mest::cli
