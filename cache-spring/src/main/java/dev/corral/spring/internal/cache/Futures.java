package dev.corral.spring.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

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

  public static <T> CompletableFuture<T> failed(Throwable failure) {
    return CompletableFuture.failedFuture(new CompletionException(failure));
  }

  /** What was thrown, without the chain's wrapper. */
  public static Throwable cause(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }

  /** The result, or the failure as it was thrown, checked or not. */
  public static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw Futures.<RuntimeException>rethrow(cause(e));
    }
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
