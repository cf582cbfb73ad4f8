package dev.corral.engine.internal.support;

import dev.corral.CacheStats.Count;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** One cache's counts. */
public final class Counters {
  private final LongAdder[] adders = new LongAdder[Count.values().length];

  public Counters() {
    Arrays.setAll(adders, i -> new LongAdder());
  }

  @SuppressWarnings("EnumOrdinal") // An array is what an EnumMap would be, less a type check.
  public LongAdder of(Count what) {
    return adders[what.ordinal()];
  }

  public void add(Count what) {
    of(what).increment();
  }

  public Map<Count, Long> snapshot() {
    Map<Count, Long> counts = new EnumMap<>(Count.class);
    for (Count what : Count.values()) {
      counts.put(what, of(what).sum());
    }
    return Collections.unmodifiableMap(counts);
  }
}
