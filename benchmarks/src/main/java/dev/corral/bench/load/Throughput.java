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

  /** Peers that poll for locks. They would take long on the delayed link, and win nothing. */
  static final Set<Contender> LOOPBACK_ONLY = Set.of(SPRING_LOCKING, REDISSON);

  private enum Work {
    HIT("Redis hit, 32 threads"),
    MISS("Miss and fill, 32 threads"),
    HIT_THEN_MISS("A Redis hit, then a miss and fill"),
    GET_ALL("getAll of 100 keys, 4 threads");

    private final String title;

    Work(String title) {
      this.title = title;
    }
  }

  /** How work is offered: by which threads, over how many keys, and for how long. */
  private record Load(
      ThreadFactory factory, int threads, int keys, int warmUps, int rounds, int millis) {
    static Load of(Plan plan, Work work) {
      boolean bulk = work == Work.GET_ALL;
      return new Load(
          Thread::new,
          bulk ? 4 : Driver.THREADS,
          bulk ? 20_000 : 10_000,
          plan.pick(5, 2),
          plan.pick(5, 2),
          plan.pick(650, 300));
    }

    /** For code that has just been warmed up on another route. */
    Load warmed() {
      return new Load(factory, threads, keys, 1, Math.min(3, rounds), millis);
    }
  }

  private record Entrant(Fleet fleet, Lane lane, RedisInfo before) {}

  private Throughput() {}

  public static void redisHit(Plan plan, Report report) {
    onBothLinks(
        plan,
        report,
        Work.HIT,
        plan.among(CORRAL, CORRAL_SHARED, LETTUCE, SPRING, SPRING_LOCKING, JETCACHE, REDISSON),
        Map.of(CORRAL, Target.atLeast(1.25), CORRAL_SHARED, Target.atLeast(0.75)));
    report.say(Route.measured());
  }

  public static void miss(Plan plan, Report report) {
    Map<Contender, Target> targets = Map.of(CORRAL, Target.atLeast(0.75));
    onBothLinks(
        plan,
        report,
        Work.MISS,
        plan.among(CORRAL, LETTUCE, SPRING, SPRING_LOCKING, JETCACHE, REDISSON),
        targets);
    onBothLinks(plan, report, Work.HIT_THEN_MISS, plan.among(CORRAL, LETTUCE), targets);
    report.say(Route.measured());
  }

  public static void getAll(Plan plan, Report report) {
    onBothLinks(
        plan,
        report,
        Work.GET_ALL,
        plan.among(CORRAL, LETTUCE, JETCACHE, REDISSON),
        Map.of(CORRAL, Target.atLeast(0.85)));
    report.say(Route.measured());
  }

  public static void cluster(Plan plan, Report report) {
    Map<Work, Map<Contender, Target>> targets =
        Map.of(
            Work.HIT, Map.of(CORRAL, Target.atLeast(0.95)),
            Work.MISS, Map.of(CORRAL, Target.atLeast(0.6)));
    for (Work work : List.of(Work.HIT, Work.MISS, Work.GET_ALL)) {
      compare(
          report,
          work.title,
          work,
          Route.CLUSTER,
          Load.of(plan, work),
          plan.among(CORRAL, LETTUCE),
          targets.getOrDefault(work, Map.of()));
    }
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
    compare(
        report,
        "Redis hit, 10,000 virtual threads",
        Work.HIT,
        Route.LOOPBACK,
        load,
        contenders,
        Map.of());
    compare(
        report,
        "Miss and fill, 10,000 virtual threads",
        Work.MISS,
        Route.LOOPBACK,
        load,
        contenders,
        Map.of());
  }

  /** The targets are for loopback: on the delayed link, a call's round trips set its rate. */
  private static void onBothLinks(
      Plan plan,
      Report report,
      Work work,
      List<Contender> contenders,
      Map<Contender, Target> targets) {
    Load load = Load.of(plan, work);
    compare(report, work.title, work, Route.LOOPBACK, load, contenders, targets);
    List<Contender> quick =
        contenders.stream().filter(one -> !LOOPBACK_ONLY.contains(one)).toList();
    compare(report, work.title, work, Route.DELAYED, load.warmed(), quick, Map.of());
  }

  private static void compare(
      Report report,
      String title,
      Work work,
      Route route,
      Load load,
      List<Contender> contenders,
      Map<Contender, Target> targets) {
    if (contenders.isEmpty()) {
      return;
    }
    Map<Contender, Entrant> entrants = new EnumMap<>(Contender.class);
    contenders.forEach(contender -> entrants.put(contender, enter(contender, work, route, load)));
    String warmth =
        Lane.race(
            entrants.values().stream().map(Entrant::lane).toList(),
            load.warmUps(),
            load.rounds(),
            load.millis());

    Report.Figures figures = report.figures(route.title(title), "calls/s");
    report.say(warmth);
    Entrant base = entrants.get(LETTUCE);
    entrants.forEach(
        (contender, entrant) -> {
          String seen =
              work == Work.MISS || work == Work.HIT_THEN_MISS
                  ? checkMisses(report, contender, entrant, work == Work.MISS ? 0 : load.keys())
                  : checkHits(report, contender, entrant, work == Work.HIT ? 1 : BATCH);
          figures.row(
              contender.title(),
              entrant.lane().perSecond,
              entrant.lane().latency.p99Millis(),
              base == null ? null : base.lane().perSecond,
              targets.get(contender),
              seen);
          entrant.fleet().close();
        });
  }

  private static Entrant enter(Contender contender, Work work, Route route, Load load) {
    var fleet =
        new Fleet(contender, route, 1, work == Work.MISS ? 10_000 : NEAR_ENTRIES, Product::of);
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
    return new Entrant(fleet, new Lane(load.factory(), load.threads(), operation), fleet.info());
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
    RedisInfo after = fleet.info();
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

  private static String checkMisses(
      Report report, Contender contender, Entrant entrant, long firstKey) {
    Fleet fleet = entrant.fleet();
    String cost = redisCost(entrant, fleet.info());
    long misses = entrant.lane().operations();
    long loads = fleet.loads();
    report.check(
        loads == misses, contender + " made " + loads + " loads for " + misses + " misses");
    Client<Long, Product> newcomer = fleet.join();
    Driver.each(8, 500, i -> newcomer.get(firstKey + i * misses / 500));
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
            Sample.text((after.commands() - before.commands()) / calls),
            Sample.text((after.cpuMicros() - before.cpuMicros()) / calls));
  }
}
