package dev.corral.bench.load;

import static dev.corral.bench.peer.Contender.CORRAL;
import static dev.corral.bench.peer.Contender.CORRAL_SHARED;
import static dev.corral.bench.peer.Contender.JETCACHE;
import static dev.corral.bench.peer.Contender.LETTUCE;
import static dev.corral.bench.peer.Contender.REDISSON;
import static dev.corral.bench.peer.Contender.SPRING;
import static dev.corral.bench.peer.Contender.SPRING_LOCKING;

import dev.corral.CacheStats;
import dev.corral.bench.Plan;
import dev.corral.bench.peer.Client;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.CorralClient;
import dev.corral.bench.peer.Product;
import dev.corral.bench.report.Report;
import dev.corral.bench.report.Sample;
import dev.corral.bench.report.Target;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongConsumer;

/** Hits in Redis, misses and bulk reads a second, beside bare Lettuce. */
public final class Throughput {
  private static final int BATCH = 100;
  private static final int VIRTUAL_THREADS = 10_000;

  /** So small a part of the keys that reads miss the near tier, and still pay for filling it. */
  private static final int NEAR_ENTRIES = 100;

  private static final double LEAST_SHARE_FROM_REDIS = 0.98;

  private enum Work {
    HIT,
    MISS,
    HIT_THEN_MISS,
    GET_ALL
  }

  /** How work is offered: by which threads, over how many keys, and for how long. */
  private record Load(
      ThreadFactory factory, int threads, int keys, int warmUps, int rounds, int millis) {
    static Load of(Plan plan) {
      return new Load(
          Thread::new,
          Driver.THREADS,
          10_000,
          plan.pick(5, 2),
          plan.pick(5, 2),
          plan.pick(650, 300));
    }
  }

  private record Entrant(Fleet fleet, Lane lane, RedisInfo before) {}

  private Throughput() {}

  public static void redisHit(Plan plan, Report report) {
    compare(
        report,
        "Redis hit, 32 threads",
        Work.HIT,
        Load.of(plan),
        plan.among(CORRAL, CORRAL_SHARED, LETTUCE, SPRING, SPRING_LOCKING, JETCACHE, REDISSON),
        Map.of(CORRAL, Target.atLeast(0.9), CORRAL_SHARED, Target.atLeast(0.75)));
  }

  public static void miss(Plan plan, Report report) {
    compare(
        report,
        "Miss and fill, 32 threads",
        Work.MISS,
        Load.of(plan),
        plan.among(CORRAL, LETTUCE, SPRING, SPRING_LOCKING, JETCACHE, REDISSON),
        Map.of(CORRAL, Target.atLeast(0.5)));
    // Corral skips the first read while every key is absent, which hits in between prevent.
    compare(
        report,
        "A Redis hit, then a miss and fill",
        Work.HIT_THEN_MISS,
        Load.of(plan),
        plan.among(CORRAL, LETTUCE),
        Map.of());
  }

  public static void getAll(Plan plan, Report report) {
    var load =
        new Load(Thread::new, 4, 20_000, plan.pick(4, 2), plan.pick(5, 2), plan.pick(500, 300));
    compare(
        report,
        "getAll of 100 keys, 4 threads",
        Work.GET_ALL,
        load,
        plan.among(CORRAL, LETTUCE, JETCACHE, REDISSON),
        Map.of(CORRAL, Target.atLeast(0.8)));
  }

  public static void virtual(Plan plan, Report report) throws ReflectiveOperationException {
    if (Runtime.version().feature() < 21) {
      report.say(
          "Not run: virtual threads need JDK 21 or later. Name one with `--virtual-jdk DIR` or `JAVA_HOME`.");
      return;
    }
    // By reflection, since this module compiles for Java 17.
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    var factory =
        (ThreadFactory)
            Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    var load = new Load(factory, VIRTUAL_THREADS, 50_000, plan.pick(2, 1), plan.pick(3, 1), 800);
    List<Contender> contenders = plan.among(CORRAL, LETTUCE, JETCACHE);
    report.say("On Java " + Runtime.version() + ".");
    compare(report, "Redis hit, 10,000 virtual threads", Work.HIT, load, contenders, Map.of());
    compare(report, "Miss and fill, 10,000 virtual threads", Work.MISS, load, contenders, Map.of());
  }

