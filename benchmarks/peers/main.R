# The R side of the protocol in harness/contender.py. METHOD begins with an entry of methods.R.

source("peers/methods.R")

batch_seconds <- 0.005
wanted_batches <- 3
longest_overrun <- 6

now <- function() as.numeric(Sys.time())

print_line <- function(message) {
  cat(jsonlite::toJSON(message, auto_unbox = TRUE, digits = I(17)), "\n", sep = "")
  flush(stdout())
}

time_fit <- function(fit, x, y, seconds) {
  start <- now()
  best <- Inf
  repeats <- 1
  batches <- 0
  repeat {
    batch_start <- now()
    for (i in seq_len(repeats)) answer <- fit(x, y)
    each <- (now() - batch_start) / repeats
    if (each < best) {
      best <- each
      repeats <- ceiling(batch_seconds / best)
      print_line(c(answer, seconds = best))
    }
    batches <- batches + 1
    allowed <- if (batches < wanted_batches) longest_overrun * seconds else seconds
    if (now() - start >= allowed) break
  }
}

arguments <- commandArgs(trailingOnly = TRUE)
method <- strsplit(arguments[1], " ")[[1]]
peer <- r_peers[[method[1]]]
fit <- if (length(method) == 1) peer$fit else {
  detail <- as.numeric(method[2])
  function(x, y) peer$fit(x, y, detail)
}
rows <- as.integer(arguments[3])
columns <- as.integer(arguments[4])

input <- file(arguments[2], "rb")
y <- readBin(input, "double", rows)
x <- matrix(readBin(input, "double", rows * columns), rows, columns)
close(input)
# Otherwise rlm() copies x to name its columns.
colnames(x) <- paste0("x", seq_len(columns))

suppressPackageStartupMessages(library(peer$package, character.only = TRUE))
# By default R scans both operands of a product for NaN before it calls the BLAS.
options(matprod = "blas")
set.seed(1)

software <- sprintf("R %s, %s %s", getRversion(), peer$package, packageVersion(peer$package))
print_line(list(software = software))
time_fit(fit, x, y, as.numeric(arguments[5]))
