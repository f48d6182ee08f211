# The nearest to Ubuntu 22.04's versions. It has CLI11 2.1, as Debian 12 does, and PoCL 1.8.
channels: [conda-forge, nodefaults]
dependencies:
  - catch2=2.13
  - ceres-solver=2.0
  - clhpp
  - cli11=2.3
  - cmake=3.22
  - eigen=3.4.0
  - ffmpeg=4.4
  - ffnvcodec-headers=12.2
  - fmt=8
  - geographiclib-cpp
  - gxx=11
  - libopencv=4.5
  - ninja
  - nlohmann_json=3.10
  - ocl-icd
  - pkg-config
  - pocl=3.1
  - pugixml
  - python=3.10
  - spdlog=1.9
  - yaml-cpp=0.7
  - zlib
