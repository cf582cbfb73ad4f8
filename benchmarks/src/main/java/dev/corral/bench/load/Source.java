package dev.corral.bench.load;

import dev.corral.bench.peer.Product;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** A slow database of versioned rows, which can tell when a read was stale. */
final class Source {
  private static final long QUERY_NANOS = 1_000_000;

  private final AtomicLongArray written;
  private final AtomicLongArray evicted;

  Source(int rows) {
    written = new AtomicLongArray(rows);
    evicted = new AtomicLongArray(rows);
  }

  /** Reads the row and then takes its time, so that a write can overtake it. */
  Product load(Long key) {
    long version = written.get(key.intValue());
    long end = System.nanoTime() + QUERY_NANOS;
    for (long left = QUERY_NANOS; left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
    return Product.of(key, version, Product.BYTES);
  }

  void write(int key, Runnable evict) {
    long version = written.incrementAndGet(key);
    evict.run();
    evicted.accumulateAndGet(key, version, Math::max);
  }

  /**
   * Whether the read gives a version older than a write whose evict had returned before it began.
   */
  boolean isStale(int key, Supplier<Product> read) {
    long floor = evicted.get(key);
    return read.get().version() < floor;
  }
}
