package dev.corral.bench.peer;

import static java.util.Objects.requireNonNull;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.CacheStats;
import dev.corral.Loader;
import dev.corral.Tiers;
import dev.corral.engine.Corral;
import dev.corral.metrics.CorralMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;

/** Corral with its defaults and its meters bound. */
public final class CorralClient<K, V> implements Client<K, V> {
  private final CacheManager manager;
  private final Cache<K, V> cache;
  private final Loader<K, V> loader;

  CorralClient(Setup<K, V> setup, Tiers tiers) {
    Corral.Builder builder = builder(setup.url());
    if (setup.nearEntries() != Setup.ROOMY && tiers != Tiers.SHARED) {
      builder.nearMemory(setup.nearEntries() * nearBytesPerProduct(setup.url(), Product.BYTES));
    }
    manager = metered(builder.build());
    cache =
        manager.cache(CacheSpec.of(Setup.CACHE, setup.keyType(), setup.valueType()).tiers(tiers));
    loader = setup.loader()::apply;
  }

  public static Corral.Builder builder(String url) {
    return Corral.builder().redis(url).namespace("shop");
  }

  public static CacheManager metered(CacheManager manager) {
    new CorralMetrics(manager).bindTo(new SimpleMeterRegistry());
    return manager;
  }

  /** Corral bounds its near tier in bytes, so a bound in entries needs the weight of one. */
  public static long nearBytesPerProduct(String url, int valueBytes) {
    try (CacheManager probe = builder(url).namespace("size").build()) {
      var products = probe.cache(CacheSpec.of(Setup.CACHE, Long.class, Product.class));
      List<Long> keys = LongStream.range(10_000, 10_020).boxed().toList();
      keys.forEach(key -> products.get(key, id -> Product.of(id, 0, valueBytes)));
      Awaitility.await("the near tier has the fills")
          .pollInterval(Duration.ofMillis(2))
          .until(() -> products.stats().nearEntries() == keys.size());
      CacheStats stats = products.stats();
      products.evictAll(keys);
      return stats.nearBytes() / stats.nearEntries();
    }
  }

  public CacheStats stats() {
    return cache.stats();
  }

  @Override
  public V get(K key) {
    return requireNonNull(cache.get(key, loader));
  }

  @Override
  public Map<K, V> getAll(Set<K> keys) {
    return cache.getAll(
        keys,
        missing -> {
          Map<K, V> loaded = new HashMap<>();
          for (K key : missing) {
            loaded.put(key, requireNonNull(loader.load(key)));
          }
          return loaded;
        });
  }

  @Override
  public void add(K key, V value) {
    cache.put(key, value);
  }

  @Override
  public void evict(K key) {
    cache.evict(key);
  }

  @Override
  public void close() {
    manager.close();
  }
}
