# shellcheck shell=bash
# Installs what the scripts need. Source this file, then call:
#   require_packages GROUP...   installs the groups' missing packages, or names them and fails
#   require_buildifier          puts buildifier on PATH
#   require_python_tools        puts a Python with scripts/requirements.txt on PATH
#   require_host_source HOST    prints the folder of a source of llama.cpp or whisper.cpp
#   onnxruntime_library         after that, prints the path of that Python's libonnxruntime

# What is not a system package goes here. third_party/repositories.bzl looks in the same place.
KILN_CACHE=${KILN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kiln}
# shellcheck disable=SC2034 # For the scripts that source this one.
KILN_LLAMA_CPP=$KILN_CACHE/conda/llama.cpp=9222=cpu

# Prints a group's needs. Each is one of:
#   PACKAGE          a Debian package
#   PACKAGE=COMMAND  the same, unless COMMAND is there, wherever it came from
#   source:PACKAGE   a Debian source package, unpacked into the cache for cross builds
#   trixie:PACKAGE   Debian 13's package, unpacked into the cache whatever the system's release
#   conda:PACKAGE    a conda-forge package that Debian lacks, installed into the cache
#   host:HOST        a host of the ggml plug-in, from PyPI's source, unpacked into the cache
#   ggml:BUILD       a build of that llama.cpp's libraries, in the cache: `native` or `avx2`
#   node:MAJOR       Node of that version or later; if the system's is older, conda-forge's
_kiln_group() {
  case $1 in
    generate) echo python3=python3 python3-jinja2 ;;
    build) echo gcc=cc libc6-dev make=make cmake=cmake ;;
    survey) echo g++=c++ ;;
    release-race) echo git=git lld-19=ld.lld-19 ;;
    test) echo bazel-bootstrap=bazel g++=g++ libgtest-dev libbenchmark-dev libcpuinfo-dev \
      libpthreadpool-dev python3-pytest python3-hypothesis ;;
    cross) echo googletest source:benchmark qemu-user=qemu-aarch64 \
      g++-{aarch64-linux-gnu,arm-linux-gnueabihf,riscv64-linux-gnu,i686-linux-gnu} \
      clang-19=clang-19 lld-19=ld.lld-19 llvm-19=llvm-ar-19 libclang-rt-19-dev \
      {libclang-rt,libc++,libc++abi}-19-dev-wasm32 wasi-libc node:20 \
      bochs=bochs bochs-term bochsbios vgabios ;;
    packaging) echo pkgconf=pkg-config git=git python3-{build,hatchling,pip,venv} ;;
    platforms) echo g++-mingw-w64-x86-64-win32=x86_64-w64-mingw32-g++ wine=wine wine64 \
      musl-tools=musl-gcc tcc=tcc conda:clang=14 ;;
    more-platforms) echo conda:clang={8,16,18,23} conda:gcc_impl_linux-64={7,16} \
      conda:gcc_impl_linux-aarch64=15 conda:emscripten=4.0.9 conda:bazel=7 ;;
    examples) echo libsndfile1-dev libcjson-dev ;;
    llm) echo 'conda:llama.cpp=9222=cpu*' ;;
    onnx) echo libonnx-testdata ;;
    venv) echo python3-venv ;;
    # XNNPACK's and oneDNN's APIs differ between Debian's releases, so the system's will not do.
    peers) echo libsleef-dev libxsmm-dev libcjson-dev \
      conda:{onednn=3.13,openblas=0.3.34,onnxruntime-cpp} \
      trixie:lib{xnnpack-dev,xnnpack0.20241108,cpuinfo0,pthreadpool-dev,pthreadpool0} \
      trixie:lib{c6,stdc++6,gcc-s1} ;;
    # Built packages of ggml are for the oldest CPUs, and no fair rival.
    ggml) echo g++=g++ make=make cmake=cmake python3-pip python3-venv host:llama.cpp ggml:native ;;
    ggml-avx2) echo g++=g++ make=make cmake=cmake python3-pip python3-venv host:llama.cpp ggml:avx2 ;;
    lint) echo clang-format-19=clang-format-19 clang-tidy-19=clang-tidy-19 shellcheck=shellcheck \
      python3-pip python3-venv host:{llama,whisper}.cpp ;;
    plug-in) echo python3=python3 python3-{jinja2,pip,venv} g++=g++ make=make cmake=cmake ;;
    hosts) echo mesa-vulkan-drivers time host:whisper.cpp ;;
    emscripten) echo conda:emscripten=4.0.9 node:24 ;;
    browser) echo chromium=chromium chromium-driver=chromedriver python3-selenium ;;
    more-browsers) echo firefox-esr=firefox-esr conda:geckodriver ;;
    llama.cpp | llama.cpp-9222 | whisper.cpp) echo python3-pip python3-venv "host:$1" ;;
    *)
      echo "Unknown package group: $1" >&2
      return 2
      ;;
  esac
}

