package dev.corral.bench.load;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.CacheStats.Count;
import dev.corral.Tiers;
import dev.corral.bench.Plan;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.CorralClient;
import dev.corral.bench.peer.Product;
import dev.corral.bench.report.Report;
import dev.corral.bench.report.Sample;
import dev.corral.bench.report.Table;
import dev.corral.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;

/** How many round trips one caller waits for, on a link so slow that nothing else counts. */
public final class RoundTrips implements AutoCloseable {
  private static final Duration ROUND_TRIP = Duration.ofMillis(20);

  /** Each call has this many keys to itself, and they share a tag. */
  private static final int KEYS = 100;

  private static final CacheSpec<Long, Product> PLAIN = spec("plain");
  private static final CacheSpec<Long, Product> SHARED = spec("shared").tiers(Tiers.SHARED);
  private static final CacheSpec<Long, Product> TAGGED =
      spec("tagged").tags(key -> Set.of(tagOf(key)));
  private static final CacheSpec<Long, Product> SIGNALS = spec("signals");

  /** The timed call, with the loads that it must make and its target, if it has one. */
  private enum Call {
    HIT(0, 0),
    MISS(1, 2),
    GET_ALL(KEYS, 0),
    PUT(0, 1),
    EVICT(0, 0);

    private final int loads;
    private final int mostTrips;

    Call(int loads, int mostTrips) {
      this.loads = loads;
      this.mostTrips = mostTrips;
    }
  }

  /** A call, and what happens before it, given its key. */
  private record Scene(
      String title, Call call, CacheSpec<Long, Product> cache, LongConsumer before) {}

  private final RedisServer redis = RedisServer.start();
  private final CacheManager caller = node(redis.proxy().url());
  private final CacheManager other = node(redis.url());
  private final AtomicLong loads = new AtomicLong();
  private long nextKey;

  private RoundTrips() {}

  public static void run(Plan plan, Report report) {
    if (plan.among(Contender.CORRAL).isEmpty()) {
      report.say("Not run: it measures Corral alone.");
      return;
    }
    try (var trips = new RoundTrips()) {
      trips.measure(plan.pick(30, 2), plan.pick(15, 3), report);
    }
  }

  private List<Scene> scenes() {
    LongConsumer nothing = key -> {};
    LongConsumer tagUsedHere = key -> read(caller, TAGGED, key + 1);
    LongConsumer tagUsedThere = key -> read(other, TAGGED, key + 1);
    LongConsumer evictTag = key -> other.evictTag(tagOf(key));
    LongConsumer clear = key -> other.cache(PLAIN).clear();
    LongConsumer cached = key -> read(caller, PLAIN, key);
    LongConsumer cachedWithTag = key -> read(caller, TAGGED, key);
    LongConsumer cachedShared = key -> read(caller, SHARED, key);
    return List.of(
        new Scene("Redis hit", Call.HIT, PLAIN, key -> store(PLAIN, key)),
        new Scene("Redis hit, another node's tag", Call.HIT, TAGGED, key -> store(TAGGED, key)),
        new Scene("Miss", Call.MISS, PLAIN, nothing),
        new Scene("Miss, a tag new to the fleet", Call.MISS, TAGGED, nothing),
        new Scene("Miss, a tag used before", Call.MISS, TAGGED, tagUsedHere),
        new Scene("Miss, another node's tag", Call.MISS, TAGGED, tagUsedThere),
        new Scene("Miss after `evictTag`", Call.MISS, TAGGED, cachedWithTag.andThen(evictTag)),
        new Scene(
            "Miss after `evictTag`, a new key", Call.MISS, TAGGED, tagUsedHere.andThen(evictTag)),
        new Scene(
            "Miss after `evictTag` and another node's load under the tag",
            Call.MISS,
            TAGGED,
            cachedWithTag.andThen(evictTag).andThen(tagUsedThere)),
        new Scene("Miss after `clear`", Call.MISS, PLAIN, cached.andThen(clear)),
        new Scene("Miss after `clear`, a new key", Call.MISS, PLAIN, clear),
        new Scene("Miss, `Tiers.SHARED`", Call.MISS, SHARED, nothing),
        new Scene(
            "Miss after `clear`, `Tiers.SHARED`",
            Call.MISS,
            SHARED,
            cachedShared.andThen(key -> other.cache(SHARED).clear())),
        new Scene("`getAll` of 100 misses", Call.GET_ALL, PLAIN, nothing),
        new Scene("`put`", Call.PUT, PLAIN, nothing),
        new Scene("`put`, a tag new to the fleet", Call.PUT, TAGGED, nothing),
        new Scene("`put`, a tag used before", Call.PUT, TAGGED, tagUsedHere),
        new Scene("`put`, another node's tag", Call.PUT, TAGGED, tagUsedThere),
        new Scene("`put` after `clear`", Call.PUT, PLAIN, clear),
        new Scene("`evict`", Call.EVICT, PLAIN, key -> store(PLAIN, key)));
  }

