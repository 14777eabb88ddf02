# Everything that cushrink needs to be built and run, without root. The scripts make it in .env where apt has no
# Clang 22, and leave out the cuda- packages where there is an nvcc already.
name: cushrink
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev 22.*
  - clangxx 22.*
  - llvmdev 22.*
  - lld 22.*
  - gxx 14.*
  - cmake >=3.24
  - ninja
  - libboost-devel >=1.81
  - tbb-devel
  - cli11
  - fmt 10.*
  - nlohmann_json
  - gmock
  - zlib
  - zstd
  - libxml2-devel
  - xz
  - patch
  - git
  - compiler-rt 22.*
  - python
  - shellcheck
  - cuda-version 13.0.*
  - cuda-nvcc
  - cuda-nvrtc-dev
  - cuda-cuobjdump
  - cuda-nvdisasm
