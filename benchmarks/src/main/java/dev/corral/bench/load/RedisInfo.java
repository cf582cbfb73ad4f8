package dev.corral.bench.load;

import dev.corral.testing.RedisServer;
import java.util.List;

/** Redis's own counters at one moment, summed over some servers. */
public final class RedisInfo {
  /** Taking a reading runs {@code AUTH} and {@code INFO}. */
  static final int OWN_COMMANDS = 2;

  private final List<String> replies;

  private RedisInfo(List<String> replies) {
    this.replies = replies;
  }

  public static RedisInfo of(RedisServer redis) {
    return of(List.of(redis));
  }

  static RedisInfo of(List<RedisServer> servers) {
    return new RedisInfo(servers.stream().map(redis -> redis.text("INFO", "all")).toList());
  }

  /** Keys read, whether found or not. */
  public long lookups() {
    return (long) (number("keyspace_hits") + number("keyspace_misses"));
  }

  double number(String field) {
    return replies.stream()
        .flatMap(String::lines)
        .filter(line -> line.startsWith(field + ":"))
        .mapToDouble(line -> Double.parseDouble(line.substring(field.length() + 1)))
        .reduce(Double::sum)
        .orElseThrow(() -> new IllegalStateException("INFO has no " + field));
  }

  /** Those inside scripts included. */
  double commands() {
    return number("total_commands_processed");
  }

  double bytesOut() {
    return number("total_net_output_bytes");
  }

  double cpuMicros() {
    return 1e6 * (number("used_cpu_sys") + number("used_cpu_user"));
  }
}
