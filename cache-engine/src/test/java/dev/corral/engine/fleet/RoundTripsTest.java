package dev.corral.engine.fleet;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.result;
import static dev.corral.engine.rig.Rig.rows;
import static dev.corral.engine.rig.Rig.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.Tiers;
import dev.corral.engine.internal.cache.Probe;
import dev.corral.engine.rig.Paused;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Engine;
import dev.corral.testing.RedisServer;
import dev.corral.testing.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The replies that callers do not wait for, and the races that this must not lose. */
class RoundTripsTest {
  private static final CacheSpec<Long, String> TAGGED = spec().tags(key -> Set.of("t"));

  private final Rig rig = new Rig();
  private final RedisServer redis = rig.own(RedisServer.start());
  private final TcpProxy proxy = redis.proxy();
  private final Engine far = node(proxy.url());
  private final Engine near = node(redis.url());
  private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();

  @AfterEach
  void close() throws Exception {
    proxy.restore();
    rig.close();
  }

  /** One that neither gives up on a held reply, nor stops trusting what it has heard. */
  private Engine node(String url) {
    return (Engine)
        rig.node(
            List.of(url),
            settings -> {
              settings.redisTimeout = Duration.ofMinutes(1);
              settings.maxStaleness = Duration.ofMinutes(1);
              settings.leaseTtl = Duration.ofMinutes(1);
              settings.executor = step -> steps.add(step);
            });
  }

  /** Runs an asynchronous call's steps, which otherwise stand still, until that is true. */
  private void stepUntil(BooleanSupplier done) {
    await()
        .until(
            () -> {
              Runnable step = done.getAsBoolean() ? null : steps.poll();
              if (step != null) {
                step.run();
              }
              return done.getAsBoolean();
            });
  }

  private void holdReplies() {
    proxy.nonSubscribers().toClient().hold();
  }

  private void awaitKey(String key) {
    await().until(() -> redis.call("EXISTS", key).equals(1L));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMissWaitsForNothingAfterItsLoadAndItsNodesNextReadIsANearHit(boolean fromSnapshot) {
    CacheView<Long, String> cache = far.cache(TAGGED);
    Cache<Long, String> view = fromSnapshot ? cache.fromSnapshot(far.moment()) : cache;
    Paused<String> loader = Paused.returning("v");
    Future<String> miss = rig.fork(() -> view.get(1L, loader));
    loader.awaitLoads(1);
    // Its reply comes behind all that went with the lease.
    assertThat(cache.getIfPresent(2L)).isNull();
    holdReplies();
    loader.resume();
    assertThat(result(miss)).isEqualTo("v");

    CompletableFuture<String> next = cache.async().getIfPresent(1L);
    awaitKey(rig.key(1));
    assertThat(near.cache(TAGGED).getIfPresent(1L)).isEqualTo("v");
    proxy.restore();
    stepUntil(next::isDone);
    assertThat(next.join()).isEqualTo("v");
    assertThat(cache.stats().count(Count.NEAR_HITS)).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"BOTH", "SHARED"})
  void aFillThatRedisRefusesIsServedToNobodyElseEvenOnANodeThatHasNotHeard(Tiers tiers) {
    Cache<Long, String> deaf = far.cache(spec().tiers(tiers));
    Paused<String> loader = Paused.returning("old");
    Future<String> miss = rig.fork(() -> deaf.get(1L, loader));
    loader.awaitLoads(1);
    proxy.subscribers().toClient().blackHole();
    holdReplies();
    near.cache(spec().tiers(tiers)).evict(1L);
    loader.resume();
    assertThat(result(miss)).isEqualTo("old");

    CompletableFuture<String> next = deaf.async().getIfPresent(1L);
    assertThat(next).isNotDone();
    proxy.restore();
    stepUntil(next::isDone);
    assertThat(next.join()).isNull();
    assertThat(deaf.stats().count(Count.LOADS_OVERTAKEN)).isEqualTo(1);
  }

  @Test
  void closingWaitsForAFillThatHasToBeSentAgain() {
    Cache<Long, String> cache = far.cache(spec());
    cache.get(0L, key -> "so that the script counts as loaded");
    cache.get(
        1L,
        key -> {
          redis.call("SCRIPT", "FLUSH");
          proxy.delay(Duration.ofMillis(50));
          return "v";
        });
    far.close();
    assertThat(near.cache(spec()).getIfPresent(1L)).isEqualTo("v");
  }

