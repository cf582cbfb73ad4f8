package dev.corral.engine.contract;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.result;
import static dev.corral.engine.rig.Rig.rows;
import static dev.corral.engine.rig.Rig.spec;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.Tiers;
import dev.corral.engine.internal.cache.Probe;
import dev.corral.engine.rig.Paused;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Engine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers whose loaders may see the source as it was, as in a read-only transaction. */
class SnapshotTest extends Contract {

  /** A transaction that begins now, on that node. */
  private Cache<Long, String> transaction(int node) {
    Engine engine = (Engine) node(node);
    CacheView<Long, String> view = engine.cache(spec().tiers(setup.tiers));
    Cache<Long, String> dated = view.fromSnapshot(engine.moment());
    return setup.async ? new ViaAsync<>(dated, rig.threads) : dated;
  }

  private List<Cache<Long, String>> transactions(int count) {
    return IntStream.range(0, count).mapToObj(i -> transaction(i % 2)).toList();
  }

  private void evictEverywhere() {
    List<Cache<Long, String>> caches = caches(2, spec());
    long heard = caches.get(1).stats().count(Count.INVALIDATIONS_HEARD);
    // On a thread that reads nothing afterwards.
    result(
        CompletableFuture.runAsync(
            () -> caches.get(0).evict(1L), task -> new Thread(task).start()));
    if (setup.sharesValues()) {
      await().until(() -> caches.get(1).stats().count(Count.INVALIDATIONS_HEARD) > heard);
    }
  }

  @Test
  void anOutdatedLeaderHoldsNobodyUpAndCostsOneLoad() {
    List<Cache<Long, String>> old = transactions(10);
    evictEverywhere();
    Paused<String> outdated = Paused.returning("old");
    Future<String> leader = rig.fork(() -> old.get(0).get(1L, outdated));
    outdated.awaitLoads(1);

    List<Cache<Long, String>> current = transactions(90);
    Paused<String> fresh = Paused.returning("new");
    List<Future<String>> callers =
        new ArrayList<>(rig.crowd(90, i -> current.get(i).get(1L, fresh)));
    fresh.awaitLoads(1);
    awaitWaiting(setup.sharesValues() ? 90 : 89);
    callers.addAll(rig.crowd(9, i -> old.get(i + 1).get(1L, never())));
    awaitWaiting(setup.sharesValues() ? 99 : 98);
    outdated.resume();
    assertThat(result(leader)).isEqualTo("old");
    fresh.resume();

    assertThat(callers).extracting(Rig::result).containsOnly("new");
    assertThat(fresh.loads()).isEqualTo(1);
    assertThat(cache(1).getIfPresent(1L)).isEqualTo("new");
  }

