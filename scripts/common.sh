# shellcheck shell=bash
# What the scripts share: getting the tools, and building. Source it with $root set to the checkout.
#
# CUSHRINK_PACKAGES chooses where the tools come from: apt, conda, or none to install nothing.

: "${root:?}"
conda_prefix=$root/.env

apt_packages_for() {
  case $1 in
    build)
      echo clang-22 libclang-22-dev llvm-22-dev lld-22 g++ cmake ninja-build xz-utils libtbb-dev libcli11-dev \
        libfmt-dev nlohmann-json3-dev libgtest-dev libgmock-dev libzstd-dev zlib1g-dev \
        "$(apt_offers libboost1.81-dev && echo libboost1.81-dev || echo libboost-dev)"
      ;;
    test) echo python3 patch git ;;
    ci) echo slurmctld slurmd slurm-client munge chromium libclang-rt-22-dev python3-venv libopenmpi-dev openmpi-bin ;;
    lint) echo clang-format-22 clang-tidy-22 shellcheck python3-venv git ;;
  esac
}

has() { command -v "$1" >/dev/null; }
has_nvcc() { has nvcc || [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/nvcc ]]; }
is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
apt_offers() { [[ -n $(apt-cache madison "$1") ]]; }

as_root() {
  if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

can_be_root() { [[ $EUID == 0 ]] || { has sudo && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; }; }

refresh_apt() {
  [[ -v apt_refreshed ]] || as_root apt-get update -qq || echo "Going on with the package lists at hand." >&2
  apt_refreshed=
}

# apt has no nvcc that is new enough, so without one the conda environment is the way.
choose_packages() {
  if [[ -d $conda_prefix/conda-meta ]] || ! has apt-get || ! has_nvcc; then
    packages=conda
  elif is_installed libclang-22-dev || { can_be_root && refresh_apt && apt_offers libclang-22-dev; }; then
    packages=apt
  else
    packages=conda
  fi
}

provide_with_apt() {
  local purpose package missing=()
  for purpose in "$@"; do
    for package in $(apt_packages_for "$purpose"); do is_installed "$package" || missing+=("$package"); done
  done
  if ((${#missing[@]} > 0)); then
    echo "Installing ${missing[*]}"
    refresh_apt
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  fi
  # The tools without their version in their names.
  PATH=/usr/lib/llvm-22/bin:$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  cmake_options=(-DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
}

provide_with_conda() {
  local wanted=$conda_prefix.yml conda
  # Where there is a CUDA Toolkit already, it is the one that the user wants tested.
  if has_nvcc; then grep -v -- '- cuda-' "$root/environment.yml"; else cat "$root/environment.yml"; fi >"$wanted"
  if ! cmp -s "$wanted" "$conda_prefix/made-from.yml"; then
    if ! conda=$(command -v micromamba mamba conda | head -n 1) || [[ -z $conda ]]; then
      echo "This machine has no Clang 22 from apt, or no nvcc, so the tools must come from conda-forge." >&2
      echo "Install micromamba, mamba or conda (none needs root), and run this again." >&2
      exit 3
    fi
    rm -rf "$conda_prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create --quiet --prefix "$conda_prefix" --file "$wanted"
    cp "$wanted" "$conda_prefix/made-from.yml"
  fi
  rm "$wanted"
  PATH=$conda_prefix/bin:$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  cmake_options=(-DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ "-DCMAKE_PREFIX_PATH=$conda_prefix")
}

# provide PURPOSE...: installs what is missing to build, test, lint or run CI, and puts it on PATH.
provide() {
  packages=${CUSHRINK_PACKAGES:-}
  cmake_options=()
  [[ -n $packages ]] || choose_packages
  [[ $packages != none ]] || return 0
  "provide_with_$packages" "$@"
  cmake_options+=(-G Ninja -DCMAKE_{EXE,MODULE}_LINKER_FLAGS=-fuse-ld=lld)
}

# Configures build/ if it is new. CUSHRINK_WERROR=ON makes warnings errors.
configure() {
  [[ -f $root/build/cmake_install.cmake ]] ||
    cmake -S "$root" -B "$root/build" --log-level=WARNING "${cmake_options[@]}" "-DCUSHRINK_WERROR=${CUSHRINK_WERROR:-OFF}"
}

build_targets() {
  configure
  cmake --build "$root/build" --parallel "$(nproc)" --target "$@"
}
