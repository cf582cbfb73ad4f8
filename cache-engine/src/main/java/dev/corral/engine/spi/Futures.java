package dev.corral.engine.spi;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.LoadException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/**
 * Lets one chain of steps serve blocking and asynchronous callers. A blocking caller's steps return
 * futures that are already complete, so the whole chain runs on its thread.
 */
public final class Futures {
  private Futures() {}

  /** Work that may throw anything, as an application's method may. */
  @FunctionalInterface
  public interface Work<T> {
    CompletableFuture<T> start() throws Throwable;
  }

  /** A step that needed no waiting. */
  public static <T> CompletableFuture<T> done() {
    return completedFuture(null);
  }

  /** Runs a blocking step. */
  public static CompletableFuture<Void> run(Runnable step) {
    step.run();
    return done();
  }

  /** Starts the work, turning what it throws into a failure that {@link #cause} gives back. */
  public static <T> CompletableFuture<T> attempt(Work<T> work) {
    try {
      return work.start();
    } catch (Throwable thrown) {
      return failed(thrown);
    }
  }

  /** Keeps a failure as it is on its way through futures, even a {@link CompletionException}. */
  public static <T> CompletableFuture<T> failed(Throwable failure) {
    return CompletableFuture.failedFuture(new CompletionException(failure));
  }

  /** What was thrown, without the chain's wrapper. */
  public static Throwable cause(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  /** The result, or the failure as it was thrown, checked or not. */
  public static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw Futures.<RuntimeException>rethrow(cause(e));
    }
  }

  /** As {@link #await}, with a checked failure in a {@link LoadException} that names the cache. */
  public static <T> T awaitLoad(String cache, CompletableFuture<T> future) {
    try {
      return await(future);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable checked) {
      if (checked instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new LoadException("Cache '" + cache + "' could not load: " + checked, checked);
    }
  }

  /** Completes when they all have. */
  public static CompletableFuture<Void> all(Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  /** The first's outcome, once the second has ended too, however that was. */
  public static <T> CompletableFuture<T> alongWith(
      CompletableFuture<T> first, CompletableFuture<?> second) {
    return second.isDone()
        ? first
        : second.handle((value, failure) -> first).thenCompose(Function.identity());
  }

  /** Runs the steps one after another, up to the first failure. */
  public static <T> CompletableFuture<Void> each(
      Iterable<T> items, Function<T, CompletableFuture<Void>> step) {
    CompletableFuture<Void> chain = done();
    for (T item : items) {
      chain = chain.thenCompose(before -> step.apply(item));
    }
    return chain;
  }

  @SuppressWarnings("unchecked")
  private static <E extends Throwable> Error rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
