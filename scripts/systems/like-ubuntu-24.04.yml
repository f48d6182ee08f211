# The nearest to Ubuntu 24.04's versions. It has OpenCV 4.6, as Debian 12 does.
channels: [conda-forge, nodefaults]
dependencies:
  - catch2=3.4
  - ceres-solver=2.2
  - clhpp
  - cli11=2.4
  - cmake=3.28
  - eigen=3.4.0
  - ffmpeg=6.1
  - ffnvcodec-headers=12.2
  - fmt=9
  - geographiclib-cpp
  - gxx=13
  - libopencv=4.9
  - ninja
  - nlohmann_json=3.11
  - ocl-icd
  - pkg-config
  - pocl=5.0
  - pugixml
  - python=3.12
  - spdlog=1.12
  - yaml-cpp=0.8
  - zlib
