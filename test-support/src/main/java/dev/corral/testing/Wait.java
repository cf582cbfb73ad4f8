package dev.corral.testing;

import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Polls another process until it reaches a state. */
final class Wait {
  private static final long LIMIT_SECONDS = 45;

  private Wait() {}

  /** A server that is unreachable or answers with an error has not reached the state yet. */
  static void until(String state, BooleanSupplier reached) {
    long start = System.nanoTime();
    RuntimeException last = null;
    while (System.nanoTime() - start < TimeUnit.SECONDS.toNanos(LIMIT_SECONDS)) {
      try {
        if (reached.getAsBoolean()) {
          return;
        }
      } catch (UncheckedIOException | RedisErrorReply e) {
        last = e;
      }
      try {
        Thread.sleep(10);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while waiting until " + state, e);
      }
    }
    throw new IllegalStateException("Waited " + LIMIT_SECONDS + " s until " + state, last);
  }
}