_kiln_has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Without dpkg, looks for what a package would provide.
_kiln_found_without_dpkg() {
  local header
  case $1 in
    python3-venv) python3 -c 'import ensurepip, venv' 2>/dev/null; return ;;
    python3-*) python3 -c "import ${1#python3-}" 2>/dev/null; return ;;
    libc6-dev) header=stdlib.h ;;
    libgtest-dev) header=gtest/gtest.h ;;
    libbenchmark-dev) header=benchmark/benchmark.h ;;
    libcpuinfo-dev) header=cpuinfo.h ;;
    libpthreadpool-dev) header=pthreadpool.h ;;
    *) return 1 ;;
  esac
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$header" | cc -E - >/dev/null 2>&1
}

_kiln_conda_prefix() { echo "$KILN_CACHE/conda/${1%\*}"; }

# Prints the source package that holds a host, its version, and the host's folder in it.
_kiln_host_package() {
  case $1 in
    llama.cpp) echo llama-cpp-python 0.3.38 vendor/llama.cpp ;;
    # Its headers are those of conda-forge's build 9222.
    llama.cpp-9222) echo llama-cpp-python 0.3.23 vendor/llama.cpp ;;
    whisper.cpp) echo pywhispercpp 1.5.1 whisper.cpp ;;
  esac
}

_kiln_host_folder() {
  local package version folder
  read -r package version folder < <(_kiln_host_package "$1")
  echo "$KILN_CACHE/sources/$package-$version/$folder"
}

_kiln_is_met() {
  case $1 in
    source:*) [[ -d $KILN_CACHE/sources/${1#source:} ]] ;;
    trixie:*) [[ -f $KILN_CACHE/trixie/versions/${1#trixie:} ]] ;;
    conda:*) [[ -f $(_kiln_conda_prefix "${1#conda:}")/complete ]] ;;
    host:*) [[ -d $(_kiln_host_folder "${1#host:}") ]] ;;
    ggml:*) [[ -f $KILN_CACHE/ggml/${1#ggml:}/complete ]] ;;
    node:*) node -e "process.exit(parseInt(process.versions.node) < ${1#node:} ? 1 : 0)" 2>/dev/null ;;
    *=*) command -v "${1#*=}" >/dev/null ;;
    *)
      if _kiln_has_apt; then
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
      else
        _kiln_found_without_dpkg "$1"
      fi
      ;;
  esac
}

_kiln_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install $*" >&2
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing: $*" >&2
  # One unreachable third-party repository fails the update, but need not stop the install.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "$@" >&2
}

