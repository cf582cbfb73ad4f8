package dev.corral.engine.faults;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.rows;
import static dev.corral.engine.rig.Rig.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.Tiers;
import dev.corral.UndecidedException;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.rig.Servers;
import dev.corral.monitor.NodeStatus;
import dev.corral.testing.HostedRedis;
import dev.corral.testing.HostedRule;
import dev.corral.testing.HostedService;
import dev.corral.testing.RedisServer;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Services that take only some forms of command, and endpoints with shards behind them. */
class HostedTest extends Faulty {

  private CacheManager node(String url) {
    CacheManager node = rig.patientNode(List.of(url));
    awaitRecovered(node);
    return node;
  }

  private void assertWorks(String url) {
    CacheManager node = node(url);
    CacheManager other = node(url);
    useEverything(node);
    assertShare(node, other);
    Cache<Long, String> here = node.cache(spec());
    Cache<Long, String> there = other.cache(spec());
    there.getAll(range(0, 400), Rig::rows);
    rig.crowd(8, i -> range(50L * i, 50L * i + 50).stream().map(here.async()::evict).toList())
        .forEach(caller -> Rig.result(caller).forEach(CompletableFuture::join));
    await().until(() -> range(0, 400).stream().allMatch(key -> there.getIfPresent(key) == null));
    assertThat(there.get(1L, key -> "old")).isEqualTo("old");
    here.put(1L, "new");
    await().until(() -> "new".equals(there.getIfPresent(1L)));
    var texts = CacheSpec.of("texts", String.class, String.class).tiers(Tiers.SHARED);
    for (String key : List.of("", "}{", "{a}b{c}")) {
      node.cache(texts).put(key, "v");
      assertThat(other.cache(texts).getIfPresent(key)).isEqualTo("v");
    }
    assertThat(logs.containing("refused a command")).isEmpty();
    assertThat(logs.containing("lost data")).isEmpty();
  }

  @Tag("heavy")
  @ParameterizedTest
  @EnumSource(names = {"SHARDED", "TAIR", "SERVERLESS", "DRAGONFLY", "NOAUTH_PROXY"})
  void eachServiceWorksWithNoSetting(HostedService service) {
    assertWorks(Servers.hostedUrl(service));
  }

  static Stream<Set<HostedRule>> rules() {
    var rules = EnumSet.range(HostedRule.NO_CLUSTER_COMMAND, HostedRule.INTEGER_TIME);
    var asCluster = EnumSet.range(HostedRule.ONE_VIRTUAL_PRIMARY, HostedRule.INTEGER_TIME);
    return Stream.concat(rules.stream().map(Set::of), Stream.of(rules, asCluster));
  }

  @Tag("heavy")
  @ParameterizedTest
  @MethodSource("rules")
  void eachRuleWorksAloneAndAllTogetherUnderThePublishedAcl(Set<HostedRule> rules) {
    HostedRedis hosted = rig.own(HostedRedis.start(1, rules));
    hosted.shards().get(0).call(AccessTest.publishedAcl(rig.namespace));
    assertWorks(hosted.url("corral:secret"));
  }

  @Test
  void theRulesOfAllServicesTogetherNeedNoSetting() {
    var rules = EnumSet.range(HostedRule.ONE_VIRTUAL_PRIMARY, HostedRule.HELLO_GETS_NOAUTH);
    assertWorks(rig.own(HostedRedis.start(3, rules, "--requirepass", "x")).url(":x"));
  }

  @Test
  void aProxyThatRefusesNothingAndRunsScriptsOnTheWrongShardIsFoundOut() {
    assertWorks(rig.own(HostedRedis.start(3, Set.of())).url());
  }

  @Test
  void aDatabaseThatIsSplitUnderOpenConnectionsLosesNoEviction() {
    HostedRedis hosted = rig.own(HostedRedis.start(1, Set.of()));
    Cache<Long, String> here = node(hosted.url()).cache(spec());
    Cache<Long, String> there = node(hosted.url()).cache(spec());
    there.getAll(range(0, 20), Rig::rows);
    hosted.apply(Set.of(HostedRule.ONE_SLOT_PER_SCRIPT, HostedRule.NO_UNPACK));
    here.evictAll(range(1, 20));
    await().until(() -> range(1, 20).stream().allMatch(key -> there.getIfPresent(key) == null));
    assertThat(logs.containing("restricts scripts")).isNotEmpty();
  }

