# shellcheck shell=bash
# Sourced by scripts/demo.

# start_redis BINARY: starts one on a free loopback port, until this script ends. Sets $redis_url.
start_redis() {
  local port pid log=$root/examples/shop/target/redis.log
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 10000))
    : >"$log"
    "$1" --bind 127.0.0.1 --port "$port" --save '' --dir "${log%/*}" --dbfilename none.rdb \
      --maxmemory 100mb --maxmemory-policy allkeys-lru >>"$log" &
    pid=$!
    while kill -0 "$pid" 2>/dev/null; do
      if grep -q 'Ready to accept' "$log"; then
        started+=("$pid")
        redis_url=redis://127.0.0.1:$port
        echo "Started Redis at $redis_url. To see an outage: kill -STOP $pid, then kill -CONT $pid"
        return
      fi
      sleep 0.1
    done
  done
  die "Redis did not start. See $log."
}

# serve_shop [BOOT_ARGUMENTS]: runs the example shop under traffic.
serve_shop() {
  local jar=$root/examples/shop/target/shop.jar binary
  build_jar examples/shop "$jar"
  started=()
  trap 'kill -9 ${started[@]+"${started[@]}"} 2>/dev/null; wait 2>/dev/null' EXIT
  if [[ "$*" != *--corral.redis.url* ]]; then
    binary=${CORRAL_REDIS_SERVER:-$(command -v redis-server || command -v valkey-server || true)}
    if [ -n "$binary" ]; then
      start_redis "$binary"
      set -- --corral.redis.url="$redis_url" "$@"
    else
      echo "There is no redis-server on the PATH, so the caches run in the shop's process alone."
    fi
  fi
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$jar" --spring.profiles.active=demo "$@" &
  started+=($!)
  wait $!
}
