package dev.corral.bench.peer;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.function.Function;

/** Caffeine with a size bound, {@code expireAfterWrite} and statistics. */
final class CaffeineClient<K, V> implements Client<K, V> {
  private final Cache<K, V> cache;
  private final Function<K, V> loader;

  CaffeineClient(Setup<K, V> setup) {
    cache =
        Caffeine.newBuilder()
            .maximumSize(setup.nearEntries())
            .expireAfterWrite(Setup.TTL)
            .recordStats()
            .build();
    loader = setup.loader();
  }

  @Override
  public V get(K key) {
    return cache.get(key, loader);
  }

  @Override
  public void add(K key, V value) {
    cache.put(key, value);
  }

  @Override
  public void evict(K key) {
    cache.invalidate(key);
  }

  @Override
  public void close() {}
}
