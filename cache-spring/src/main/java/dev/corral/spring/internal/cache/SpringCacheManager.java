package dev.corral.spring.internal.cache;

import java.util.Collection;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** Spring's view of the caches. Any name gives a cache. */
public final class SpringCacheManager implements CacheManager {
  private final Caches caches;

  public SpringCacheManager(Caches caches) {
    this.caches = caches;
  }

  @Override
  public Cache getCache(String name) {
    return caches.named(name);
  }

  @Override
  public Collection<String> getCacheNames() {
    return caches.names();
  }
}
