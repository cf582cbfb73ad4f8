package dev.corral.engine.internal.redis;

import dev.corral.engine.internal.store.ServerClock;
import dev.corral.engine.internal.support.Time;
import org.jspecify.annotations.Nullable;

/**
 * A primary's clock, known as a range of offsets from this process's: each reading was taken some
 * time between sending and receiving. Conversions use the end that makes entries expire early.
 */
final class RedisClock implements ServerClock {
  // Allowed drift between two readings, as a divisor: 200 parts in a million.
  private static final long DRIFT = 5000;

  /**
   * At the real moment {@code at}, the server's clock read {@code millis} plus low to high nanos.
   */
  private record Fix(long at, long millis, long low, long high) {}

  private volatile @Nullable Fix fix;

  void observe(long epochMicros, long sentAt, long receivedAt) {
    long millis = epochMicros / 1000;
    long low = epochMicros % 1000 * 1000;
    long high = low + receivedAt - sentAt;
    Fix last = fix;
    if (last != null) {
      long elapsed = receivedAt - last.at();
      long shift = elapsed - ServerClock.between(last.millis(), millis);
      long bestLow = Math.max(low, last.low() + shift - elapsed / DRIFT);
      long bestHigh = Math.min(high, last.high() + shift + elapsed / DRIFT);
      // Ranges that do not meet mean that the clock was set, so the old one is dropped.
      if (bestLow <= bestHigh) {
        low = bestLow;
        high = bestHigh;
      }
    }
    fix = new Fix(receivedAt, millis, low, high);
  }

  @Override
  public long toLocal(long epochMillis) {
    Fix known = fix;
    return known == null
        ? 0
        : known.at() + ServerClock.between(known.millis(), epochMillis) - known.high();
  }

  @Override
  public long toServer(long moment) {
    Fix known = fix;
    return known == null
        ? 0
        : known.millis() + Math.floorDiv(moment - known.at() + known.low(), Time.MILLI);
  }
}