  private void measure(int warmUps, int calls, Report report) {
    List<Scene> scenes = scenes();
    for (int i = 0; i < warmUps; i++) {
      scenes.forEach(scene -> millis(scene, Duration.ZERO, report));
    }
    redis.proxy().toClient().delay(ROUND_TRIP);
    double roundTrip = Pinger.medianMillis(redis.proxy().port(), calls + 2);
    report.say("A `PING` takes %s ms on this link.".formatted(Sample.text(roundTrip)));
    var table = new Table("Round trips waited for", "Median", "Worst", "Target");
    report.say(table);
    boolean missesMeet = true;
    boolean putsMeet = true;
    for (Scene scene : scenes) {
      double[] trips =
          DoubleStream.generate(() -> millis(scene, ROUND_TRIP, report) / roundTrip)
              .limit(calls)
              .sorted()
              .toArray();
      Sample sample = Sample.of(trips);
      report.check(sample.min() > 0.5, scene.title() + " did not wait for Redis");
      int most = scene.call().mostTrips;
      // One call may have met a pause of the machine's.
      boolean met = Math.round(trips[calls - 2]) <= most;
      missesMeet &= met || scene.call() != Call.MISS;
      putsMeet &= met || scene.call() != Call.PUT;
      table.row(
          scene.title(),
          Sample.text(sample.median()),
          Sample.text(sample.max()),
          most == 0 ? "" : "at most " + most);
    }
    report.judge("every kind of miss waits for 2 round trips at most", missesMeet);
    report.judge("every kind of `put` waits for 1", putsMeet);
  }

  /** Sets the scene on a quick link, and times its call on a slow one. */
  private double millis(Scene scene, Duration roundTrip, Report report) {
    redis.proxy().restore();
    long key = nextKey;
    nextKey += 2 * KEYS;
    // A hit first, so that no call profits from a run of misses.
    store(scene.cache(), key + KEYS);
    read(caller, scene.cache(), key + KEYS);
    scene.before().accept(key);
    catchUp();

    Cache<Long, Product> cache = caller.cache(scene.cache());
    long loadsBefore = loads.get();
    redis.proxy().toClient().delay(roundTrip);
    long start = System.nanoTime();
    switch (scene.call()) {
      case HIT, MISS -> cache.get(key, this::load);
      case GET_ALL ->
          cache.getAll(
              LongStream.range(key, key + KEYS).boxed().toList(),
              keys -> keys.stream().collect(toMap(identity(), this::load)));
      case PUT -> cache.put(key, Product.of(key));
      case EVICT -> cache.evict(key);
    }
    long nanos = System.nanoTime() - start;

    long loaded = loads.get() - loadsBefore;
    report.check(loaded == scene.call().loads, scene.title() + " made " + loaded + " loads");
    Product stored = scene.call() == Call.EVICT ? null : Product.of(key);
    await(
        scene.title() + " shows on another node",
        () -> Objects.equals(other.cache(scene.cache()).getIfPresent(key), stored));
    return nanos / 1e6;
  }

  /** Returns once Redis has what both nodes sent, and the caller has heard what was published. */
  private void catchUp() {
    Cache<Long, Product> signals = caller.cache(SIGNALS);
    signals.getIfPresent(nextKey);
    long heard = signals.stats().count(Count.INVALIDATIONS_HEARD);
    other.cache(SIGNALS).evict(0L);
    await("the caller hears", () -> signals.stats().count(Count.INVALIDATIONS_HEARD) > heard);
  }

  private static void await(String what, BooleanSupplier holds) {
    Awaitility.await(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .until(holds::getAsBoolean);
  }

  private void store(CacheSpec<Long, Product> cache, long key) {
    other.cache(cache).put(key, Product.of(key));
    catchUp();
  }

  private void read(CacheManager node, CacheSpec<Long, Product> cache, long key) {
    catchUp();
    node.cache(cache).get(key, this::load);
    catchUp();
  }

  private Product load(Long key) {
    loads.incrementAndGet();
    return Product.of(key);
  }

  private static String tagOf(long key) {
    return "group:" + key / KEYS;
  }

  private static CacheSpec<Long, Product> spec(String name) {
    return CacheSpec.of(name, Long.class, Product.class);
  }

  private static CacheManager node(String url) {
    return CorralClient.metered(CorralClient.builder(url).build());
  }

  @Override
  public void close() {
    caller.close();
    other.close();
    redis.close();
  }
}
