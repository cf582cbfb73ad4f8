package dev.corral.bench.peer;

import dev.corral.testing.RedisServer;
import java.time.Duration;
import java.util.function.Function;

/**
 * What every contender is given.
 *
 * @param nearEntries the most entries that its tier in the process may hold, if it has one
 */
public record Setup<K, V>(
    RedisServer redis,
    Class<K> keyType,
    Class<V> valueType,
    int nearEntries,
    Function<K, V> loader) {
  static final String CACHE = "products";
  public static final Duration TTL = Duration.ofMinutes(10);

  /** Leaves Corral's {@code nearMemory} at its default, and gives the peers room for all keys. */
  public static final int ROOMY = 100_000;

  public static Setup<Long, Product> products(
      RedisServer redis, int nearEntries, Function<Long, Product> loader) {
    return new Setup<>(redis, Long.class, Product.class, nearEntries, loader);
  }
}
