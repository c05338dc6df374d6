#include "tests/support.hpp"

#include "framework/expression/graph.hpp"
#include "framework/expression/optimise.hpp"
#include "framework/expression/program.hpp"
#include "framework/expression/syntax.hpp"
#include "framework/kernels/selection.hpp"

#include <hwy/targets.h>

#include <algorithm>

namespace mest::test {
namespace {

Expr parse(const std::string& text) {
  const Parsed parsed("the test", text);
  return parsed.to_expr(parsed.root(), [](const Syntax&) { return input(0); });
}

double value_at(const Expr& expr, double x) { return Program({&expr, 1}, 1).at({&x, 1}, {})[0]; }

void on_each_target(const std::function<void()>& body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    BOOST_TEST_CONTEXT(hwy::TargetName(target)) { body(); }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(expression_test)

BOOST_AUTO_TEST_CASE(vector_functions_match_the_c_library_on_the_whole_line) {
  using Reference = long double (*)(long double);
  const std::vector<std::pair<std::string, Reference>> functions{
      {"exp(x)", expl},
      {"expm1(x)", expm1l},
      {"log(x)", logl},
      {"log1p(x)", log1pl},
      {"sqrt(x)", sqrtl},
      {"atan(x)", atanl},
      {"tanh(x)", tanhl},
      {"erf(x)", erfl},
      {"erfc(x)", erfcl},
      {"sin(x)", sinl},
      {"cos(x)", cosl},
      {"x^-3", [](long double x) { return powl(x, -3); }},
      {"log_pnorm(x)", [](long double x) {
         return x > 0 ? log1pl(-erfcl(x / sqrtl(2)) / 2) : logl(erfcl(-x / sqrtl(2)) / 2);
       }}};
  on_each_target([&] {
    for (const auto& [text, reference] : functions) {
      const Expr expr = parse(text);
      for (const double size : {0.0, 1e-90, 1e-9, 0.3, 0.6, 1.0, 2.7, 11.0, 25.0, 130.0, 709.0, 1e6,
                                1e90, HUGE_VAL, std::nan("")}) {
        for (const double x : {size, -size}) {
          if (text == "log_pnorm(x)" && x < -140) continue;  // The reference underflows.
          const auto expected = static_cast<double>(reference(x));
          const double actual = value_at(expr, x);
          const bool same = actual == expected || (std::isnan(actual) && std::isnan(expected));
          // Highway states 4 units in the last place, and the error functions use it twice.
          const bool near = std::abs(actual - expected) <= (4e-15 * std::abs(expected)) + 1e-305;
          BOOST_TEST((same || near), text << " at " << x << ": " << actual << " for " << expected);
        }
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(each_derivative_matches_a_finite_difference) {
  for (const char* text :
       {"exp(x) / expm1(x)", "log(x) * log1p(x)", "sqrt(x)^x", "x^-3 + x^2.5",
        "sin(x) * cos(x) + tan(x / 3)", "atan(x) * tanh(x)", "erf(x) + erfc(x / 2)", "lgamma(x)",
        "log_pnorm(-90 * x)", "sinh(x) / cosh(2 * x)", "max(x^2, 1) * min(x, 2) * abs(1 - x)",
        "log_sum_exp(x, -x^2)"}) {
    Expr expr = parse(text);
    for (int order = 1; order <= 2; ++order) {
      const Expr slope = derivative(expr, 0);
      for (const double x : {0.4, 1.3, 2.9}) {
        const double expected = (value_at(expr, x + 1e-5) - value_at(expr, x - 1e-5)) / 2e-5;
        BOOST_TEST(std::abs(value_at(slope, x) - expected) <= 1e-7 * (1 + std::abs(expected)),
                   text << " at " << x);
      }
      expr = slope;
    }
  }
}

BOOST_AUTO_TEST_CASE(derivatives_are_right_where_the_textbook_rule_gives_nan) {
  BOOST_TEST(value_at(derivative(parse("0^x"), 0), 0.5) == 0);
  BOOST_TEST(value_at(derivative(derivative(parse("abs(x)^2"), 0), 0), 0) == 2);
  BOOST_TEST(value_at(derivative(parse("ifelse(x > 0, sqrt(x), x)"), 0), -4) == 1);
}

BOOST_AUTO_TEST_CASE(precedence_is_that_of_r) {
  BOOST_TEST(value_at(parse("-x^2"), 3) == -9);
  BOOST_TEST(value_at(parse("2^3^2 + 0 * x"), 1) == 512);
  BOOST_TEST(value_at(parse("x - 2 - 3 * 4 / 2"), 1) == -7);
  BOOST_TEST(value_at(parse("x + 1 > 2 & x < 5"), 3) == 1);
}

BOOST_AUTO_TEST_CASE(a_syntax_error_points_at_its_column) {
  CHECK_REFUSED(parse("log(x + * 2)"), "column 9");
  CHECK_REFUSED(parse("1 + lgo(x)"), "column 5: there is no function `lgo`");
  CHECK_REFUSED(parse("exp(x, 2)"), "takes 1 argument");
  CHECK_REFUSED(parse(std::string(100'000, '(')), "nested");
}

BOOST_AUTO_TEST_CASE(quantiles_match_sorting) {
  on_each_target([] {
    for (const Index size : {1, 2, 13, 24, 25, 26, 57, 100, 1001, 40'001}) {
      for (const double ties : {1e9, 3.0}) {
        const VectorXd values = (ties * random_vector(size, -1, 1, size)).array().round();
        VectorXd sorted = values;
        std::ranges::sort(sorted);
        for (const double share : {0.0, 0.013, 0.21, 0.5, 0.68, 0.97, 1.0}) {
          const double position = share * static_cast<double>(size - 1);
          const auto rank = static_cast<Index>(position);
          const double expected = std::lerp(sorted[rank], sorted[std::min(rank + 1, size - 1)],
                                            position - std::floor(position));
          const double actual = quantile_of({values.data(), values.data() + size}, share);
          BOOST_TEST(std::abs(actual - expected) <= 1e-15 * ties);
        }
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(every_simd_target_gives_the_same_fits) {
  for (const Index rows : {61, 1403}) {
    const Sample sample = make_sample(rows, 13, 1);
    for (const Loss& loss : registered_losses()) {
      const auto estimates = [&] {
        return vector_of(fit(sample.x, sample.y, loss, {.inference = Inference::none}).estimates());
      };
      const VectorXd expected = estimates();
      on_each_target([&] {
        // Each may stop anywhere within the tolerance.
        BOOST_TEST(difference(estimates(), expected) < 1e-8, loss.name());
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(a_function_is_found_by_its_name_and_its_number_of_arguments) {
  const std::array<Expr, 2> arguments{input(0), 3.0};
  BOOST_TEST(value_at(call("-", arguments), 5) == 2);
  BOOST_TEST(value_at(call("-", std::span(arguments).first(1)), 5) == -5);
  BOOST_CHECK_THROW(call("sqrt", arguments), InputError);
}

BOOST_AUTO_TEST_CASE(fusing_keeps_the_values_of_random_expressions) {
  std::mt19937_64 random(1);
  for (int draw = 0; draw < 300; ++draw) {
    std::vector<Expr> parts{input(0), input(1), input(2), input(3), 0.75};
    const auto any = [&] { return parts[random() % parts.size()]; };
    for (int step = 0; step < 12; ++step) {
      const Expr a = any();
      const Expr b = any();
      const std::array choices{a + b, a - b, a * b, -a, a / (1.0 + b * b), tanh(a), a * input(2)};
      parts.push_back(choices.at(random() % choices.size()));
    }
    const std::vector<Expr> outputs{any(), any(), parts.back(), derivative(parts.back(), 0)};
    const std::array row{0.3, -1.1};
    const std::array shared{0.6, -0.9};
    const VectorXd expected = vector_of(Program(outputs, 2).at(row, shared));
    const VectorXd actual = vector_of(Program(fused(outputs, 2), 2).at(row, shared));
    BOOST_TEST((actual - expected).norm() <= 1e-13 * (1 + expected.norm()), "draw " << draw);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
