package dev.corral.engine.faults;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.result;
import static dev.corral.engine.rig.Rig.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheStats.Count;
import dev.corral.Tiers;
import dev.corral.UndecidedException;
import dev.corral.engine.internal.cache.Probe;
import dev.corral.engine.internal.store.Backlog;
import dev.corral.engine.internal.store.Journal;
import dev.corral.engine.rig.Paused;
import dev.corral.engine.rig.Rig;
import dev.corral.testing.RedisServer;
import dev.corral.testing.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutageTest extends Faulty {
  private final RedisServer redis = rig.own(RedisServer.start());
  private final TcpProxy proxy = redis.proxy();

  @ParameterizedTest
  @ValueSource(strings = {"frozen", "killed", "read-only", "black hole", "no replicas"})
  void callsGoOnWithoutRedisAndReturnToIt(String fault) {
    CacheManager node = rig.node(proxy.url());
    useEverything(node);
    switch (fault) {
      case "frozen" -> redis.freeze();
      case "killed" -> redis.kill();
      case "read-only" ->
          redis.call("REPLICAOF", "127.0.0.1", "" + rig.own(RedisServer.start()).port());
      case "black hole" -> proxy.blackHole();
      default -> redis.call("CONFIG", "SET", "min-replicas-to-write", "1");
    }
    useEverything(node);
    assertThat(node.monitor().status().primariesDown()).isEqualTo(1);
    // With the breaker open, nothing is left to wait for.
    assertThat(node.cache(spec()).async().get(1L, key -> CompletableFuture.completedFuture("v")))
        .isCompletedWithValue("v");
    switch (fault) {
      case "frozen" -> redis.thaw();
      case "killed" -> redis.restart();
      case "read-only" -> redis.call("REPLICAOF", "NO", "ONE");
      case "black hole" -> proxy.restore();
      default -> redis.call("CONFIG", "SET", "min-replicas-to-write", "0");
    }
    assertShare(node, rig.node(redis.url()));
    assertThat(logs.containing("is unavailable").size()).isBetween(1, 2);
    assertThat(logs.containing("is available again")).hasSize(1);
  }

  @Test
  void aRedisThatIsLoadingIsAnOutage() {
    CacheManager node = rig.node(redis.url());
    // While it loads, Redis answers once in each 2 MB, and 6.2 has no setting for that.
    redis.call("CONFIG", "SET", "rdbcompression", "no");
    range(0, 50).forEach(key -> redis.call("SETRANGE", "padding" + key, "" + (2 << 20), "x"));
    redis.call("SAVE");
    redis.restart("--key-load-delay", "100000");
    await().until(() -> String.valueOf(node.monitor().status().problem()).contains("LOADING"));
    useEverything(node);
    redis.restart();
    awaitRecovered(node);
  }

  @Test
  void theApplicationStartsWithoutRedisAndAttachesLater() {
    redis.kill();
    CacheManager node = rig.node(redis.url());
    assertThat(logs.containing("is unavailable")).hasSize(1);
    useEverything(node);
    redis.restart();
    assertShare(node, rig.node(redis.url()));
  }

  @Test
  void aFullRedisStillTakesEvictionsAndIsNotFilledFurther() {
    CacheManager node = rig.node(redis.url());
    Cache<Long, String> cache = node.cache(spec());
    Cache<Long, String> other = rig.node(redis.url()).cache(spec());
    other.getAll(range(1, 3), Rig::rows);
    redis.call("CONFIG", "SET", "maxmemory", "1");
    useEverything(node);
    cache.evict(1L);
    cache.put(2L, "new");
    assertThat(cache.get(3L, key -> "near only")).isEqualTo("near only");
    await().until(() -> other.getIfPresent(1L) == null && other.getIfPresent(2L) == null);
    assertThat(redis.list("KEYS", "*:c:*")).isEmpty();
    rig.clock.advance(Duration.ofSeconds(10));
    await().alias("the heartbeat goes on").until(() -> "near only".equals(cache.getIfPresent(3L)));
    assertThat(logs.containing("OOM")).isNotEmpty();
  }

  @Test
  void inAnOutageANodeLoadsOnceAndKeepsTheValueForMaxStaleness() {
    CacheManager node = rig.node(redis.url());
    Cache<Long, String> cache = node.cache(spec());
    redis.kill();
    awaitDown(node);
    Paused<String> loader = Paused.returning("v");
    List<Future<String>> callers = rig.crowd(32, i -> cache.get(1L, loader));
    await().until(() -> Probe.waits(rig.nodes()) == 31);
    loader.resume();
    assertThat(callers).extracting(Rig::result).containsOnly("v");
    assertThat(cache.get(1L, loader)).isEqualTo("v");
    assertThat(loader.loads()).isEqualTo(1);
    rig.clock.advance(Duration.ofSeconds(2));
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void changesMadeInAnOutageAreDeliveredAndTheRestOfRedisStays() {
    var spec = spec().tags(key -> Set.of("key:" + key));
    CacheManager node = rig.node(proxy.url());
    Cache<Long, String> cache = node.cache(spec);
    Cache<Long, String> other = rig.node(redis.url()).cache(spec);
    other.getAll(range(1, 6), Rig::rows);
    proxy.cut();
    cache.evict(1L);
    cache.put(2L, "new");
    node.evictTag("key:3");
    cache.refresh(4L, key -> "new");
    assertThat(cache.stats().pendingInvalidations()).isEqualTo(3);
    assertThat(node.monitor().status().pendingInvalidations()).isEqualTo(4);
    proxy.restore();
    await()
        .until(
            () -> {
              range(1, 5).forEach(key -> assertThat(cache.getIfPresent(key)).isNull());
              return node.monitor().status().pendingInvalidations() == 0;
            });
    await().until(() -> range(1, 5).stream().allMatch(key -> other.getIfPresent(key) == null));
    assertThat(cache.getIfPresent(5L)).isEqualTo("v5");
  }

  @Test
  void aNodeDoesNotReadFromRedisWhatItCouldNotEvictThere() {
    CacheManager node = rig.node(redis.url());
    Cache<Long, String> cache = node.cache(spec());
    cache.put(1L, "old");
    redis.call("ACL", "SETUSER", "default", "-del");
    cache.evict(1L);
    assertThat(cache.getIfPresent(1L)).isNull();
    assertThat(logs.containing("ACL line")).isNotEmpty();
    redis.call("ACL", "SETUSER", "default", "+del");
    awaitRecovered(node);
    assertThat(redis.call("EXISTS", rig.key(1))).isEqualTo(0L);
  }

  @Test
  void aMillionEvictionsInAnOutageAreDeliveredFromBoundedMemory() {
    CacheManager node = rig.node(proxy.url());
    Cache<Long, String> cache = node.cache(spec());
    Cache<Long, String> other = rig.node(redis.url()).cache(spec());
    List<Long> sample = List.of(0L, 500_000L, 999_999L);
    other.getAll(sample, Rig::rows);
    proxy.cut();
    for (long from = 0; from < 1_000_000; from += 10_000) {
      cache.evictAll(range(from, from + 10_000));
      assertThat(cache.stats().pendingInvalidations()).isBetween(1L, (long) Backlog.LIMIT);
    }
    proxy.restore();
    await().until(() -> sample.stream().allMatch(key -> other.getIfPresent(key) == null));
  }

  @Test
  void closeDeliversWhatIsPending() {
    CacheManager node = rig.node(proxy.url());
    node.cache(spec()).put(1L, "old");
    proxy.cut();
    node.cache(spec()).evict(1L);
    proxy.restore();
    node.close();
    assertThat(redis.call("EXISTS", rig.key(1))).isEqualTo(0L);
  }

  @Tag("heavy")
  @Test
  void aPutThatTimedOutCannotUndoALaterEviction() {

    CacheManager node =
        rig.node(List.of(proxy.url()), settings -> settings.maxStaleness = Duration.ofMinutes(1));
    Cache<Long, String> cache = node.cache(spec());
    cache.put(1L, "first");
    proxy.toServer().hold();
    cache.put(1L, "late");
    node.close();
    redis.call("DEL", rig.key(1));
    long clockReads = redis.commandCounts().get("time");
    proxy.restore();
    await().alias("the late put runs").until(() -> redis.commandCounts().get("time") > clockReads);
    assertThat(redis.call("EXISTS", rig.key(1))).isEqualTo(0L);
  }

  @Test
  void anEvictionSurvivesARestartFromAnOlderSnapshot() {
    CacheManager node = rig.node(redis.url());
    Cache<Long, String> cache = node.cache(spec());
    cache.getAll(range(1, 4), Rig::rows);
    redis.call("SAVE");
    cache.evict(1L);
    cache.put(2L, "new");
    redis.restart();
    await().until(() -> !logs.containing("is available again").isEmpty());
    assertThat(cache.getIfPresent(1L)).isNull();
    awaitRecovered(node);
    assertThat(redis.list("KEYS", "*:c:*")).containsExactly(rig.key(3));
  }

  @Test
  void aRefreshRemovesAnEntryThatRedisWentBackToWhileItLoaded() {
    CacheManager node = rig.node(redis.url());
    Cache<Long, String> cache = node.cache(spec());
    cache.get(1L, key -> "old");
    redis.call("SAVE");
    redis.call("DEL", rig.key(1));
    Paused<String> loader = Paused.returning("new");
    var refresh = CompletableFuture.runAsync(() -> cache.refresh(1L, loader));
    loader.awaitLoads(1);
    redis.restart();
    await().until(() -> !logs.containing("is available again").isEmpty());
    awaitRecovered(node);
    loader.resume();
    refresh.join();
    assertThat(cache.get(1L, key -> "new")).isEqualTo("new");
  }

  @Test
  void aSnapshotOlderThanTheNodeRemembersClearsButAPlainReconnectDoesNot() {
    CacheManager node = rig.node(redis.url());
    Cache<Long, String> cache = node.cache(spec().tiers(Tiers.SHARED));
    cache.getAll(range(-2, 0), Rig::rows);
    redis.call("SAVE");
    cache.evict(-1L);
    cache.evictAll(range(0, 2L * Journal.LIMIT));
    String mark = redis.list("KEYS", "*#mark*").get(0);
    await().until(() -> Long.parseLong(redis.text("GET", mark)) > 2L * Journal.LIMIT - 4096);
    redis.call("CLIENT", "KILL", "TYPE", "pubsub");
    await().until(() -> logs.containing("is available again").size() == 1);
    awaitRecovered(node);
    assertThat(cache.getIfPresent(-2L)).isEqualTo("v-2");

    redis.restart();
    await().until(() -> logs.containing("is available again").size() == 2);
    awaitRecovered(node);
    assertThat(rig.node(redis.url()).cache(cache.spec()).getIfPresent(-1L)).isNull();
  }

  @Test
  void aFlushIsNoticed() {
    Cache<Long, String> cache = rig.node(redis.url()).cache(spec());
    cache.get(1L, key -> "v");
    redis.call("FLUSHALL");
    rig.clock.advance(Duration.ofSeconds(2));
    await().until(() -> !logs.containing("has lost data").isEmpty());
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void aScriptCacheThatIsLostCostsNothing() {
    Cache<Long, String> cache = rig.node(redis.url()).cache(spec().tiers(Tiers.SHARED));
    cache.get(1L, key -> "v");
    redis.call("SCRIPT", "FLUSH");
    cache.get(2L, key -> "v");
    assertThat(cache.get(2L, never())).isEqualTo("v");
    assertThat(cache.stats().count(Count.SHARED_HITS)).isEqualTo(1);
  }

  @Test
  void writesKeepTheirOrderAfterTheScriptCacheIsLost() {
    Cache<Long, String> cache =
        rig.patientNode(List.of(proxy.url())).cache(spec().tiers(Tiers.SHARED));
    cache.put(1L, "first");
    redis.call("SCRIPT", "FLUSH");
    cache.evict(2L);
    // The put's script and the eviction are then both on their way before either is answered.
    proxy.toClient().delay(Duration.ofMillis(50));
    var writes = List.of(cache.async().put(1L, "second"), cache.async().evict(1L));
    writes.forEach(Rig::result);
    assertThat(redis.call("EXISTS", rig.key(1))).isEqualTo(0L);

    cache.put(1L, "third");
    redis.call("SCRIPT", "FLUSH");
    cache.async().evict(1L);
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void closeLetsWritesUnderWayFinish() {
    CacheManager node = rig.node(proxy.url());
    node.cache(spec()).warm(range(0, 3000).stream(), Rig::rows);
    proxy.delay(Duration.ofMillis(20));
    node.cache(spec()).async().evictAll(range(0, 3000));
    node.close();
    assertThat(redis.list("KEYS", "*:c:*").size()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"frozen", "killed", "full"})
  void nobodyIsToldThatItWonAPutIfAbsentThatRedisDidNotDecide(String fault) {
    Cache<Long, String> cache = rig.node(redis.url()).cache(spec());
    cache.get(2L, key -> "there");
    switch (fault) {
      case "frozen" -> redis.freeze();
      case "killed" -> redis.kill();
      default -> redis.call("CONFIG", "SET", "maxmemory", "1");
    }

    assertThat(cache.putIfAbsent(2L, "v")).isEqualTo("there");
    assertThatThrownBy(() -> cache.putIfAbsent(1L, "v")).isInstanceOf(UndecidedException.class);
    assertThatThrownBy(() -> result(cache.async().putIfAbsent(1L, "v")))
        .isInstanceOf(UndecidedException.class);
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void putIfAbsentInAnOutageDestroysNothing() {
    CacheManager node = rig.node(proxy.url());
    Cache<Long, String> cache = node.cache(spec().tiers(Tiers.SHARED));
    cache.put(1L, "first");
    await().until(() -> redis.text("GET", redis.list("KEYS", "*#mark*").get(0)).equals("1"));
    proxy.cut();
    assertThatThrownBy(() -> cache.putIfAbsent(1L, "second"))
        .isInstanceOf(UndecidedException.class)
        .hasMessageContaining("Redis could not decide");
    proxy.restore();
    awaitRecovered(node);
    assertThat(cache.getIfPresent(1L)).isEqualTo("first");
  }
}
