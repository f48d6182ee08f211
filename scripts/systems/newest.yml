# Versions that later releases of Debian and Ubuntu will have.
channels: [conda-forge, nodefaults]
dependencies:
  - catch2=3.16
  - ceres-solver=2.2
  - clhpp
  - cli11=2.7
  - cmake=4
  - eigen=5
  - ffmpeg=8
  - ffnvcodec-headers=13.0
  - fmt=12
  - geographiclib-cpp
  - gxx=15
  - libopencv=4.12
  - ninja
  - nlohmann_json=3.12
  - ocl-icd
  - pkg-config
  - pocl=7
  - pugixml
  - python=3.14
  - spdlog=1.17
  - yaml-cpp=0.8
  - zlib
