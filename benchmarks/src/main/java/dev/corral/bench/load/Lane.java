package dev.corral.bench.load;

import dev.corral.bench.Plan;
import dev.corral.bench.report.Sample;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.concurrent.ThreadFactory;
import java.util.function.LongConsumer;

/** One operation whose rate is measured in turn with others'. */
final class Lane {
  private static final long LONGEST_WARM_UP = 40_000;

  /** How many times the rounds asked for a warm-up may take, so that a quick run stays quick. */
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

  /** Runs that many rounds, and goes on until the JIT has nearly stopped. */
  static void warmUp(Collection<Lane> lanes, int rounds, int millis) {
    long roundMillis = (long) millis * lanes.size();
    boolean compiling = true;
    for (int round = 0;
        round < rounds
            || (compiling
                && round < MOST_OVERRUN * rounds
                && round * roundMillis < LONGEST_WARM_UP);
        round++) {
      long before = JIT.getTotalCompilationTime();
      Plan.inTurn(lanes, round).forEach(lane -> lane.run(millis));
      compiling = JIT.getTotalCompilationTime() - before > roundMillis / 20;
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
