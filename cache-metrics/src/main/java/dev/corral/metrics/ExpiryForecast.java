package dev.corral.metrics;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * Counts stored values by the interval in which they fall due. It keeps no keys, so its memory is
 * bounded by the number of intervals, and it cannot take back a value that goes early.
 */
final class ExpiryForecast {
  static final Duration INTERVAL = Duration.ofSeconds(10);
  private static final Duration LONGEST_LIFE = Duration.ofDays(2);

  private final ConcurrentNavigableMap<Long, LongAdder> due = new ConcurrentSkipListMap<>();
  private final LongSupplier nanos;
  private final long origin;

  ExpiryForecast(LongSupplier nanos) {
    this.nanos = nanos;
    this.origin = nanos.getAsLong();
  }

  void add(Duration life) {
    if (life.compareTo(LONGEST_LIFE) <= 0) {
      due.computeIfAbsent(intervalAfter(life), this::open).increment();
    }
  }

  // The past is dropped as the future grows, so that it needs no reader.
  private LongAdder open(long unusedInterval) {
    due.headMap(intervalAfter(Duration.ZERO)).clear();
    return new LongAdder();
  }

  /** The count for each interval up to the horizon, beginning with the one under way. */
  LongStream intervals(Duration horizon) {
    long now = intervalAfter(Duration.ZERO);
    long[] counts = new long[(int) horizon.dividedBy(INTERVAL)];
    due.subMap(now, now + counts.length)
        .forEach((interval, count) -> counts[(int) (interval - now)] = count.sum());
    return Arrays.stream(counts);
  }

  double peakPerSecond(Duration horizon) {
    return (double) intervals(horizon).max().orElse(0) / INTERVAL.toSeconds();
  }

  /** How many intervals are held in memory. */
  int size() {
    return due.size();
  }

  private long intervalAfter(Duration wait) {
    return (nanos.getAsLong() - origin + wait.toNanos()) / INTERVAL.toNanos();
  }
}
