package dev.corral.engine.contract;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.result;
import static dev.corral.engine.rig.Rig.rows;
import static dev.corral.engine.rig.Rig.spec;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.EntryInfo;
import dev.corral.Loader;
import dev.corral.engine.rig.Paused;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Engine;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class ExpiryTest extends Contract {
  private static final CacheSpec<Long, String> EXACT = spec().jitter(Duration.ZERO);
  private static final Loader<Long, String> FAILING =
      key -> {
        throw new IllegalStateException("database down");
      };

  @Test
  void nothingIsServedPastItsTtl() {
    List<Cache<Long, String>> caches = caches(2, EXACT);
    caches.get(0).get(1L, key -> "v");
    caches.get(0).put(2L, "brief", ofMinutes(2));
    caches.get(0).put(3L, "long", ofMinutes(30));
    advance(ofMinutes(9));
    assertThat(caches).allSatisfy(cache -> assertThat(cache.getIfPresent(1L)).isEqualTo("v"));
    assertThat(caches.get(1).getIfPresent(2L)).isNull();
    advance(ofMinutes(1));
    assertThat(caches).allSatisfy(cache -> assertThat(cache.getIfPresent(1L)).isNull());
    assertThat(caches.get(1).getIfPresent(3L)).isEqualTo("long");
  }

  @Test
  void jitterSpreadsExpiryBelowTheTtl() {
    Cache<Long, String> cache = cache(0, spec().ttl(ofMinutes(65)).jitter(ofMinutes(5)));
    cache.warm(range(0, 200).stream(), Rig::rows);
    List<Duration> left = range(0, 200).stream().map(key -> cache.inspect(key).timeLeft()).toList();
    assertThat(Collections.min(left)).isBetween(ofSeconds(59 * 60 + 30), ofMinutes(61));
    assertThat(Collections.max(left)).isBetween(ofMinutes(64), ofMinutes(65));
  }

  @Test
  void anAbsenceIsRememberedBrieflyAndGetsNoGrace() {
    List<Cache<Long, String>> caches = caches(2, spec().logicalExpiry(ofMinutes(5)));
    assertThat(caches.get(0).get(1L, key -> null)).isNull();
    Rig.awaitFill(caches.get(0), 1L);
    assertThat(caches.get(1).get(1L, never())).isNull();
    assertThat(caches.get(1).stats().count(Count.NULL_HITS)).isEqualTo(1);
    advance(ofSeconds(60));
    assertThat(caches.get(1).get(1L, key -> "created")).isEqualTo("created");
  }

  @Test
  void aNullTtlOfZeroRemembersNothing() {
    Cache<Long, String> cache = cache(0, spec().nullTtl(Duration.ZERO));
    assertThat(cache.get(1L, key -> null)).isNull();
    assertThat(cache.get(1L, key -> "created")).isEqualTo("created");
    cache.put(1L, null);
    assertThat(cache.inspect(1L).state()).isEqualTo(EntryInfo.State.ABSENT);
  }

  @Test
  void logicalExpiryServesTheOldValueWhileOneLoadRenewsIt() {
    renewsInTheBackground(EXACT.logicalExpiry(ofMinutes(5)), ofMinutes(11));
  }

  @Test
  void refreshAheadRenewsBeforeTheTtl() {
    renewsInTheBackground(EXACT.refreshAhead(ofMinutes(2)), ofMinutes(9));
  }

  private void renewsInTheBackground(CacheSpec<Long, String> spec, Duration age) {
    List<Cache<Long, String>> caches = caches(2, spec);
    caches.get(0).put(1L, "old");
    advance(age);
    Paused<String> loader = Paused.returning("new");
    assertThat(rig.crowd(16, i -> caches.get(i % 2).get(1L, loader)))
        .extracting(Rig::result)
        .containsOnly("old");
    loader.awaitLoads(1);
    assertThat(caches.get(0).get(1L, loader)).isEqualTo("old");
    loader.resume();
    await().until(() -> caches.stream().allMatch(cache -> "new".equals(cache.get(1L, loader))));
    assertThat(loader.loads()).isEqualTo(1);
  }

  @Test
  void aRefreshWithALoaderFromAnOutdatedSnapshotIsNotStored() {
    Engine engine = (Engine) node(0);
    CacheView<Long, String> cache =
        engine.cache(EXACT.logicalExpiry(ofMinutes(5)).tiers(setup.tiers));
    Cache<Long, String> inTransaction = cache.fromSnapshot(engine.moment());
    cache.put(1L, "committed later");
    advance(ofMinutes(11));
    assertThat(inTransaction.get(1L, key -> "snapshot")).isEqualTo("committed later");
    await()
        .until(
            () -> cache.stats().count(Count.LOADS_OVERTAKEN) + cache.stats().count(Count.PUTS) > 1);
    assertThat(cache.getIfPresent(1L)).isEqualTo("committed later");
  }

  @Test
  void aFailingRefreshBacksOffAndTheGraceStillEnds() {
    Cache<Long, String> cache = cache(0, EXACT.logicalExpiry(ofMinutes(5)));
    cache.put(1L, "old");
    advance(ofMinutes(11));
    assertThat(cache.get(1L, FAILING)).isEqualTo("old");
    await().until(() -> cache.stats().count(Count.LOAD_FAILURES) == 1);
    range(0, 20).forEach(unused -> assertThat(cache.get(1L, FAILING)).isEqualTo("old"));
    assertThat(cache.stats().count(Count.REFRESHES)).isLessThanOrEqualTo(2);
    assertThat(cache.inspect(1L).state()).isEqualTo(EntryInfo.State.STALE);
    advance(ofMinutes(4));
    assertThatThrownBy(() -> cache.get(1L, FAILING)).hasMessage("database down");
  }

  @Test
  void anEvictionBeatsABackgroundRefresh() {
    Cache<Long, String> cache = cache(0, EXACT.logicalExpiry(ofMinutes(5)));
    cache.put(1L, "old");
    advance(ofMinutes(11));
    Paused<String> loader = Paused.returning("read before the change");
    cache.get(1L, loader);
    loader.awaitLoads(1);
    cache.evict(1L);
    loader.resume();
    await().until(() -> cache.stats().count(Count.LOADS_OVERTAKEN) == 1);
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void staleIfErrorEndsAtItsLimitAndNeverUsesEvictedData() {
    Cache<Long, String> cache = cache(0, EXACT.staleIfError(ofMinutes(5)));
    cache.getAll(range(1, 5), Rig::rows);
    advance(ofMinutes(11));
    assertThat(cache.getIfPresent(1L)).isNull();
    assertThat(cache.get(1L, FAILING)).isEqualTo("v1");
    assertThat(cache.getAll(range(1, 3), keys -> Map.of(1L, FAILING.load(1L))))
        .isEqualTo(rows(range(1, 3)));
    assertThat(cache.get(2L, key -> "new")).isEqualTo("new");
    assertThatThrownBy(
            () ->
                cache.get(
                    3L,
                    key -> {
                      cache.evict(3L);
                      return FAILING.load(key);
                    }))
        .hasMessage("database down");
    advance(ofMinutes(4));
    assertThatThrownBy(() -> cache.get(1L, FAILING)).hasMessage("database down");
    advance(ofMinutes(7));
    assertThat(cache.get(2L, FAILING)).isEqualTo("new");
    cache.clear();
    assertThatThrownBy(() -> cache.get(2L, FAILING)).hasMessage("database down");
  }

  @Test
  void readsKeepASlidingEntryAliveUpToItsTtl() {
    Cache<Long, String> cache =
        cache(0, spec().slidingExpiry(ofMinutes(10)).ttl(ofMinutes(30)).jitter(Duration.ZERO));
    cache.put(1L, "v");
    assertThat(cache.inspect(1L).timeLeft()).isBetween(ofMinutes(10), ofMinutes(11));
    for (int read = 0; read < 3; read++) {
      advance(ofMinutes(9));
      assertThat(cache.getIfPresent(1L)).isEqualTo("v");
    }
    assertThat(cache.inspect(1L).timeLeft()).isLessThanOrEqualTo(ofMinutes(3));
    advance(ofMinutes(3));
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void aDeadlineBeatsJitterAndGraceAndOneInThePastStoresNothing() {
    Instant now = Instant.now();
    Map<String, Instant> ends =
        Map.of(
            "sale",
            now.plus(ofMinutes(5)),
            "over",
            now.minusSeconds(1),
            "never",
            Instant.MAX,
            "long over",
            Instant.MIN);
    List<Cache<Long, String>> caches =
        caches(
            2,
            spec()
                .logicalExpiry(ofMinutes(5))
                .staleIfError(ofMinutes(9))
                .expireAt((key, value) -> ends.get(value)));
    Cache<Long, String> cache = caches.get(0);
    cache.get(1L, key -> "sale");
    assertThat(cache.get(2L, key -> "over")).isEqualTo("over");
    cache.put(3L, "no deadline");
    cache.put(3L, "long over");
    cache.put(4L, "never");
    assertThat(cache.getIfPresent(2L)).isNull();
    assertThat(cache.getIfPresent(3L)).isNull();
    advance(ofSeconds(280));
    assertThat(caches).allSatisfy(each -> assertThat(each.get(1L, never())).isEqualTo("sale"));
    advance(ofSeconds(21));
    assertThat(caches)
        .allSatisfy(
            each -> assertThatThrownBy(() -> each.get(1L, FAILING)).hasMessage("database down"));
    assertThat(cache.getIfPresent(4L)).isEqualTo("never");
  }

  @Test
  void staleIfErrorAlsoCoversAReaderThatWaitedForABackgroundRefresh() {
    Cache<Long, String> cache =
        cache(0, EXACT.refreshAhead(ofMinutes(2)).staleIfError(ofMinutes(5)).maxWait(ofMinutes(9)));
    cache.put(1L, "old");
    advance(ofMinutes(9));
    Paused<String> failing = Paused.throwing(new IllegalStateException());
    cache.get(1L, failing);
    failing.awaitLoads(1);
    advance(ofMinutes(2));
    Future<String> reader = rig.fork(() -> cache.get(1L, failing));
    awaitWaiting(1);
    failing.resume();
    assertThat(result(reader)).isEqualTo("old");
  }
}
