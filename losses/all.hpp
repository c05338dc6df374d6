#pragma once

#include <mest/losses/cauchy.hpp>
#include <mest/losses/contaminated_normal.hpp>
#include <mest/losses/gaussian.hpp>
#include <mest/losses/geman_mcclure.hpp>
#include <mest/losses/generalized_normal.hpp>
#include <mest/losses/gumbel.hpp>
#include <mest/losses/huber.hpp>
#include <mest/losses/laplace.hpp>
#include <mest/losses/logistic.hpp>
#include <mest/losses/quantile.hpp>
#include <mest/losses/skew_normal.hpp>
#include <mest/losses/student_t.hpp>
#include <mest/losses/tukey.hpp>
#include <mest/losses/weighted_gaussian.hpp>
#include <mest/losses/welsch.hpp>
