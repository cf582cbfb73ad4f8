package dev.corral.spring.internal.takeover;

import dev.corral.spring.internal.cache.SpringCache;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache;

/**
 * A cache that the old manager serves. Each write also drops the entry that Corral has, which
 * another node may be serving.
 */
sealed class HeardCache extends TakenCache permits ShadowCache {
  private final List<SpringCache> hearing;

  HeardCache(Cache old, List<SpringCache> hearing) {
    super(old, old);
    this.hearing = hearing;
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    try {
      old().put(key, value);
    } finally {
      heardPut(key, value);
    }
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    ValueWrapper held = old().putIfAbsent(key, value);
    if (held == null) {
      heardPut(key, value);
    }
    return held;
  }

  @Override
  public void evict(Object key) {
    try {
      old().evict(key);
    } finally {
      tell(cache -> cache.evict(key));
    }
  }

  @Override
  public boolean evictIfPresent(Object key) {
    try {
      return old().evictIfPresent(key);
    } finally {
      tell(cache -> cache.evictIfPresent(key));
    }
  }

  @Override
  public void clear() {
    try {
      old().clear();
    } finally {
      tell(SpringCache::clear);
    }
  }

  @Override
  public boolean invalidate() {
    try {
      return old().invalidate();
    } finally {
      tell(SpringCache::invalidate);
    }
  }

  void heardPut(Object key, @Nullable Object value) {
    tell(cache -> cache.evict(key));
  }

  private void tell(Consumer<SpringCache> write) {
    hearing.forEach(cache -> unnoticed(() -> write.accept(cache)));
  }

  /** Nothing that befalls Corral's part may reach a caller whom the old manager serves. */
  final void unnoticed(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(HeardCache.class)
          .debug("Corral could not follow a call to the old manager: {}", e.getClass().getName());
    }
  }
}
