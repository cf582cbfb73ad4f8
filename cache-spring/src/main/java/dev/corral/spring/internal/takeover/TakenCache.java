package dev.corral.spring.internal.takeover;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/** Stands in for a cache of the old manager. One cache answers its reads, and writes reach both. */
abstract sealed class TakenCache implements Cache permits HeardCache, ServedCache {
  private final Cache old;
  private final Cache reads;

  TakenCache(Cache old, Cache reads) {
    this.old = old;
    this.reads = reads;
  }

  final Cache old() {
    return old;
  }

  @Override
  public String getName() {
    return old.getName();
  }

  /** The old one, since the application's code may cast it. */
  @Override
  public Object getNativeCache() {
    return old.getNativeCache();
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    return reads.get(key);
  }

  @Override
  public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
    return reads.get(key, type);
  }

  @Override
  public <T> @Nullable T get(Object key, Callable<T> valueLoader) {
    return reads.get(key, valueLoader);
  }

  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    return reads.retrieve(key);
  }

  @Override
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> valueLoader) {
    return reads.retrieve(key, valueLoader);
  }
}
