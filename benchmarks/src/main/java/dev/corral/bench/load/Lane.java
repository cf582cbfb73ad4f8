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
  private static final long LONGEST_WARM_UP = 25_000;

  final Sample perSecond = new Sample();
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
   * All lanes warm up before any is measured, since they share code that the JIT compiles. The
   * warm-up goes on until the JIT has nearly stopped.
   *
   * @return a sentence that shows whether the warm-up was long enough
   */
  static String race(Collection<Lane> lanes, int warmUps, int rounds, int millis) {
    CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
    long roundMillis = (long) millis * lanes.size();
    boolean compiling = true;
    for (int round = 0;
        round < warmUps || (compiling && round * roundMillis < LONGEST_WARM_UP);
        round++) {
      long before = jit.getTotalCompilationTime();
      Plan.inTurn(lanes, round).forEach(lane -> lane.run(millis));
      compiling = jit.getTotalCompilationTime() - before > roundMillis / 20;
    }
    long compiled = jit.getTotalCompilationTime();
    for (int round = 0; round < rounds; round++) {
      Plan.inTurn(lanes, round).forEach(lane -> lane.perSecond.add(lane.run(millis)));
    }
    return "The JIT worked for %s ms of the %s ms measured."
        .formatted(jit.getTotalCompilationTime() - compiled, rounds * millis * lanes.size());
  }

  private double run(int millis) {
    long first = operations;
    Driver.Run run =
        Driver.run(factory, threads, Long.MAX_VALUE, millis, n -> operation.accept(first + n));
    operations += run.operations();
    return run.perSecond();
  }

  /** How many have run, the warm-up included. */
  long operations() {
    return operations;
  }
}
