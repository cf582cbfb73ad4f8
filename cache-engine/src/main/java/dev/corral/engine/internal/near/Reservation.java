package dev.corral.engine.internal.near;

import dev.corral.engine.internal.store.LeaseEnd;
import dev.corral.engine.internal.support.Signal;
import org.jspecify.annotations.Nullable;

/**
 * A hold on one key, taken before the key is read from Redis or its source. An invalidation
 * overtakes it, and what was read under an overtaken reservation never enters the near tier.
 */
public final class Reservation {
  final Object key;
  int holders;
  private volatile boolean overtaken;
  private @Nullable Signal<LeaseEnd> leaseEnd;

  Reservation(Object key) {
    this.key = key;
  }

  public boolean isOvertaken() {
    return overtaken;
  }

  /** The next end of the key's lease. Take it before asking for the lease, so none is missed. */
  public synchronized Signal<LeaseEnd> leaseEnd() {
    if (leaseEnd == null) {
      leaseEnd = new Signal<>();
    }
    return leaseEnd;
  }

  void wake(LeaseEnd how) {
    Signal<LeaseEnd> waiting;
    synchronized (this) {
      waiting = leaseEnd;
      leaseEnd = null;
    }
    if (waiting != null) {
      waiting.fire(how);
    }
  }

  synchronized void overtake() {
    overtaken = true;
  }
}
