// All of mest.
#pragma once

#include <mest/check.hpp>
#include <mest/compare.hpp>
#include <mest/distribution.hpp>
#include <mest/fit.hpp>
#include <mest/losses/all.hpp>
#include <mest/output.hpp>
#include <mest/plugin.hpp>
#include <mest/predict.hpp>
#include <mest/registry.hpp>
#include <mest/report.hpp>
#include <mest/saved_model.hpp>
#include <mest/simulate.hpp>
#include <mest/typed_loss.hpp>
#include <mest/version.hpp>
