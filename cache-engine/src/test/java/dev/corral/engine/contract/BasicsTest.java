package dev.corral.engine.contract;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.result;
import static dev.corral.engine.rig.Rig.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.AsyncCache;
import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.EntryInfo;
import dev.corral.Tiers;
import dev.corral.TypeRef;
import dev.corral.UncacheableValueException;
import dev.corral.engine.rig.Paused;
import dev.corral.engine.rig.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class BasicsTest extends Contract {

  @Test
  void aLoadedValueIsAHitOnEveryNode() {
    Cache<Long, String> cache = cache(0);
    assertThat(cache.getIfPresent(1L)).isNull();
    assertThat(cache.get(1L, key -> "one")).isEqualTo("one");
    assertThat(cache.get(1L, never())).isEqualTo("one");
    assertThat(cache.stats().hits()).isEqualTo(1);
    assertThat(cache.stats().misses()).isEqualTo(2);
    assertThat(cache.stats().loads()).isEqualTo(1);
    assertThat(cache(1).get(1L, never())).isEqualTo("one");
  }

  @Test
  void putEvictAndClearReachEveryNode() {
    Cache<Long, String> here = cache(0);
    Cache<Long, String> there = cache(1);
    Cache<Long, String> other = cache(0, CacheSpec.of("other", Long.class, String.class));
    other.put(1L, "kept");
    here.put(1L, "a");
    here.put(2L, "b");
    assertThat(there.getIfPresent(1L)).isEqualTo("a");
    here.put(1L, "c");
    assertThat(here.getIfPresent(1L)).isEqualTo("c");
    await().until(() -> "c".equals(there.getIfPresent(1L)));
    here.evict(1L);
    assertThat(here.getIfPresent(1L)).isNull();
    await().until(() -> there.getIfPresent(1L) == null);
    assertThat(there.getIfPresent(2L)).isEqualTo("b");
    here.clear();
    assertThat(here.getIfPresent(2L)).isNull();
    await().until(() -> there.getIfPresent(2L) == null);
    assertThat(other.getIfPresent(1L)).isEqualTo("kept");
    there.put(2L, "d");
    assertThat(here.getIfPresent(2L)).isEqualTo("d");
  }

  @Test
  void oneOfManyPutIfAbsentsWins() {
    List<Cache<Long, String>> caches = caches(2, spec());
    caches.get(0).get(1L, key -> null);
    List<String> found =
        rig.crowd(16, i -> caches.get(i % 2).putIfAbsent(1L, "v" + i)).stream()
            .map(Rig::result)
            .toList();
    assertThat(found).containsOnlyOnce((String) null).containsOnly(null, "v" + found.indexOf(null));
  }

  @Test
  void refreshServesTheOldValueUntilItReplacesIt() {
    Cache<Long, String> here = cache(0);
    Cache<Long, String> there = cache(1);
    here.put(1L, "old");
    Paused<String> loader = Paused.returning("new");
    Future<String> refresh = rig.fork(() -> here.refresh(1L, loader));
    loader.awaitLoads(1);
    assertThat(here.get(1L, never())).isEqualTo("old");
    assertThat(there.get(1L, never())).isEqualTo("old");
    loader.resume();
    assertThat(result(refresh)).isEqualTo("new");
    assertThat(here.get(1L, never())).isEqualTo("new");
    await().until(() -> "new".equals(there.get(1L, never())));
  }

  @Test
  void aFailedRefreshKeepsTheOldValueAndOneThatFindsNothingDropsIt() {
    Cache<Long, String> cache = cache(0, spec().nullTtl(Duration.ZERO));
    cache.put(1L, "old");
    assertThatThrownBy(() -> cache.refresh(1L, key -> Integer.toString(Integer.parseInt("x"))))
        .isInstanceOf(NumberFormatException.class);
    assertThat(cache.getIfPresent(1L)).isEqualTo("old");
    assertThat(cache.refresh(1L, key -> null)).isNull();
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void inspectDescribesWithoutCounting() {
    Cache<Long, String> cache =
        cache(0, spec().jitter(Duration.ZERO).tags(key -> Set.of("a:{b}%\n")));
    cache.get(1L, key -> "x".repeat(100));
    cache.get(2L, key -> null);
    EntryInfo info = cache.inspect(1L);
    assertThat(info.state()).isEqualTo(EntryInfo.State.FRESH);
    assertThat(info.tier()).isEqualTo(setup.sharesValues() ? setup.tiers : Tiers.NEAR);
    assertThat(info.timeLeft()).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
    assertThat(info.size()).isBetween(100L, 200L);
    assertThat(info.tags()).containsExactly("a:{b}%\n");
    assertThat(cache.inspect(2L).state()).isEqualTo(EntryInfo.State.NULL);
    assertThat(cache.inspect(3L).state()).isEqualTo(EntryInfo.State.ABSENT);
    assertThat(cache.stats().hits()).isZero();
    assertThat(node(0).monitor().explain("c", "1").state()).isEqualTo(EntryInfo.State.FRESH);
  }

  @Test
  void callersOfOneLoadCannotChangeEachOthersValues() {
    var caches = caches(2, CacheSpec.of("c", Long.class, new TypeRef<List<String>>() {}));
    Paused<List<String>> loader = Paused.returning(new ArrayList<>(List.of("a")));
    List<Future<List<String>>> callers = rig.crowd(4, i -> caches.get(i % 2).get(1L, loader));
    awaitWaiting(3);
    loader.resume();
    for (Future<List<String>> caller : callers) {
      assertThat(result(caller)).containsExactly("a");
      result(caller).add("edit");
    }
    assertThat(caches.get(0).getIfPresent(1L)).containsExactly("a");
  }

  @Test
  void aValueTooLargeIsReturnedUncachedAndItsPutLeavesNoOlderValue() {
    Cache<Long, String> cache = cache(0, spec().maxValueSize(50));
    String large = "x".repeat(100);
    assertThat(cache.get(1L, key -> large)).isEqualTo(large);
    assertThat(cache.get(1L, key -> "small")).isEqualTo("small");
    assertThatThrownBy(() -> cache.put(1L, large)).isInstanceOf(UncacheableValueException.class);
    assertThat(cache.getIfPresent(1L)).isNull();
    assertThat(cache.stats().count(Count.UNCACHEABLE_VALUES)).isEqualTo(2);
  }

  @Test
  void oddNamesAndKeysStayApart() {
    List<String> texts =
        List.of("a", "a:", "{a}", "a:{", "#cache", "%23cache", "*", "a\nb", "\uD800", "é");
    for (String name : texts) {
      Cache<String, String> cache = cache(0, CacheSpec.of(name, String.class, String.class));
      texts.forEach(key -> cache.put(key, texts.indexOf(name) + "/" + texts.indexOf(key)));
    }
    for (String name : texts) {
      Cache<String, String> there = cache(1, CacheSpec.of(name, String.class, String.class));
      texts.forEach(
          key ->
              assertThat(there.getIfPresent(key))
                  .isEqualTo(texts.indexOf(name) + "/" + texts.indexOf(key)));
      cache(0, CacheSpec.of(name, String.class, String.class)).evictAll(texts);
      await().until(() -> texts.stream().allMatch(key -> there.getIfPresent(key) == null));
    }
  }

  @Test
  void operationsThatAreNotAwaitedKeepTheirOrder() {
    AsyncCache<Long, String> cache = cache(0).async();
    for (long key = 0; key < 20; key++) {
      cache.put(key, "a");
      cache.evict(key);
      assertThat(result(cache.getIfPresent(key))).isNull();
      cache.put(key, "b");
      cache.clear();
      cache.put(key, "c");
      cache.put(key, "d");
      assertThat(result(cache.get(key, k -> CompletableFuture.completedFuture("loaded"))))
          .isEqualTo("d");
    }
  }

  @Test
  void aTagsEvictionFollowsAPutThatWasNotAwaited() {
    AsyncCache<Long, String> cache = cache(0, spec().tags(key -> Set.of("t"))).async();
    for (long key = 0; key < 20; key++) {
      CompletableFuture<Void> put = cache.put(key, "v");
      node(0).evictTag("t");
      result(put);
      assertThat(result(cache.getIfPresent(key))).isNull();
    }
  }

  @Test
  void aLongQueueOfWritesToOneKeyDrains() {
    AsyncCache<Long, String> cache = cache(0).async();
    List<CompletableFuture<Void>> writes = new ArrayList<>();
    cache.put(1L, "first");
    range(0, 3000).forEach(i -> writes.add(cache.evict(1L)));
    writes.add(cache.put(1L, "last"));
    writes.forEach(Rig::result);
    assertThat(result(cache.getIfPresent(1L))).isEqualTo("last");
  }

  record Offer(List<String> terms, String id) {
    static final Set<String> WITHDRAWN = ConcurrentHashMap.newKeySet();

    Offer {
      if (WITHDRAWN.contains(id)) {
        throw new IllegalArgumentException("withdrawn");
      }
    }
  }

  @Test
  void aValueThatCanNoLongerBeConstructedIsAMiss() {
    Cache<Long, Offer> cache = cache(0, CacheSpec.of("c", Long.class, Offer.class));
    cache.get(1L, key -> new Offer(new ArrayList<>(), rig.namespace));
    Offer.WITHDRAWN.add(rig.namespace);
    assertThat(cache.get(1L, key -> new Offer(new ArrayList<>(), "next")).id()).isEqualTo("next");
  }
}
