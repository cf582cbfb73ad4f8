package dev.corral.engine.internal.read;

/** The package's part of {@code Probe}. */
public final class Census {
  private Census() {}

  public static int busyKeys(CacheCore cache) {
    return cache.slots.size();
  }

  public static int waits(CacheCore cache) {
    return cache.node.waits.size();
  }
}
