// Tables and options.
#include "bindings.hpp"

#include <mest/fit.hpp>
#include <mest/table.hpp>

#include <limits>

namespace mest::python {

void bind_inputs(nb::module_& module) {
  nb::class_<Table>(module, "Table")
      .def(nb::init<>())
      .def("add",
           [](Table& self, std::string name, const InVector& values,
              std::vector<std::string> levels, bool categorical) {
             self.add({std::move(name), view(values), std::make_shared<InVector>(values),
                       std::move(levels), categorical});
           })
      .def("add_unread", [](Table& self, std::string name, Index rows, std::string fault) {
        static constexpr double missing = std::numeric_limits<double>::quiet_NaN();
        self.add({.name = std::move(name),
                  .values = VectorView{&missing, rows, 0},
                  .fault = std::move(fault)});
      });

  nb::class_<Parameter>(module, "Parameter").def(nb::init<std::string, double>());

  nb::class_<Options> options(module, "Options");
  options.def(nb::init<>())
      .def_rw("start", &Options::start)
      .def_rw("scale", &Options::scale)
      .def_rw("scale_model", &Options::scale_model)
      .def_rw("solver", &Options::solver)
      .def_rw("covariance", &Options::covariance)
      .def_rw("replications", &Options::replications)
      .def_rw("level", &Options::level)
      .def_rw("intercept", &Options::intercept)
      .def_rw("tolerance", &Options::tolerance)
      .def_rw("max_iterations", &Options::max_iterations)
      .def_rw("threads", &Options::threads)
      .def_rw("seed", &Options::seed);
  def_rows(options, "weights", &Options::weights);
  def_rows(options, "sigma", &Options::sigma);
  def_rows(options, "cluster", &Options::cluster);

  module.def("columns_used", [](std::string_view formula, const Options& given) {
    return columns_used(formula, given);
  });
}

}  // namespace mest::python
