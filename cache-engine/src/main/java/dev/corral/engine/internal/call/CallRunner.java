package dev.corral.engine.internal.call;

import dev.corral.engine.internal.support.Threads;
import dev.corral.engine.spi.Futures;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of the API, for one key or many, and where its steps run. A blocking caller runs them
 * itself while it waits, so that its loader keeps its transaction and thread-locals.
 */
public final class CallRunner implements Executor {
  private static final ThreadLocal<@Nullable CallRunner> LOADING = new ThreadLocal<>();

  /** A step that follows a future, with its value or its failure. */
  public interface Next<T, U> {
    CompletableFuture<U> apply(T value, @Nullable Throwable failure);
  }

  private final Threads threads;
  private final long startedAt;
  private final long lastWriteAt;
  private final @Nullable CallRunner parent;
  private final CompletableFuture<Throwable> stopped = new CompletableFuture<>();
  private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Thread blocked;
  private volatile Set<String> held = Set.of();

  /** Null unless the caller of an asynchronous call is running its steps. */
  private volatile @Nullable Patience patience;

  public CallRunner(Threads threads, long startedAt, long lastWriteAt) {
    this.threads = threads;
    this.startedAt = startedAt;
    this.lastWriteAt = lastWriteAt;
    // Another manager's names mean nothing here.
    CallRunner outer = LOADING.get();
    parent = outer != null && outer.threads == threads ? outer : null;
  }

  public long startedAt() {
    return startedAt;
  }

  /** When the calling thread last invalidated anything on this node, or zero. */
  long lastWriteAt() {
    return lastWriteAt;
  }

  /** The call whose loader made this one. */
  public @Nullable CallRunner parent() {
    return parent;
  }

  /** Runs the work's steps on this thread, and returns its future when that is complete. */
  public <T> CompletableFuture<T> runHere(Supplier<CompletableFuture<T>> work) {
    Thread self = Thread.currentThread();
    blocked = self;
    try {
      CompletableFuture<T> result = work.get();
      if (!result.isDone()) {
        result.whenComplete((value, failure) -> wake(self));
      }
      while (!result.isDone() && nanosLeft() > 0) {
        Runnable step = steps.poll();
        if (step != null) {
          step.run();
        } else {
          park(result);
        }
      }
      return result;
    } finally {
      blocked = null;
      for (Runnable left = steps.poll(); left != null; left = steps.poll()) {
        threads.step(left);
      }
    }
  }

  /**
   * As {@link #runHere}, but returns early once the loader has given a future that is not complete,
   * or waits for other callers have gone on for {@code nanos}. The executor does the rest.
   */
  public <T> CompletableFuture<T> beginHere(long nanos, Supplier<CompletableFuture<T>> work) {
    patience = new Patience(nanos);
    try {
      return runHere(work);
    } finally {
      patience = null;
    }
  }

  /** Says that the call waits for other callers until the future completes. */
  void waitsFor(CompletableFuture<?> wait) {
    Patience limited = patience;
    if (limited != null) {
      limited.spendOn(wait);
    }
  }

  /** Says that the call waits for the future that its own loader gave. */
  public void waitsForLoader() {
    Patience limited = patience;
    if (limited != null) {
      limited.end();
    }
  }

  private long nanosLeft() {
    Patience limited = patience;
    return limited == null ? Long.MAX_VALUE : limited.nanosLeft();
  }

  /** Starts the work, and returns a future that is the user's to complete or cancel. */
  public <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> work) {
    return start(work, unwanted -> {});
  }

  /** The same, for a result that must be given back if the user no longer wants it. */
  public <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> work, Consumer<T> unwanted) {
    CompletableFuture<T> own = new CompletableFuture<>();
    work.get()
        .whenComplete(
            (value, failure) -> {
              if (failure != null) {
                own.completeExceptionally(Futures.cause(failure));
              } else if (!own.complete(value)) {
                unwanted.accept(value);
              }
            });
    own.whenComplete(
        (value, failure) -> {
          if (failure != null) {
            stopped.complete(Futures.cause(failure));
          }
        });
    return own;
  }

  @Override
  public void execute(Runnable step) {
    Thread thread = blocked;
    if (thread != null) {
      steps.add(step);
      if (blocked != null || !steps.remove(step)) {
        wake(thread);
        return;
      }
    }
    threads.step(step);
  }

  /** Continues on this caller's thread or executor, whichever thread completes the future. */
  public <T, U> CompletableFuture<U> after(CompletableFuture<T> future, Next<T, U> next) {
    if (future.isDone() && !future.isCompletedExceptionally()) {
      try {
        return next.apply(future.join(), null);
      } catch (Throwable thrown) {
        return Futures.failed(Futures.cause(thrown));
      }
    }
    return (future.isDone() ? future.handle(next::apply) : future.handleAsync(next::apply, this))
        .thenCompose(Function.identity());
  }

  /** The same future, completing on this caller's thread or executor. */
  public <T> CompletableFuture<T> resume(CompletableFuture<T> future) {
    return future.isDone() ? future : future.whenCompleteAsync((value, failure) -> {}, this);
  }

  /** Completes, with the reason, if the caller is cancelled, interrupted or timed out. */
  public CompletableFuture<Throwable> stopped() {
    return stopped;
  }

  public boolean isBlocking() {
    return blocked != null;
  }

  /**
   * Says that this call's loader runs on this thread, until the result is run.
   *
   * @param names what others may wait for until {@link #loaderEnded}
   */
  public Runnable enterLoader(Set<String> names) {
    CallRunner outer = LOADING.get();
    held = names;
    LOADING.set(this);
    return () -> LOADING.set(outer);
  }

  public void loaderEnded() {
    held = Set.of();
  }

  /** The names that its running loader holds, or none. */
  public Set<String> held() {
    return held;
  }

  /** Whether this call comes from a loader that holds the name, and so must not wait for it. */
  public boolean isInsideLoadOf(String name) {
    return parent != null && (parent.held.contains(name) || parent.isInsideLoadOf(name));
  }

  // An interrupt ends waits for other callers' loads. Waits for Redis are short, and go on.
  private void park(CompletableFuture<?> result) {
    boolean interrupted = Thread.interrupted();
    if (interrupted) {
      stopped.complete(new InterruptedException());
    }
    if (steps.isEmpty() && !result.isDone()) {
      long nanos = nanosLeft();
      if (nanos == Long.MAX_VALUE) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, nanos);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static void wake(Thread thread) {
    if (thread != Thread.currentThread()) {
      LockSupport.unpark(thread);
    }
  }
}
