package dev.corral.engine.contract;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.result;
import static dev.corral.engine.rig.Rig.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.corral.AsyncCache;
import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.LoadException;
import dev.corral.engine.rig.Paused;
import dev.corral.engine.rig.Rig;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OneLoadTest extends Contract {

  @Test
  void manyCallersOnManyNodesShareOneLoad() {
    List<Cache<Long, String>> caches = caches(3, spec());
    Paused<String> loader = Paused.returning("v");
    List<Future<String>> callers = rig.crowd(48, i -> caches.get(i % 3).get(1L, loader));
    awaitWaiting(47);
    loader.resume();
    assertThat(callers).extracting(Rig::result).containsOnly("v");
    assertThat(loader.loads()).isEqualTo(1);
    assertThat(total(caches, Count.MISSES) + total(caches, Count.SHARED_HITS)).isEqualTo(48);
  }

  @Test
  void aFailureIsSharedOnceAndThenForgotten() {
    Cache<Long, String> cache = cache(0);
    RuntimeException failure = new IllegalStateException("database down");
    Paused<String> loader = Paused.throwing(failure);
    List<Future<Throwable>> callers =
        rig.crowd(64, i -> catchThrowable(() -> cache.get(1L, loader)));
    awaitWaiting(63);
    loader.resume();
    assertThat(callers).extracting(Rig::result).containsOnly(failure);
    assertThat(loader.loads()).isEqualTo(1);
    assertThat(cache.get(1L, key -> "v")).isEqualTo("v");
  }

  @Test
  void aSlowLoadDelaysNoOtherKeyAndNoEvict() {
    Cache<Long, String> cache = cache(0);
    Paused<String> slow = Paused.returning("slow");
    Future<String> loading = rig.fork(() -> cache.get(0L, slow));
    slow.awaitLoads(1);
    range(1, 100).forEach(key -> assertThat(cache.get(key, k -> "v" + k)).isEqualTo("v" + key));
    assertThat(cache.getIfPresent(0L)).isNull();
    cache.evict(0L);
    assertThat(loading).isNotDone();
    slow.resume();
    assertThat(result(loading)).isEqualTo("slow");
  }

  @Test
  void aLoaderMayReadOtherKeysAndItsOwn() {
    Cache<Long, String> cache =
        node(0).cache(spec().tiers(setup.tiers).maxWait(Duration.ofHours(1)));
    assertThat(cache.get(1L, key -> cache.get(2L, other -> "two") + cache.get(1L, same -> "inner")))
        .isEqualTo("twoinner");
    assertThat(cache.getIfPresent(1L)).isEqualTo("twoinner");
    var async = cache.async();
    assertThat(
            result(
                async.get(
                    3L, key -> async.get(3L, same -> CompletableFuture.completedFuture("inner")))))
        .isEqualTo("inner");
  }

  @Test
  void cancellingAWaiterDisturbsNobodyAndACancelledLeaderHandsOver() {
    AsyncCache<Long, String> cache = cache(0).async();
    CountDownLatch started = new CountDownLatch(1);
    CompletableFuture<String> leader =
        cache.get(
            1L,
            key -> {
              started.countDown();
              return new CompletableFuture<>();
            });
    await().until(() -> started.getCount() == 0);
    CompletableFuture<String> quitter =
        cache.get(1L, key -> CompletableFuture.completedFuture("quitter"));
    CompletableFuture<String> waiter =
        cache(1).async().get(1L, key -> CompletableFuture.completedFuture("waiter"));
    awaitWaiting(2);
    quitter.cancel(true);
    assertThat(leader).isNotDone();
    assertThat(waiter).isNotDone();
    leader.cancel(true);
    assertThat(result(waiter)).isEqualTo("waiter");
  }

  @Test
  void anInterruptedLeaderHandsOverAndAnInterruptedWaiterLeaves() {
    Cache<Long, String> cache = node(0).cache(spec().tiers(setup.tiers));
    Paused<String> stuck = Paused.returning("never");
    List<Throwable> thrown = new CopyOnWriteArrayList<>();
    Callable<Boolean> call =
        () -> thrown.add(catchThrowable(() -> cache.get(1L, stuck))) && Thread.interrupted();
    Future<Boolean> leader = rig.fork(call);
    stuck.awaitLoads(1);
    Future<Boolean> quitter = rig.fork(call);
    Future<String> waiter = rig.fork(() -> cache.get(1L, key -> "waiter"));
    awaitWaiting(2);
    quitter.cancel(true);
    await().until(() -> thrown.size() == 1);
    leader.cancel(true);
    assertThat(result(waiter)).isEqualTo("waiter");
    await().until(() -> thrown.size() == 2);
    assertThat(thrown)
        .allSatisfy(
            e ->
                assertThat(e)
                    .isInstanceOf(LoadException.class)
                    .hasCauseInstanceOf(InterruptedException.class));
  }

  @Test
  void afterMaxWaitOneCallerPerNodeLoadsTooAndTheFirstFillWins() {
    List<Cache<Long, String>> caches = caches(2, spec());
    Paused<String> first = Paused.returning("first");
    Future<String> leader = rig.fork(() -> caches.get(0).get(1L, first));
    first.awaitLoads(1);
    Paused<String> second = Paused.returning("second");
    List<Future<String>> waiters = rig.crowd(8, i -> caches.get(1).get(1L, second));
    awaitWaiting(setup.sharesValues() ? 9 : 8);
    advance(Duration.ofSeconds(31));
    second.awaitLoads(1);
    second.resume();
    assertThat(waiters).extracting(Rig::result).containsOnly("second");
    assertThat(second.loads()).isEqualTo(1);
    assertThat(caches.get(0).getIfPresent(1L)).isEqualTo("second");
    first.resume();
    assertThat(result(leader)).isEqualTo("first");
    assertThat(caches.get(0).getIfPresent(1L)).isEqualTo("second");
  }

  @Test
  void afterAnUncacheableResultAllWaitersLoadAtOnce() {
    List<Cache<Long, String>> caches = caches(2, spec().maxValueSize(20));
    Paused<String> first = Paused.returning("x".repeat(50));
    Future<String> leader = rig.fork(() -> caches.get(0).get(1L, first));
    first.awaitLoads(1);
    Paused<String> own = Paused.returning("y".repeat(50));
    List<Future<String>> waiters = rig.crowd(6, i -> caches.get(i % 2).get(1L, own));
    awaitWaiting(setup.sharesValues() ? 7 : 6);
    first.resume();
    own.awaitLoads(6);
    own.resume();
    assertThat(result(leader)).startsWith("x");
    assertThat(waiters).extracting(Rig::result).containsOnly("y".repeat(50));
  }

  @Test
  void maxConcurrentLoadsCapsLoadersWithoutDeadlock() {
    Cache<Long, String> cache =
        node(0).cache(spec().tiers(setup.tiers).maxConcurrentLoads(2).maxWait(Duration.ofHours(1)));
    Paused<String> outer = Paused.returning("v");
    // Each loader goes on to read a key whose own caller is queued behind it.
    List<Future<String>> callers =
        rig.crowd(
            10,
            i -> cache.get((long) i, key -> outer.load(key) + cache.get(100 + key % 3, k -> "")));
    outer.awaitLoads(2);
    List<Future<String>> inner = rig.crowd(3, i -> cache(0, cache.spec()).get(100L + i, key -> ""));
    awaitWaiting(11);
    assertThat(outer.loads()).isEqualTo(2);
    outer.resume();
    assertThat(callers).extracting(Rig::result).containsOnly("v");
    assertThat(inner).extracting(Rig::result).containsOnly("");
  }

  @Test
  void cappedCachesThatLoadFromEachOtherDoNotDeadlock() {
    List<Cache<Long, String>> pair =
        Stream.of("x", "y")
            .map(
                name ->
                    node(0)
                        .cache(
                            CacheSpec.of(name, Long.class, String.class)
                                .maxConcurrentLoads(1)
                                .maxWait(Duration.ofHours(1))))
            .toList();
    CyclicBarrier bothInside = new CyclicBarrier(2);
    List<Future<String>> callers =
        rig.crowd(
            2,
            i ->
                pair.get(i)
                    .get(
                        1L,
                        key -> {
                          bothInside.await();
                          return pair.get(1 - i).get(2L, k -> "v");
                        }));
    assertThat(callers).extracting(Rig::result).containsOnly("v");
  }

  @Test
  void aLeaderThatTimesOutStillFillsTheCache() {
    AsyncCache<Long, String> cache = cache(0).async();
    CompletableFuture<String> source = new CompletableFuture<>();
    CompletableFuture<String> leader = cache.get(1L, key -> source);
    await().until(() -> source.getNumberOfDependents() > 0);
    leader.completeExceptionally(new TimeoutException());
    CompletableFuture<String> next =
        cache.get(1L, key -> CompletableFuture.completedFuture("second load"));
    awaitWaiting(1);
    source.complete("v");
    assertThat(result(next)).isEqualTo("v");
  }

  @Test
  void aWaiterHoldsNoPermit() {
    List<Cache<Long, String>> caches =
        caches(2, spec().maxConcurrentLoads(setup.sharesValues() ? 1 : 2));
    Paused<String> slow = Paused.returning("v");
    Future<String> leader = rig.fork(() -> caches.get(0).get(1L, slow));
    slow.awaitLoads(1);
    Future<String> waiter = rig.fork(() -> caches.get(1).get(1L, slow));
    awaitWaiting(1);
    assertThat(result(rig.fork(() -> caches.get(1).get(2L, key -> "other")))).isEqualTo("other");
    slow.resume();
    assertThat(List.of(leader, waiter)).extracting(Rig::result).containsOnly("v");
  }

  @Test
  void aLoaderThatFansOutLendsItsPlaceToOneNestedLoadAtATime() {
    AsyncCache<Long, String> cache = cache(0, spec().maxConcurrentLoads(1)).async();
    Paused<String> inner = Paused.returning("v");
    Function<Long, CompletableFuture<String>> nested =
        key ->
            CompletableFuture.supplyAsync(
                () -> result(rig.fork(() -> inner.load(key))), rig.threads);
    CompletableFuture<String> outer =
        cache.get(
            0L,
            key ->
                range(1, 11).stream()
                    .map(k -> cache.get(k, nested))
                    .reduce((a, b) -> a.thenCombine(b, String::concat))
                    .orElseThrow());
    awaitWaiting(9);
    inner.awaitLoads(1);
    assertThat(inner.loads()).isEqualTo(1);
    inner.resume();
    assertThat(result(outer)).isEqualTo("v".repeat(10));
  }
}
