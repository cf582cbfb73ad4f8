package dev.corral;

import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A named cache that protects its source. Thread-safe.
 *
 * <p>A null value means "does not exist", and is remembered for {@link CacheSpec#nullTtl()}. Keys
 * are never null. No fault of Redis makes a method throw, except {@link #putIfAbsent}. No caller
 * can change what another sees, unless {@link CacheSpec#shareValues(boolean)} is on.
 */
public interface Cache<K, V> {

  /** The name and settings of this cache. */
  CacheSpec<K, V> spec();

  /**
   * Returns the cached value, or loads it. However many threads and nodes miss the key at once, one
   * loader runs, on its caller's thread, and the others receive its result. If it throws, the
   * callers waiting on this node receive its exception, and nothing is remembered. A loaded value
   * may still be on its way to Redis when this returns.
   *
   * @throws LoadException if the loader threw a checked exception or the thread was interrupted
   *     while waiting; an unchecked exception arrives as it is
   */
  @Nullable V get(K key, Loader<? super K, ? extends V> loader);

  /** Returns the cached value, or null. Never loads, and never waits for a load. */
  @Nullable V getIfPresent(K key);

  /**
   * Returns the values that exist for {@code keys}, in their order. Keys are taken 1,000 at a time,
   * and the loader is called once for each such batch, with only the keys that are missing and that
   * nobody else is loading. It is called again only if one of those other loads comes to nothing.
   */
  Map<K, V> getAll(Iterable<? extends K> keys, BulkLoader<K, V> loader);

  /**
   * Stores a value, overtaking any load that began earlier. A put is taken at its word, so one that
   * lands late wins: after a database write, prefer {@link #evict}.
   *
   * @throws UncacheableValueException if the value cannot be stored unchanged; the key is evicted
   */
  void put(K key, @Nullable V value);

  /** As {@link #put(Object, Object)}, with a TTL of the entry's own. */
  void put(K key, @Nullable V value, Duration ttl);

  /**
   * Stores a value unless the key has one, atomically across nodes. A remembered absence is
   * replaced.
   *
   * @return the value that was there, or null if there was none
   * @throws UndecidedException if Redis cannot be reached, or refuses the write
   */
  @Nullable V putIfAbsent(K key, V value);

  /** Removes an entry from every tier and node. Loads that began earlier are not stored. */
  void evict(K key);

  /** As {@link #evict} for each key, in batches. */
  void evictAll(Iterable<? extends K> keys);

  /** As {@link #evict} for every key, in constant time. */
  void clear();

  /**
   * Loads the key now and replaces its entry. Other callers get the old value meanwhile, and keep
   * it if the loader throws.
   */
  @Nullable V refresh(K key, Loader<? super K, ? extends V> loader);

  /** As {@link #warm(Stream, BulkLoader, int, Consumer)}, two batches at a time. */
  default WarmProgress warm(Stream<? extends K> keys, BulkLoader<K, V> loader) {
    return warm(keys, loader, 2, progress -> {});
  }

  /**
   * Loads the keys that are not yet cached, as {@link #getAll} would, and closes the stream. It
   * stops at the first exception.
   *
   * @param concurrency how many batches may load at once
   * @param progress told the totals after each batch, one call at a time
   */
  WarmProgress warm(
      Stream<? extends K> keys,
      BulkLoader<K, V> loader,
      int concurrency,
      Consumer<WarmProgress> progress);

  /** Describes the key's entry without loading, sliding or counting it. */
  EntryInfo inspect(K key);

  /** This node's counts since the cache was created. */
  CacheStats stats();

  /** The same cache, without blocking. */
  AsyncCache<K, V> async();
}