  @Test
  void transactionsThatAreAllOutdatedShareOneLoadOnEachNodeAndStoreNothing() {
    List<Cache<Long, String>> old = transactions(100);
    if (setup.tiers == Tiers.SHARED) {
      // Its promise leaves no room for an eviction that is heard late, so the newest must lead.
      old = Collections.nCopies(50, old.subList(0, 2)).stream().flatMap(List::stream).toList();
    }
    List<Cache<Long, String>> readers = old;
    evictEverywhere();
    Paused<String> first = Paused.returning("old");
    Future<String> leader = rig.fork(() -> readers.get(0).get(1L, first));
    first.awaitLoads(1);
    Paused<String> second = Paused.returning("old");
    List<Future<String>> callers = rig.crowd(99, i -> readers.get(i + 1).get(1L, second));
    awaitWaiting(setup.sharesValues() ? 100 : 99);

    first.resume();
    result(leader);
    if (setup.sharesValues()) {
      second.awaitLoads(1);
      await().until(() -> callers.stream().filter(Future::isDone).count() == 49);
      // Those that were still giving a current caller time to come have noticed the load by then.
      await().during(Duration.ofMillis(150)).until(() -> Probe.waits(rig.nodes()) <= 49);
    }
    second.resume();

    assertThat(callers).extracting(Rig::result).containsOnly("old");
    assertThat(second.loads()).isEqualTo(setup.sharesValues() ? 1 : 0);
    assertThat(cache(0).getIfPresent(1L)).isNull();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOutdatedLoadServesNobodyWhoHasSeenAChangeSinceItsSnapshot(boolean ownChange) {
    Cache<Long, String> oldest = transaction(0);
    Cache<Long, String> asOld = transaction(0);
    evictEverywhere();
    Cache<Long, String> newer = transaction(0);
    evictEverywhere();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    rig.own(thread::shutdownNow);
    if (ownChange) {
      result(thread.submit(() -> cache(0).evict(1L)));
    }
    Paused<String> outdated = Paused.returning("v1");
    Future<String> leader = rig.fork(() -> oldest.get(1L, outdated));
    outdated.awaitLoads(1);

    Future<String> reader = thread.submit(() -> (ownChange ? asOld : newer).get(1L, key -> "v2"));
    await().until(() -> reader.isDone() || Probe.waits(rig.nodes()) > 0);
    outdated.resume();

    assertThat(List.of(leader, reader)).extracting(Rig::result).containsExactly("v1", "v2");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aTransactionThatGivesUpOnARefreshCannotOutliveIt(int node) {
    Engine engine = (Engine) node(node);
    CacheView<Long, String> view = engine.cache(spec().tiers(setup.tiers));
    Cache<Long, String> old =
        view.fromSnapshot(engine.moment()).waitingAtMost(Duration.ofMillis(1));
    Paused<String> slow = Paused.returning("new");
    Future<String> refresh = rig.fork(() -> cache(0).refresh(1L, slow));
    slow.awaitLoads(1);
    assertThat(old.get(1L, key -> "old")).isEqualTo("old");

    slow.resume();
    result(refresh);

    assertThat(cache(0).get(1L, key -> "new")).isEqualTo("new");
    await().until(() -> "new".equals(cache(node).getIfPresent(1L)));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void theNewestOutdatedCallerLoadsForTheRestEvenIfTheEvictionIsLostAmongOthers(int others) {
    List<Cache<Long, String>> old = Stream.generate(() -> transaction(0)).limit(30).toList();
    evictEverywhere();
    result(
        CompletableFuture.runAsync(
            () -> cache(0).evictAll(range(2, 2 + others)), task -> new Thread(task).start()));
    Paused<String> first = Paused.returning("old");
    Paused<String> rest = Paused.returning("old");
    List<Future<String>> callers =
        new ArrayList<>(List.of(rig.fork(() -> old.get(0).get(1L, first))));
    first.awaitLoads(1);
    for (Cache<Long, String> newer : old.subList(1, 30)) {
      callers.add(rig.fork(() -> newer.get(1L, rest)));
      awaitWaiting(callers.size() - 1);
    }

    first.resume();
    await().until(() -> rest.loads() > 0 || callers.stream().allMatch(Future::isDone));
    await().during(Duration.ofMillis(100)).until(() -> rest.loads() <= 1);
    rest.resume();

    assertThat(callers).extracting(Rig::result).containsOnly("old");
    assertThat(rest.loads()).isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aRefreshFromASnapshotDoesNotBeatOneThatIsRunning(int node) {
    cache(0).put(1L, "old");
    await().until(() -> "old".equals(cache(node).getIfPresent(1L)));
    Cache<Long, String> old = transaction(node);
    Paused<String> current = Paused.returning("new");
    Future<String> refresh = rig.fork(() -> cache(0).refresh(1L, current));
    current.awaitLoads(1);

    assertThat(old.refresh(1L, key -> "old")).isEqualTo("old");
    current.resume();
    result(refresh);

    assertThat(cache(0).getIfPresent(1L)).isNotEqualTo("old");
  }

  @Test
  void anEvictionCountsForACacheThatIsCreatedAfterIt() {
    Engine engine = (Engine) node(0);
    long began = engine.moment();
    cache(1).evict(1L);
    // It has been heard once a later one has.
    var marker = CacheSpec.of("marker", Long.class, String.class);
    cache(0, marker).get(1L, key -> "v");
    cache(1, marker).evict(1L);
    await().until(() -> cache(0, marker).getIfPresent(1L) == null);

    engine.cache(spec().tiers(setup.tiers)).fromSnapshot(began).get(1L, key -> "old");

    assertThat(cache(0).getIfPresent(1L)).isNull();
  }

  @Test
  void aBulkLoadFromASnapshotStoresTheKeysThatHaveNotChanged() {
    Cache<Long, String> old = transaction(0);
    evictEverywhere();

    assertThat(old.getAll(range(1, 3), Rig::rows)).isEqualTo(rows(range(1, 3)));

    Rig.awaitFill(old, 2L);
    assertThat(cache(1).getIfPresent(1L)).isNull();
    assertThat(cache(1).getIfPresent(2L)).isEqualTo("v2");
  }
}
