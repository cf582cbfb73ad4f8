# shellcheck shell=bash
# Sourced after common.sh.

# Prints the server's program, or nothing if there is none.
redis_binary() {
  echo "${CORRAL_REDIS_SERVER:-$(command -v redis-server || command -v valkey-server)}"
}

# run_redis FOLDER [REDIS_ARGUMENTS]: starts a Redis on a free loopback port, with its log in
# FOLDER. Sets $redis_url, and $redis_pid for the caller to end.
run_redis() {
  local log=$1/redis.log binary port
  binary=$(redis_binary)
  for _ in 1 2 3 4 5; do
    port=$((20000 + RANDOM % 10000))
    : >"$log"
    "$binary" --bind 127.0.0.1 --port "$port" --save '' --dir "$1" "${@:2}" >>"$log" &
    redis_pid=$!
    while kill -0 "$redis_pid" 2>/dev/null; do
      if grep -q 'Ready to accept' "$log"; then
        redis_url=redis://127.0.0.1:$port
        return
      fi
      sleep 0.1
    done
  done
  redis_pid=
  die "Redis did not start: $(cat "$log")"
}
