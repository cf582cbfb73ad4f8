package dev.corral.engine.internal.shared;

import dev.corral.engine.internal.entry.PendingEntry;
import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.store.Message;
import java.util.concurrent.CompletableFuture;

/**
 * The right to store one load's value.
 *
 * <p>A <b>lease</b> is both mutex and fence. Its holder alone loads the key, and a fill is accepted
 * only while the lease is there, so {@code evict} and {@code put} fence a load by deleting it. A
 * clear cannot find leases to delete. Instead a lease's id begins with a digest of its load's
 * stamp, and whoever sees that this is out of date takes the lease over.
 *
 * <p>A caller that will not wait fills under the holder's lease, which it never renews or releases.
 */
public interface Lease {
  String id();

  /** Whether this node has been granted it, and does not know it to be lost. */
  boolean isOwn();

  /** When it was asked for. */
  long askedAt();

  /**
   * True if this node has heard every invalidation from before the lease and its tokens began to
   * fence the load. It tries to only where the loader may see old data.
   */
  CompletableFuture<Boolean> caughtUp();

  /** The tokens that were current before the load began. */
  Token[] stamp();

  /** False for a snapshot's value under another caller's {@code refresh}. */
  boolean fences();

  /**
   * False for what is to stay out of Redis: a local value, or an absence when there are too many.
   * Ask once.
   */
  boolean admits(PendingEntry entry);

  /** Stores the entry and ends the lease; false if the lease is lost. Fails if Redis does. */
  CompletableFuture<Boolean> fill(PendingEntry entry);

  /**
   * Completes when the fill has left this node, if no other load has begun here since. The process
   * may then be about to end or be frozen, while a busy one sends it soon enough.
   */
  CompletableFuture<?> fillSent();

  /**
   * As {@link #fill}, and invalidates near copies. If the lease is lost, it removes the entry that
   * was there before the load instead.
   */
  CompletableFuture<Boolean> replace(PendingEntry entry);

  /** Ends the lease, unless something has already, and tells its waiters how. */
  void release(Message.Kind how);
}
