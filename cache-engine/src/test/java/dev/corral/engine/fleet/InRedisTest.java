package dev.corral.engine.fleet;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.result;
import static dev.corral.engine.rig.Rig.rows;
import static dev.corral.engine.rig.Rig.spec;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.AsyncCache;
import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.Tiers;
import dev.corral.engine.rig.Rig;
import dev.corral.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What stands in Redis, and what each operation costs there. */
class InRedisTest {
  private final Rig rig = new Rig();
  private final RedisServer redis =
      rig.own(RedisServer.start("--rename-command", "KEYS", "ALLKEYS"));

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  // The heartbeat is too slow to show in the counts.
  private CacheManager node() {
    return rig.node(
        List.of(redis.proxy().url()),
        settings -> {
          settings.maxStaleness = Duration.ofMinutes(10);
          settings.redisTimeout = Duration.ofSeconds(10);
        });
  }

  private Map<String, Long> commandsOf(Runnable work) {
    Map<String, Long> before = redis.commandCounts();
    work.run();
    Map<String, Long> run = new TreeMap<>();
    redis
        .commandCounts()
        .forEach((name, count) -> run.put(name, count - before.getOrDefault(name, 0L)));
    run.values().removeIf(count -> count == 0);
    return run;
  }

  private long pttl(long key) {
    return (Long) redis.call("PTTL", rig.key(key));
  }

  @Test
  void theKeyLayoutIsFormatOne() {
    Cache<Long, String> cache =
        node().cache(CacheSpec.of("a:b", Long.class, String.class).tags(key -> Set.of("user:7")));
    List<String> keys = new ArrayList<>();
    cache.put(41L, "v");
    cache.get(42L, key -> String.valueOf(keys.addAll(redis.list("ALLKEYS", "*"))));
    assertThat(keys)
        .map(
            key -> key.replace(rig.namespace, "ns").replaceAll("mark:\\p{XDigit}{16}", "mark:NODE"))
        .containsExactlyInAnyOrder(
            "ns:a%3Ab:{41}",
            "ns:a%3Ab:{42}:lease",
            "ns:#cache:{a%3Ab}",
            "ns:#tags:{all}",
            "ns:#tag:{user:7}",
            "ns:#mark:NODE:{0}");
    assertThat(redis.list("PUBSUB", "CHANNELS")).contains(rig.namespace + ":#events");
  }

  @Test
  void aHitIsOneGetAndANearHitIsNothing() {
    node().cache(spec()).warm(range(1, 3).stream(), Rig::rows);
    Cache<Long, String> cache = node().cache(spec());
    cache.get(1L, never());
    assertThat(commandsOf(() -> cache.get(2L, never()))).isEqualTo(Map.of("get", 1L));
    assertThat(commandsOf(() -> cache.get(2L, never()))).isEmpty();
  }

  @Test
  void clearAndEvictTagAreOneDeletionWhateverTheCacheHolds() {
    CacheManager node = node();
    Cache<Long, String> cache = node.cache(spec().tags(key -> Set.of("t")));
    cache.evict(0L);
    cache.warm(range(0, 3000).stream(), Rig::rows);
    Map<String, Long> oneScript = Map.of("eval", 1L, "del", 1L, "publish", 1L);
    assertThat(commandsOf(() -> node.evictTag("t"))).isEqualTo(oneScript);
    assertThat(commandsOf(cache::clear)).isEqualTo(oneScript);
    assertThat(cache.stats().nearEntries()).isZero();
  }

  @Test
  void roundTripsDoNotGrowWithTheKeysOfABatch() {
    Cache<Long, String> cache = node().cache(spec());
    // One round trip for each key would take fifty seconds, past the patience of result().
    redis.proxy().toClient().delay(Duration.ofMillis(50));
    assertThat(
            result(
                cache
                    .async()
                    .getAll(range(0, 1000), keys -> CompletableFuture.completedFuture(rows(keys)))))
        .hasSize(1000);
    assertThat(commandsOf(() -> cache.evictAll(range(0, 1000)))).containsEntry("publish", 4L);
  }

  @Tag("heavy")
  @Test
  void aHundredThousandKeysGoInBatches() {
    Cache<Long, String> cache = rig.patientNode(List.of(redis.url())).cache(spec());
    List<Integer> batches = new ArrayList<>();
    assertThat(
            cache
                .getAll(range(0, 100_000), keys -> batches.add(keys.size()) ? rows(keys) : Map.of())
                .size())
        .isEqualTo(100_000);
    assertThat(batches).hasSize(100).containsOnly(1000);
    cache.evictAll(range(0, 100_000));
    assertThat((Long) redis.call("DBSIZE")).isEqualTo(2);
  }

