# Unpinned, so that mest meets the newest peers. Each report lists the versions that it ran.
channels:
  - conda-forge
dependencies:
  - libblas=*=*openblas
  - python>=3.11
  - pip
  - nanobind
  - scikit-build-core
  - numpy
  - pandas
  - scipy
  - scikit-learn
  - statsmodels
  - jax
  - jaxlib=*=cpu*
  - r-base
  - r-data.table
  - r-fixest
  - r-gamlss
  - r-jsonlite
  - r-mass
  - r-quantreg
  - r-robustbase
  - r-sandwich
