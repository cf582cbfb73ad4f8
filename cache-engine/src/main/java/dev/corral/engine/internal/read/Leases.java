package dev.corral.engine.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.corral.engine.internal.near.Token;
import dev.corral.engine.internal.store.Message;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.internal.support.Randoms;
import dev.corral.engine.internal.support.Threads;
import dev.corral.engine.internal.support.Time;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The leases that this node holds, and their watchdog.
 *
 * <p>A <b>lease</b> is both mutex and fence. Its holder alone loads the key, and a fill is accepted
 * only while the lease is there, so {@code evict} and {@code put} fence a load by deleting it. A
 * clear cannot find leases to delete. Instead a lease begins with a digest of its load's stamp, and
 * whoever sees that this is out of date takes the lease over.
 */
@SuppressWarnings("CollectionUndefinedEquality") // Futures are kept by identity.
final class Leases {
  private static final HexFormat HEX = HexFormat.of();

  /**
   * A lease to fill under. One that is borrowed from another's load is never renewed or released.
   */
  static final class Lease {
    final String name;
    final String id;
    final Token[] stamp;
    final boolean owned;
    private long renewedAt;

    Lease(String name, String id, Token[] stamp, boolean owned) {
      this.name = name;
      this.id = id;
      this.stamp = stamp;
      this.owned = owned;
    }
  }

  private final Store store;
  private final Time time;
  private final long ttl;
  private final Set<Lease> held = ConcurrentHashMap.newKeySet();
  private final Set<CompletableFuture<?>> unanswered = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  Leases(Store store, Time time, Threads threads, Duration ttl) {
    this.store = store;
    this.time = time;
    this.ttl = ttl.toNanos();
    threads.every(this.ttl / 12, this::renew);
  }

  static Lease create(String name, Token[] stamp) {
    return new Lease(name, digest(stamp) + HEX.toHexDigits(Randoms.next()), stamp, true);
  }

  static boolean hasStamp(String id, Token[] stamp) {
    return id.startsWith(digest(stamp));
  }

  // A sum, so that the order of tags does not matter.
  private static String digest(Token[] stamp) {
    long sum = 0;
    for (Token token : stamp) {
      sum += token.value;
    }
    return HEX.toHexDigits(sum, 12) + ":";
  }

  CompletableFuture<Store.Grant> acquire(Lease lease, byte[] rejected, String takeFrom) {
    lease.renewedAt = time.real();
    held.add(lease);
    if (closed) {
      held.remove(lease);
      return failedFuture(new IllegalStateException("closed"));
    }
    return store
        .acquire(lease.name, lease.id, Time.millis(ttl), rejected, takeFrom)
        .whenComplete(
            (grant, failure) -> {
              if (!(grant instanceof Store.Grant.Granted)) {
                held.remove(lease);
              }
            });
  }

  /** Says that a fill has ended the lease, or found it lost. */
  void forget(Lease lease) {
    held.remove(lease);
  }

  /** Never fails: a lease that cannot be released runs out. */
  CompletableFuture<?> release(Lease lease, Message.Kind how) {
    if (!held.remove(lease)) {
      return completedFuture(null);
    }
    CompletableFuture<?> reply =
        store.release(lease.name, lease.id, how).exceptionally(down -> null);
    unanswered.add(reply);
    return reply.thenRun(() -> unanswered.remove(reply));
  }

  /** How long to wait for a lease of which Redis said this, even if it said nonsense. */
  long nanosLeft(Store.Grant.Held holder) {
    long millis = Time.millis(ttl);
    return Time.MILLI
        * (1 + (holder.millisLeft() < 0 ? millis : Math.min(holder.millisLeft(), millis)));
  }

  void close() {
    closed = true;
    held.forEach(lease -> release(lease, Message.Kind.RELEASED));
    unanswered.forEach(CompletableFuture::join);
  }

  private void renew() {
    long now = time.real();
    for (Lease lease : held) {
      if (now - lease.renewedAt >= ttl / 3) {
        lease.renewedAt = now;
        store
            .renew(lease.name, lease.id, Time.millis(ttl))
            .thenAccept(
                kept -> {
                  if (!kept) {
                    held.remove(lease);
                  }
                });
      }
    }
  }
}
