package dev.corral.demo;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SynchronizedHistogram;

/** Sends a trace's keys through Corral as fast as many threads can. */
final class Replay {
  static final int THREADS = 64;

  private static final Duration QUERY_COST = Duration.ofMillis(1);
  private static final CacheSpec<String, Product> SPEC =
      CacheSpec.of("trace", String.class, Product.class).ttl(Duration.ofHours(1));

  private final Histogram latency = new SynchronizedHistogram(3);
  private final Trace trace;
  private final Database database;

  Replay(Trace trace, Database database) {
    this.trace = trace;
    this.database = database;
  }

  Measurement through(Fleet fleet) {
    List<Cache<String, Product>> nodes = fleet.caches(SPEC);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    CompletableFuture<?>[] callers =
        IntStream.range(0, THREADS)
            .mapToObj(i -> nodes.get(i % nodes.size()))
            .map(node -> CompletableFuture.runAsync(() -> call(node), threads))
            .toArray(CompletableFuture<?>[]::new);
    threads.shutdown();
    CompletableFuture.allOf(callers).join();
    return Measurement.of(latency, database);
  }

  private void call(Cache<String, Product> node) {
    for (String key = trace.next(); key != null; key = trace.next()) {
      long start = System.nanoTime();
      node.get(key, missing -> database.find(rowOf(missing), QUERY_COST));
      latency.recordValue(System.nanoTime() - start);
    }
  }

  /** Any text is a key, so each stands for some row that exists. */
  private static long rowOf(String key) {
    return 1L + Math.floorMod(key.hashCode(), Database.PRODUCTS);
  }
}
