#include "tests/support.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <latch>
#include <thread>

namespace mest::test {
namespace {

constexpr auto plant = "fit examples/data/stackloss.csv 'stack_loss ~ .' ";

struct Run {
  int status;
  std::string output;
};

Run run(const std::string& arguments, const std::string& before = "") {
  std::FILE* pipe = popen(fmt::format("{} '{}' {}", before, MEST_PROGRAM, arguments).c_str(), "r");
  BOOST_TEST_REQUIRE(pipe != nullptr);
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  const int status = pclose(pipe);
  return {WEXITSTATUS(status), output};
}

void check_error(const std::string& arguments, int status, const std::string& message) {
  const Run ran = run(arguments + " 2>&1 >/dev/null");
  BOOST_TEST(ran.status == status, arguments);
  CHECK_CONTAINS(ran.output, message);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cli_test)

BOOST_AUTO_TEST_CASE(json_holds_the_very_numbers_of_the_library) {
  const Run ran = run("fit - 'stack_loss ~ .' --loss huber --json < examples/data/stackloss.csv");
  const auto json = nlohmann::json::parse(ran.output);
  const Fit expected = fit(read_csv("examples/data/stackloss.csv"), "stack_loss ~ .", Huber{});
  BOOST_TEST((ran.status == 0 && json["converged"] == true && json["log_likelihood"].is_null()));
  BOOST_TEST(json["coefficients"][1]["name"].get<std::string>() == "air_flow");
  BOOST_TEST(json["coefficients"][1]["estimate"].get<double>() == expected.estimates()[1]);
  BOOST_TEST(json["covariance"]["matrix"][1][2].get<double>() == expected.covariance(1, 2));
}

BOOST_AUTO_TEST_CASE(each_command_prints_what_it_is_for) {
  CHECK_CONTAINS(run(plant).output, "Pr(>|t|)");
  CHECK_CONTAINS(run("list").output, "huber(k=1.345)");
  CHECK_CONTAINS(run("--help").output, "Examples");
  CHECK_CONTAINS(run("--version").output, version);
  CHECK_CONTAINS(run("check examples/barron.toml").output, "The loss is sound");
  check_error(plant + std::string("--loss huber --verbose"), 0, "iteration 1: objective");
}

BOOST_AUTO_TEST_CASE(the_exit_status_tells_bad_input_from_a_failed_fit) {
  const std::string command = plant;
  check_error(command + "--loss laplace --solver irls --max-iterations 1", 1, "did not converge");
  check_error(command + "--loss hubre", 2, "no loss `hubre`");
  check_error(command + "--no-such-option", 2, "--no-such-option");
  check_error(command + "--nll 'log1p(abs(u))'", 2, "does not integrate");
  check_error(command + "--nll u^2 --loss huber", 2, "excludes");
  check_error("fit missing.csv 'y ~ x'", 2, "missing.csv");
  BOOST_TEST(run("check --nll 'log1p(abs(u))'").status == 1);
}

BOOST_AUTO_TEST_CASE(a_saved_model_predicts_what_the_library_does) {
  const Scratch folder;
  const std::string model = folder / "model.json";
  BOOST_TEST(run(fmt::format("{}--loss student_t --save '{}'", plant, model)).status == 0);
  const Table table = read_csv("examples/data/stackloss.csv");
  const Predictions expected = predict(fit(table, "stack_loss ~ .", StudentT{}), table);
  const Run ran = run(fmt::format("predict '{}' examples/data/stackloss.csv", model));
  BOOST_TEST(ran.output == to_csv(expected));
  BOOST_TEST(parse_csv(ran.output).numbers("upper")[3] == expected.upper[3]);
  check_error(fmt::format("predict '{}' examples/data/engel.csv", model), 2,
              "no column `air_flow`");
  check_error(fmt::format("predict '{0}' - --output '{0}' </dev/null", model), 2, "also an input");
}

BOOST_AUTO_TEST_CASE(a_write_that_fails_leaves_the_old_file_and_no_other) {
  const Scratch folder;
  const std::string page = folder / "fit.html";
  write_file(page, "old");
  const Run ran = run(fmt::format("{}--report '{}' 2>&1 >/dev/null", plant, page), "ulimit -f 1;");
  BOOST_TEST(ran.status == 2);
  CHECK_CONTAINS(ran.output, "cannot write");
  BOOST_TEST(std::filesystem::file_size(page) == 3);
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(folder / ""), {}) == 1);
}

