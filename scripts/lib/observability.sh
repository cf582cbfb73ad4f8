# shellcheck shell=bash
# Sourced by scripts/test --all: the programs that the dashboard, alert and browser tests run.

require_prometheus() {
  local tools=$root/target/prometheus
  export PATH=$PATH:$tools/usr/bin
  if has prometheus && has promtool; then
    return
  elif ! has apt-get; then
    install_package prometheus
    return
  fi
  # Unpacked, since installing Debian's package starts a server on every interface.
  echo "Unpacking Debian's prometheus into $tools" >&2
  mkdir -p "$tools"
  (cd "$tools" && apt-get download -q prometheus >&2 && dpkg -x prometheus_*.deb . && rm ./*.deb) ||
    die "Could not fetch prometheus. Run apt-get update, or put prometheus and promtool on the PATH."
}

require_program chromium chromium
require_program chromedriver chromium-driver chromedriver
require_prometheus
