package dev.corral.engine.internal.store;

import dev.corral.engine.internal.support.Time;
import java.time.Duration;

/** Converts between the manager's time and the clock that deadlines are kept on. */
public interface ServerClock {
  /** Further off than any TTL, yet safe to add to. */
  long HORIZON_MILLIS = Duration.ofDays(50 * 365).toMillis();

  /** A moment at which the server's clock has surely not passed this; zero if it is unknown. */
  long toLocal(long epochMillis);

  /** What the server's clock has surely reached at that moment. */
  long toServer(long moment);

  /** The nanoseconds between two readings, kept from overflowing. */
  static long between(long fromMillis, long toMillis) {
    return Math.max(-HORIZON_MILLIS, Math.min(HORIZON_MILLIS, toMillis - fromMillis)) * Time.MILLI;
  }
}