  @Test
  void aLeaseIsAskedForBeforeItsNewTokensAreKnown() {
    holdReplies();
    Future<?> offer = rig.fork(() -> offer(far.cache(TAGGED), "v"));
    awaitKey(rig.key(1) + ":lease");
    proxy.restore();
    result(offer);
    assertThat(near.cache(TAGGED).get(1L, never())).isEqualTo("v");
  }

  @Test
  void anOfferLeavesACachedKeyAloneWhenRedisIsFull() {
    CacheView<Long, String> cache = far.cache(spec());
    cache.put(1L, "cached");
    redis.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
    redis.call("CONFIG", "SET", "maxmemory", "1");
    cache.offer(1L, "offered");
    assertThat(cache.getIfPresent(1L)).isEqualTo("cached");
  }

  private static Void offer(CacheView<Long, String> cache, String value) {
    cache.offer(1L, value);
    return null;
  }

  @Test
  void aLeaseIsNotTakenFromItsHolderForATokenThatIsOnlyExpected() {
    Cache<Long, String> late = far.cache(spec());
    late.put(0L, "so that it knows the token");
    proxy.subscribers().toClient().hold();
    near.cache(spec()).clear();
    Paused<String> loader = Paused.returning("one");
    rig.fork(() -> near.cache(spec()).get(1L, loader));
    loader.awaitLoads(1);
    CompletableFuture<String> second =
        late.async().get(1L, key -> CompletableFuture.completedFuture("two"));

    // The clear is heard behind the lease's reply, so the next try has no token to go by.
    await().until(() -> !steps.isEmpty());
    proxy.restore();
    await().until(() -> late.stats().count(Count.CLEARS) == 1);
    stepUntil(() -> second.isDone() || late.stats().count(Count.LEASE_WAITS) > 0);
    loader.resume();
    stepUntil(second::isDone);
    assertThat(second.join()).isEqualTo("one");
  }

  @Test
  void anEchoThatRanBeforeItsLeaseVouchesForNothing() {
    CacheView<Long, String> cache = far.cache(spec());
    cache.get(0L, key -> "so that the script counts as loaded");
    assertThat(cache.getIfPresent(0L)).isNotNull();
    redis.call("SCRIPT", "FLUSH");
    long published = redis.commandCounts().getOrDefault("publish", 0L);
    CacheView<Long, String> old = cache.fromSnapshot(far.moment());
    holdReplies();
    Future<?> offer = rig.fork(() -> offer(old, "old"));
    await().until(() -> redis.commandCounts().getOrDefault("publish", 0L) > published);

    // The echo is on its way, the eviction's message is slow, and the lease is asked for again.
    proxy.subscribers().toClient().delay(Duration.ofMillis(300));
    near.cache(spec()).evict(1L);

    proxy.restore();
    result(offer);
    assertThat(cache.getIfPresent(1L)).isNull();
    assertThat(near.cache(spec()).getIfPresent(1L)).isNull();
  }

