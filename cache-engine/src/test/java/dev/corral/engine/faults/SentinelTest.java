package dev.corral.engine.faults;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.engine.rig.Rig;
import dev.corral.testing.Certificates;
import dev.corral.testing.RedisSentinel;
import dev.corral.testing.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentinelTest extends Faulty {

  @Test
  void anEvictionSurvivesAFailoverToALaggingReplica() {
    RedisSentinel group = rig.own(RedisSentinel.startProxied());
    CacheManager node = rig.node(group.url());
    Cache<Long, String> cache = node.cache(spec());
    assertThat(node.monitor().status().mode()).isEqualTo("sentinel");
    cache.getAll(range(1, 3), Rig::rows);
    RedisServer old = group.primary();
    RedisServer replica = group.replica();
    await().until(() -> replica.list("KEYS", "*:c:{?}").size() == 2);
    old.proxy().replication().blackHole();
    cache.evict(1L);
    old.kill();
    useEverything(node);
    group.failover();
    awaitRecovered(node);
    assertThat(replica.list("KEYS", "*:c:{?}")).containsExactly(rig.key(2));
    assertShare(node, rig.node(group.url()));
  }

  @Test
  void aPlannedFailoverIsFollowedOverTlsAsAnAclUserWithASentinelDown() {
    List<String> tls = List.of(Certificates.shared().serverArgs());
    RedisSentinel group = rig.own(RedisSentinel.start(tls, tls));
    group.servers().forEach(server -> server.call(AccessTest.publishedAcl(rig.namespace)));
    CacheManager node = AccessTest.secureNode(rig, group.url("corral:secret"));
    awaitRecovered(node);
    RedisServer promoted = group.failover();
    group.sentinels().get(0).kill();
    await().until(() -> promoted.list("PUBSUB", "CHANNELS").contains(rig.namespace + ":#events"));
    assertShare(node, AccessTest.secureNode(rig, group.url("corral:secret")));
  }
}
