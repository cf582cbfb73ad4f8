package dev.corral.bench.load;

import dev.corral.bench.Plan;
import dev.corral.bench.report.Sample;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongConsumer;

/** One operation whose rate is measured in turn with others'. */
final class Lane {
  /** A lane warms up for at most this many times the rounds asked for. */
  private static final int MOST_OVERRUN = 6;

  private static final CompilationMXBean JIT = ManagementFactory.getCompilationMXBean();

  final Sample perSecond = new Sample();
  final Latency latency = new Latency();
  private final ThreadFactory factory;
  private final int threads;
  private final LongConsumer operation;
  private long operations;

  /** The operation is given 0, 1, 2 and so on, with no number twice. */
  Lane(ThreadFactory factory, int threads, LongConsumer operation) {
    this.factory = factory;
    this.threads = threads;
    this.operation = operation;
  }

  /**
   * All lanes warm up before any is measured, since they share code that the JIT compiles.
   *
   * @return a sentence that shows whether the warm-up was long enough
   */
  static String race(Collection<Lane> lanes, int warmUps, int rounds, int millis) {
    warmUp(lanes, warmUps, millis);
    long compiled = JIT.getTotalCompilationTime();
    for (int round = 0; round < rounds; round++) {
      for (Lane lane : Plan.inTurn(lanes, round)) {
        Driver.Run run = lane.run(millis);
        lane.perSecond.add(run.perSecond());
        lane.latency.add(run.latency());
      }
    }
    return "The JIT worked for %s ms of the %s ms measured."
        .formatted(JIT.getTotalCompilationTime() - compiled, rounds * millis * lanes.size());
  }

  /**
   * Warms each lane by itself, since the JIT drops queued work for code that has stopped running,
   * and then all in turn.
   */
  static void warmUp(Collection<Lane> lanes, int rounds, int millis) {
    for (Lane lane : lanes) {
      untilCompiled(List.of(lane), rounds, MOST_OVERRUN * rounds, millis);
    }
    untilCompiled(lanes, 1, rounds, millis);
  }

  /** A long compilation is counted only when it ends, so one quiet round proves nothing. */
  private static void untilCompiled(Collection<Lane> lanes, int least, int most, int millis) {
    int quietRuns = 0;
    for (int round = 0; round < most && (round < least || quietRuns < 2); round++) {
      long before = JIT.getTotalCompilationTime();
      Plan.inTurn(lanes, round).forEach(lane -> lane.run(millis));
      boolean quiet = JIT.getTotalCompilationTime() - before <= millis * lanes.size() / 20;
      quietRuns = quiet ? quietRuns + lanes.size() : 0;
    }
  }

  private Driver.Run run(int millis) {
    long first = operations;
    Driver.Run run =
        Driver.run(factory, threads, Long.MAX_VALUE, millis, n -> operation.accept(first + n));
    operations += run.operations();
    return run;
  }

  /** How many have run, the warm-up included. */
  long operations() {
    return operations;
  }
}
