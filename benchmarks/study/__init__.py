"""One Monte Carlo study, run by mest, by Python and by R."""
