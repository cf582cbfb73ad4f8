package dev.corral.engine.internal.read;

import dev.corral.engine.internal.support.Threads;
import dev.corral.engine.internal.support.Time;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Ends waits whose reason has gone: a deadline, a killed token, a lost session. What a wait is for
 * wakes it directly; this looks at the rest, in memory, and only while there are any.
 */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are kept by identity.
final class Waits {
  private static final long PERIOD = 20 * Time.MILLI;

  private final Threads threads;
  private final Map<CompletableFuture<Void>, BooleanSupplier> open = new ConcurrentHashMap<>();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private volatile boolean closed;

  Waits(Threads threads) {
    this.threads = threads;
  }

  /** Completes when the event does, or soon after {@code pointless} is true. Never fails. */
  CompletableFuture<Void> until(CompletableFuture<?> event, BooleanSupplier pointless) {
    CompletableFuture<Void> wait = new CompletableFuture<>();
    event.whenComplete((value, failure) -> wait.complete(null));
    if (!wait.isDone()) {
      open.put(wait, pointless);
      wait.thenRun(() -> open.remove(wait));
      schedule();
    }
    return wait;
  }

  int size() {
    return open.size();
  }

  void close() {
    closed = true;
    look();
  }

  private void schedule() {
    if (closed || (scheduled.compareAndSet(false, true) && !threads.after(PERIOD, this::look))) {
      open.keySet().forEach(wait -> wait.complete(null));
    }
  }

  private void look() {
    scheduled.set(false);
    open.forEach(
        (wait, pointless) -> {
          if (pointless.getAsBoolean()) {
            wait.complete(null);
          }
        });
    if (!open.isEmpty()) {
      schedule();
    }
  }
}
