package dev.corral.bench.load;

import static dev.corral.bench.peer.Contender.CORRAL;
import static dev.corral.bench.peer.Contender.JETCACHE;
import static dev.corral.bench.peer.Contender.REDISSON;
import static dev.corral.bench.peer.Contender.SPRING;
import static dev.corral.bench.peer.Contender.SPRING_LOCKING;

import dev.corral.CacheStats;
import dev.corral.bench.Plan;
import dev.corral.bench.peer.Contender;
import dev.corral.bench.peer.CorralClient;
import dev.corral.bench.report.Report;
import dev.corral.bench.report.Sample;
import dev.corral.bench.report.Target;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;

/** Recorded traffic on 4 nodes, with writes, a slow source and a near tier a tenth of the keys. */
public final class Replay {
  private static final int NODES = 4;
  private static final double WRITES = 0.01;

  private final Traffic trace;
  private final int requests;
  private final int nearEntries;
  private final BitSet writes = new BitSet();

  /** One contender's runs. */
  private static final class Tally {
    final Sample perSecond = new Sample();
    final Sample stalePerMillion = new Sample();
    final Sample loads = new Sample();
    final Latency latency = new Latency();
    String seen = "";
    boolean stopped;
    long nearEntries = -1;
  }

  private Replay(Traffic trace, int requests) {
    this.trace = trace;
    this.requests = requests;
    nearEntries =
        Math.max(1, (int) Arrays.stream(trace.requests, 0, requests).distinct().count() / 10);
    var random = new Random(1);
    for (int i = 0; i < requests; i++) {
      writes.set(i, random.nextDouble() < WRITES);
    }
  }

  public static void run(Plan plan, Report report) {
    Path file = plan.trace();
    if (file == null) {
      report.say(Traffic.NONE_GIVEN);
      return;
    }
    Traffic trace = Traffic.read(file);
    var replay =
        new Replay(trace, Math.min(trace.requests.length, plan.pick(Integer.MAX_VALUE, 50_000)));
    report.say(
        String.format(
            Locale.ROOT,
            "%,d requests of `%s`, with %,d entries in each near tier.",
            replay.requests,
            file.getFileName(),
            replay.nearEntries));
    List<Contender> contenders = plan.among(CORRAL, JETCACHE, SPRING, REDISSON, SPRING_LOCKING);
    contenders.forEach(
        contender -> replay.play(contender, Route.LOOPBACK, plan.pick(5_000, 500), new Tally()));
    replay.show(report, Route.LOOPBACK, replay.race(contenders, Route.LOOPBACK, plan.pick(3, 1)));
    List<Contender> quick =
        contenders.stream().filter(one -> !Throughput.LOOPBACK_ONLY.contains(one)).toList();
    replay.show(report, Route.DELAYED, replay.race(quick, Route.DELAYED, 1));
    report.say(Route.measured());
  }

  /**
   * A peer is stopped, and runs no more, once it has taken longer than another needed to finish.
   */
  private Map<Contender, Tally> race(List<Contender> contenders, Route route, int rounds) {
    Map<Contender, Tally> tallies = new EnumMap<>(Contender.class);
    long bestPeerMillis = Long.MAX_VALUE;
    for (int round = 0; round < rounds; round++) {
      for (Contender contender : Plan.inTurn(contenders, round)) {
        Tally tally = tallies.computeIfAbsent(contender, first -> new Tally());
        if (!tally.stopped) {
          boolean limited = round == 0 && contender != CORRAL;
          long millis = play(contender, route, limited ? bestPeerMillis : Long.MAX_VALUE, tally);
          bestPeerMillis = limited ? Math.min(bestPeerMillis, millis) : bestPeerMillis;
        }
      }
    }
    return tallies;
  }

  /** Replays from cold caches, and returns the milliseconds that it took. */
  private long play(Contender contender, Route route, long limitMillis, Tally tally) {
    var source = new Source(trace.keys);
    var stale = new LongAdder();
    try (var fleet = new Fleet(contender, route, NODES, nearEntries, source::load)) {
      Driver.Run run =
          Driver.run(
              Thread::new,
              Driver.THREADS,
              requests,
              limitMillis,
              n -> {
                int key = trace.requests[(int) n];
                if (writes.get((int) n)) {
                  source.write(key, () -> fleet.node(n).evict((long) key));
                } else if (source.isStale(key, () -> fleet.read(n, key))) {
                  stale.increment();
                }
              });
      tally.perSecond.add(run.perSecond());
      tally.latency.add(run.latency());
      tally.stalePerMillion.add(1e6 * stale.sum() / run.operations());
      tally.loads.add((double) fleet.loads());
      tally.stopped = run.operations() < requests;
      tally.seen =
          tally.stopped
              ? "stopped after " + Sample.text((double) run.operations()) + " requests"
              : "";
      if (fleet.node(0) instanceof CorralClient<?, ?> corral) {
        CacheStats stats = corral.stats();
        tally.nearEntries = stats.nearEntries();
        tally.seen =
            "%s%% near hits, %s near entries"
                .formatted(
                    Sample.text(
                        100.0
                            * stats.count(CacheStats.Count.NEAR_HITS)
                            / (stats.hits() + stats.misses())),
                    Sample.text((double) stats.nearEntries()));
      }
      return (long) (1_000 * run.seconds());
    }
  }

  private void show(Report report, Route route, Map<Contender, Tally> tallies) {
    Tally corral = tallies.get(CORRAL);
    List<Tally> peers = tallies.values().stream().filter(tally -> !tally.equals(corral)).toList();
    Tally base = tallies.get(JETCACHE);
    Report.Figures speed = report.figures(route.title("Replay on 4 nodes"), "requests/s");
    Report.Figures stale = report.figures(route.title("Stale reads"), "per million requests");
    Report.Figures loads = report.figures(route.title("Loads"), "in all");
    tallies.forEach(
        (contender, tally) -> {
          String partial = tally.stopped ? tally.seen : "";
          speed.row(
              contender.title(),
              tally.perSecond,
              tally.latency.p99Millis(),
              base == null ? null : base.perSecond,
              contender == CORRAL && route == Route.LOOPBACK ? Target.atLeast(2) : null,
              tally.seen);
          stale.row(contender.title(), tally.stalePerMillion, null, null, partial);
          loads.row(contender.title(), tally.loads, null, null, partial);
        });
    if (corral != null) {
      report.check(
          corral.nearEntries <= 1.05 * nearEntries + 1,
          "Corral's near tier held " + corral.nearEntries + " entries, not " + nearEntries);
      List<Tally> finished = peers.stream().filter(peer -> !peer.stopped).toList();
      if (!finished.isEmpty()) {
        report.judge("no peer that finished has fewer stale reads", isFreshest(corral, finished));
      }
      if (finished.size() < peers.size()) {
        report.judge(
            "no peer has a lower rate of them, even over part of the trace",
            isFreshest(corral, peers));
      }
    }
  }

  private static boolean isFreshest(Tally corral, List<Tally> peers) {
    return peers.stream()
        .allMatch(peer -> corral.stalePerMillion.median() <= peer.stalePerMillion.median());
  }
}
