package dev.corral.engine.internal.write;

import dev.corral.engine.spi.Futures;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one node's operations on a key in the order they were called, for callers that do not wait
 * for one before they start the next. Redis runs a connection's commands in order, so an operation
 * waits only until the one before it has been sent, and latencies do not add up. A tag's eviction
 * waits for nothing; instead, a put that it has passed turns into an eviction.
 */
final class WriteOrder {

  // Each write that is sent lets the next go, which would nest as deep as the queue is long.
  private static final ThreadLocal<@Nullable Queue<CompletableFuture<Void>>> RELEASING =
      new ThreadLocal<>();

  private final Map<Object, CompletableFuture<Void>> last = new ConcurrentHashMap<>();

  // The loads whose callers have gone on, and which Redis has yet to answer. Only reads wait for
  // them, since any write fences a load.
  private final Map<Object, CompletableFuture<?>> fills = new ConcurrentHashMap<>();

  /** One write's place in line. */
  final class Place {
    private final List<Object> ids;
    private final CompletableFuture<Void> sent = new CompletableFuture<>();

    /** Completes when the earlier writes of its keys have been sent. */
    final CompletableFuture<Void> turn;

    private Place(List<Object> ids) {
      this.ids = ids;
      Set<CompletableFuture<Void>> earlier = Collections.newSetFromMap(new IdentityHashMap<>(2));
      synchronized (last) {
        ids.forEach(id -> earlier.add(last.put(id, sent)));
      }
      earlier.removeIf(write -> write == null || write == sent);
      turn = Futures.all(earlier);
    }

    boolean isLast() {
      return ids.stream().allMatch(id -> last.get(id) == sent);
    }

    /** Lets later operations go, now that this write has been sent. */
    <T> CompletableFuture<T> leaveAfter(CompletableFuture<T> write) {
      leave();
      return write;
    }

    /** Lets later operations go. May be called more than once. */
    void leave() {
      if (!sent.isDone()) {
        ids.forEach(id -> last.remove(id, sent));
        release(sent);
      }
    }
  }

  Place enter(List<Object> ids) {
    return new Place(ids);
  }

  /** The write that a read of the key should let go first, if any. */
  @Nullable CompletableFuture<?> before(Object id) {
    CompletableFuture<?> write = last.get(id);
    return write != null ? write : fills.get(id);
  }

  void filling(Object id, CompletableFuture<?> ended) {
    fills.put(id, ended);
    ended.whenComplete((value, failure) -> fills.remove(id, ended));
  }

  private static void release(CompletableFuture<Void> sent) {
    Queue<CompletableFuture<Void>> queue = RELEASING.get();
    if (queue != null) {
      queue.add(sent);
      return;
    }
    queue = new ArrayDeque<>();
    RELEASING.set(queue);
    try {
      for (CompletableFuture<Void> next = sent; next != null; next = queue.poll()) {
        next.complete(null);
      }
    } finally {
      RELEASING.remove();
    }
  }
}