  @Test
  void anEntryThatOnlyAnUnheardClearMakesLookOldIsStillAHit() {
    Cache<Long, String> deaf = far.cache(spec());
    deaf.get(0L, key -> "so that it knows the token");
    proxy.subscribers().toClient().hold();
    near.cache(spec()).clear();
    near.cache(spec()).put(1L, "new");
    assertThat(deaf.get(1L, never())).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPutIsInRedisBeforeAnyReplyHasCome(boolean tagIsKnown) {
    Cache<Long, String> cache = far.cache(TAGGED);
    if (tagIsKnown) {
      cache.put(0L, "earlier");
    }
    holdReplies();
    CompletableFuture<Void> put = cache.async().put(1L, "v");
    await().until(() -> "v".equals(near.cache(TAGGED).getIfPresent(1L)));
    assertThat(put).isNotDone();
  }

  @Test
  void aPutUnderTheWrongTokensIsWrittenAgainOverWhatALoadHasStoredInBetween() {
    Cache<Long, String> other = near.cache(TAGGED);
    other.put(0L, "so that the tag has a token, which the far node does not know");
    holdReplies();
    CompletableFuture<Void> put = far.cache(TAGGED).async().put(1L, "new");
    awaitKey(rig.key(1));
    assertThat(other.get(1L, key -> "old")).isEqualTo("old");
    assertThat(other.getIfPresent(1L)).isNotEqualTo("new");
    proxy.restore();
    stepUntil(put::isDone);
    assertThat(far.cache(TAGGED).getIfPresent(1L)).isEqualTo("new");
  }

  @Test
  void anEntryThatAnOldTokenHasRejectedIsStillAHitIfAnotherCallLearnsTheNewOne() {
    Cache<Long, String> deaf = far.cache(spec());
    deaf.put(0L, "so that it knows the token");
    proxy.subscribers().toClient().hold();
    CacheView<Long, String> other = near.cache(spec());
    other.clear();
    other.put(1L, "v1");
    // This one's check takes a round trip more, in which the new token is learned.
    other.tagged(Set.of("t")).put(2L, "v2");
    CompletableFuture<Map<Long, String>> all =
        deaf.async().getAll(range(1, 3), keys -> CompletableFuture.completedFuture(Map.of()));
    if (!all.isDone()) {
      await().until(() -> !steps.isEmpty());
      steps.remove().run();
    }
    assertThat(deaf.getIfPresent(2L)).isEqualTo("v2");
    stepUntil(all::isDone);
    assertThat(all.join()).isEqualTo(rows(range(1, 3)));
  }

  @Test
  void aPutDoesNotOutliveALaterEvictionOfItsNewTagWhenRedisHasForgottenItsScripts() {
    Cache<Long, String> cache = far.cache(spec().tags(key -> Set.of("t" + key)));
    cache.put(0L, "so that the script counts as loaded");
    redis.call("SCRIPT", "FLUSH");
    holdReplies();
    CompletableFuture<?> both =
        CompletableFuture.allOf(cache.async().put(1L, "v"), far.evictTagAsync("t1"));
    awaitKey(rig.key(1));
    proxy.restore();
    stepUntil(both::isDone);
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPutAfterAMissDoesNotOutliveARefreshWhoseLeaseItMeets(boolean keyHasEntry) {
    Cache<Long, String> other = near.cache(spec());
    CacheView<Long, String> cache = far.cache(spec());
    if (keyHasEntry) {
      cache.put(1L, "old");
    }
    CacheView<Long, String> missed = cache.fromSnapshot(far.moment());
    Paused<String> loader = Paused.returning("new");
    Future<String> refresh = rig.fork(() -> other.refresh(1L, loader));
    loader.awaitLoads(1);
    missed.putUnlessChanged(1L, "old");
    loader.resume();
    result(refresh);
    assertThat(other.getIfPresent(1L)).isNotEqualTo("old");
  }

  @Test
  void aWaiterIsHandedASmallValueAndAsksRedisNothing() {
    String value = "%n %p %%\n}";
    Paused<String> loader = Paused.returning(value);
    // Tags are in the entry as they are, so these bytes need escaping.
    var spec = spec().tags(key -> Set.of("%n %p\n}", "x".repeat('\n' - "#tag:{}".length())));
    rig.fork(() -> near.cache(spec).get(1L, loader));
    loader.awaitLoads(1);
    Cache<Long, String> waiter = far.cache(spec);
    Future<String> waiting = rig.fork(() -> waiter.get(1L, never()));
    await().until(() -> waiter.stats().count(Count.LEASE_WAITS) == 1);
    holdReplies();
    loader.resume();
    assertThat(result(waiting)).isEqualTo(value);
    assertThat(waiter.getIfPresent(1L)).isEqualTo(value);
  }

  @Test
  void aHandedValueThatIsEvictedBeforeItsWaiterRunsIsNotKept() {
    Paused<String> loader = Paused.returning("old");
    Future<String> first = rig.fork(() -> near.cache(spec()).get(1L, loader));
    loader.awaitLoads(1);
    Cache<Long, String> waiter = far.cache(spec());
    CompletableFuture<String> waiting =
        waiter.async().get(1L, key -> CompletableFuture.completedFuture("new"));
    stepUntil(() -> waiter.stats().count(Count.LEASE_WAITS) == 1);
    loader.resume();
    result(first);
    await().until(() -> !steps.isEmpty());
    waiter.evict(1L);
    stepUntil(waiting::isDone);
    assertThat(waiter.getIfPresent(1L)).isEqualTo("new");
  }

  @Test
  void aHandedValueIsNotTakenByANodeThatCannotVouchForWhatItHears() {
    var spec = spec().ttl(Duration.ofHours(1)).maxWait(Duration.ofMinutes(10));
    Paused<String> loader = Paused.returning("old");
    rig.fork(() -> near.cache(spec).get(1L, loader));
    loader.awaitLoads(1);
    Cache<Long, String> waiter = far.cache(spec);
    CompletableFuture<String> waiting =
        waiter.async().get(1L, key -> CompletableFuture.completedFuture("new"));
    stepUntil(() -> waiter.stats().count(Count.LEASE_WAITS) == 1);
    loader.resume();
    await().until(() -> !steps.isEmpty());
    proxy.subscribers().toClient().hold();
    near.cache(spec).evict(1L);
    rig.clock.advance(Duration.ofMinutes(2));
    stepUntil(waiting::isDone);
    assertThat(waiting.join()).isEqualTo("new");
  }

  @Test
  void aValueFromAnotherDatabaseOnTheSameChannelIsNotTaken() {
    Paused<String> own = Paused.returning("own");
    rig.fork(() -> near.cache(spec()).get(1L, own));
    own.awaitLoads(1);
    Cache<Long, String> waiter = far.cache(spec());
    Future<String> waiting = rig.fork(() -> waiter.get(1L, never()));
    await().until(() -> waiter.stats().count(Count.LEASE_WAITS) == 1);

    // With the same token, only the lease tells the two loads apart.
    String token = rig.namespace + ":#cache:{c}";
    redis.call("COPY", token, token, "DB", "1");
    Paused<String> foreign = Paused.returning("foreign");
    Cache<Long, String> holder = node(redis.url() + "/1").cache(spec());
    Cache<Long, String> itsWaiter = node(redis.url() + "/1").cache(spec());
    rig.fork(() -> holder.get(1L, foreign));
    foreign.awaitLoads(1);
    Future<String> served = rig.fork(() -> itsWaiter.get(1L, never()));
    await().until(() -> itsWaiter.stats().count(Count.LEASE_WAITS) == 1);
    foreign.resume();
    assertThat(result(served)).isEqualTo("foreign");
    await().until(() -> waiting.isDone() || waiter.stats().count(Count.LEASE_WAITS) == 2);
    own.resume();
    assertThat(result(waiting)).isEqualTo("own");
  }

  @Test
  void missesThatShareAScriptStillRespectLeasesWakeWaitersAndLoseToEvictions() {
    CacheManager third = node(redis.url());
    Cache<Long, String> other = near.cache(spec());
    Paused<String> elsewhere = Paused.returning("v1");
    rig.fork(() -> other.get(1L, elsewhere));
    elsewhere.awaitLoads(1);
    Paused<Map<Long, String>> loader = Paused.returning(rows(range(2, 200)));
    Cache<Long, String> cache = far.cache(spec());
    Future<Map<Long, String>> all = rig.fork(() -> cache.getAll(range(1, 200), loader::load));
    loader.awaitLoads(1);
    Future<String> waiting = rig.fork(() -> third.cache(spec()).get(150L, never()));
    await().until(() -> Probe.waits(List.of(third)) > 0);
    proxy.subscribers().toClient().hold();
    other.evict(151L);
    loader.resume();
    assertThat(result(waiting)).isEqualTo("v150");
    assertThat(third.cache(spec()).stats().count(Count.LEASE_WAITS)).isEqualTo(1);
    proxy.restore();
    elsewhere.resume();

    assertThat(result(all)).isEqualTo(rows(range(1, 200)));
    assertThat(loader.loads()).isEqualTo(1);
    assertThat(cache.getIfPresent(151L)).isNull();
    assertThat(other.getAll(range(152, 200), missing -> Map.of())).isEqualTo(rows(range(152, 200)));
    assertThat(other.getIfPresent(151L)).isNull();
  }
}
