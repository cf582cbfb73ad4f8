package dev.corral.engine.internal.read;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.corral.LoadException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** How a failure travels from a loader to its callers. */
final class Failures {
  private Failures() {}

  /** Keeps a failure as it is on its way through futures, even a {@link CompletionException}. */
  static <T> CompletableFuture<T> carry(Throwable failure) {
    return failedFuture(new CompletionException(failure));
  }

  static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  static RuntimeException unchecked(String cache, Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure instanceof RuntimeException unchecked) {
      return unchecked;
    }
    if (failure instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new LoadException("Cache '" + cache + "' could not load: " + failure, failure);
  }

  /** Whether the load was called off, which says nothing about the source. */
  static boolean isCancellation(Throwable failure) {
    return failure instanceof CancellationException
        || failure instanceof InterruptedException
        || failure.getCause() instanceof InterruptedException
        || Thread.currentThread().isInterrupted();
  }
}
