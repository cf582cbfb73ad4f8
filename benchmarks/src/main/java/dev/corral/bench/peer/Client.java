package dev.corral.bench.peer;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** One node of one contender, with its own connections and one cache. Thread-safe. */
public interface Client<K, V> extends AutoCloseable {

  /** Reads through the cache, with whatever protection the contender has. */
  V get(K key);

  /** Returns the cached values of the keys, in one call if the contender has one. */
  default Map<K, V> getAll(Set<K> keys) {
    Map<K, V> values = new LinkedHashMap<>();
    keys.forEach(key -> values.put(key, get(key)));
    return values;
  }

  /** Stores a key that is not yet cached. For preparation: it is never timed. */
  void add(K key, V value);

  /** Returns once Redis has dropped the key. */
  void evict(K key);

  @Override
  void close();
}