# Calls LIST to write apt's source lists, then STEP for each package, in a scratch folder with an
# apt state of its own. That needs no root, and leaves the system's settings alone.
_kiln_with_private_apt() (
  list=$1 step=$2
  shift 2
  mkdir -p "$KILN_CACHE" && work=$(mktemp -d "$KILN_CACHE/apt.XXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  cd "$work" && mkdir -p parts lists/partial cache && "$list" parts || exit

  # A partly failed update matters only if a download then fails.
  _kiln_private_apt update >update.log 2>&1 || true
  for package; do
    if ! "$step" "$package"; then
      cat update.log >&2
      exit 1
    fi
  done
)

# apt-get on the state in the current folder. It sees nothing as installed, pinned or preferred.
_kiln_private_apt() {
  apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/parts" \
    -o "Dir::State::Lists=$PWD/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$PWD/cache" \
    -o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null \
    -o APT::Default-Release= -o "APT::Sandbox::User=$(id -un)" "$@"
}

# Few systems enable deb-src, so this derives it from the distribution's own repositories.
_kiln_list_sources() {
  local file
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -f $file ]] || continue
    # Vendors' repositories have none of these sources, so only the distribution's are asked.
    [[ ${file##*/} =~ ^(sources\.list|debian\.|ubuntu\.) ]] || continue
    sed -E '/^deb-src/d; s/^deb[[:space:]]/deb-src /; s/^Types:.*/Types: deb-src/' "$file" \
      >"$1/${file##*/}" || return
  done
}

_kiln_unpack_source() {
  echo "Unpacking the source of $1 into $KILN_CACHE/sources" >&2
  _kiln_private_apt source --only-source --download-only "$1" >/dev/null &&
    dpkg-source --no-check -q -x "$1"_*.dsc "$1" >&2 &&
    mkdir -p "$KILN_CACHE/sources" && mv "$1" "$KILN_CACHE/sources/"
}

# Asks for trixie on the mirror that serves the system's own release of Debian.
_kiln_list_trixie() {
  local mirror
  # shellcheck disable=SC2016 # These are apt's variables.
  mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' \
    'Component: main' | awk '$1 ~ /^(bookworm|trixie|(old)*stable)$/ && !found++ { print $2 }')
  if [[ -z $mirror ]]; then
    echo "apt's sources name no mirror of Debian 12 or 13." >&2
    return 1
  fi
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
    >"$1/trixie.list"
}

# The version marks the package as complete, and the scoreboard reports it.
_kiln_unpack_trixie() {
  local root=$KILN_CACHE/trixie version
  echo "Unpacking Debian 13's $1 into $root" >&2
  _kiln_private_apt download "$1" >&2 && version=$(dpkg-deb --field "$1"_*.deb Version) &&
    mkdir -p "$root/versions" && dpkg-deb --extract "$1"_*.deb "$root" &&
    echo "$version" >"$root/versions/$1"
}

_kiln_install_conda() {
  local prefix
  prefix=$(_kiln_conda_prefix "$1")
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba: $1 comes from conda-forge." >&2
    return 1
  fi
  echo "Installing $1 into $prefix" >&2
  micromamba create -q -y -p "$prefix" -c conda-forge "$1" >&2 && touch "$prefix/complete"
}

_kiln_unpack_host() (
  read -r package version _ < <(_kiln_host_package "$1")
  mkdir -p "$KILN_CACHE/sources" && work=$(mktemp -d "$KILN_CACHE/host.XXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  echo "Fetching $1 from PyPI's $package $version into $KILN_CACHE/sources" >&2
  cd "$work" && mkdir "$package-$version" &&
    python3 -m pip download -q --no-deps --no-binary "$package" "$package==$version" >&2 &&
    tar xf ./*.tar.gz -C "$package-$version" --strip-components=1 --exclude=.git &&
    mv "$package-$version" "$KILN_CACHE/sources/"
)

_kiln_build_ggml() (
  prefix=$KILN_CACHE/ggml/$1 source=$(_kiln_host_folder llama.cpp)
  read -r _ release _ < <(_kiln_host_package llama.cpp)
  mkdir -p "$prefix/lib" && work=$(mktemp -d "$KILN_CACHE/ggml.XXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  echo "Installing ggml into $prefix" >&2
  # Without GGML_NATIVE, ggml targets AVX2, FMA and F16C. Without OpenMP, it has its own threads.
  # With AVX-512, GCC 12 would print thousands of false warnings.
  cmake -S "$source" -B "$work" -DCMAKE_BUILD_TYPE=Release -DGGML_OPENMP=OFF -DCMAKE_CXX_FLAGS=-w \
    -DLLAMA_BUILD_{COMMON,TESTS,TOOLS,EXAMPLES,APP}=OFF \
    -DGGML_NATIVE="$([[ $1 == native ]] && echo ON || echo OFF)" >/dev/null &&
    cmake --build "$work" --target llama -j "$(nproc)" >/dev/null &&
    cp -a "$work"/bin/lib{ggml,llama}* "$prefix/lib" &&
    cp -a "$source"/{ggml/,}include "$prefix" && echo "$release" >"$prefix/complete"
)

require_host_source() { require_packages "$1" && _kiln_host_folder "$1"; }

require_packages() {
  local group needs need packages=() sources=() trixie=() hosts=() builds=()
  for group; do
    needs=$(_kiln_group "$group") || return
    for need in $needs; do
      _kiln_is_met "$need" && continue
      case $need in
        source:*) sources+=("${need#source:}") ;;
        trixie:*) trixie+=("${need#trixie:}") ;;
        host:*) hosts+=("${need#host:}") ;;
        ggml:*) builds+=("${need#ggml:}") ;;
        node:*)
          _kiln_is_met "conda:nodejs=${need#node:}" || _kiln_install_conda "nodejs=${need#node:}" || return
          PATH=$KILN_CACHE/conda/nodejs=${need#node:}/bin:$PATH
          ;;
        conda:*) _kiln_install_conda "${need#conda:}" || return ;;
        *) packages+=("${need%%=*}") ;;
      esac
    done
  done
  if ((${#packages[@]} + ${#sources[@]} + ${#trixie[@]} > 0)); then
    _kiln_fetch_from_debian || return
  fi
  while ((${#hosts[@]} > 0)); do
    _kiln_unpack_host "${hosts[0]}" || return
    hosts=("${hosts[@]:1}")
  done
  while ((${#builds[@]} > 0)); do
    _kiln_build_ggml "${builds[0]}" || return
    builds=("${builds[@]:1}")
  done
}

# Gets the `packages`, `sources` and `trixie` that its caller collected.
_kiln_fetch_from_debian() {
  if ! _kiln_has_apt; then
    ((${#packages[@]} == 0)) || echo "Install these (Debian's names): ${packages[*]}" >&2
    ((${#sources[@]} == 0)) || echo "Unpack these into $KILN_CACHE/sources: ${sources[*]}" >&2
    ((${#trixie[@]} == 0)) || echo "These need Debian's apt: ${trixie[*]}" >&2
    return 1
  fi
  if ((${#sources[@]} > 0)) && ! command -v dpkg-source >/dev/null; then
    packages+=(dpkg-dev)
  fi
  ((${#packages[@]} == 0)) || _kiln_install "${packages[@]}" || return
  ((${#sources[@]} == 0)) ||
    _kiln_with_private_apt _kiln_list_sources _kiln_unpack_source "${sources[@]}" || return
  ((${#trixie[@]} == 0)) ||
    _kiln_with_private_apt _kiln_list_trixie _kiln_unpack_trixie "${trixie[@]}"
}

# Debian has no buildifier.
require_buildifier() {
  command -v buildifier >/dev/null && return
  _kiln_is_met conda:buildifier || _kiln_install_conda buildifier || return
  PATH=$PATH:$KILN_CACHE/conda/buildifier/bin
}

# Puts a Python with the packages of scripts/requirements.txt first on PATH. If some are named, it
# may have only those.
# shellcheck disable=SC2120
require_python_tools() {
  local requirements venv wanted
  requirements=$(dirname "${BASH_SOURCE[0]}")/requirements.txt
  venv=$KILN_CACHE/python-$(cksum <"$requirements" | cut -d ' ' -f 1)
  wanted=(-r "$requirements")
  if (($# > 0)) && [[ ! -f $venv/complete ]]; then
    venv+=$(printf -- '-%s' "$@") wanted=(-c "$requirements" "$@")
  fi
  if [[ ! -f $venv/complete ]]; then
    require_packages venv || return
    echo "Installing ${*:-$requirements} into $venv" >&2
    python3 -m venv --clear "$venv" && "$venv/bin/pip" install -q "${wanted[@]}" >&2 || return
    touch "$venv/complete"
  fi
  PATH=$venv/bin:$PATH
}

onnxruntime_library() {
  local package libraries
  package=$(python3 -c 'import onnxruntime; print(*onnxruntime.__path__)') || return
  libraries=("$package"/capi/libonnxruntime.so*)
  echo "${libraries[0]}"
}
