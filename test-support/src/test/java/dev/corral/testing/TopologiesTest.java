package dev.corral.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("heavy")
class TopologiesTest {
  private static String[] secured() {
    return Certificates.shared().serverArgs("--requirepass", "secret");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aClusterKeepsAKeyThroughReshardingAndFailovers(boolean proxied) {
    try (var cluster = proxied ? RedisCluster.startProxied() : RedisCluster.start(secured())) {
      RedisServer first = cluster.primaryOf("k");
      first.call("SET", "k", "v");
      RedisServer second =
          cluster.primaries().stream().filter(p -> !p.equals(first)).findFirst().orElseThrow();
      cluster.moveSlots(cluster.slotOf("k"), cluster.slotOf("k") + 2, second);
      assertThat(second.call("GET", "k")).isEqualTo("v");

      RedisServer third = cluster.failover(second);
      assertThat(cluster.primaryOf("k")).isSameAs(third);
      cluster.awaitHealthy();
      third.kill();
      assertThat(cluster.failover(third).call("GET", "k")).isEqualTo("v");
      third.restart();
      cluster.awaitHealthy();
      assertThat(cluster.replicaOf(second)).isSameAs(third);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sentinelsFailOverAndBack(boolean proxied) {
    try (var group =
        proxied
            ? RedisSentinel.startProxied()
            : RedisSentinel.start(List.of(secured()), List.of(secured()))) {
      RedisServer first = group.primary();
      first.call("SET", "k", "v");
      await().until(() -> "v".equals(group.replica().call("GET", "k")));
      RedisServer second = group.failover();
      assertThat(second.call("APPEND", "k", "w")).isEqualTo(2L);
      group.awaitHealthy();
      await().until(() -> "vw".equals(first.call("GET", "k")));
      second.kill();
      assertThat(group.failover()).isSameAs(first);
      assertThat(first.call("GET", "k")).isEqualTo("vw");
    }
  }
}
