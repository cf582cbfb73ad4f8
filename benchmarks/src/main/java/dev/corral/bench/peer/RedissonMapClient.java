package dev.corral.bench.peer;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.redisson.Redisson;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.config.Config;

/** Redisson's local cached map, with a miss under the key's lock, as its Spring cache has it. */
final class RedissonMapClient<K, V> implements Client<K, V> {
  private final RedissonClient client;
  private final RLocalCachedMap<K, V> map;
  private final Function<K, V> loader;

  RedissonMapClient(Setup<K, V> setup) {
    var config = new Config();
    config.useSingleServer().setAddress(setup.redis().url());
    client = Redisson.create(config);
    map =
        client.getLocalCachedMap(
            LocalCachedMapOptions.<K, V>name(Setup.CACHE)
                .cacheProvider(LocalCachedMapOptions.CacheProvider.CAFFEINE)
                .cacheSize(setup.nearEntries())
                .timeToLive(Setup.TTL)
                .syncStrategy(LocalCachedMapOptions.SyncStrategy.INVALIDATE)
                .reconnectionStrategy(LocalCachedMapOptions.ReconnectionStrategy.CLEAR));
    loader = setup.loader();
  }

  @Override
  public V get(K key) {
    V value = map.get(key);
    if (value != null) {
      return value;
    }
    RLock lock = map.getLock(key);
    lock.lock();
    try {
      value = map.get(key);
      if (value == null) {
        value = loader.apply(key);
        map.fastPut(key, value);
      }
      return value;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Map<K, V> getAll(Set<K> keys) {
    return map.getAll(keys);
  }

  @Override
  public void add(K key, V value) {
    map.fastPut(key, value);
  }

  @Override
  @SuppressWarnings("unchecked")
  public void evict(K key) {
    map.fastRemove(key);
  }

  @Override
  public void close() {
    client.shutdown(0, 5, TimeUnit.SECONDS);
  }
}