  @Test
  void nearHitsKeepASlidingEntryAliveWithThrottledTouches() {
    var spec =
        spec()
            .slidingExpiry(Duration.ofSeconds(100))
            .ttl(Duration.ofSeconds(150))
            .jitter(Duration.ZERO);
    Cache<Long, String> cache = node().cache(spec);
    cache.get(1L, key -> "v");
    Rig.awaitFill(cache, 1L);
    redis.call("PEXPIRE", rig.key(1), "50000");
    assertThat(commandsOf(() -> range(0, 100).forEach(unused -> cache.getIfPresent(1L)))).isEmpty();
    assertThat(pttl(1)).isLessThanOrEqualTo(50_000);

    long touches = redis.commandCounts().get("getex");
    rig.clock.advance(Duration.ofSeconds(10));
    range(0, 100).forEach(unused -> cache.getIfPresent(1L));
    await().until(() -> pttl(1) > 100_000);
    assertThat(redis.commandCounts()).containsEntry("getex", touches + 1);

    rig.clock.advance(Duration.ofSeconds(80));
    cache.getIfPresent(1L);
    await().alias("the cap").until(() -> pttl(1) <= 60_000);

    redis.call("DEL", rig.key(1));
    rig.clock.advance(Duration.ofSeconds(10));
    await().until(() -> cache.getIfPresent(1L) == null);
    assertThat(pttl(1)).isNegative();
  }

  @Test
  void anAbsenceDoesNotSlide() {
    var spec = spec().slidingExpiry(Duration.ofMinutes(30)).tiers(Tiers.SHARED);
    Cache<Long, String> cache = node().cache(spec);
    cache.get(1L, key -> null);
    assertThat(cache.get(1L, never())).isNull();
    await().until(() -> pttl(1) <= 60_000);
  }

  @Test
  void aTokenOutlivesItsEntriesAndItsLossCostsOnlyAMiss() {
    var spec = spec().tags(key -> Set.of("t"));
    Cache<Long, String> cache = node().cache(spec);
    cache.get(1L, key -> "v");
    cache.put(2L, "v", Duration.ofDays(2));
    assertThat((Long) redis.call("PTTL", rig.namespace + ":#tag:{t}")).isGreaterThan(pttl(2));
    redis.call("DEL", rig.namespace + ":#tag:{t}");
    assertThat(node().cache(spec).get(1L, key -> "reloaded")).isEqualTo("reloaded");
  }

  @Test
  void truncatedForeignAndOversizedEntriesAreCountedMissesAndAreReplaced() {
    var spec = spec().tiers(Tiers.SHARED).maxValueSize(1000);
    Cache<Long, String> cache = node().cache(spec);
    cache.put(1L, "12345");
    byte[] key = rig.key(1).getBytes(UTF_8);
    byte[] whole = (byte[]) redis.call("GET".getBytes(UTF_8), key);
    for (byte[] bad :
        List.of(
            Arrays.copyOf(whole, whole.length - 1),
            "{\"json\":1}".getBytes(UTF_8),
            new byte[0],
            new byte[3 << 20])) {
      redis.call("SET".getBytes(UTF_8), key, bad);
      assertThat(cache.get(1L, k -> "loaded")).isEqualTo("loaded");
      assertThat(cache.getIfPresent(1L)).isEqualTo("loaded");
    }
    assertThat(cache.stats().count(Count.UNREADABLE_ENTRIES)).isEqualTo(4);
    redis.call("HSET", rig.key(2), "not", "a string");
    assertThat(cache.get(2L, k -> "loaded")).isEqualTo("loaded");
    assertThat(cache.getIfPresent(2L)).isEqualTo("loaded");
  }

  @Test
  void aMessageThatCannotBeReadEndsTrustInTheNearTier() {
    Cache<Long, String> cache = rig.patientNode(List.of(redis.url())).cache(spec());
    cache.get(1L, key -> "v");
    redis.call("DEL", rig.key(1));
    redis.call("PUBLISH", rig.namespace + ":#events", "2 of some later format");
    await().until(() -> cache.getIfPresent(1L) == null);
  }

  @Test
  void writesThatAreNotAwaitedDoNotQueueRoundTripBehindRoundTrip() {
    AsyncCache<Long, String> cache = node().cache(spec()).async();
    // One round trip for each would outlast the patience of result().
    redis.proxy().toClient().delay(Duration.ofMillis(50));
    for (int i = 0; i < 700; i++) {
      cache.clear();
      cache.put(1L, "v" + i);
    }
    assertThat(result(cache.getIfPresent(1L))).isEqualTo("v699");
  }
}
