# study.toml in R: Rscript study.R REPLICATIONS WORKERS
# It prints the seconds taken, without loading the packages, and each estimator's RMSE and coverage.
# It calls the fitting routines directly, which skips the cost of formulas and of summary().
# Its intervals are all Wald's, which cost less than the profiles that mest gives for student_t.
suppressPackageStartupMessages({
  library(MASS)
  library(parallel)
  library(quantreg)
})

rows <- 200
truth <- c(1, 2, -1, 0.5)
true_df <- 4
p <- length(truth)
critical <- qt(0.975, rows - p)
# Hall and Sheather's, as in summary.rq(se = "ker").
bandwidth <- bandwidth.rq(0.5, rows, hs = TRUE)

# Each gives the coefficients and then their standard errors.
fit_gaussian <- function(x, y) {
  fit <- .lm.fit(x, y)
  c(fit$coefficients, sqrt(diag(chol2inv(fit$qr, p)) * sum(fit$residuals^2) / (rows - p)))
}

fit_laplace <- function(x, y) {
  fit <- rq.fit.br(x, y, tau = 0.5)
  residuals <- drop(fit$residuals)
  width <- 2 * qnorm(0.5 + bandwidth) * min(sd(residuals), IQR(residuals) / 1.34)
  bread <- chol2inv(chol(crossprod(x * (dnorm(residuals / width) / width), x)))
  c(fit$coefficients, sqrt(diag(bread %*% crossprod(x) %*% bread) / 4))
}

fit_huber <- function(x, y) {
  fit <- rlm(x, y, k = 1.345, maxit = 200)
  u <- fit$residuals / fit$s
  slope <- mean(abs(u) <= 1.345)
  correction <- 1 + p / rows * (1 - slope) / slope
  variance <- (correction * fit$s / slope)^2 * sum(pmin(abs(u), 1.345)^2) / (rows - p)
  c(fit$coefficients, sqrt(variance * diag(chol2inv(chol(crossprod(x))))))
}

# BFGS from least squares, in the coefficients, log scale and log df, with a gradient.
fit_student_t <- function(x, y) {
  objective <- function(theta) {
    df <- exp(theta[p + 2])
    width <- df * exp(2 * theta[p + 1])
    (df + 1) / 2 * sum(log1p((y - x %*% theta[1:p])^2 / width)) / rows +
      lgamma(df / 2) - lgamma((df + 1) / 2) + log(pi * width) / 2
  }
  gradient <- function(theta) {
    df <- exp(theta[p + 2])
    width <- df * exp(2 * theta[p + 1])
    residuals <- y - x %*% theta[1:p]
    pull <- (df + 1) * residuals / (residuals^2 + width)
    by_scale <- 1 - sum(pull * residuals) / rows
    by_df <- sum(log1p(residuals^2 / width)) / rows + digamma(df / 2) - digamma((df + 1) / 2)
    c(-crossprod(x, pull) / rows, by_scale, (df * by_df + by_scale) / 2)
  }
  first <- .lm.fit(x, y)
  start <- c(first$coefficients, log(c(0.75 * sd(first$residuals), 5)))
  theta <- optim(start, objective, gradient, method = "BFGS")$par
  df <- exp(theta[p + 2])
  # The expected information, which has a closed form.
  variance <- exp(2 * theta[p + 1]) * (df + 3) / (df + 1)
  c(theta[1:p], sqrt(variance * diag(chol2inv(first$qr, p))))
}

estimators <- list(fit_gaussian, fit_laplace, fit_huber, fit_student_t)

replicate_once <- function(number) {
  x <- cbind(1, matrix(rnorm(rows * (p - 1)), rows))
  colnames(x) <- paste0("x", 1:p)
  y <- drop(x %*% truth) + rt(rows, true_df)
  vapply(estimators, function(estimator) estimator(x, y), numeric(2 * p))
}

arguments <- as.integer(commandArgs(trailingOnly = TRUE))
RNGkind("L'Ecuyer-CMRG")
set.seed(1)
# Forked workers do not compile functions, so these are compiled here.
estimators <- lapply(estimators, compiler::cmpfun)
start <- Sys.time()
fits <- simplify2array(mclapply(seq_len(arguments[1]), replicate_once, mc.cores = arguments[2]))
errors <- fits[1:p, , ] - truth
rmse <- sqrt(rowMeans(errors^2, dims = 2))
coverage <- rowMeans(abs(errors) <= critical * fits[p + 1:p, , ], dims = 2)
seconds <- as.numeric(Sys.time() - start, units = "secs")
cat(jsonlite::toJSON(
  list(seconds = seconds, rmse = t(rmse), coverage = t(coverage)),
  auto_unbox = TRUE, digits = NA
))
