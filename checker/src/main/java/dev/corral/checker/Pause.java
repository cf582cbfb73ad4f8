package dev.corral.checker;

import java.util.concurrent.locks.LockSupport;

/** Lets time pass, for a slow loader or a fault that lasts. */
final class Pause {
  private Pause() {}

  static void nanos(long nanos) {
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }

  static void millis(long millis) {
    nanos(millis * 1_000_000);
  }
}
