package dev.corral;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Cache} that does not block; each method has the contract of its namesake there.
 *
 * <p>Bad arguments throw at once, and all else arrives through the future. Each caller has a future
 * of its own, so cancelling one disturbs nobody else: if it was loading, a waiter takes over. A
 * timeout on the future leaves the load running, and its value is cached. Loaders and callbacks run
 * on the calling thread or the manager's executor, never on a thread that talks to Redis.
 *
 * <p>{@code put}, {@code evict} and {@code clear} take effect before the calls that the same thread
 * makes after them, even if it does not wait. Wait for {@code putIfAbsent} and {@code refresh}.
 */
public interface AsyncCache<K, V> {

  /** See {@link Cache#get}. */
  CompletableFuture<@Nullable V> get(
      K key, Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader);

  /** See {@link Cache#getIfPresent}. */
  CompletableFuture<@Nullable V> getIfPresent(K key);

  /** See {@link Cache#getAll}. */
  CompletableFuture<Map<K, V>> getAll(
      Iterable<? extends K> keys,
      Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader);

  /** See {@link Cache#put(Object, Object)}. */
  CompletableFuture<Void> put(K key, @Nullable V value);

  /** See {@link Cache#put(Object, Object, Duration)}. */
  CompletableFuture<Void> put(K key, @Nullable V value, Duration ttl);

  /** See {@link Cache#putIfAbsent}. */
  CompletableFuture<@Nullable V> putIfAbsent(K key, V value);

  /** See {@link Cache#evict}. */
  CompletableFuture<Void> evict(K key);

  /** See {@link Cache#evictAll}. */
  CompletableFuture<Void> evictAll(Iterable<? extends K> keys);

  /** See {@link Cache#clear}. */
  CompletableFuture<Void> clear();

  /** See {@link Cache#refresh}. */
  CompletableFuture<@Nullable V> refresh(
      K key, Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader);

  /** See {@link Cache#warm(Stream, BulkLoader, int, Consumer)}. */
  CompletableFuture<WarmProgress> warm(
      Stream<? extends K> keys,
      Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader,
      int concurrency,
      Consumer<WarmProgress> progress);

  /** See {@link Cache#inspect}. */
  CompletableFuture<EntryInfo> inspect(K key);
}
