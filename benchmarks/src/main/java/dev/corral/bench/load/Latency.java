package dev.corral.bench.load;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.AtomicHistogram;

/** How long calls took, to within a hundredth. Any thread may record. */
final class Latency {
  private final AtomicHistogram nanos = new AtomicHistogram(TimeUnit.DAYS.toNanos(1), 2);

  void record(long elapsedNanos) {
    nanos.recordValue(elapsedNanos);
  }

  void add(Latency other) {
    nanos.add(other.nanos);
  }

  double medianMillis() {
    return nanos.getValueAtPercentile(50) / 1e6;
  }

  double p99Millis() {
    return nanos.getValueAtPercentile(99) / 1e6;
  }
}