  @Test
  void aRuleOnReadsThatBeginsUnderOpenConnectionsIsFollowed() {
    HostedRedis hosted = rig.own(HostedRedis.start(1, Set.of()));
    Cache<Long, String> cache = node(hosted.url()).cache(spec().tiers(Tiers.SHARED));
    cache.getAll(range(0, 20), Rig::rows);

    hosted.apply(Set.of(HostedRule.ONE_SLOT_PER_COMMAND));
    await().until(() -> cache.getAll(range(0, 20), keys -> Map.of()).equals(rows(range(0, 20))));
  }

  @Test
  void closingWaitsForTheMessagesThatFollowTheirScripts() {
    HostedRedis hosted = rig.own(HostedRedis.start(1, Set.of(HostedRule.NO_PUBLISH_IN_SCRIPTS)));
    CacheManager node = node(hosted.url());
    Cache<Long, String> here = node.cache(spec());
    Cache<Long, String> there = node(hosted.url()).cache(spec().ttl(Duration.ofDays(1)));
    there.getAll(range(0, 200), Rig::rows);

    range(0, 100).forEach(here.async()::evict);
    range(100, 200).forEach(key -> here.async().put(key, "new"));
    node.close();

    await()
        .until(
            () -> range(0, 200).stream().noneMatch(k -> ("v" + k).equals(there.getIfPresent(k))));
  }

  @Test
  void theAclOfTheFirstReleaseIsEnough() {
    RedisServer redis = rig.own(RedisServer.start());
    String acl =
        "ACL SETUSER corral on >secret resetchannels ~shop:* &shop:* -@all +get +mget +getex"
            + " +getrange +set +append +del +pexpire +pttl +time +eval +evalsha +publish +subscribe"
            + " +ping +select +asking +cluster|slots";
    redis.call(acl.replace("shop", rig.namespace).split(" "));

    assertWorks(redis.url("corral:secret"));
    assertThat(logs.containing("restricts scripts")).isEmpty();
    assertThat(redis.list("KEYS", "*")).allMatch(key -> key.toString().startsWith(rig.namespace));
  }

  @Test
  void aProxyThatBeginsToRefuseTheCollectionOfReceiptsIsDown() {
    HostedRedis hosted = rig.own(HostedRedis.start(1, Set.of(HostedRule.NO_UNPACK)));
    CacheManager node = node(hosted.url());
    hosted.refuse(words -> words.get(0).equals("DEL"));

    node.cache(spec()).evict(1L);
    await().until(() -> !logs.containing("is unavailable: DEL is refused").isEmpty());

    hosted.refuse(words -> false);
    awaitRecovered(node);
  }

  @Test
  void aFullRedisIsNamedAndNotDown() {
    RedisServer redis = rig.own(RedisServer.start("--maxmemory", "1"));
    CacheManager node = node(redis.url());
    AtomicLong keys = new AtomicLong();

    await()
        .untilAsserted(
            () -> {
              node.cache(spec()).get(keys.incrementAndGet(), key -> "finds no room");
              assertThat(node.monitor().status())
                  .matches(status -> status.primariesDown() == 0)
                  .extracting(NodeStatus::problem)
                  .asString()
                  .contains("is refused: OOM", "raise maxmemory");
            });
  }

