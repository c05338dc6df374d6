#include "bindings.hpp"

#include <mest/error.hpp>
#include <mest/output.hpp>
#include <mest/version.hpp>

#include <memory>

namespace mest::python {

OutVector to_numpy(std::vector<double> values) {
  auto owned = std::make_unique<std::vector<double>>(std::move(values));
  const nb::capsule owner(
      owned.get(), [](void* held) noexcept { delete static_cast<std::vector<double>*>(held); });
  std::vector<double>* const held = owned.release();
  return {held->data(), {held->size()}, owner};
}

}  // namespace mest::python

NB_MODULE(_core, module) {
  using namespace mest::python;
  // Frames and notebooks hold on to objects past the interpreter's end, which is no leak of ours.
  nb::set_leak_warnings(false);
  const nb::exception<mest::InputError> input_error(module, "InputError", PyExc_ValueError);
  input_error.attr("__doc__") =
      "Bad data, a bad formula or bad options. The message names the cause.";
  module.attr("version") = mest::version;
  module.def("suggestion", &mest::suggestion);
  module.def("write_file", &mest::write_file);
  bind_inputs(module);
  bind_losses(module);
  bind_fits(module);
  bind_experiments(module);
}