BOOST_AUTO_TEST_CASE(a_plugin_adds_a_loss_and_a_solver) {
  const auto log_likelihood = [](const std::string& options) {
    const Run ran = run(fmt::format("{}--json --plugin '{}' {}", plant, EXAMPLE_PLUGIN, options));
    BOOST_TEST(ran.status == 0, options);
    return nlohmann::json::parse(ran.output)["log_likelihood"].get<double>();
  };
  BOOST_TEST(log_likelihood("--loss 'two_piece_t(df=4, gamma=1)' --solver gradient-descent") ==
                 log_likelihood("--loss 'student_t(df=4)'"),
             boost::test_tools::tolerance(1e-12));
  BOOST_TEST(
      run(fmt::format("check two_piece_t --plugin '{0}' --plugin '{0}'", EXAMPLE_PLUGIN)).status ==
      0);
}

BOOST_AUTO_TEST_CASE(a_bad_plugin_is_refused_with_the_reason) {
  check_error("list --plugin README.md", 2, "cannot be loaded");
  check_error("list --plugin '" NO_PLUGIN "'", 2, "not a mest plug-in");
  check_error("list --plugin '" OTHER_VERSION "'", 2, "built for mest version 0.0.1");
  check_error("list --plugin '" NAME_TAKEN "'", 2, "`huber` is taken");
}

BOOST_AUTO_TEST_CASE(an_option_is_not_taken_for_the_name_of_a_file) {
  check_error(plant + std::string("--save --json"), 2, "name is missing");
}

BOOST_AUTO_TEST_CASE(an_option_is_never_ignored_or_misread) {
  check_error(plant + std::string("--weights ''"), 2, "--weights: its value is empty");
  check_error(plant + std::string("--seed=-1"), 2, "must not be negative");
  check_error(plant + std::string("--replications 50"), 2, "needs --covariance bootstrap");
}

BOOST_AUTO_TEST_CASE(writing_to_standard_output_keeps_what_is_there) {
  const Scratch folder;
  const std::string log = folder / "log";
  write_file(log, "earlier\n");
  const std::string text =
      run(fmt::format("{0}--residuals /dev/stdout >> '{1}'; cat '{1}'", plant, log)).output;
  BOOST_TEST(text.starts_with("earlier\n"));
  BOOST_TEST(text.find("Coefficients") < text.find("row,fitted"));
  CHECK_CONTAINS(text, "row,fitted");
}

BOOST_AUTO_TEST_CASE(no_output_replaces_a_loss_file) {
  const Scratch folder;
  write_file(folder / "own.toml", "kept");
  check_error(fmt::format("simulate examples/studies/tails.toml --csv '{}'", folder / "own.toml"),
              2, "would replace");
}

BOOST_AUTO_TEST_CASE(a_signal_to_any_thread_waits_until_the_file_is_whole) {
  const Scratch folder;
  const std::string path = folder / "out.txt";
  const pid_t child = fork();
  if (child == 0) {
    std::latch sent(1);
    std::thread bystander([&] { sent.wait(); });
    stream_file(path, [&](const TextSink& sink) {
      sink("first ");
      pthread_kill(bystander.native_handle(), SIGTERM);
      sent.count_down();
      bystander.join();
      sink("second");
    });
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  BOOST_TEST((WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM));
  BOOST_TEST(std::filesystem::file_size(path) == 12U);

  const auto failing = [](const TextSink& sink) {
    sink("part");
    throw InputError("no more");
  };
  CHECK_REFUSED(stream_file(path, failing), "no more");
  BOOST_TEST(std::filesystem::file_size(path) == 12U);
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(folder / ""), {}) == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
