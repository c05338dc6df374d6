// Expressions, losses, their distributions and their check.
#include "bindings.hpp"

#include <mest/check.hpp>
#include <mest/distribution.hpp>
#include <mest/plugin.hpp>
#include <mest/registry.hpp>
#include <mest/saved_model.hpp>
#include <mest/typed_loss.hpp>

#include <nanobind/stl/tuple.h>

namespace mest::python {
namespace {

// The name, start, bounds, and whether it is fixed.
using ShapeFields = std::tuple<std::string, double, double, double, bool>;

Loss traced_loss(std::string name, std::string summary, const Expr& rho,
                 const std::vector<ShapeFields>& shapes, bool robust) {
  LossSpec spec;
  spec.name = std::move(name);
  spec.summary = std::move(summary);
  spec.traits.robust = robust;
  spec.rho = rho;
  for (const auto& [shape, start, above, below, fixed] : shapes) {
    spec.shapes.push_back(
        {.name = shape, .start = start, .above = above, .below = below, .tuning = fixed});
  }
  return with_observed_traits(std::move(spec));
}

// Binds a method of one number as one of an array.
template <class Owner>
auto on_each(double (Owner::*method)(double) const) {
  return [method](const Owner& self, const InVector& given) {
    const VectorView inputs = view(given);
    std::vector<double> results(inputs.size);
    {
      const nb::gil_scoped_release released;
      for (Index i = 0; i < inputs.size; ++i) results[i] = (self.*method)(inputs[i]);
    }
    return to_numpy(std::move(results));
  };
}

void bind_loss(nb::module_& module) {
  nb::class_<Loss>(module, "Loss")
      .def_prop_ro("name", &Loss::name)
      .def_prop_ro("label", &Loss::label)
      .def_prop_ro("summary", &Loss::summary)
      .def_prop_ro("robust", [](const Loss& self) { return self.traits().robust; })
      .def_prop_ro("power",
                   [](const Loss& self) -> std::optional<int> {
                     if (self.traits().quadratic) return 2;
                     if (self.traits().piecewise_linear) return 1;
                     return std::nullopt;
                   })
      .def_prop_ro("shapes",
                   [](const Loss& self) {
                     std::vector<std::tuple<std::string_view, double>> shapes;
                     for (const Shape& shape : self.shapes()) {
                       shapes.emplace_back(shape.name, self.values()[shapes.size()]);
                     }
                     return shapes;
                   })
      .def("fix", &Loss::with)
      .def("rho", on_each(&Loss::rho))
      .def("psi", on_each(&Loss::psi))
      .def("__getstate__", [](const Loss& self) { return to_text(self); })
      .def("__setstate__",
           [](Loss& self, const std::string& text) { new (&self) Loss(parse_loss(text)); });
  module.def("find_loss", &find_loss);
  module.def("read_loss", &read_loss);
  module.def("traced_loss", &traced_loss);
  module.def("typed_loss", [](std::string name, std::string formula,
                              std::vector<std::string> shapes, bool robust) {
    return typed_loss({std::move(formula), std::move(shapes), robust, std::move(name)});
  });
  module.def("registered_losses", &registered_losses);
  module.def("load_plugin", &load_plugin);
}

}  // namespace

void bind_losses(nb::module_& module) {
  nb::class_<Expr>(module, "Expr").def(nb::init<double>());
  module.def("input", &input);
  module.def("call", [](std::string_view name, const std::vector<Expr>& arguments) {
    return call(name, arguments);
  });
  bind_loss(module);

  nb::class_<Distribution>(module, "Distribution")
      .def(nb::init<const Loss&>())
      .def("density", on_each(&Distribution::density))
      .def("cdf", on_each(&Distribution::cdf))
      .def("quantile", on_each(&Distribution::quantile))
      .def("sample", [](const Distribution& self, Index count, std::uint64_t seed) {
        return to_numpy(self.sample(count, seed));
      });

  nb::class_<Finding>(module, "Finding")
      .def_ro("name", &Finding::name)
      .def_ro("passed", &Finding::passed)
      .def_ro("detail", &Finding::detail);
  nb::class_<CheckReport>(module, "CheckReport")
      .def_ro("findings", &CheckReport::findings)
      .def_ro("gaussian_efficiency", &CheckReport::gaussian_efficiency)
      .def_ro("bounded_influence", &CheckReport::bounded_influence)
      .def_prop_ro("sound", &CheckReport::sound)
      .def("summary", [](const CheckReport& self) { return summary(self); });
  module.def("check", &check, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace mest::python
