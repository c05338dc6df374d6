// What the parts of mest._core share. The package's Python files give it its public face.
#pragma once

#include <mest/options.hpp>
#include <mest/views.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <vector>

namespace mest::python {

namespace nb = nanobind;

/// The caller's arrays, with any strides.
using InVector = nb::ndarray<const double, nb::numpy, nb::ndim<1>, nb::device::cpu>;
using InMatrix = nb::ndarray<const double, nb::numpy, nb::ndim<2>, nb::device::cpu>;
using OutVector = nb::ndarray<double, nb::numpy, nb::ndim<1>>;

inline VectorView view(const InVector& values) {
  return {values.data(), static_cast<Index>(values.shape(0)), values.stride(0)};
}

inline MatrixView view(const InMatrix& values) {
  return {values.data(), static_cast<Index>(values.shape(0)), static_cast<Index>(values.shape(1)),
          values.stride(0), values.stride(1)};
}

OutVector to_numpy(std::vector<double> values);

/// Binds a RowValues member, which keeps alive the array that it is given.
template <class Owner>
void def_rows(nb::class_<Owner>& owner, const char* name, RowValues Owner::* member) {
  owner.def_prop_rw(
      name, [member](const Owner& self) { return (self.*member).column; },
      [member](Owner& self, const std::variant<std::string, InVector>& given) {
        const auto* column = std::get_if<std::string>(&given);
        self.*member = column ? RowValues(*column) : RowValues(view(std::get<InVector>(given)));
      },
      nb::for_setter(nb::keep_alive<1, 2>()));
}

void bind_inputs(nb::module_& module);
void bind_losses(nb::module_& module);
void bind_fits(nb::module_& module);
void bind_experiments(nb::module_& module);

}  // namespace mest::python