  private static void compare(
      Report report,
      String title,
      Work work,
      Load load,
      List<Contender> contenders,
      Map<Contender, Target> targets) {
    Map<Contender, Entrant> entrants = new EnumMap<>(Contender.class);
    contenders.forEach(contender -> entrants.put(contender, enter(contender, work, load)));
    String warmth =
        Lane.race(
            entrants.values().stream().map(Entrant::lane).toList(),
            load.warmUps(),
            load.rounds(),
            load.millis());

    Report.Figures figures = report.figures(title, "calls/s");
    report.say(warmth);
    Entrant base = entrants.get(LETTUCE);
    entrants.forEach(
        (contender, entrant) -> {
          String seen =
              work == Work.MISS || work == Work.HIT_THEN_MISS
                  ? checkMisses(report, contender, entrant)
                  : checkHits(report, contender, entrant, work == Work.HIT ? 1 : BATCH);
          figures.row(
              contender.title(),
              entrant.lane().perSecond,
              base == null ? null : base.lane().perSecond,
              targets.get(contender),
              seen);
          entrant.fleet().close();
        });
  }

  private static Entrant enter(Contender contender, Work work, Load load) {
    var fleet = new Fleet(contender, 1, work == Work.MISS ? 10_000 : NEAR_ENTRIES, Product::of);
    if (work != Work.MISS) {
      fleet.fill(load.keys());
    }
    LongConsumer operation =
        switch (work) {
          case HIT -> n -> fleet.read(0, n % load.keys());
          case MISS -> n -> fleet.read(0, n);
          case HIT_THEN_MISS ->
              n -> {
                fleet.read(0, n % load.keys());
                fleet.read(0, load.keys() + n);
              };
          case GET_ALL -> n -> readBatch(fleet, n * BATCH % load.keys());
        };
    return new Entrant(
        fleet, new Lane(load.factory(), load.threads(), operation), RedisInfo.of(fleet.redis));
  }

  private static void readBatch(Fleet fleet, long first) {
    Set<Long> keys = new LinkedHashSet<>(2 * BATCH);
    for (long key = first; key < first + BATCH; key++) {
      keys.add(key);
    }
    int found = fleet.node(0).getAll(keys).size();
    if (found != BATCH) {
      throw new IllegalStateException("getAll found " + found + " of " + BATCH + " keys");
    }
  }

  private static String checkHits(
      Report report, Contender contender, Entrant entrant, int keysPerCall) {
    Fleet fleet = entrant.fleet();
    RedisInfo after = RedisInfo.of(fleet.redis);
    double reads = (double) entrant.lane().operations() * keysPerCall;
    report.check(
        fleet.loads() == 0, contender + " loaded " + fleet.loads() + " keys that were cached");
    double share;
    if (fleet.node(0) instanceof CorralClient<?, ?> corral) {
      share = corral.stats().count(CacheStats.Count.SHARED_HITS) / reads;
    } else if (contender == REDISSON && keysPerCall > 1) {
      // One HMGET counts as one hit, however many fields it reads.
      share =
          (after.number("keyspace_hits") - entrant.before().number("keyspace_hits"))
              * keysPerCall
              / reads;
    } else {
      share = (after.number("keyspace_hits") - entrant.before().number("keyspace_hits")) / reads;
    }
    String percent = Sample.text(100 * Math.min(1, share)) + "% from Redis";
    report.check(share >= LEAST_SHARE_FROM_REDIS, contender + " read only " + percent);
    return percent + ", " + redisCost(entrant, after);
  }

  private static String checkMisses(Report report, Contender contender, Entrant entrant) {
    Fleet fleet = entrant.fleet();
    String cost = redisCost(entrant, RedisInfo.of(fleet.redis));
    long misses = entrant.lane().operations();
    long loads = fleet.loads();
    report.check(
        loads == misses, contender + " made " + loads + " loads for " + misses + " misses");
    Client<Long, Product> newcomer = fleet.join();
    Driver.each(8, 500, i -> newcomer.get(i * misses / 500));
    report.check(
        fleet.loads() == loads,
        contender + " had not stored " + (fleet.loads() - loads) + " of 500 sampled keys in Redis");
    return cost;
  }

  private static String redisCost(Entrant entrant, RedisInfo after) {
    double calls = (double) entrant.lane().operations();
    RedisInfo before = entrant.before();
    return "%s commands and %s us of Redis's CPU a call"
        .formatted(
            Sample.text(
                (after.number("total_commands_processed")
                        - before.number("total_commands_processed"))
                    / calls),
            Sample.text((after.cpuMicros() - before.cpuMicros()) / calls));
  }
}
