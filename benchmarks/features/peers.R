# peers.R FOLDER ROWS [CASE...]
# Writes the seeded tables to FOLDER, and prints a line of JSON for each case of cases.py: the best
# time with the data in memory, and some numbers that mest must also get.
suppressPackageStartupMessages({
  library(data.table)
  library(fixest)
  library(quantreg)
})
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(arguments[2])
path <- function(name) file.path(arguments[1], name)
setDTthreads(2)
setFixest_nthreads(2)
options(matprod = "blas")
set.seed(1)

x <- matrix(rnorm(rows * 19), rows, dimnames = list(NULL, paste0("x", 1:19)))
for (j in 2:19) x[, j] <- 0.6 * x[, j - 1] + 0.8 * x[, j]
wide <- data.table(y = drop(x %*% rnorm(19)) + rt(rows, 4), x)
fwrite(round(wide, 8), path("wide.csv"))
levels <- min(200, rows %/% 10)
narrow <- data.table(x[, 1:4], t = runif(rows, 0, 5), w = runif(rows, 0.5, 2))
narrow[, y := 1 + x1 - x2 + exp(0.3 * x3) * rt(rows, 4)]
narrow[, decay := 2.5 * exp(-1.3 * t) + 0.5 + 0.1 * rnorm(rows)]
narrow <- round(narrow, 8)
narrow[, g := sprintf("g%03d", sample(rep_len(seq_len(levels), rows)))]
fwrite(narrow, path("narrow.csv"))
wide <- fread(path("wide.csv"))

line <- y ~ x1 + x2 + x3 + x4
design <- function(data = narrow) cbind(1, data$x1, data$x2, data$x3, data$x4)
errors_of <- function(model) {
  sqrt(diag(chol2inv(model$qr$qr)) * sum(model$effects[-seq_len(model$rank)]^2) / model$df.residual)
}

scale_model <- function() {
  x <- design()
  z <- cbind(1, narrow$x3)
  start <- .lm.fit(x, narrow$y)
  logs <- c(log(sd(start$residuals)), 0)
  z_inverse <- solve(crossprod(z))
  # Fisher scoring, with the two sets of coefficients in turn.
  repeat {
    roots <- exp(-drop(z %*% logs))
    model <- .lm.fit(x * roots, narrow$y * roots)
    step <- drop(z_inverse %*% crossprod(z, model$residuals^2 - 1)) / 2
    logs <- logs + step
    if (max(abs(step)) < 1e-7) return(model$coefficients)
  }
}

profile_intervals <- function() {
  few <- narrow[seq_len(min(rows, 200))]
  cost <- function(a = 1, b = 1, log_scale = 0, log_df = 1) {
    sum(log_scale - dt((few$y - a - b * few$x1) / exp(log_scale), exp(log_df), log = TRUE))
  }
  model <- stats4::mle(cost, method = "BFGS")
  utils::capture.output(stats4::confint(model))
  model@coef[1:2]
}

fitted_line <- lm(line, narrow)
predicted <- as.data.table(matrix(rnorm(6 * rows), rows))
peers <- list(
  read = function() is.null(fread(path("wide.csv"))),
  read_narrow = function() is.null(fread(path("narrow.csv"))),
  write = function() is.null(fwrite(predicted, path("predicted.csv"))),
  laplace = function() {
    method <- if (rows > 5000) rq.fit.pfn else rq.fit.br
    method(cbind(1, as.matrix(wide[, -1])), wide$y, 0.5)$coefficients
  },
  weights = function() errors_of(lm.wfit(design(), narrow$y, narrow$w)),
  hc1 = function() se(feols(line, narrow, vcov = "hetero")),
  hc3 = function() sqrt(diag(sandwich::vcovHC(lm(line, narrow), "HC3"))),
  cluster = function() se(feols(line, narrow, cluster = "g")),
  bootstrap = function() {
    x <- design()
    draws <- replicate(50, {
      drawn <- sample.int(rows, replace = TRUE)
      .lm.fit(x[drawn, ], narrow$y[drawn])$coefficients
    })
    apply(draws, 1, sd)
    .lm.fit(x, narrow$y)$coefficients
  },
  profile = profile_intervals,
  scale_model = scale_model,
  factor = function() errors_of(lm.fit(model.matrix(~ x1 + g, narrow), narrow$y)),
  nonlinear = function() coef(nls(decay ~ a * exp(-b * t) + c, narrow, list(a = 1, b = 1, c = 0))),
  predict = function() head(predict(fitted_line, narrow, interval = "prediction")[, "upr"]),
  report = function() {
    pdf(path("plots.pdf"))
    plot(lm(line, narrow))
    is.null(dev.off())
  }
)

for (name in intersect(c("read", "read_narrow", "write", arguments[-(1:2)]), names(peers))) {
  best <- Inf
  began <- Sys.time()
  repeat {
    start <- Sys.time()
    answer <- suppressWarnings(peers[[name]]())
    best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
    if (as.numeric(Sys.time() - began, units = "secs") > 1.5) break
  }
  numbers <- if (is.numeric(answer)) as.vector(answer) else list()
  cat(jsonlite::toJSON(list(case = name, seconds = best, answer = numbers), digits = I(17)), "\n")
}
