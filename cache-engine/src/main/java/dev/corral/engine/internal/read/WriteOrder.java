package dev.corral.engine.internal.read;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one node's operations on a key in the order they were called, for callers that do not wait
 * for one before they start the next.
 */
final class WriteOrder {
  private final Map<Object, CompletableFuture<Void>> last = new ConcurrentHashMap<>();
  private volatile @Nullable CompletableFuture<Void> lastClear;

  /** The write that a read of the key should let finish first, if any. */
  @Nullable CompletableFuture<Void> before(Object id) {
    CompletableFuture<Void> write = last.get(id);
    return write != null ? write : lastClear;
  }

  /**
   * Runs a write of these keys after the earlier ones, on whichever thread ends the last of them.
   */
  <T> CompletableFuture<T> write(List<Object> ids, Supplier<CompletableFuture<T>> work) {
    CompletableFuture<Void> mine = new CompletableFuture<>();
    Set<CompletableFuture<Void>> earlier = identitySet();
    synchronized (this) {
      earlier.add(lastClear);
      ids.forEach(id -> earlier.add(last.put(id, mine)));
    }
    return run(earlier, mine, work, () -> ids.forEach(id -> last.remove(id, mine)));
  }

  <T> CompletableFuture<T> clear(Supplier<CompletableFuture<T>> work) {
    CompletableFuture<Void> mine = new CompletableFuture<>();
    Set<CompletableFuture<Void>> earlier = identitySet();
    synchronized (this) {
      earlier.add(lastClear);
      earlier.addAll(last.values());
      last.clear();
      lastClear = mine;
    }
    return run(earlier, mine, work, () -> endClear(mine));
  }

  private synchronized void endClear(CompletableFuture<Void> ended) {
    if (lastClear == ended) {
      lastClear = null;
    }
  }

  private static Set<CompletableFuture<Void>> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>(2));
  }

  private static <T> CompletableFuture<T> run(
      Set<CompletableFuture<Void>> earlier,
      CompletableFuture<Void> mine,
      Supplier<CompletableFuture<T>> work,
      Runnable forget) {
    earlier.removeIf(write -> write == null || write == mine);
    return CompletableFuture.allOf(earlier.toArray(CompletableFuture<?>[]::new))
        .thenCompose(unused -> work.get())
        .whenComplete(
            (value, failure) -> {
              forget.run();
              mine.complete(null);
            });
  }
}
