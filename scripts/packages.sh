# shellcheck shell=bash
# Installs what the scripts need. Source this file, then call:
#   require_packages GROUP...   installs the groups' missing packages, or names them and fails
#   require_buildifier          puts buildifier on PATH
#   require_python_tools        puts a Python with scripts/requirements.txt on PATH

# What is not a system package goes here. third_party/repositories.bzl looks in the same place.
KILN_CACHE=${KILN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kiln}

# Prints a group's needs. Each is one of:
#   PACKAGE          a Debian package
#   PACKAGE=COMMAND  the same, unless COMMAND is there, wherever it came from
#   source:PACKAGE   a Debian source package, unpacked into the cache for cross builds
#   conda:PACKAGE    a conda-forge package that Debian lacks, installed into the cache
#   node:MAJOR       Node of that version or later; if the system's is older, conda-forge's
_kiln_group() {
  case $1 in
    generate) echo python3=python3 python3-jinja2 ;;
    build) echo gcc=cc libc6-dev make=make cmake=cmake ;;
    survey) echo g++=c++ ;;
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
    more-platforms) echo conda:clang={8,16,23} conda:gcc_impl_linux-64={7,16} \
      conda:gcc_impl_linux-aarch64={9,15} conda:emscripten=4.0.9 conda:bazel=7 ;;
    examples) echo libsndfile1-dev libcjson-dev ;;
    onnx) echo libonnx-testdata ;;
    venv) echo python3-venv ;;
    peers) echo libxnnpack-dev libopenblas-dev libdnnl-dev libsleef-dev libcjson-dev \
      conda:onnxruntime-cpp ;;
    lint) echo clang-format-19=clang-format-19 clang-tidy-19=clang-tidy-19 shellcheck=shellcheck ;;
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

_kiln_is_met() {
  case $1 in
    source:*) [[ -d $KILN_CACHE/sources/${1#source:} ]] ;;
    conda:*) [[ -f $KILN_CACHE/conda/${1#conda:}/complete ]] ;;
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

# Few systems enable deb-src, so this derives it from the distribution's own repositories, in a
# private apt state. That needs no root, and leaves the system's settings alone.
_kiln_unpack_sources() (
  echo "Unpacking source packages into $KILN_CACHE/sources: $*" >&2
  mkdir -p "$KILN_CACHE/sources" && work=$(mktemp -d "$KILN_CACHE/apt.XXXXXX") || exit
  trap 'rm -rf "$work"' EXIT
  cd "$work" && mkdir -p parts lists/partial cache || exit

  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -f $file ]] || continue
    # Vendors' repositories have none of these sources, so only the distribution's are asked.
    [[ ${file##*/} =~ ^(sources\.list|debian\.|ubuntu\.) ]] || continue
    sed -E '/^deb-src/d; s/^deb[[:space:]]/deb-src /; s/^Types:.*/Types: deb-src/' "$file" \
      >"parts/${file##*/}"
  done
  apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/parts"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
  # A partly failed update matters only if a download then fails.
  "${apt[@]}" update >update.log 2>&1 || true

  for package; do
    if ! "${apt[@]}" source --only-source --download-only "$package" >/dev/null; then
      cat update.log >&2
      exit 1
    fi
    dpkg-source --no-check -q -x "$package"_*.dsc "$package" >&2 &&
      mv "$package" "$KILN_CACHE/sources/" || exit
  done
)

_kiln_install_conda() {
  local prefix=$KILN_CACHE/conda/$1
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba: $1 comes from conda-forge." >&2
    return 1
  fi
  echo "Installing $1 into $prefix" >&2
  micromamba create -q -y -p "$prefix" -c conda-forge "$1" >&2 && touch "$prefix/complete"
}

require_packages() {
  local group needs need packages=() sources=()
  for group; do
    needs=$(_kiln_group "$group") || return
    for need in $needs; do
      _kiln_is_met "$need" && continue
      case $need in
        source:*) sources+=("${need#source:}") ;;
        node:*)
          _kiln_is_met "conda:nodejs=${need#node:}" || _kiln_install_conda "nodejs=${need#node:}" || return
          PATH=$KILN_CACHE/conda/nodejs=${need#node:}/bin:$PATH
          ;;
        conda:*) _kiln_install_conda "${need#conda:}" || return ;;
        *) packages+=("${need%%=*}") ;;
      esac
    done
  done
  ((${#packages[@]} + ${#sources[@]} > 0)) || return 0

  if ! _kiln_has_apt; then
    ((${#packages[@]} == 0)) || echo "Install these (Debian's names): ${packages[*]}" >&2
    ((${#sources[@]} == 0)) || echo "Unpack these into $KILN_CACHE/sources: ${sources[*]}" >&2
    return 1
  fi
  if ((${#sources[@]} > 0)) && ! command -v dpkg-source >/dev/null; then
    packages+=(dpkg-dev)
  fi
  ((${#packages[@]} == 0)) || _kiln_install "${packages[@]}" || return
  ((${#sources[@]} == 0)) || _kiln_unpack_sources "${sources[@]}"
}

# Debian has no buildifier.
require_buildifier() {
  command -v buildifier >/dev/null && return
  _kiln_is_met conda:buildifier || _kiln_install_conda buildifier || return
  PATH=$PATH:$KILN_CACHE/conda/buildifier/bin
}

# Puts a Python with the packages of scripts/requirements.txt first on PATH.
require_python_tools() {
  local requirements venv
  requirements=$(dirname "${BASH_SOURCE[0]}")/requirements.txt
  venv=$KILN_CACHE/python-$(cksum <"$requirements" | cut -d ' ' -f 1)
  if [[ ! -f $venv/complete ]]; then
    require_packages venv || return
    echo "Installing $requirements into $venv" >&2
    python3 -m venv --clear "$venv" && "$venv/bin/pip" install -q -r "$requirements" >&2 || return
    touch "$venv/complete"
  fi
  PATH=$venv/bin:$PATH
}
