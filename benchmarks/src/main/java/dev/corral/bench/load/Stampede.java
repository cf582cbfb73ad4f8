package dev.corral.bench.load;

import static dev.corral.bench.peer.Contender.CORRAL;
import static dev.corral.bench.peer.Contender.JETCACHE;
import static dev.corral.bench.peer.Contender.REDISSON;
import static dev.corral.bench.peer.Contender.SPRING;
import static dev.corral.bench.peer.Contender.SPRING_LOCKING;
import static java.util.Objects.requireNonNull;

import dev.corral.bench.Plan;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.Product;
import dev.corral.bench.peer.Setup;
import dev.corral.bench.report.Report;
import dev.corral.bench.report.Sample;
import dev.corral.bench.report.Target;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** 256 callers on 4 nodes miss one key: how long after the load's end does the last one return? */
public final class Stampede {
  private static final int CALLERS = 256;
  private static final int NODES = 4;
  private static final int LOAD_MILLIS = 100;
  private static final int MOST_COMMANDS = 30;

  /** Three of Corral's heartbeats. */
  private static final int IDLE_MILLIS = 2_000;

  /** For what a round still sends after its last caller has returned. */
  private static final int SETTLE_MILLIS = 10;

  /** Commands that Redis ran in some time. */
  private record Span(double commands, double seconds) {
    Span plus(Span other) {
      return new Span(commands + other.commands, seconds + other.seconds);
    }
  }

  /** Redis's count of commands at a moment. */
  private record Reading(double commands, long nanos) {
    static Reading of(Fleet fleet) {
      return new Reading(fleet.info().commands(), System.nanoTime());
    }

    Span since(Reading earlier) {
      return new Span(
          commands - earlier.commands - RedisInfo.OWN_COMMANDS, (nanos - earlier.nanos) / 1e9);
    }
  }

  private final Latency waits = new Latency();
  private final Sample millis = new Sample();
  private final Sample loads = new Sample();
  private final Fleet fleet;
  private Span busy = new Span(0, 0);

  /** Every load of a round ends when this completes, however many loads there are. */
  private volatile CompletableFuture<Void> loadEnd = CompletableFuture.completedFuture(null);

  private Stampede(Contender contender, Route route) {
    fleet =
        new Fleet(
            contender,
            route,
            NODES,
            Setup.ROOMY,
            key -> {
              loadEnd.join();
              return Product.of(key);
            });
  }

  public static void run(Plan plan, Report report) throws Exception {
    List<Contender> contenders = plan.among(CORRAL, SPRING, SPRING_LOCKING, JETCACHE, REDISSON);
    compare(plan, report, Route.LOOPBACK, contenders);
    compare(
        plan,
        report,
        Route.DELAYED,
        contenders.stream().filter(one -> !Throughput.LOOPBACK_ONLY.contains(one)).toList());
    report.say(Route.measured());
  }

  private static void compare(Plan plan, Report report, Route route, List<Contender> contenders)
      throws InterruptedException, ExecutionException {
    Map<Contender, Stampede> all = new EnumMap<>(Contender.class);
    contenders.forEach(contender -> all.put(contender, new Stampede(contender, route)));
    Lane.warmUp(
        all.values().stream().map(Stampede::smallHerds).toList(),
        route == Route.LOOPBACK ? plan.pick(4, 1) : 1,
        plan.pick(500, 200));
    ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
    int warmUps = plan.pick(4, 1);
    int rounds = plan.pick(21, 5);
    for (int round = 0; round < warmUps + rounds; round++) {
      for (Stampede stampede : Plan.inTurn(all.values(), round)) {
        stampede.round(callers, round, round >= warmUps);
      }
    }
    callers.shutdown();
    Map<Contender, Double> commands = commandsPerRound(all, rounds);

    Report.Figures figures =
        report.figures(route.title("Stampede, load's end to last return"), "ms");
    Stampede base = all.get(JETCACHE);
    all.forEach(
        (contender, stampede) -> {
          figures.row(
              contender.title(),
              stampede.millis,
              stampede.waits.p99Millis(),
              base == null ? null : base.millis,
              contender == CORRAL && route == Route.LOOPBACK ? Target.atMost(1) : null,
              "loads: %s, commands: %s"
                  .formatted(
                      Sample.text(stampede.loads.median()),
                      Sample.text(requireNonNull(commands.get(contender)))));
          report.check(stampede.loads.min() >= 1, contender + " did not load a cold key");
          stampede.fleet.close();
        });
    Stampede corral = all.get(CORRAL);
    if (corral != null) {
      report.judge("Corral loads once in every round", corral.loads.max() == 1);
      report.judge(
          "Corral's round takes under " + MOST_COMMANDS + " commands",
          requireNonNull(commands.get(CORRAL)) < MOST_COMMANDS);
    }
  }

  /** Herds on keys of their own, for the JIT to compile the waiters' path. */
  private Lane smallHerds() {
    return new Lane(Thread::new, Driver.THREADS, n -> fleet.read(n, 1_000 + n / 16));
  }

  /** The mean of the rounds, less what each fleet now sends in as much idle time. */
  private static Map<Contender, Double> commandsPerRound(Map<Contender, Stampede> all, int rounds)
      throws InterruptedException {
    Map<Contender, Reading> before = new EnumMap<>(Contender.class);
    all.forEach((contender, stampede) -> before.put(contender, Reading.of(stampede.fleet)));
    Thread.sleep(IDLE_MILLIS);
    Map<Contender, Double> commands = new EnumMap<>(Contender.class);
    all.forEach(
        (contender, stampede) -> {
          Span idle = Reading.of(stampede.fleet).since(requireNonNull(before.get(contender)));
          double background = idle.commands() / idle.seconds() * stampede.busy.seconds();
          commands.put(contender, (stampede.busy.commands() - background) / rounds);
        });
    return commands;
  }

  private void round(ExecutorService callers, long key, boolean measured)
      throws InterruptedException, ExecutionException {
    Reading before = Reading.of(fleet);
    loadEnd = new CompletableFuture<>();
    long loadsBefore = fleet.loads();
    var arrived = new CountDownLatch(CALLERS);
    List<Future<Long>> returns = new ArrayList<>();
    for (int i = 0; i < CALLERS; i++) {
      int caller = i;
      returns.add(
          callers.submit(
              () -> {
                arrived.countDown();
                fleet.read(caller, key);
                return System.nanoTime();
              }));
    }
    arrived.await();
    Thread.sleep(LOAD_MILLIS);
    long end = System.nanoTime();
    loadEnd.complete(null);
    long last = end;
    for (Future<Long> returned : returns) {
      last = Math.max(last, returned.get());
    }
    Thread.sleep(SETTLE_MILLIS);
    if (measured) {
      busy = busy.plus(Reading.of(fleet).since(before));
      for (Future<Long> returned : returns) {
        waits.record(Math.max(0, returned.get() - end));
      }
      millis.add((last - end) / 1e6);
      loads.add((double) (fleet.loads() - loadsBefore));
    }
  }
}
