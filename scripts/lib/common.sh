# shellcheck shell=bash
# Sourced by the scripts. Sets $root to the project's folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

die() {
  echo "$*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

# install_package DEBIAN_PACKAGE [PACKAGE_ELSEWHERE]: asks first on a terminal.
install_package() {
  local elsewhere=${2:-$1} sudo=() install answer
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  if has apt-get; then
    install=(${sudo[@]+"${sudo[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get install -y -q "$1")
  elif has dnf; then
    install=(${sudo[@]+"${sudo[@]}"} dnf install -y "$elsewhere")
  elif has brew; then
    install=(brew install "$elsewhere")
  else
    die "Found none of apt-get, dnf and brew. Install $1 and run this again."
  fi

  echo "$1 is needed: ${install[*]}" >&2
  if [ -t 0 ]; then
    read -r -p "Run that now? [y/N] " answer
    [[ $answer == [Yy]* ]] || die "Nothing was installed. Install $1 and run this again."
  fi
  if has apt-get; then
    ${sudo[@]+"${sudo[@]}"} apt-get update -q >&2
  fi
  "${install[@]}" >&2 || die "Could not install $1. Install it and run this again."
}

# require_program PROGRAM DEBIAN_PACKAGE [PACKAGE_ELSEWHERE]
require_program() {
  has "$1" || install_package "${@:2}"
}

require_redis() {
  [ -n "${CORRAL_REDIS_SERVER:-}" ] || has valkey-server ||
    require_program redis-server redis-server redis
}

require_maven() {
  has mvn || die "Maven is not on the PATH. Install JDK 17 or later and Maven 3.8 or later."
}

# build_jar MODULE JAR: builds a module's jar, unless it is newer than every source.
build_jar() {
  local built="$2.built"
  if [ -f "$2" ] && [ -f "$built" ] && [ -z "$(find "$root" -name target -prune -o -type f \
    \( -name pom.xml -o -path '*/src/main/*' \) -newer "$built" -print -quit)" ]; then
    return
  fi
  require_maven
  echo "Building $1..." >&2
  (cd "$root" && mvn -B -q -Dquick -DskipTests -pl "$1" -am package >&2) || die "The build failed."
  touch "$built"
}
