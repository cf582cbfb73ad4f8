package dev.corral.engine.contract;

import dev.corral.AsyncCache;
import dev.corral.BulkLoader;
import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.CacheStats;
import dev.corral.EntryInfo;
import dev.corral.Loader;
import dev.corral.WarmProgress;
import dev.corral.engine.rig.Rig;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The blocking API over the asynchronous one, so that one suite tests both. */
record ViaAsync<K, V>(Cache<K, V> cache, Executor loaders) implements Cache<K, V> {

  private <T> CompletableFuture<T> run(Callable<T> loader) {
    CompletableFuture<T> result = new CompletableFuture<>();
    loaders.execute(
        () -> {
          try {
            result.complete(loader.call());
          } catch (Throwable e) {
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  @Override
  public V get(K key, Loader<? super K, ? extends V> loader) {
    return Rig.result(async().get(key, k -> run(() -> loader.load(k))));
  }

  @Override
  public V getIfPresent(K key) {
    return Rig.result(async().getIfPresent(key));
  }

  @Override
  public Map<K, V> getAll(Iterable<? extends K> keys, BulkLoader<K, V> loader) {
    return Rig.result(async().getAll(keys, missing -> run(() -> loader.load(missing))));
  }

  @Override
  public void put(K key, V value) {
    Rig.result(async().put(key, value));
  }

  @Override
  public void put(K key, V value, Duration ttl) {
    Rig.result(async().put(key, value, ttl));
  }

  @Override
  public V putIfAbsent(K key, V value) {
    return Rig.result(async().putIfAbsent(key, value));
  }

  @Override
  public void evict(K key) {
    Rig.result(async().evict(key));
  }

  @Override
  public void evictAll(Iterable<? extends K> keys) {
    Rig.result(async().evictAll(keys));
  }

  @Override
  public void clear() {
    Rig.result(async().clear());
  }

  @Override
  public V refresh(K key, Loader<? super K, ? extends V> loader) {
    return Rig.result(async().refresh(key, k -> run(() -> loader.load(k))));
  }

  @Override
  public WarmProgress warm(
      Stream<? extends K> keys,
      BulkLoader<K, V> loader,
      int concurrency,
      Consumer<WarmProgress> progress) {
    return Rig.result(
        async().warm(keys, missing -> run(() -> loader.load(missing)), concurrency, progress));
  }

  @Override
  public EntryInfo inspect(K key) {
    return Rig.result(async().inspect(key));
  }

  @Override
  public CacheSpec<K, V> spec() {
    return cache.spec();
  }

  @Override
  public CacheStats stats() {
    return cache.stats();
  }

  @Override
  public AsyncCache<K, V> async() {
    return cache.async();
  }
}
