package dev.corral.engine.internal.support;

/** A stretch of one thread's work that may be interrupted. No interrupt of it outlives it. */
public final class Interruptible {
  private final Thread thread = Thread.currentThread();
  private boolean left;
  private boolean interrupted;

  Thread owner() {
    return thread;
  }

  public boolean isWaiting() {
    return thread.getState() != Thread.State.RUNNABLE;
  }

  public synchronized void interrupt() {
    // An interrupt that is there already is somebody else's, and must stay.
    if (!left && !thread.isInterrupted()) {
      interrupted = true;
      thread.interrupt();
    }
  }

  /** Ends the stretch. Call it on the same thread. */
  public synchronized void leave() {
    left = true;
    if (interrupted) {
      Thread.interrupted();
    }
  }
}