  @Test
  void aServerThatRefusesEvictionsForLackOfMemoryIsDown() {
    HostedRedis hosted = rig.own(HostedRedis.start(1, Set.of()));
    CacheManager node = node(hosted.url());
    hosted.refuseWith("OOM command not allowed when used memory > 'maxmemory'");
    hosted.refuse(words -> words.stream().anyMatch(word -> word.startsWith("1 EVICT")));

    node.cache(spec()).evict(1L);
    await()
        .untilAsserted(
            () ->
                assertThat(node.monitor().status())
                    .matches(status -> status.primariesDown() == 1)
                    .extracting(NodeStatus::problem)
                    .asString()
                    .contains("evict.lua is refused: OOM"));

    hosted.refuse(words -> false);
    awaitRecovered(node);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneShardsFailoverUndoesNoInvalidation(boolean afterAHeartbeat) {
    HostedRedis hosted = rig.own(HostedService.SHARDED.start());
    RedisServer shard = hosted.shards().get(2);
    CacheManager node = quietNode(hosted);
    Cache<Long, String> cache = node.cache(spec().ttl(Duration.ofDays(1)));
    List<Long> keys =
        range(0, 30).stream().filter(key -> hosted.shardOf(rig.key(key)).equals(shard)).toList();
    cache.warm(range(0, 30).stream(), Rig::rows);
    hosted.lag(shard);
    cache.evict(keys.get(0));
    cache.put(keys.get(1), "new");
    if (afterAHeartbeat) {
      awaitHeartbeat(node);
    }

    hosted.failOver(shard);
    assertThat(shard.call("EXISTS", rig.key(keys.get(0)))).isEqualTo(1L);
    awaitHeartbeat(node);
    awaitRecovered(node);

    assertThat(cache.getIfPresent(keys.get(0))).isNull();
    assertThat(cache.getIfPresent(keys.get(1))).isNull();
    assertThat(cache.get(keys.get(2), never())).isEqualTo("v" + keys.get(2));
    assertThat(logs.containing("has lost data")).isNotEmpty();
    assertThat(logs.containing("is unavailable")).isEmpty();
  }

  @Test
  void anIdleNodeWritesFewMarksAndStillComesToEachShard() {
    HostedRedis hosted = rig.own(HostedService.SHARDED.start());
    RedisServer shard = hosted.shards().get(1);
    CacheManager node = quietNode(hosted);
    rig.clock.advance(Duration.ofHours(1));
    awaitHeartbeat(node);
    awaitHeartbeat(node);
    AtomicInteger marks = new AtomicInteger();
    hosted.refuse(words -> words.toString().contains("#mark") && marks.incrementAndGet() < 0);
    awaitHeartbeat(node);
    assertThat(marks).hasValueLessThan(16);

    hosted.failOver(shard);
    for (int beat = 0; beat < 3; beat++) {
      awaitHeartbeat(node);
    }
    assertThat(logs.containing("has lost data")).hasSize(1);
  }

  /** Its heartbeats come only when the clock is moved. */
  private CacheManager quietNode(HostedRedis hosted) {
    return rig.node(
        List.of(hosted.url()),
        settings -> {
          settings.maxStaleness = Duration.ofMinutes(10);
          settings.redisTimeout = Duration.ofSeconds(10);
        });
  }

  private void awaitHeartbeat(CacheManager node) {
    rig.clock.advance(Duration.ofMinutes(4));
    await().until(() -> node.monitor().status().heartbeatAge().toMinutes() < 1);
  }

  @Test
  void aFullServerBehindAProxyComesUpAndTakesEvictions() {
    HostedRedis hosted = rig.own(HostedService.SERVERLESS.start());
    Cache<Long, String> cache = node(hosted.url()).cache(spec().tiers(Tiers.SHARED));
    cache.warm(range(0, 2).stream(), Rig::rows);
    hosted.shards().forEach(shard -> shard.call("CONFIG", "SET", "maxmemory", "1"));
    Cache<Long, String> late = node(hosted.url()).cache(cache.spec());
    assertThat(late.get(0L, never())).isEqualTo("v0");
    late.evict(0L);
    late.put(1L, "finds no room");
    assertThat(rig.nodes().get(1).monitor().status())
        .matches(status -> status.primariesDown() == 0)
        .extracting(NodeStatus::problem)
        .asString()
        .contains("put.lua is refused: OOM", "raise maxmemory");
    assertThat(cache.getIfPresent(0L)).isNull();
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void aPutIfAbsentWhoseMessageIsLostIsAnnouncedLaterAndNotUndone() {
    HostedRedis hosted = rig.own(HostedRedis.start(1, Set.of(HostedRule.NO_UNPACK)));
    Cache<Long, String> here = node(hosted.url()).cache(spec());
    Cache<Long, String> there = node(hosted.url()).cache(spec());
    there.get(1L, key -> null);
    AtomicBoolean first = new AtomicBoolean(true);
    hosted.refuse(words -> announcesKeyOne(words) && first.getAndSet(false));
    assertThatThrownBy(() -> here.putIfAbsent(1L, "v")).isInstanceOf(UndecidedException.class);
    await().until(() -> "v".equals(there.getIfPresent(1L)));
  }

  private static boolean announcesKeyOne(List<String> words) {
    return words.get(0).equals("PUBLISH") && words.get(2).matches("(?s)1 EVICT .*c:\\{1}.*");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerThatTakesEntriesAndRefusesEvictionsIsDown(boolean fromTheStart) {
    RedisServer redis = rig.own(RedisServer.start());
    redis.call(AccessTest.publishedAcl(rig.namespace, fromTheStart ? "-del" : "+del"));
    CacheManager node = rig.patientNode(List.of(redis.url("corral:secret")));
    redis.call("ACL", "SETUSER", "corral", "-del");
    node.cache(spec()).evict(1L);
    await().until(() -> !logs.containing("is unavailable: DEL in evict.lua is refused").isEmpty());
    assertThat(node.monitor().status().primariesDown()).isOne();
    assertThat(node.monitor().status().problem()).contains("DEL in evict.lua", "ACL line");
    redis.call("ACL", "SETUSER", "corral", "+del");
    awaitRecovered(node);
  }

  @Test
  void oneRefusedEvictionHoldsUpNoOtherAndItsCacheIsClearedInstead() {
    HostedRedis hosted = rig.own(HostedRedis.start(1, Set.of()));
    CacheManager node = node(hosted.url());
    CacheManager other = node(hosted.url());
    Cache<Long, String> here = node.cache(spec());
    Cache<Long, String> there = other.cache(spec());
    there.getAll(range(0, 20), Rig::rows);
    String token = rig.namespace + ":#cache:{c}";
    hosted.refuse(words -> isEviction(words, rig.key(0)) || isEviction(words, token));

    here.evictAll(range(0, 20));
    await().until(() -> range(1, 20).stream().allMatch(key -> there.getIfPresent(key) == null));
    await().until(() -> !logs.containing("counts as down").isEmpty());
    assertThat(node.monitor().status().primariesDown()).isOne();
    assertThat(node.monitor().status().problem()).contains("evict.lua is refused", "allow it");
    var second = CacheSpec.of("second", Long.class, String.class);
    other.cache(second).getAll(range(0, 2), Rig::rows);
    node.cache(second).evict(0L);
    await().until(() -> other.cache(second).getIfPresent(0L) == null);

    hosted.refuse(words -> isEviction(words, rig.key(0)));
    awaitRecovered(node);
    await().until(() -> there.getIfPresent(0L) == null);
    assertThat(node.cache(second).getAll(Set.of(1L), keys -> null)).isEqualTo(rows(Set.of(1L)));
  }

  private static boolean isEviction(List<String> words, String key) {
    return words.contains(key) && words.stream().anyMatch(word -> word.startsWith("1 EVICT"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aProxyWithoutPubSubIsDownAndTheWayOutIsNamed(boolean hangsUp) {
    HostedRedis hosted =
        rig.own(hangsUp ? HostedService.TWEMPROXY.start() : HostedRedis.start(1, Set.of()));
    hosted.refuse(words -> words.get(0).endsWith("SUBSCRIBE"));
    CacheManager node = rig.patientNode(List.of(hosted.url()));
    assertThat(node.cache(spec()).get(1L, key -> "v")).isEqualTo("v");
    await()
        .untilAsserted(
            () ->
                assertThat(node.monitor().status().problem())
                    .contains("SUBSCRIBE is refused", "Twemproxy", "connect to Redis itself"));
    assertThat(node.monitor().status().primariesDown()).isOne();
    await().untilAsserted(() -> assertThat(logs.containing("Twemproxy")).hasSize(1));
    assertThat(hosted.shards().get(0).list("KEYS", "*")).isEmpty();
  }
}
