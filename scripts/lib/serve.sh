# shellcheck shell=bash
# Sourced by scripts/demo.

# shellcheck source=scripts/lib/redis.sh
source "$root/scripts/lib/redis.sh"

# serve_shop [BOOT_ARGUMENTS]: runs the example shop under traffic.
serve_shop() {
  local jar=$root/examples/shop/target/shop.jar
  build_jar examples/shop "$jar"
  started=()
  trap 'kill -9 ${started[@]+"${started[@]}"} 2>/dev/null; wait 2>/dev/null' EXIT
  if [[ "$*" != *--corral.redis.url* ]]; then
    if [ -n "$(redis_binary)" ]; then
      run_redis "${jar%/*}" --dbfilename none.rdb --maxmemory 100mb --maxmemory-policy allkeys-lru
      started+=("$redis_pid")
      echo "Started Redis at $redis_url." \
        "To see an outage: kill -STOP $redis_pid, then kill -CONT $redis_pid"
      set -- --corral.redis.url="$redis_url" "$@"
    else
      echo "There is no redis-server on the PATH, so the caches run in the shop's process alone."
    fi
  fi
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$jar" --spring.profiles.active=demo "$@" &
  started+=($!)
  wait $!
}
