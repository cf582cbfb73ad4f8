package dev.corral.bench.load;

import static java.util.Objects.requireNonNull;

import dev.corral.testing.RedisServer;
import java.util.HashMap;
import java.util.Map;

/** Redis's own counters at one moment. */
public final class RedisInfo {
  private final Map<String, String> fields = new HashMap<>();
  private final int length;

  private RedisInfo(String info) {
    length = info.length();
    info.lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
  }

  public static RedisInfo of(RedisServer redis) {
    return new RedisInfo(redis.text("INFO", "all"));
  }

  /** Keys read, whether found or not. */
  public long lookups() {
    return (long) (number("keyspace_hits") + number("keyspace_misses"));
  }

  double number(String field) {
    return Double.parseDouble(requireNonNull(fields.get(field), field));
  }

  double publishes() {
    return Double.parseDouble(
        fields.getOrDefault("cmdstat_publish", "calls=0").split("[=,]", -1)[1]);
  }

  double cpuMicros() {
    return 1e6 * (number("used_cpu_sys") + number("used_cpu_user"));
  }

  /** The size of this reply, which the next one counts as output. */
  int length() {
    return length;
  }
}
