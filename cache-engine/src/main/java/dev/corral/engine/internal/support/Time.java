package dev.corral.engine.internal.support;

import dev.corral.TestClock;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A manager's time, in nanoseconds. It is positive and small, so plain comparisons are safe. */
public final class Time {
  public static final long MILLI = 1_000_000;
  public static final long SECOND = 1000 * MILLI;

  private final long origin = System.nanoTime() - 1;
  private final @Nullable TestClock clock;
  private final boolean frozen;

  public Time(@Nullable TestClock clock, boolean withRedis) {
    this.clock = clock;
    this.frozen = clock != null && !withRedis;
  }

  /** The time by which entries age. It equals {@link #running} unless a test has stopped it. */
  public long now() {
    if (clock == null) {
      return real();
    }
    return (frozen ? 1 : real()) + clock.advancedNanos();
  }

  /** The time that orders events and bounds waits, which must pass even under a test's clock. */
  public long running() {
    return real() + advanced();
  }

  /** The time that no test moves, for comparing with Redis's. */
  public long real() {
    return System.nanoTime() - origin;
  }

  /** How far a test has moved time. */
  public long advanced() {
    return clock == null ? 0 : clock.advancedNanos();
  }

  /** This host's wall clock, which counts only without Redis. */
  public Instant wall() {
    return clock == null ? Instant.now() : clock.instant();
  }

  /** Rounds up, and to at least 1, since Redis refuses a TTL of 0. */
  public static long millis(long nanos) {
    return Math.max(1, (nanos + MILLI - 1) / MILLI);
  }
}
