package dev.corral.engine.internal.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The entries, leases and tag tokens that nodes share. Futures complete on a thread that must not
 * block. They fail if the store cannot answer in time, or if this node has yet to deliver an
 * invalidation of the name, since the store's word on it is then worthless.
 */
public interface Store extends Bus {
  /** As a head: whatever entry there is. */
  @SuppressWarnings("MutablePublicArray") // Internal, and only ever sent.
  byte[] ANY_ENTRY = {'*'};

  /** As a head: no entry. */
  byte[] NO_ENTRY = {};

  /** As a lease: whoever holds it. */
  String ANY_LEASE = "*";

  /** What came of asking for a lease. */
  sealed interface Grant {
    /** The lease is the asker's. */
    record Granted() implements Grant {}

    /** There is an entry that the asker has not seen. */
    record NewEntry() implements Grant {}

    /** Another load has the lease, and will announce its end. */
    record Held(String lease, long millisLeft) implements Grant {}
  }

  /** Reads an entry and, unless {@code slideMillis} is zero, sets its TTL to that. */
  CompletableFuture<byte @Nullable []> get(String name, long slideMillis);

  /** Reads the entries with one command, or returns an empty list if no one command can. */
  CompletableFuture<List<byte @Nullable []>> getAll(List<String> names);

  /** The key's own TTL in milliseconds; negative if it has none. */
  CompletableFuture<Long> timeLeft(String name);

  /** Sets the TTL of the entry with that head, if it is still there. */
  void setTimeLeft(String name, byte[] head, long millis);

  /**
   * Asks for the key's lease.
   *
   * @param rejected the head of the entry that the asker cannot use
   * @param takeFrom a lease that may be replaced, or the empty string
   */
  CompletableFuture<Grant> acquire(
      String name, String lease, long millis, byte[] rejected, String takeFrom);

  /**
   * Tries to {@link #catchUp} in the round trip of requests that have just been made, with all that
   * was published before they were {@code answered}. False says nothing, and it never fails.
   */
  CompletableFuture<Boolean> catchUpBehind(
      CompletableFuture<?> answered, String name, Session session);

  /** Extends the lease; false if it is lost. */
  CompletableFuture<Boolean> renew(String name, String lease, long millis);

  /** Ends the lease if it is still held, and tells its waiters how. */
  CompletableFuture<?> release(String name, String lease, Message.Kind how);

  /** Stores the entry and ends the lease; false if the lease is lost. */
  CompletableFuture<Boolean> fill(String name, String lease, byte[] entry, long millis);

  /**
   * As {@link #fill}, and invalidates near copies. If the lease is lost, it removes the entry with
   * the head {@code old} instead.
   */
  CompletableFuture<Boolean> replace(
      String name, String lease, byte[] entry, long millis, byte[] old);

  /**
   * Stores the entry and invalidates; false if there is one with a head other than {@code over}.
   */
  CompletableFuture<Boolean> put(String name, byte[] entry, long millis, byte[] over);

  /** Completes once what has been asked so far has left this node, or has had to queue. */
  CompletableFuture<?> flush();

  /** A tag's token, or zero if it has none. */
  CompletableFuture<Long> token(String tag);

  /**
   * A tag's token, kept for at least that long.
   *
   * @param proposal the token if there is none, which no other call may ever propose
   */
  CompletableFuture<Long> keepToken(String tag, long proposal, long millis);

  /** Deletes that token, unless somebody has had it kept for longer than this. */
  void dropToken(String tag, long token, long millis);
}
