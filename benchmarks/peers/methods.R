# The peers in R. Each names its package and gives the fit to time, which also gets the rest of
# METHOD. They call the fitting routines directly, which skips the cost of a formula and a frame.

r_peer <- function(package, fit) list(package = package, fit = fit)
coefficients_of <- function(model) list(estimates = as.vector(model$coefficients))

r_peers <- list(
  lm_fit = r_peer("stats", function(x, y) coefficients_of(.lm.fit(x, y))),
  br = r_peer("quantreg", function(x, y, tau) coefficients_of(rq.fit.br(x, y, tau))),
  # This is what rq(method = "fn") calls. Its default for rhs is a slow apply().
  fn = r_peer("quantreg", function(x, y, tau) {
    coefficients_of(rq.fit.fnb(x, y, tau, rhs = (1 - tau) * colSums(x)))
  }),
  pfn = r_peer("quantreg", function(x, y, tau) coefficients_of(rq.fit.pfn(x, y, tau))),
  pfnb = r_peer("quantreg", function(x, y, tau) coefficients_of(rq.fit.pfnb(x, y, tau))),
  rlm = r_peer("MASS", function(x, y) coefficients_of(rlm(x, y, k = 1.345, maxit = 200))),
  lmrob = r_peer("robustbase", function(x, y) {
    model <- lmrob.fit(x, y, lmrob.control(), bare.only = TRUE)
    c(coefficients_of(model), scale = model$scale)
  }),
  gamlss = r_peer("gamlss", function(x, y) {
    model <- gamlss(y ~ x - 1, family = TF(), control = gamlss.control(n.cyc = 200, trace = FALSE))
    list(
      estimates = as.vector(model$mu.coefficients),
      scale = model$sigma.fv[[1]],
      shapes = list(df = model$nu.fv[[1]])
    )
  })
)
