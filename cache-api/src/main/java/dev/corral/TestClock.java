package dev.corral;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A clock that tests advance instead of sleeping. Without Redis, a manager's time moves only when
 * this clock is advanced. With Redis, whose clock cannot be stopped, real time passes as well; give
 * all the nodes of a test clocks that are advanced together. The idle time of a sliding entry in
 * Redis is Redis's own to count, so no advance ends it.
 */
public final class TestClock {
  private final Instant start;
  private final AtomicLong nanos = new AtomicLong();

  /** Starts at the present moment. */
  public TestClock() {
    this(Instant.now());
  }

  /** Starts at the given wall-clock time, which only {@code expireAt} without Redis consults. */
  public TestClock(Instant start) {
    this.start = start;
  }

  /** Moves time forward. */
  public void advance(Duration amount) {
    if (amount.isNegative()) {
      throw new IllegalArgumentException(
          "The clock cannot advance by " + amount + ". Give a duration that is not negative.");
    }
    nanos.addAndGet(amount.toNanos());
  }

  /** The sum of all advances, in nanoseconds. */
  public long advancedNanos() {
    return nanos.get();
  }

  /** The start plus all advances. */
  public Instant instant() {
    return start.plusNanos(nanos.get());
  }
}
