// All of mest.
#pragma once

#include <mest/fit.hpp>
#include <mest/losses/gaussian.hpp>
#include <mest/losses/huber.hpp>
#include <mest/losses/laplace.hpp>
#include <mest/losses/quantile.hpp>
#include <mest/losses/weighted_gaussian.hpp>
#include <mest/registry.hpp>
#include <mest/version.hpp>
