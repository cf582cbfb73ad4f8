package dev.corral.spring.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands for a database: counts reads, and can hold them after they have seen their row. */
public final class Source {
  private final Map<Object, String> rows = new ConcurrentHashMap<>();
  private final AtomicInteger reads = new AtomicInteger();
  private volatile CountDownLatch gate = new CountDownLatch(0);
  private volatile RuntimeException failure;

  public String read(Object key) {
    String row = rows.get(key);
    CountDownLatch held = gate;
    reads.incrementAndGet();
    try {
      assertThat(held.await(30, TimeUnit.SECONDS)).as("the gate opened").isTrue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
    if (failure != null) {
      throw failure;
    }
    return row;
  }

  public Source write(Object key, String row) {
    rows.put(key, row);
    return this;
  }

  public void delete(Object key) {
    rows.remove(key);
  }

  public int reads() {
    return reads.get();
  }

  public void awaitReads(int count) {
    await().pollInterval(Duration.ofMillis(5)).until(reads::get, n -> n >= count);
  }

  /** Holds the reads that start from now on, until the result is counted down or all are opened. */
  public CountDownLatch hold() {
    gate = new CountDownLatch(1);
    return gate;
  }

  public void open() {
    gate.countDown();
  }

  public void failWith(RuntimeException failure) {
    this.failure = failure;
  }
}
