package dev.corral.bench.load;

import static dev.corral.bench.peer.Contender.CORRAL;
import static dev.corral.bench.peer.Contender.JETCACHE;
import static dev.corral.bench.peer.Contender.REDISSON;
import static dev.corral.bench.peer.Contender.SPRING;
import static dev.corral.bench.peer.Contender.SPRING_LOCKING;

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

  private final Sample millis = new Sample();
  private final Sample loads = new Sample();
  private final Fleet fleet;

  /** Every load of a round ends when this completes, however many loads there are. */
  private volatile CompletableFuture<Void> loadEnd = CompletableFuture.completedFuture(null);

  private Stampede(Contender contender) {
    fleet =
        new Fleet(
            contender,
            NODES,
            Setup.ROOMY,
            key -> {
              loadEnd.join();
              return Product.of(key);
            });
  }

  public static void run(Plan plan, Report report) throws Exception {
    Map<Contender, Stampede> all = new EnumMap<>(Contender.class);
    for (Contender contender : plan.among(CORRAL, SPRING, SPRING_LOCKING, JETCACHE, REDISSON)) {
      var stampede = new Stampede(contender);
      // Small herds on keys of their own, enough of them for the JIT to compile the waiters' path.
      Driver.run(
          Thread::new,
          Driver.THREADS,
          Long.MAX_VALUE,
          plan.pick(1_500, 300),
          n -> stampede.fleet.read(n, 1_000 + n / 16));
      all.put(contender, stampede);
    }
    ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
    int warmUps = plan.pick(4, 1);
    for (int round = 0; round < warmUps + plan.pick(11, 3); round++) {
      for (Stampede stampede : Plan.inTurn(all.values(), round)) {
        stampede.round(callers, round, round >= warmUps);
      }
    }
    callers.shutdown();

    Report.Figures figures = report.figures("Stampede, load's end to last return", "ms");
    Stampede base = all.get(JETCACHE);
    all.forEach(
        (contender, stampede) -> {
          figures.row(
              contender.title(),
              stampede.millis,
              base == null ? null : base.millis,
              contender == CORRAL ? Target.atMost(1) : null,
              "loads: " + Sample.text(stampede.loads.median()));
          report.check(stampede.loads.min() >= 1, contender + " did not load a cold key");
          stampede.fleet.close();
        });
    Stampede corral = all.get(CORRAL);
    if (corral != null) {
      report.judge("Corral loads once in every round", corral.loads.max() == 1);
    }
  }

  private void round(ExecutorService callers, long key, boolean measured)
      throws InterruptedException, ExecutionException {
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
    if (measured) {
      millis.add((last - end) / 1e6);
      loads.add((double) (fleet.loads() - loadsBefore));
    }
  }
}
