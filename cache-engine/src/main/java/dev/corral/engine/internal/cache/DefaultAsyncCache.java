package dev.corral.engine.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.AsyncCache;
import dev.corral.EntryInfo;
import dev.corral.WarmProgress;
import dev.corral.engine.internal.call.CallRunner;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.Node;
import dev.corral.engine.internal.read.BulkRead;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Hit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cache's operations, written once for both ways of calling them.
 *
 * @param blocking whether each does its work on the calling thread, and returns a complete future
 */
@SuppressWarnings("unchecked") // The options' format vouches for V.
record DefaultAsyncCache<K, V>(DefaultCache<K, V> cache, boolean blocking)
    implements AsyncCache<K, V> {

  @Override
  public CompletableFuture<@Nullable V> get(
      K key, Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader) {
    cache.given("the loader", loader);
    Object hit = blocking ? CacheView.NO_HIT : cache.nearHit(key);
    if (!blocking && hit == CacheView.NO_HIT) {
      cache.noteLoader(loader.getClass());
    }
    return (CompletableFuture<V>)
        (hit != CacheView.NO_HIT
            ? completedFuture(hit)
            : read(key, call -> parts().reader().get(call, () -> loader.apply(key))));
  }

  @Override
  public CompletableFuture<@Nullable V> getIfPresent(K key) {
    Object hit = cache.nearHit(key);
    return hit != CacheView.NO_HIT
        ? completedFuture((V) hit)
        : read(key, call -> parts().reader().find(call).thenApply(this::valueOf));
  }

  @Override
  public CompletableFuture<Map<K, V>> getAll(
      Iterable<? extends K> keys,
      Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader) {
    cache.given("the loader", loader);
    CallRunner runner = node().newCall();
    BulkRead<K, V> read = new BulkRead<>(parts().reader(), cache.options, runner, loader);
    return run(runner, () -> read.getAll(cache.given("keys", keys)));
  }

  @Override
  public CompletableFuture<Void> put(K key, @Nullable V value) {
    return write(key, call -> parts().writer().put(call, value, 0));
  }

  @Override
  public CompletableFuture<Void> put(K key, @Nullable V value, Duration ttl) {
    // The spec knows which durations are valid.
    long nanos = cache.spec().ttl(ttl).ttl().toNanos();
    return write(key, call -> parts().writer().put(call, value, nanos));
  }

  @Override
  public CompletableFuture<@Nullable V> putIfAbsent(K key, V value) {
    cache.given("putIfAbsent's value", value);
    return write(
        key, call -> parts().writer().putIfAbsent(call, value, false).thenApply(this::valueOf));
  }

  @Override
  public CompletableFuture<Void> evict(K key) {
    return evictAll(Collections.singletonList(key));
  }

  @Override
  public CompletableFuture<Void> evictAll(Iterable<? extends K> keys) {
    CallRunner runner = node().newWrite();
    List<Object> ids = new ArrayList<>();
    cache.given("keys", keys).forEach(key -> ids.add(cache.identity(key)));
    return run(runner, () -> parts().writer().evict(runner, ids));
  }

  @Override
  public CompletableFuture<Void> clear() {
    CallRunner runner = node().newWrite();
    return run(runner, () -> parts().writer().clear(cache.options, runner));
  }

  @Override
  public CompletableFuture<@Nullable V> refresh(
      K key, Function<? super K, ? extends CompletionStage<? extends @Nullable V>> loader) {
    cache.given("the loader", loader);
    return (CompletableFuture<V>)
        write(key, call -> parts().reader().refresh(call, () -> loader.apply(key)));
  }

  @Override
  public CompletableFuture<WarmProgress> warm(
      Stream<? extends K> keys,
      Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader,
      int concurrency,
      Consumer<WarmProgress> progress) {
    WarmUp<K, V> warmUp =
        new WarmUp<>(
            parts(),
            cache.options,
            cache.given("the loader", loader),
            concurrency,
            cache.given("progress", progress));
    cache.given("keys", keys);
    return blocking ? warmUp.run(keys) : warmUp.start(keys);
  }

  @Override
  public CompletableFuture<EntryInfo> inspect(K key) {
    return read(
        key,
        call -> parts().writer().inOrder(call, () -> Inspection.describe(parts().core(), call)));
  }

  <T> CompletableFuture<T> read(K key, Function<KeyCall, CompletableFuture<T>> work) {
    return run(node().newCall(), key, work);
  }

  <T> CompletableFuture<T> write(K key, Function<KeyCall, CompletableFuture<T>> work) {
    return run(node().newWrite(), key, work);
  }

  private <T> CompletableFuture<T> run(
      CallRunner runner, K key, Function<KeyCall, CompletableFuture<T>> work) {
    KeyCall call = parts().core().keys.call(cache.options, runner, key);
    return run(runner, () -> work.apply(call));
  }

  private <T> CompletableFuture<T> run(CallRunner runner, Supplier<CompletableFuture<T>> work) {
    return blocking ? runner.runHere(work) : runner.start(cache.placed(runner, work));
  }

  private @Nullable V valueOf(@Nullable Hit<Object> hit) {
    return hit == null ? null : (V) hit.value();
  }

  private CacheParts parts() {
    return cache.parts;
  }

  private Node node() {
    return cache.parts.core().node;
  }
}
