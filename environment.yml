# Everything that mest needs, for any Linux and with no root. See docs/install.md.
name: mest
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx>=16
  - gcc>=16
  - cmake>=4.4
  - ninja
  - ceres-solver=*=cpu*
  - cli11
  - eigen
  - fast_float
  - fmt
  - glog
  - icu
  - libboost-devel
  - libhwy
  - nlohmann_json
  - tbb-devel
  - tomlplusplus
  # For the Python module.
  - python>=3.11
  - pip
  - nanobind>=2.12
  - scikit-build-core>=1.1
  - numpy
