package dev.corral.bench.load;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;

/** A closed loop: each thread starts its next operation when its last has returned. */
public final class Driver {
  static final int THREADS = 32;

  private Driver() {}

  /** How many operations ran, and the time from the start until the last had returned. */
  record Run(long operations, double seconds, Latency latency) {
    double perSecond() {
      return operations / seconds;
    }
  }

  /** Runs the operation once for each number below {@code count}. */
  public static void each(int threads, long count, LongConsumer operation) {
    run(Thread::new, threads, count, Long.MAX_VALUE, operation);
  }

  /** Hands out the numbers from zero in order, until {@code count} or the time is reached. */
  static Run run(
      ThreadFactory factory, int threads, long count, long millis, LongConsumer operation) {
    var next = new AtomicLong();
    var latency = new Latency();
    var stop = new AtomicBoolean();
    var failure = new AtomicReference<Throwable>();
    var go = new CompletableFuture<Void>();
    var done = new CountDownLatch(threads);
    Runnable worker =
        () -> {
          try {
            go.join();
            long n;
            while (!stop.get() && (n = next.getAndIncrement()) < count) {
              long began = System.nanoTime();
              operation.accept(n);
              latency.record(System.nanoTime() - began);
            }
          } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
            stop.set(true);
          } finally {
            done.countDown();
          }
        };
    for (int i = 0; i < threads; i++) {
      factory.newThread(worker).start();
    }
    long start = System.nanoTime();
    go.complete(null);
    try {
      if (!done.await(millis, TimeUnit.MILLISECONDS)) {
        stop.set(true);
        done.await();
      }
    } catch (InterruptedException e) {
      stop.set(true);
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
    if (failure.get() != null) {
      throw new IllegalStateException("An operation failed", failure.get());
    }
    return new Run(Math.min(count, next.get()), (System.nanoTime() - start) / 1e9, latency);
  }
}
