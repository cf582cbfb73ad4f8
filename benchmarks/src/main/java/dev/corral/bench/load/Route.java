package dev.corral.bench.load;

import dev.corral.bench.report.Sample;
import dev.corral.testing.RedisCluster;
import dev.corral.testing.RedisServer;
import dev.corral.testing.TcpProxy;
import java.time.Duration;
import java.util.List;

/** What a contender's nodes connect to. */
enum Route {
  LOOPBACK(""),
  DELAYED(", 1 ms away"),
  CLUSTER(", on a Cluster");

  private static final Duration ROUND_TRIP = Duration.ofMillis(1);

  private final String suffix;

  Route(String suffix) {
    this.suffix = suffix;
  }

  /** Running servers, and the URL that leads to them. */
  record Servers(String url, List<RedisServer> primaries, Runnable stop) {}

  Servers start() {
    if (this == CLUSTER) {
      RedisCluster cluster = RedisCluster.start();
      // Redis's default, so that a busy machine causes no failover.
      cluster.nodes().forEach(node -> node.call("CONFIG", "SET", "cluster-node-timeout", "15000"));
      return new Servers(cluster.url(), cluster.primaries(), cluster::close);
    }
    RedisServer redis = RedisServer.start();
    String url = this == DELAYED ? delayed(redis).url() : redis.url();
    return new Servers(url, List.of(redis), redis::close);
  }

  String title(String work) {
    return work + suffix;
  }

  /** A sentence with the round trips that loopback and the delayed link really give. */
  static String measured() {
    try (RedisServer redis = RedisServer.start()) {
      return "A `PING` takes %s ms on loopback, and %s ms on the delayed link."
          .formatted(
              Sample.text(Pinger.medianMillis(redis.port(), 200)),
              Sample.text(Pinger.medianMillis(delayed(redis).port(), 200)));
    }
  }

  /** No client can tell which way the time is lost, and one timer costs less CPU than two. */
  private static TcpProxy delayed(RedisServer redis) {
    redis.proxy().toClient().delay(ROUND_TRIP);
    return redis.proxy();
  }
}
