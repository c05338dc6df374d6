#include "tests/support.hpp"

#include <fmt/format.h>

namespace mest::test {
namespace {

bool same_value(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

// Every cell, as text that is equal only if the cells are.
std::string cells_of(const Table& table) {
  std::string text;
  for (const std::string& name : table.names()) {
    const Column& column = table.column(name);
    text += name + ":";
    for (Index row = 0; row < table.rows(); ++row) {
      const double value = column.values[row];
      text += column.is_text() && !std::isnan(value)
                  ? "[" + column.levels[static_cast<std::size_t>(value)] + "]"
                  : fmt::format("{} ", value);
    }
  }
  return text;
}

std::string in_utf16(std::string_view ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

// Writes random cells in a random dialect, and keeps what was meant.
struct Spreadsheet {
  Spreadsheet(Index rows, std::uint64_t seed) : random(seed) {
    separator = pick({",", ";", "\t", "|"});
    ending = pick({"\n", "\r\n", "\r"});
    decimal_comma = separator == ";" && random() % 2 == 0;
    text = pick({"", "\xEF\xBB\xBF"}) + pick({"", "# made on Monday" + ending});
    text += fmt::format("x{0}note{0}\"y z\"{1}", separator, ending);
    for (Index row = 0; row < rows; ++row) {
      notes.push_back(pick({"plain", "two words", "a,b;c|d", "say \"hi\"", "1,2\n3,4", "é"}));
      std::string quoted;
      for (const char c : notes.back()) quoted.append(c == '"' ? 2 : 1, c);
      text += fmt::format("{1}{0}\"{2}\"{0}{3}{4}", separator, number(x, false), quoted,
                          number(y, row > 2), ending);
      if (random() % 50 == 0) text += ending;
    }
  }

  std::string pick(const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  }

  std::string number(std::vector<double>& column, bool may_be_missing) {
    if (may_be_missing && random() % 10 == 0) {
      column.push_back(std::nan(""));
      return pick({"", "NA", "NaN", "#N/A", "null"});
    }
    const int exponent = static_cast<int>(random() % 80) - 40;
    column.push_back(std::ldexp(std::normal_distribution()(random), exponent));
    std::string cell = pick({"", " "}) + fmt::format("{}", column.back());
    if (decimal_comma) std::ranges::replace(cell, '.', ',');
    return cell;
  }

  void check_read_back() const {
    const Table table = parse_csv(text);
    BOOST_TEST_REQUIRE(table.rows() == std::ssize(x));
    const Column& note = table.column("note");
    Index wrong = 0;
    for (Index row = 0; row < table.rows(); ++row) {
      const bool right = table.numbers("x")[row] == x[row] &&
                         same_value(table.numbers("y z")[row], y[row]) &&
                         note.levels[static_cast<std::size_t>(note.values[row])] == notes[row];
      wrong += right ? 0 : 1;
    }
    BOOST_TEST(wrong == 0);
  }

  std::mt19937_64 random;
  std::string separator;
  std::string ending;
  bool decimal_comma = false;
  std::string text;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<std::string> notes;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(reader_test)

BOOST_AUTO_TEST_CASE(a_file_as_people_save_it_reads_as_the_clean_one) {
  const std::string clean = "x,y,g\n1.5,-2,a\n0.25,NA,b\n3,4000,a\n";
  const std::string expected = "x:1.5 0.25 3 y:-2 nan 4000 g:[a][b][a]";
  for (const std::string& text : std::vector<std::string>{
           clean, "\xEF\xBB\xBF" + clean, in_utf16(clean, false), in_utf16(clean, true),
           "x,y,g\r\n1.5,-2,a\r\n0.25,,b\r\n3,4e3,a", "x,y,g\r1.5,-2,a\r0.25,N/A,b\r3,4000,a\r\r",
           "x;y;g\n1,5;-2;a\n0,25;#N/A;b\n3;4.000;a\n",
           "sep=;\nx;y;g\n1.5;-2;a\n0.25;;b\n3;4000;a\n",
           "x\ty\tg\n1.5\t-2\ta\n.25\t.\tb\n+3\t4,000\ta\n",
           "   x     y  g\n 1.5    -2  a\n0.25    NA  b\n   3  4000  a\n",
           "\"x\", \"y\", \"g\"\n\"1.5\", \u22122 , \"a\"\n0.25, nan, b\n3, \"4,000\", a\n",
           "Trial 7, spring\n\n# by the lab\n" + clean + ",,\n\n",
           "x,y,g,\n1.5,-2,a,\n,,,\n0.25,NA,b,\n3,4000,a,\n",
           ",x,y,g\n0,1.5,-2,a\n1,0.25,,b\n2,3,4000,a\n",
           "\"x\" \"y\" \"g\"\n\"1\" 1.5 -2 \"a\"\n\"2\" 0.25 NA \"b\"\n\"3\" 3 4000 \"a\"\n"}) {
    BOOST_TEST(cells_of(parse_csv(text)) == expected, text);
  }
}

BOOST_AUTO_TEST_CASE(random_tables_in_random_dialects_read_back_to_the_bit) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) { Spreadsheet(3 + (seed % 40), seed).check_read_back(); }
  }
}

// Several megabytes are read in pieces, some of which begin inside a quoted line break.
BOOST_AUTO_TEST_CASE(a_long_file_reads_back_across_its_pieces) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) Spreadsheet(100'000, seed).check_read_back();
}

BOOST_AUTO_TEST_CASE(what_is_broken_is_refused_with_its_place) {
  const auto x_of = [](std::string_view text) { return parse_csv(text, "f.csv").numbers("x"); };
  CHECK_REFUSED(x_of(""), "f.csv is empty");
  CHECK_REFUSED(x_of("x,y\n1,2\n3\n5,6\n7,8\n"), "line 3: there is 1 cell");
  CHECK_REFUSED(x_of("x,y\n1,2\n3,4,5\n5,6\n7,8\n"), "line 3: there are 3 cells");
  CHECK_REFUSED(x_of("x,y\n1,2\n\n3O,4\n5,6\n"), "line 4, column `x`: \"3O\" is not a number");
  CHECK_REFUSED(x_of("x,y\n1,2\n--3,4\n5,6\n"), "\"--3\" is not a");
  CHECK_REFUSED(x_of("x,y,x\n1,2,3\n"), "column 3: there are two columns named `x`");
  CHECK_REFUSED(x_of("x,y\n1,2\n3,\"4\n5,6\n"), "line 3, column 2: a quote is never closed");
  CHECK_REFUSED(x_of("1.5,2\n3,4\n5,6\n"), "must name the columns");
  CHECK_REFUSED(x_of("g,x\na,1\nb,2\nc,4\nTotal,7\n"), "line 5: this row holds totals");
  CHECK_REFUSED(x_of("x,caf\xE9\n1,2\n"), "--encoding");
  CHECK_REFUSED(x_of(std::string(200'000, ',') + "x\n"), "limit");
  CHECK_REFUSED(fit(parse_csv("x,y\n1,NA\n2,NA\n3,\n"), "y ~ x", Gaussian{}),
                "`y` is missing in all");
}

BOOST_AUTO_TEST_CASE(a_comma_in_a_number_is_read_only_once_something_settles_it) {
  std::string text = "x\ty\n";
  for (int row = 0; row < 500; ++row) text += "1,234\t7\n";
  CHECK_REFUSED(parse_csv(text).numbers("x"), "line 2, column `x`: \"1,234\" is ambiguous");
  BOOST_TEST(parse_csv(text + "0,299\t7\n").numbers("x")[0] == 1.234);
  BOOST_TEST(parse_csv(text + "5\t7.5\n").numbers("x")[0] == 1234);
  BOOST_TEST(parse_csv(text, "f", {.decimal = ","}).numbers("x")[0] == 1.234);
}

BOOST_AUTO_TEST_CASE(another_encoding_is_read_when_it_is_named) {
  BOOST_TEST(cells_of(parse_csv("x,caf\xE9\n1,2\n", "f", {.encoding = "latin1"})) == "x:1 café:2 ");
  CHECK_REFUSED(parse_csv("x\n1\n", "f", {.encoding = "klingon"}), "no encoding `klingon`");
}

BOOST_AUTO_TEST_CASE(text_that_a_spreadsheet_would_run_is_written_as_text) {
  BOOST_TEST(csv_cell("huber") == "huber");
  BOOST_TEST(csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
  for (const std::string text : {"=1+1", "+1", "-x", "@SUM(A1)", " =1"}) {
    BOOST_TEST(csv_cell(text) == "\"'" + text + "\"");
  }
}

BOOST_AUTO_TEST_CASE(labels_in_an_unused_column_settle_no_decimal_mark) {
  const auto y_of = [](std::string_view text) {
    return parse_csv(text, "f", {.columns = {{"x", "y"}}}).numbers("y")[0];
  };
  BOOST_TEST(y_of("item;z;x;y\n1.1;0,5;1;1.200\n1.2;0,7;2;2.400\n2.1;1;3;950\n") == 1200);
  BOOST_TEST(y_of("item;x;y\n1.1;0,5;1.200\n1.2;2;2.400\n2.1;3;950\n") == 1200);
  BOOST_TEST(y_of("z,x,y\n\"0,299\",1,\"1,200\"\n3,2,\"2,400\"\n") == 1.2);
  CHECK_REFUSED(y_of("day\tx\ty\n01.02\t1\t1,200\n02.02\t2\t2,400\n"), "ambiguous");
  CHECK_REFUSED(y_of("codes,x,y\n\"1,2\",1,\"1,200\"\n3,2,\"2,400\"\n"), "ambiguous");
}

BOOST_AUTO_TEST_CASE(a_first_cell_is_a_row_label_only_if_it_can_be_one) {
  BOOST_TEST(cells_of(parse_csv("x\n950\n1 000\n2 500\n")) == "x:950 1000 2500 ");
  BOOST_TEST(cells_of(parse_csv("x\n1 7.5\n2 3\n")) == "x:7.5 3 ");
  CHECK_REFUSED(parse_csv("x\ty\n10\t2\t9\n20\t3\t8\n20\t6\t3\n40\t7\t1\n"), "there are 3 cells");
}

BOOST_AUTO_TEST_CASE(a_note_beside_the_table_is_no_ragged_row) {
  BOOST_TEST(cells_of(parse_csv("x,y,,\n1,2,,note\n2,3,,\n3,6,,\n4,7,,\n")) ==
             "x:1 2 3 4 y:2 3 6 7 ");
  CHECK_REFUSED(parse_csv("x,y,\n1,2,5,\n2,3,\n3,6,\n4,7,\n"), "line 2");
}

BOOST_AUTO_TEST_CASE(a_row_that_sums_up_the_others_is_refused_and_no_other) {
  const std::string rows = "id,x,y\na,1,2.1\nb,2,3.9\nc,3,6.2\nd,4,7.7\n";
  for (const char* end : {"All,10,19.9", ",10,19.9", "Razem,10,19.9", "Total,10.1,20",
                          "Mean,2.5,4.98", "Total,10,19.9\nSource: a survey,,"}) {
    CHECK_REFUSED(parse_csv(rows + end), "line 6: this row holds totals");
  }
  for (const char* end : {"Total,5,9.8", "e,10,20.3"})
    BOOST_TEST(parse_csv(rows + end).rows() == 5);
  BOOST_TEST(parse_csv("x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n").rows() == 5);
  std::string doubling = "x,y\n";
  for (long x = 1; x < 1L << 30; x *= 2)
    doubling += std::to_string(x) + "," + std::to_string(3 * x) + "\n";
  BOOST_TEST(parse_csv(doubling).rows() == 30);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mest::test
